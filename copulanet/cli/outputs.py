"""The files that `learn` and `network` write."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from typer import echo

from copulanet import __version__
from copulanet.tables.writing import replacing, write_csv

if TYPE_CHECKING:
    from copulanet.pipeline.network.inference import Network
    from copulanet.pipeline.result import LearnedGraph

Record = dict[str, object]

_as_json = json.JSONEncoder(ensure_ascii=False).encode


def write_graph(graph: LearnedGraph, options: Record, page: str | None, folder: Path) -> list[Path]:
    tables = {"edges.csv": graph.edges, "dag.csv": graph.edges[["source", "target"]]}
    if graph.outcome.skeleton:
        tables["separating_sets.csv"] = _separating_sets(graph)
    facts = ["rows", "variables", "notes", "seconds", "computed", "cached"]
    record = {"options": options} | {name: getattr(graph, name) for name in facts}
    if options["target"] is not None:
        record["markov_blanket"] = graph.markov_blanket(options["target"])
    written = _write(tables, record, page, folder)
    if not graph.outcome.skeleton:  # An earlier run's would contradict this graph.
        (folder / "separating_sets.csv").unlink(missing_ok=True)
    return written


def write_network(network: Network, options: Record, page: str | None, folder: Path) -> list[Path]:
    record = {"options": options, **vars(network)}
    tables = {f"{name}.csv": record.pop(name) for name in ("ranking", "edges")}
    return _write(tables, record, page, folder)


def _write(
    tables: dict[str, pd.DataFrame], record: Record, page: str | None, folder: Path
) -> list[Path]:
    """Write each table and run.json, or if one fails, leave an earlier run's as they were.

    The report follows. It is the largest file, and a disk too full for it must not cost the rest.
    """
    text = json.dumps({"version": __version__, **record}, indent=2, ensure_ascii=False, default=str)
    with ExitStack() as drafts:
        drafts.enter_context(replacing(folder / "run.json")).write_text(text + "\n", "utf-8")
        for name, table in tables.items():
            write_csv(table, drafts.enter_context(replacing(folder / name)))
    written, report = [folder / name for name in [*tables, "run.json"]], folder / "report.html"
    report.unlink(missing_ok=True)  # An earlier run's would contradict these results.
    if page is not None:
        try:
            with replacing(report) as draft:
                draft.write_text(page + "\n", "utf-8")
            written.append(report)
        except OSError as error:
            echo(f"Could not write {report} ({error.strerror}). The rest is whole.", err=True)
    return written


def _separating_sets(graph: LearnedGraph) -> pd.DataFrame:
    rows = [
        (x, y, _as_json(given) if given else "[]", "forbidden" if given is None else "independent")
        for x, y, given in graph.separations()
    ]
    return pd.DataFrame(rows, columns=["source", "target", "given", "reason"])
