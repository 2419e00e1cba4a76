"""Forward sampling (thesis, section 7.3.3)."""

import networkx as nx
import numpy as np
import pandas as pd

from copulanet.arrays import Floats
from copulanet.copulas.base import Seed, inside
from copulanet.errors import InputError, check_name
from copulanet.graphs.pdag import Node
from copulanet.simulation.mechanisms import MECHANISMS, Mechanism

MAX_CELLS = 10**9


def simulate(
    dag: nx.DiGraph, rows: int, mechanism: str | Mechanism = "gaussian", random_state: Seed = 0
) -> pd.DataFrame:
    """Draw a table of values in [0, 1], with a column for each node of `dag`.

    `mechanism` is gaussian, student, dirichlet, linear, nonlinear or interaction, or a function of
    the parents' values and a random generator.

    >>> simulate(nx.DiGraph(["ab"]), 5000).corr().loc["a", "b"].round(1)
    np.float64(0.8)
    """
    if isinstance(mechanism, str):
        check_name("mechanism", mechanism, MECHANISMS)
        mechanism = MECHANISMS[mechanism]
    if not nx.is_directed_acyclic_graph(dag):
        raise InputError("The network has a cycle or an undirected edge. Pass a DAG.")
    if not 0 < rows * len(dag) <= MAX_CELLS:
        raise InputError(
            f"A simulated table has from 1 to {MAX_CELLS:,} cells, not {rows * len(dag):,}."
        )
    rng = np.random.default_rng(random_state)
    columns: dict[Node, Floats] = {}
    for node in nx.topological_sort(dag):
        parents = [columns[parent] for parent in dag.predecessors(node)]
        columns[node] = (
            mechanism(inside(np.transpose(parents)), rng) if parents else rng.random(rows)
        )
    return pd.DataFrame({node: columns[node] for node in dag})
