"""The accuracy of MIIC on ALARM, and its speed against OpenTURNS for the same entropies.

    python -m benchmarks.miic [FOLDER]

FOLDER may hold more tables. Each NAME.csv or NAME.tsv is held against the graph in NAME.truth.csv,
and wine-red.csv against the edges that the thesis found, in wine-red.thesis.csv.
"""

import argparse
from functools import partial
from pathlib import Path
from unittest.mock import patch

import networkx as nx
import numpy as np
import pandas as pd

import copulanet as cn
from benchmarks.cases import Case, distance, given_cases
from benchmarks.entropy import openturns_entropy
from benchmarks.timing import show, timed
from copulanet.measures.entropy import BernsteinEntropy
from copulanet.measures.requests import unpadded
from copulanet.simulation.mechanisms import MECHANISMS

TARGET_SHD = {500: 18, 2000: 8, 10_000: 7}
PEER_SAMPLE = 40  # Entropies that OpenTURNS computes, to estimate its time for all of them.


def learn(frame: pd.DataFrame, **options: object) -> nx.DiGraph:
    return cn.MIIC(n_jobs=1, **options).fit(frame).causal_graph_


def openturns_seconds(frame: pd.DataFrame, alpha: float) -> tuple[int, float]:
    """How many distinct entropies a run needs, and the time that OpenTURNS would take for them."""
    with patch.object(
        BernsteinEntropy, "compute", autospec=True, side_effect=BernsteinEntropy.compute
    ) as compute:
        learn(frame, alpha=alpha)
    batches = [call.args[1:] for call in compute.call_args_list]
    requests = [(table, each) for table, batch in batches for each in unpadded(batch)]
    times = []
    for i in np.random.default_rng(0).choice(len(requests), PEER_SAMPLE):
        table, (degree, *variables) = requests[i]
        values = table.levels[variables].T.astype(float, order="C")
        times.append(timed(partial(openturns_entropy, values, degree))[1])
    return len(requests), len(requests) * float(np.mean(times))


def against_openturns(mechanism: str) -> dict[str, object]:
    frame = cn.simulate(cn.alarm(), 2000, mechanism)
    graph, seconds = timed(partial(learn, frame, alpha=0.01), 1)
    entropies, peer_seconds = openturns_seconds(frame, alpha=0.01)
    return {
        "mechanism": mechanism,
        "SHD": distance(graph, cn.cpdag(cn.alarm())),
        "entropies": entropies,
        "seconds": seconds,
        "OpenTURNS seconds": round(peer_seconds),
        "times faster": round(peer_seconds / seconds),
    }


def grid_row(rows: int) -> dict[str, object]:
    truth = cn.cpdag(cn.alarm())
    runs = {name: timed(partial(learn, cn.simulate(cn.alarm(), rows, name))) for name in MECHANISMS}
    distances = {name: distance(graph, truth) for name, (graph, _) in runs.items()}
    return {
        "rows": rows,
        **distances,
        "mean": np.mean(list(distances.values())),
        "target": TARGET_SHD[rows],
        "mean seconds": np.mean([seconds for _, seconds in runs.values()]),
    }


def given_table(name: str, case: Case) -> dict[str, object]:
    frame, truth = case
    graph, seconds = timed(partial(learn, frame))
    return {
        "table": name,
        "true edges": nx.Graph(truth).number_of_edges(),
        "SHD": distance(graph, truth),
        "SHD at alpha 0.01": distance(learn(frame, alpha=0.01), truth),
        "seconds": seconds,
    }


def red_wine(folder: Path) -> dict[str, object]:
    found = nx.Graph(learn(cn.read_table(folder / "wine-red.csv"), alpha=0.04))
    thesis = nx.Graph(cn.read_edges(folder / "wine-red.thesis.csv"))
    shared = sum(thesis.has_edge(*edge) for edge in found.edges)
    return {"edges": len(found.edges), "thesis": len(thesis.edges), "shared": shared, "target": 10}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", nargs="?", type=Path, metavar="FOLDER")
    folder = parser.parse_args().folder
    if folder and not folder.is_dir():
        parser.error(f"{folder} is not a folder")
    learn(cn.simulate(cn.alarm(), 100))  # Compiles the kernels, or loads them.
    show(
        "ALARM, 2,000 rows, alpha 0.01. Targets: SHD at most 16, 300 times faster.",
        [against_openturns(mechanism) for mechanism in ("gaussian", "dirichlet")],
    )
    show("ALARM, default correction: SHD", [grid_row(rows) for rows in TARGET_SHD])
    if folder:
        if cases := given_cases(folder):
            show(f"Tables in {folder}", [given_table(*each) for each in cases.items()])
        if (folder / "wine-red.thesis.csv").exists():
            show("Red wine, alpha 0.04", [red_wine(folder)])


if __name__ == "__main__":
    main()
