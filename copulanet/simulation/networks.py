"""Reference structures: ALARM, and uniformly random DAGs."""

import networkx as nx
import numpy as np

from copulanet.copulas.base import Seed
from copulanet.errors import InputError

MAX_NODES = 100_000
_STEPS_PER_ARC = 30

_ALARM_PARENTS = {
    "ARTCO2": "VENTALV",
    "BP": "CO TPR",
    "CATECHOL": "ARTCO2 INSUFFANESTH SAO2 TPR",
    "CO": "HR STROKEVOLUME",
    "CVP": "LVEDVOLUME",
    "EXPCO2": "ARTCO2 VENTLUNG",
    "HISTORY": "LVFAILURE",
    "HR": "CATECHOL",
    "HRBP": "ERRLOWOUTPUT HR",
    "HREKG": "ERRCAUTER HR",
    "HRSAT": "ERRCAUTER HR",
    "LVEDVOLUME": "HYPOVOLEMIA LVFAILURE",
    "MINVOL": "INTUBATION VENTLUNG",
    "PAP": "PULMEMBOLUS",
    "PCWP": "LVEDVOLUME",
    "PRESS": "INTUBATION KINKEDTUBE VENTTUBE",
    "PVSAT": "FIO2 VENTALV",
    "SAO2": "PVSAT SHUNT",
    "SHUNT": "INTUBATION PULMEMBOLUS",
    "STROKEVOLUME": "HYPOVOLEMIA LVFAILURE",
    "TPR": "ANAPHYLAXIS",
    "VENTALV": "INTUBATION VENTLUNG",
    "VENTLUNG": "INTUBATION KINKEDTUBE VENTTUBE",
    "VENTMACH": "MINVOLSET",
    "VENTTUBE": "DISCONNECT VENTMACH",
}


def alarm() -> nx.DiGraph:
    """The structure of the patient-monitoring network of Beinlich et al. (1989).

    >>> len(alarm()), alarm().number_of_edges()
    (37, 46)
    """
    return nx.DiGraph(
        [(parent, child) for child, parents in _ALARM_PARENTS.items() for parent in parents.split()]
    )


def random_dag(nodes: int, arcs: int | None = None, random_state: Seed = 0) -> nx.DiGraph:
    """A DAG on X1, X2 and so on, drawn uniformly from those with this many arcs.

    It is the end of a Markov chain (Ide and Cozman 2002) that moves one arc to a random place,
    unless that closes a cycle. By default there are 1.2 (nodes - 1) arcs, about as in ALARM.
    """
    if not 2 <= nodes <= MAX_NODES:
        raise InputError(f"A random network has from 2 to {MAX_NODES:,} nodes, not {nodes}.")
    most = nodes * (nodes - 1) // 2
    arcs = int(1.2 * (nodes - 1)) if arcs is None else arcs
    if not 0 <= arcs <= most:
        raise InputError(f"A DAG of {nodes} nodes has from 0 to {most:,} arcs, not {arcs}.")
    rng = np.random.default_rng(random_state)
    order, pairs = rng.permutation(nodes).tolist(), nx.gnm_random_graph(nodes, arcs, seed=rng).edges
    chosen = [(order[min(pair)], order[max(pair)]) for pair in pairs]
    dag = nx.empty_graph(nodes, create_using=nx.DiGraph)
    dag.add_edges_from(chosen)
    moves = rng.integers([max(arcs, 1), nodes, nodes], size=(_STEPS_PER_ARC * arcs, 3))
    for i, a, b in moves.tolist():
        dag.remove_edge(*chosen[i])
        if not (dag.has_edge(a, b) or nx.has_path(dag, b, a)):
            chosen[i] = a, b
        dag.add_edge(*chosen[i])
    return nx.relabel_nodes(dag, lambda j: f"X{j + 1}")
