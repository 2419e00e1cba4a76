"""Cases for the benchmarks: a table and its true equivalence class."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import copulanet as cn
from copulanet.graphs.edge_lists import read_class
from copulanet.graphs.metrics import compare_exactly
from copulanet.simulation.mechanisms import Mechanism

Case = tuple[pd.DataFrame, nx.DiGraph]


def generated(dag: nx.DiGraph, rows: int, mechanism: str | Mechanism, seed: int) -> Case:
    return cn.simulate(dag, rows, mechanism, np.random.default_rng([seed, rows])), cn.cpdag(dag)


def dense_dag(nodes: int, seed: int) -> nx.DiGraph:
    """About 2.5 arcs a node, and at most five parents."""
    dag = cn.random_dag(nodes, int(2.6 * nodes), seed)
    dag.remove_edges_from([(p, child) for child in dag for p in list(dag.pred[child])[5:]])
    return dag


def tables(folder: Path | None) -> list[Path]:
    """Each NAME.csv or NAME.tsv in the folder."""
    paths = sorted(folder.glob("*.[ct]sv")) if folder else []
    return [path for path in paths if len(path.suffixes) == 1]


def tables_with_truth(folder: Path | None) -> list[Path]:
    """Those that have a NAME.truth.csv."""
    return [path for path in tables(folder) if path.with_suffix(".truth.csv").exists()]


def given_cases(folder: Path | None) -> dict[str, Case]:
    return {
        path.stem: (cn.read_table(path), read_class(path.with_suffix(".truth.csv")))
        for path in tables_with_truth(folder)
    }


def distance(graph: nx.DiGraph, truth: nx.DiGraph) -> int:
    return compare_exactly(graph, truth).shd
