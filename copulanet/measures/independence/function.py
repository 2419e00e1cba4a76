"""A user's own function as a test."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import nan

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.errors import InputError
from copulanet.measures.independence.base import IndependenceTest
from copulanet.measures.independence.sample import Sample
from copulanet.tables.ranks import RankedTable

TestFunction = Callable[[Floats, Floats, Floats], float | tuple[float, float]]


@dataclass(frozen=True)
class FunctionTest(IndependenceTest):
    """Calls `function(x, y, given)` on mid-ranks in (0, 1), with a column of `given` per variable.

    It returns a p-value, or a statistic and a p-value. Each category is passed as one number.
    """

    function: TestFunction

    name = "custom"
    identity = None  # Nothing tells when the function changes, so its answers are never stored.
    max_given = 100
    takes_categories = True

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.full(len(requests), 1e-3 + 2e-6 * table.rows)

    def min_rows(self, given: int) -> int:
        return given + 4

    def answers(self, sample: Sample, requests: Ints) -> Iterator[tuple[float, float]]:
        for request in requests.tolist():
            ranks = np.array([sample.column(variable).mid_ranks() for variable in request])
            yield _checked(self.function(ranks[0], ranks[1], ranks[2:].T))


def _checked(result: object) -> tuple[float, float]:
    try:
        numbers = np.asarray(result, dtype=float).ravel().tolist()
    except TypeError, ValueError:
        numbers = []
    if (
        isinstance(result, bool | np.bool_)
        or len(numbers) not in (1, 2)
        or not 0 <= numbers[-1] <= 1
    ):
        raise InputError(
            f"The test function returned {result!r}. "
            "It must return a p-value from 0 to 1, or a statistic and a p-value."
        )
    return numbers[0] if len(numbers) == 2 else nan, numbers[-1]
