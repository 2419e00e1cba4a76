"""What report.html adds to a command, and how large it can grow.

python -m benchmarks.report [PART ...] [--tables FOLDER]

`wide` runs `network` on each NAME.tsv of the folder that has a NAME.regulators.txt.
"""

import time
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
import pandas as pd

import copulanet as cn
from benchmarks.commands import chosen_parts, run_copulanet
from benchmarks.timing import show, timed
from copulanet.cli.reporting import ROWS
from copulanet.report.page import Report, to_html


def added(repeats: int, *arguments: object) -> dict[str, object]:
    """Whole commands in turn, with and without the report, so that its imports count.

    Both resume from a full cache, which leaves less noise in their difference.
    """

    def seconds(*more: str) -> float:
        start = time.perf_counter()
        run_copulanet(*arguments, "-o", folder, *more)
        return time.perf_counter() - start

    with TemporaryDirectory() as folder:
        seconds()
        pairs = [(seconds("--no-report"), seconds()) for _ in range(repeats)]
        return {
            "seconds without": median(without for without, _ in pairs),
            "seconds added": median(whole - without for without, whole in pairs),
            "ratio": median(whole / without for without, whole in pairs),
            "MB": Path(folder, "report.html").stat().st_size / 1e6,
        }


def _learn(title: str, dag: nx.DiGraph, repeats: int) -> None:
    with TemporaryDirectory() as folder:
        cn.simulate(dag, 2000, "nonlinear").to_csv(data := Path(folder, "data.csv"), index=False)
        show(title, [added(repeats, "learn", data)])


def alarm(tables: Path | None) -> None:
    _learn("ALARM, 37 variables: must add under a second", cn.alarm(), 7)


def thousand(tables: Path | None) -> None:
    _learn("1,000 variables", nx.relabel_nodes(_sparse(1000, 1200), "X{}".format), 3)


def wide(tables: Path | None) -> None:
    for regulators in sorted(tables.glob("*.regulators.txt")) if tables else []:
        data = regulators.with_suffix("").with_suffix(".tsv")
        show(data.name, [added(3, "network", data, "--regulators", regulators)])


def extremes(tables: Path | None) -> None:
    """The page alone, on random tables and graphs."""
    results, rng = [], np.random.default_rng(0)
    for rows, variables, count in (10**6, 37, 46), (500, 5000, 6000), (500, 20_000, 100_000):
        edges = nx.to_pandas_edgelist(_sparse(variables, count))
        edges = edges.assign(kind="directed", strength=rng.random(count))
        edges = edges.sort_values("strength", ascending=False)
        frame = pd.DataFrame(rng.normal(size=(rows, variables)))
        report = Report("", True, frame, list(frame), edges, [], {}, "")
        page, seconds = timed(partial(to_html, report, ROWS))
        shape = {"rows": rows, "variables": variables, "edges": count}
        results.append(shape | {"CPU seconds": seconds, "MB": len(page.encode()) / 1e6})
    show("The page alone", results)


def _sparse(nodes: int, arcs: int) -> nx.DiGraph:
    dag = nx.empty_graph(nodes, nx.DiGraph)
    dag.add_edges_from(map(sorted, nx.gnm_random_graph(nodes, arcs, seed=0).edges))
    return dag


if __name__ == "__main__":
    for part in chosen_parts(__doc__, alarm, thousand, wide, extremes):
        part()
