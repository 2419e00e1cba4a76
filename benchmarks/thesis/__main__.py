"""Rerun the experiments of Lasserre (2022), sections 7.4 and 8.5, and draw them.

    python -m benchmarks.thesis OUT [--full] [--without LEARNER ...]

OUT gets runs.csv, thesis-rows.png and thesis-nodes.png. Running again does only what is missing,
and a finished run keeps its first time. To measure a learner anew, delete OUT/runs/LEARNER.
"""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path

from benchmarks.thesis.experiments import (
    COPULAS,
    FULL_GRID,
    LEARNERS,
    Grid,
    finished_runs,
    run_missing,
)
from benchmarks.thesis.figures import draw_figures
from copulanet import InputError

_PROGRESS = "{learner} on {network}, {nodes} nodes, {rows:,} rows, {copula}: SHD {shd}"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.thesis",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("out", type=Path, metavar="OUT")
    add("--full", action="store_true", help="start from the thesis's grid, which takes many hours")
    add("--without", nargs="+", choices=LEARNERS, default=(), help="learners not to run")
    add("--copulas", nargs="+", choices=COPULAS)
    for flag, nargs, text in [
        ("--rows", "*", "sizes of the ALARM tables"),
        ("--nodes", "*", "sizes of the random DAGs"),
        ("--random-rows", None, "rows drawn from a random DAG"),
        ("--graphs", None, "random DAGs of each size"),
        ("--samples", None, "tables from each graph"),
        ("--cpc-cells", None, "the largest table, in rows times columns, that CPC takes"),
        ("--cpc-repeats", None, "how many of the graphs and of the samples CPC takes"),
    ]:
        default = getattr(Grid, flag[2:].replace("-", "_"))
        add(flag, nargs=nargs, type=int, metavar="N", help=f"{text}; default {default}")
    return parser


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.out.is_file():
        parser.error(f"{options.out} is a file. Name a folder.")
    passed = {field.name: getattr(options, field.name) for field in fields(Grid)}
    changes = {name: value for name, value in passed.items() if value is not None}
    grid = replace(FULL_GRID if options.full else Grid(), **changes)
    learners = [name for name in LEARNERS if name not in options.without]
    try:
        for record in run_missing(grid, learners, options.out):
            print(_PROGRESS.format(**record), file=sys.stderr, flush=True)
    except InputError as error:
        parser.error(str(error))
    runs = finished_runs(grid, options.out)
    if runs.empty:
        parser.error("These options leave nothing to run or to draw.")
    runs.to_csv(options.out / "runs.csv", index=False)
    print(options.out / "runs.csv", *draw_figures(runs, options.out), sep="\n")


if __name__ == "__main__":
    main()
