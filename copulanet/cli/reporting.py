"""The options that say what report.html holds."""

import shlex
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from copulanet.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from copulanet.pipeline.network.inference import Network
    from copulanet.pipeline.result import LearnedGraph

ROWS, MOST_ROWS = 1000, 10_000


@dataclass(frozen=True)
class Reporting:
    """Whether there is a report, and how much of the table is in it."""

    report_rows: Annotated[
        int | None,
        Option(
            min=0,
            max=MOST_ROWS,
            metavar="N",
            help=f"The most rows that report.html embeds for plots; 0 for none. [default: {ROWS}]",
        ),
    ] = None
    no_report: Annotated[bool, Option("--no-report", help="Write no report.html.")] = False

    def __post_init__(self) -> None:
        if self.no_report and self.report_rows is not None:
            raise InputError("--report-rows has no use with --no-report. Leave one out.")

    def page(
        self,
        result: LearnedGraph | Network,
        data: Path,
        frame: pd.DataFrame,
        options: Mapping[str, object],
        target: str | None,
    ) -> str | None:
        """The report on what this command learned from `frame`, unless none is wanted."""
        if self.no_report:
            return None
        from copulanet.pipeline.result import LearnedGraph
        from copulanet.report.page import Report, to_html

        report = Report(
            title=data.name,
            causal=isinstance(result, LearnedGraph),
            frame=frame,
            variables=result.variables,
            edges=result.edges,
            notes=result.notes,
            options=options,
            command=shlex.join(["copulanet", *sys.argv[1:]]),
            target=target,
        )
        return to_html(report, ROWS if self.report_rows is None else self.report_rows)
