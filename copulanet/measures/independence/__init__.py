"""Tests of whether X is independent of Y given Z, as quantities that can be requested.

A request is (x, y, *given), and its answer is a statistic and a p-value. Requests with the same
conditioning set share work when they are next to each other in a batch.
"""

from copulanet.errors import unknown_name
from copulanet.measures.independence.base import IndependenceTest
from copulanet.measures.independence.divergence import FDivergence, chi2, hellinger, kl, tv
from copulanet.measures.independence.function import FunctionTest, TestFunction
from copulanet.measures.independence.gaussian import GaussianTest
from copulanet.measures.independence.kci import KernelTest
from copulanet.measures.independence.knn import NeighbourTest
from copulanet.measures.independence.partial_copula import PartialCopulaTest
from copulanet.tables.ranks import RankedTable

__all__ = ["TESTS", "FDivergence", "IndependenceTest", "TestChoice", "choose_test"]

TestChoice = str | TestFunction | IndependenceTest

TESTS: dict[str, IndependenceTest] = {
    "partial-copula": PartialCopulaTest(),
    "gaussian": GaussianTest(),
    **{f.__name__: FDivergence(f, f.__name__, "2") for f in (hellinger, kl, chi2, tv)},
    "kci": KernelTest(),
    "knn": NeighbourTest(),
}


def choose_test(test: TestChoice, table: RankedTable) -> IndependenceTest:
    """The test that a user names or supplies, unless it cannot take this table."""
    if isinstance(test, IndependenceTest):
        chosen = test
    elif callable(test):
        chosen = FunctionTest(test)
    elif isinstance(test, str) and test in TESTS:
        chosen = TESTS[test]
    else:
        raise unknown_name("test", test, TESTS)
    chosen.check(table)
    return chosen
