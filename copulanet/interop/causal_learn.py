"""Graphs and independence tests for causal-learn."""

from collections.abc import Iterable

import networkx as nx
import numpy as np

from copulanet.errors import needing, unknown_name
from copulanet.estimators.results import Result, as_graph
from copulanet.graphs.formats.edges import list_edges
from copulanet.interop.answers import IndependenceAnswers
from copulanet.measures.independence import TestChoice
from copulanet.tables.columns import as_frame

with needing("causal-learn"):
    from causallearn.graph.Edge import Edge
    from causallearn.graph.Endpoint import Endpoint
    from causallearn.graph.GeneralGraph import GeneralGraph
    from causallearn.graph.GraphNode import GraphNode
    from causallearn.utils.cit import CIT_Base


def to_causal_learn(result: Result, *, dag: bool = False) -> GeneralGraph:
    """A result's class, or with `dag` one member of it, as a `GeneralGraph`. See `write_graph`."""
    graph = as_graph(result, dag=dag)
    nodes = {name: GraphNode(str(name)) for name in graph}
    converted, edges = GeneralGraph(list(nodes.values())), list(list_edges(graph))
    # Its table of ancestors comes out right only if an arc is added after those above it.
    upwards = nx.DiGraph((edge.target, edge.source) for edge in edges if edge.directed)
    depth = {name: j for j, name in enumerate(nx.dfs_postorder_nodes(upwards))}
    for source, target, directed, _ in sorted(edges, key=lambda edge: depth.get(edge.target, 0)):
        head = Endpoint.ARROW if directed else Endpoint.TAIL
        converted.add_edge(Edge(nodes[source], nodes[target], Endpoint.TAIL, head))
    return converted


class CopulaTest(CIT_Base):
    """For `register_ci_test("copula", CopulaTest)`. `pc` and `fci` hand on these options.

    Parameters
    ----------
    test
        As for `copulanet.independence_test`.
    categorical
        The columns whose numbers are codes without an order.
    random_state
        Decides how ties are spread.
    """

    def __init__(
        self,
        data: np.ndarray,
        test: TestChoice = "partial-copula",
        categorical: Iterable[int] = (),
        random_state: int = 0,
    ) -> None:
        super().__init__(data)
        self.method = "copulanet"
        frame, kinds = as_frame(data), dict.fromkeys(categorical, "category")
        for column in kinds.keys() - set(frame.columns):
            raise unknown_name("column", column, frame.columns)
        self._tests = IndependenceAnswers(frame.astype(kinds), test, random_state)

    def __call__(self, X: int, Y: int, condition_set: Iterable[int] | None = None) -> float:
        """The p-value."""
        return self._tests(X, Y, () if condition_set is None else condition_set)[1]
