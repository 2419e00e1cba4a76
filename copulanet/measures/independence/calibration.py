"""The one way that a statistic with no usable null law gets its p-value.

The statistic is computed on local permutations of X, in rounds, until the answer is plain. A
skewed law is fitted to those few values, so a p-value can be far below one over their number.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import cbrt, sqrt

import numpy as np
from scipy.special import stdtr

from copulanet.arrays import Floats, Ints
from copulanet.measures.independence.base import IndependenceTest, by_given
from copulanet.measures.independence.permutation import LocalPermutations, Resampler
from copulanet.measures.independence.sample import Sample

_ROUNDS = (0, 9, 21, 49)  # Where each round's copies start. Copy 0 is the data.
_PLAINLY_DEPENDENT, _PLAINLY_NOT = 1e-4, 0.25
# Few copies understate a skew, so it is drawn toward that of a chi-square on two degrees.
_PRIOR_SKEW, _PRIOR_COPIES = 2.0, 40


@dataclass(frozen=True, eq=False)
class Copies:
    """Versions of variable `x`, each a row of ranks from 0 in which ties are spread."""

    x: int
    ranks: Ints


Statistic = Callable[[Copies, int], Floats]  # From copies of X, and Y, to a value per copy.


class PermutationTest(IndependenceTest):
    """A statistic that grows with dependence, calibrated by local permutation."""

    min_significance = _PLAINLY_DEPENDENT

    @abstractmethod
    def statistics(self, sample: Sample, given: int) -> Callable[[list[int]], Statistic]:
        """A function from a set of `given` conditioning variables to its statistic."""

    def answers(self, sample: Sample, requests: Ints) -> Iterator[tuple[float, float]]:
        resampler, statistics = Resampler(sample), self.statistics(sample, requests.shape[1] - 2)
        for given, pairs in by_given(requests):
            yield from _given_one_set(statistics(given), LocalPermutations(resampler, given), pairs)


def _given_one_set(
    statistic: Statistic, permutations: LocalPermutations, pairs: list[list[int]]
) -> Iterator[tuple[float, float]]:
    @lru_cache(len(_ROUNDS))
    def copies(x: int, start: int, stop: int) -> Copies:
        return Copies(x, permutations.ranks(x, start, stop))

    for x, y in pairs:
        values = np.empty(0)
        for start, stop in pairwise(_ROUNDS):
            values = np.concatenate([values, statistic(copies(x, start, stop), y)])
            p_value = tail_probability(values[0], values[1:])
            if not _PLAINLY_DEPENDENT < p_value < _PLAINLY_NOT:
                break
        yield values[0], p_value


def tail_probability(observed: float, null: Floats) -> float:
    """The chance that one more draw from the law of `null` is at least `observed`.

    The law is taken to be a shifted gamma. Wilson and Hilferty's cube root makes it normal, and
    Student's t allows for its mean and spread being estimated.
    """
    count = len(null)
    mean = float(null.sum()) / count
    deviations = null - mean
    sd = sqrt(deviations @ deviations / (count - 1))
    if sd <= 1e-6 * abs(mean):  # The copies are all alike, so only their number can speak.
        return 1 / (count + 1) if observed > mean + 1e-4 * abs(mean) else 1.0
    skew = float(deviations**2 @ deviations) / (count * sd**3)
    skew = max((count * skew + _PRIOR_COPIES * _PRIOR_SKEW) / (count + _PRIOR_COPIES), 0.1)
    z = (observed - mean) / (sd * sqrt(1 + 1 / count))
    return float(stdtr(count - 1, -(6 / skew * (cbrt(1 + z * skew / 2) - 1) + skew / 6)))
