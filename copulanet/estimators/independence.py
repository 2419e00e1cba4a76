"""One conditional independence test on a table, answered in the calling thread."""

from collections.abc import Hashable
from dataclasses import dataclass

from copulanet.estimators.questions import Given, as_question
from copulanet.measures.independence import TestChoice, choose_test
from copulanet.tables.columns import Data


@dataclass(frozen=True)
class IndependenceResult:
    """`rows` counts those that had a value for every column of the question."""

    statistic: float
    p_value: float
    rows: int


def independence_test(
    frame: Data,
    x: Hashable,
    y: Hashable,
    given: Given = (),
    test: TestChoice = "partial-copula",
    random_state: int = 0,
) -> IndependenceResult:
    """Test whether x is independent of y given other columns. A small p-value says it is not.

    `test` is "partial-copula", "gaussian", "hellinger", "kl", "chi2", "tv", "kci", "knn", an
    `FDivergence`, or a function of the mid-ranks (x, y, given) that returns a p-value.

    >>> import numpy as np
    >>> z, a, b = np.random.default_rng(0).normal(size=(3, 500))
    >>> data = {"x": z**2 + a, "y": abs(z) + b, "z": z}
    >>> independence_test(data, "x", "y").p_value < 0.001
    True
    >>> independence_test(data, "x", "y", given="z").p_value < 0.001
    False
    """
    table, question = as_question(frame, x, y, given, random_state, ordered=True)
    chosen = choose_test(test, table)
    if not callable(test):  # As a learner asks it, so that the order of the names cannot matter.
        question[0, :2].sort()
        question[0, 2:].sort()
    statistic, p_value = chosen.compute(table, question)[0].tolist()
    return IndependenceResult(statistic, p_value, table.count_complete(question).item())
