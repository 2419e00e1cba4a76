"""Time and memory of whole commands, as tables grow and as cores are added."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from time import perf_counter
from typing import Any

import networkx as nx

import copulanet as cn
from benchmarks.cases import generated
from benchmarks.commands import run_copulanet
from benchmarks.timing import show
from copulanet.graphs.edge_lists import read_class
from copulanet.graphs.metrics import compare_exactly
from copulanet.tables.writing import write_csv


@contextmanager
def saved_case(dag: nx.DiGraph, rows: int) -> Iterator[Callable[..., dict[str, Any]]]:
    """Save a nonlinear table, and give a function that runs `copulanet learn` on it."""

    def learn(*options: str) -> dict[str, Any]:
        out, start = Path(mkdtemp(dir=folder)), perf_counter()
        _, gigabytes = run_copulanet("learn", data, "-o", out, *options)
        whole = perf_counter() - start
        result = compare_exactly(read_class(out / "edges.csv"), truth)
        return {
            "variables": len(dag),
            "rows": rows,
            "options": " ".join(options),
            "F-score": result.f_score,
            "SHD": result.shd,
            "seconds": json.loads((out / "run.json").read_text())["seconds"],
            "whole command": whole,
            "peak GB": gigabytes,
        }

    with TemporaryDirectory() as folder:
        frame, truth = generated(dag, rows, "nonlinear", 0)
        write_csv(frame.astype("float32"), data := Path(folder, "data.csv"))
        del frame
        yield learn


def command(dag: nx.DiGraph, rows: int, *options: str) -> dict[str, Any]:
    with saved_case(dag, rows) as learn:
        return learn(*options)


ONE = "--threads", "1"


def growth(_: Path | None) -> None:
    by_rows = [command(cn.alarm(), rows, *ONE) for rows in (1000, 10_000, 100_000)]
    by_width = [command(cn.random_dag(width), 2000, *ONE) for width in (100, 1000)]
    show("Growth, on one thread", by_rows + by_width)


def largest(_: Path | None) -> None:
    show("The largest tables", [command(cn.alarm(), 10**6), command(cn.random_dag(5000), 2000)])


def cores(_: Path | None) -> None:
    """One core and two, in turn and several times over: a shared machine has slow spells."""
    for title, width, rows in ("A long table", 2400, 8000), ("A wide table", 4400, 2000):
        with saved_case(cn.random_dag(width), rows) as learn:
            for flag in "--workers", "--threads":
                runs = [learn(flag, count) for count in "12211221"]
                one, two = (
                    sum(run["seconds"] for run in runs if run["options"].endswith(count))
                    for count in "12"
                )
                show(f"{title}: gain {one / two:.2f}", runs)
