"""A graph for DoWhy, which takes a networkx DAG. So DoWhy itself is not imported."""

from warnings import warn

import networkx as nx

from copulanet.errors import AnswerWarning, quoted
from copulanet.estimators.results import Result, as_graph


def to_dowhy(result: Result) -> nx.DiGraph:
    """One DAG of a result's class, for `dowhy.CausalModel(graph=...)` and `dowhy.gcm`.

    An effect may depend on a direction that the data left open, so a warning names those arcs.

    >>> list(to_dowhy(nx.DiGraph([("rain", "mud")])).edges)
    [('rain', 'mud')]
    """
    graph, dag = as_graph(result), as_graph(result, dag=True)
    if chosen := [f"{a} -> {b}" for a, b in dag.edges if graph.has_edge(b, a)]:
        warn(
            f"DoWhy needs a DAG, but the graph leaves the direction of {quoted(chosen)} open. "
            "An effect may depend on it. Settle what you can with Knowledge.",
            AnswerWarning,
            stacklevel=2,
        )
    return dag
