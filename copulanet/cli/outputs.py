"""The files that `learn` writes."""

import json
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
from typer import echo

from copulanet import __version__
from copulanet.pipeline.result import LearnedGraph
from copulanet.tables.writing import replacing, write_csv


def write_outputs(
    graph: LearnedGraph,
    options: dict[str, object],
    target: str | None,
    page: str | None,
    folder: Path,
) -> list[Path]:
    tables = {"edges.csv": graph.edges, "dag.csv": graph.edges[["source", "target"]]}
    if graph.outcome.skeleton:
        tables["separating_sets.csv"] = _separating_sets(graph)
    written = write_results(tables, _record(graph, options, target), page, folder)
    if not graph.outcome.skeleton:  # An earlier run's would contradict this graph.
        (folder / "separating_sets.csv").unlink(missing_ok=True)
    return written


def write_results(
    tables: dict[str, pd.DataFrame], record: dict[str, object], page: str | None, folder: Path
) -> list[Path]:
    """Write each table and run.json, or if one fails, leave an earlier run's as they were.

    The report follows. It is the largest file, and a disk too full for it must not cost the rest.
    """
    text = json.dumps(record, indent=2, ensure_ascii=False, default=str)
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
        (x, y, "[]", "forbidden" if given is None else "independent")
        if not given
        else (x, y, json.dumps(given, ensure_ascii=False), "independent")
        for x, y, given in graph.separations()
    ]
    return pd.DataFrame(rows, columns=["source", "target", "given", "reason"])


def _record(
    graph: LearnedGraph, options: dict[str, object], target: str | None
) -> dict[str, object]:
    blanket = {} if target is None else {"markov_blanket": graph.markov_blanket(target)}
    return {
        "version": __version__,
        "options": options,
        "rows": graph.rows,
        "variables": graph.variables,
        **blanket,
        "notes": graph.notes,
        "seconds": round(graph.seconds, 4),
        "computed": graph.computed,
        "cached": graph.cached,
    }
