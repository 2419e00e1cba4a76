"""Time and memory of whole commands, as tables grow and as cores are added."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import networkx as nx

import copulanet as cn
from benchmarks.cases import generated
from benchmarks.commands import run_copulanet
from benchmarks.timing import show
from copulanet.graphs.edge_lists import read_class
from copulanet.graphs.metrics import compare_exactly


def command(dag: nx.DiGraph, rows: int, *options: list[str]) -> list[dict[str, object]]:
    """Run `copulanet learn` on a nonlinear table, once for each list of options."""
    results = []
    with TemporaryDirectory() as folder:
        frame, truth = generated(dag, rows, "nonlinear", 0)
        frame.to_csv(data := Path(folder, "data.csv"), index=False, float_format="%.7f")
        del frame
        for number, each in enumerate(options):
            out, start = Path(folder, str(number)), perf_counter()
            _, gigabytes = run_copulanet("learn", data, "-o", out, *each)
            whole, result = (
                perf_counter() - start,
                compare_exactly(read_class(out / "edges.csv"), truth),
            )
            results.append(
                {
                    "variables": len(dag),
                    "rows": rows,
                    "options": " ".join(each),
                    "F-score": result.f_score,
                    "SHD": result.shd,
                    "seconds": json.loads((out / "run.json").read_text())["seconds"],
                    "whole command": whole,
                    "peak GB": gigabytes,
                }
            )
    return results


ONE = ["--threads", "1"]


def growth(_: Path | None) -> None:
    by_rows = [row for m in (1000, 10_000, 100_000) for row in command(cn.alarm(), m, ONE)]
    by_width = [row for d in (100, 1000) for row in command(cn.random_dag(d), 2000, ONE)]
    show("Growth, on one thread", by_rows + by_width)


def largest(_: Path | None) -> None:
    show(
        "The largest tables",
        command(cn.alarm(), 10**6, []) + command(cn.random_dag(5000), 2000, []),
    )


def cores(_: Path | None) -> None:
    options = [[flag, count] for flag in ("--threads", "--workers") for count in "12"]
    show("A long table", command(cn.random_dag(1250), 16_000, *options))
    show("A wide table", command(cn.random_dag(3600), 2000, *options))
