"""Making the inputs, and running each side of a contest in a process of its own."""

import re
import shutil
import warnings
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from math import nan
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import networkx as nx
import numpy as np

import copulanet as cn
from benchmarks.cases import tables
from benchmarks.commands import run_copulanet
from benchmarks.default.unseen import UNSEEN
from benchmarks.features.contests import CONTESTS, Input
from benchmarks.timing import show, timed

# Columns, rows, mechanism and the share of empty cells. Nothing was tuned on these mechanisms.
GENERATED = {
    "small": (20, 1000, "ratio", 0.0),
    "long": (20, 10_000, "ratio", 0.0),
    "wide": (200, 1000, "ratio", 0.0),
    "tied": (20, 1000, "counts", 0.0),
    "gaps": (20, 1000, "gamma", 0.05),
}
_SEED = 41


def write_input(source: str | Path, folder: Path) -> list[str]:
    """Write the files of an `Input`, and return the names of its columns."""
    rng = np.random.default_rng(_SEED)
    if isinstance(source, Path):
        frame = cn.read_table(source).select_dtypes("number")  # Most peers take nothing else.
        if (truth := source.with_suffix(".truth.csv")).exists():
            shutil.copy(truth, folder / "truth.csv")
    else:
        columns, rows, mechanism, gaps = GENERATED[source]
        dag = cn.random_dag(columns, random_state=_SEED)
        frame = cn.simulate(dag, rows, UNSEEN[mechanism], rng)
        frame = frame.mask(rng.random(frame.shape) < gaps)
        nx.to_pandas_edgelist(dag).to_csv(folder / "truth.csv", index=False)
    frame.to_csv(folder / "data.csv", index=False)
    frame.mask(rng.random(frame.shape) < 0.05).to_csv(folder / "gappy.csv", index=False)
    cn.CopulaBayesianNetwork().fit(frame).save(folder / "model")
    return list(frame)


def compete(feature: str, side: str, folder: Path) -> tuple[float, float, float]:
    """CPU seconds, error and peak gigabytes. A first call that is short only warms up."""
    warnings.simplefilter("ignore")
    contest, given = CONTESTS[feature], Input(folder)
    work = getattr(contest, side)(given)
    result, seconds = timed(work)
    if seconds < 5:
        result, seconds = timed(work, 0.3)
    # Unlike `getrusage`, this leaves out the parent's memory.
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return seconds, contest.error(given, result) if contest.error else nan, int(peak) / 2**20


def afresh(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        return pool.submit(function, *arguments).result()


def measure(feature: str, folder: Path, names: list[str]) -> dict[str, object]:
    contest = CONTESTS[feature]
    with chdir(folder):
        command, command_peak = run_copulanet(*(a.format(*names) for a in contest.command.split()))
        shutil.rmtree("out", ignore_errors=True)
    ours, theirs = (afresh(compete, feature, side, folder) for side in ("ours", "peer"))
    return {
        "feature": feature,
        "peer": contest.peer_name,
        "s": ours[0],
        "/ peer's": ours[0] / theirs[0],
        "error": ours[1],
        "peer's error": theirs[1],
        "GB": ours[2],
        "peer's GB": theirs[2],
        "command s": command,
        "command GB": command_peak,
    }


def main(manual: str) -> None:
    parser = ArgumentParser(description=manual, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=", ".join(CONTESTS))
    parser.add_argument("--inputs", nargs="*", choices=GENERATED, default=list(GENERATED))
    parser.add_argument("--tables", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    if unknown := set(options.features) - set(CONTESTS):
        parser.error(f"There is no feature {min(unknown)}. Choose from {', '.join(CONTESTS)}.")
    for source in *options.inputs, *tables(options.tables):
        with TemporaryDirectory() as folder:
            names = afresh(write_input, source, Path(folder))
            rows = [measure(each, Path(folder), names) for each in options.features or CONTESTS]
        show(f"{Path(source).name}, {len(names)} columns", rows)
