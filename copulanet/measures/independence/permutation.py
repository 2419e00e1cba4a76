"""Copies of X that keep its dependence on the given variables and lose any other.

Runge (2017) permutes X among rows that are near in Z. That weakens its dependence on Z, the more
so the more variables are given. So here the fitted mean of X's normal score stays with its row,
and only the residual is permuted. The sum is ranked again, which restores X's margin and its ties.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr, ndtri

from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel
from copulanet.measures.independence.neighbourhoods import neighbourhoods, shuffle
from copulanet.measures.independence.regression import Regression, Regressions
from copulanet.measures.independence.sample import Column, Sample
from copulanet.measures.memory import memo
from copulanet.tables.ranks import rough_order

_PROBIT_ROUNDS = 3


class Resampler:
    """What the local permutations of every conditioning set of a sample share."""

    def __init__(self, sample: Sample) -> None:
        self.sample, self.regressions = sample, Regressions(sample)
        self.columns = memo(sample.column, 16 * sample.rows)
        self.scores = memo(lambda j: sample.column(j).normal_scores().astype("f"), 4 * sample.rows)
        self.ranks = memo(lambda j: sample.table.spread_ranks(j, sample.index), 4 * sample.rows)


class LocalPermutations:
    """The copies for one conditioning set. They depend on the seed, the set and X alone."""

    def __init__(self, resampler: Resampler, given: Sequence[int]) -> None:
        self._resampler, rows = resampler, resampler.sample.rows
        self._regression = resampler.regressions.on(given) if given else None
        points = np.array([resampler.scores(j) for j in given], float).reshape(len(given), rows)
        self._order, self._starts = neighbourhoods(points)
        self._random = np.random.default_rng([resampler.sample.table.seed, len(given), *given])
        self._drawn = np.arange(rows, dtype=np.int32)[None]
        self._latent = memo(self._fit_latent, 8 * rows)

    def ranks(self, x: int, start: int, stop: int) -> Ints:
        """Copies `start` to `stop` of X, each a row of ranks from 0. Copy 0 is X itself."""
        donors, ranks = self._donors(stop)[start:], self._resampler.ranks(x)
        if self._regression is None:
            return ranks.take(donors)
        fitted, residuals = self._latent(x)
        values = fitted + residuals.take(donors)
        # Ranking, and above all cutting into levels, loses some dependence on Z. Put it back.
        scores = self._resampler.scores(x)
        lacking = self._regression.fit(scores - np.sort(scores).take(_invert(rough_order(values))))
        copies = _invert(rough_order(values + lacking / (scores.std() or 1)))
        if start == 0:
            copies[0] = ranks
        return copies

    def _fit_latent(self, x: int) -> tuple[Floats, Floats]:
        """The fitted values and residuals of a continuous variable that has X's order."""
        assert self._regression is not None
        column, scores = self._resampler.columns(x), self._resampler.scores(x)
        if column.is_tied:
            scores = _probit_scores(column, self._resampler.ranks(x), self._regression)
        fitted = self._regression.fit(scores)
        return fitted, (scores - fitted) * self._regression.inflation

    def _donors(self, count: int) -> Ints:
        """For each copy and row, the row whose residual it takes."""
        if count > len(self._drawn):
            lots = self._random.random((count - len(self._drawn), len(self._order)))
            self._drawn = np.concatenate([self._drawn, shuffle(self._order, self._starts, lots)])
        return self._drawn[:count]


@kernel
def _invert(orders: Ints) -> Ints:
    ranks = np.empty(orders.shape, np.int32)
    for copy in range(len(orders)):
        for rank in range(orders.shape[1]):
            ranks[copy, orders[copy, rank]] = rank
    return ranks


def _probit_scores(column: Column, ranks: Ints, regression: Regression) -> Floats:
    """Draw each tied row's score within its level's interval, as an ordered probit on Z would."""
    bounds = np.append(0, np.cumsum(column.counts))
    lots = (ranks + 0.5 - bounds[column.levels]) / column.counts[column.levels]
    edges = ndtri(bounds / len(ranks))[np.array([column.levels, column.levels + 1])]
    scores = ndtri((ranks + 0.5) / len(ranks)).astype(np.float32)
    for _ in range(_PROBIT_ROUNDS):
        fitted = regression.fit(scores)
        sd = (scores - fitted).std() + 1e-3
        low, high = ndtr((edges - fitted) / sd)
        noise = ndtri(np.clip(low + lots * (high - low), 1e-9, 1 - 1e-9))
        scores = np.clip(fitted + sd * noise, edges[0], edges[1]).astype(np.float32)
    return scores
