"""Graphs, independence tests and structure scores for pgmpy."""

from collections.abc import Hashable, Iterable

import pandas as pd

from copulanet.errors import needing
from copulanet.estimators.results import Result, as_graph
from copulanet.graphs.formats.edges import list_edges
from copulanet.interop.answers import IndependenceAnswers, ScoreAnswers
from copulanet.measures.independence import TestChoice
from copulanet.tables.columns import as_frame

# Version 1.1.2 runs on Python 3.15 but does not declare it, so there pip would take 1.0.
with needing("pgmpy", options="--ignore-requires-python"):
    from pgmpy.base import DAG, PDAG
    from pgmpy.ci_tests import _BaseCITest
    from pgmpy.structure_score import BaseStructureScore


def to_pgmpy(result: Result, *, dag: bool = False) -> PDAG | DAG:
    """A result's class as a `PDAG`, or with `dag` one member as a `DAG`. See `write_graph`."""
    graph = as_graph(result, dag=dag)
    edges = list(list_edges(graph))
    arcs, lines = ([edge[:2] for edge in edges if edge.directed == kind] for kind in (True, False))
    converted = DAG(arcs) if dag else PDAG(arcs, lines)
    converted.add_nodes_from(list(graph))
    for a, b, measures in graph.edges(data=True):
        converted.edges[a, b].update(measures)
    return converted


class CopulaTest(_BaseCITest):
    """For `PC(ci_test=CopulaTest(frame))`. `test` is as for `copulanet.independence_test`."""

    def __init__(
        self, data: pd.DataFrame, test: TestChoice = "partial-copula", random_state: int = 0
    ) -> None:
        self.data, self.test, self.random_state = data, test, random_state
        self._tests = IndependenceAnswers(data, test, random_state)
        super().__init__()

    def run_test(self, X: Hashable, Y: Hashable, Z: Iterable[Hashable]) -> tuple[float, float]:
        """The statistic and the p-value."""
        answer = self._tests(X, Y, Z)
        self.statistic_, self.p_value_ = answer
        self.effect_size_ = None
        return answer

    def is_independent(
        self,
        X: Hashable,
        Y: Hashable,
        Z: Iterable[Hashable] = (),
        significance_level: float = 0.05,
        **_: object,  # `pgmpy.estimators.PC` also passes the data.
    ) -> bool:
        # The base class reads `p_value_` back, which another of PC's threads may have replaced.
        return self.run_test(X, Y, Z)[1] >= significance_level

    __call__ = is_independent


class CopulaScore(BaseStructureScore):
    """For `HillClimbSearch(scoring_method=CopulaScore(frame))`.

    `method` is "flexible", "gaussian" or "bge", as the `score` of `copulanet.OrderSearch`.
    """

    def __init__(self, data: pd.DataFrame, method: str = "flexible", random_state: int = 0) -> None:
        self._scores = ScoreAnswers(data, method, random_state)
        super().__init__(as_frame(data))
        # Cloning needs the very frame that was passed, and the base class keeps a copy.
        self.data, self.method, self.random_state = data, method, random_state

    def _local_score(self, variable: Hashable, parents: Iterable[Hashable]) -> float:
        return self._scores(variable, parents)
