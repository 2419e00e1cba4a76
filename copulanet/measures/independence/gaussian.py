"""Fisher's z test of the partial correlation of normal scores."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import ndtr, ndtri

from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel, subroutine
from copulanet.measures.independence.base import IndependenceTest
from copulanet.measures.independence.sample import Sample, memo
from copulanet.measures.memory import remembered
from copulanet.measures.normal_scores import unit_column
from copulanet.tables.ranks import GAP, RankedTable

_DETERMINED = 1e-10  # A variable with less variance left is a linear function of those given.


class GaussianTest(IndependenceTest):
    """Exact for a Gaussian copula. The statistic is Fisher's z, with the correlation's sign."""

    name = "gaussian"
    identity = "1"
    max_given = 100
    takes_gaps = True

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.full(len(requests), 2e-6 + 3e-10 * table.rows)

    def min_rows(self, given: int) -> int:
        return given + 4

    def answers(self, sample: Sample, requests: Ints) -> Floats:
        table, size = sample.table, requests.shape[1]
        columns, quantiles = remembered(table, "normal scores", lambda: _memos(replace(table)))
        rows, matrices = table.count_complete(requests), np.zeros((len(requests), size, size))
        for count in np.unique(rows[rows >= self.min_rows(size - 2)]).tolist():
            some = requests[rows == count]
            matrices[rows == count] = (
                _on_complete_rows(table.levels, some, quantiles(count))
                if count < table.rows
                else _by_pairs(columns, some)
            )
        correlations = np.clip(_partial_correlations(matrices), -1 + 1e-15, 1 - 1e-15)
        z = np.sqrt(np.maximum(rows - size - 1, 0)) * np.arctanh(correlations)
        return np.column_stack([z, 2 * ndtr(-np.abs(z))])


def _memos(table: RankedTable) -> tuple[Callable[[int], Floats], Callable[[int], Floats]]:
    """The unit scores of a variable; and for a number of rows, the score of each half rank."""
    quantiles = memo(lambda rows: ndtri(np.arange(2 * rows + 1) / (2 * rows)), 16 * table.rows)
    return memo(partial(unit_column, table), 8 * table.rows), quantiles


def _by_pairs(scores: Callable[[int], Floats], requests: Ints) -> Floats:
    """Each request's correlation matrix. One product per pair keeps it free of the batch."""
    first, second = requests[:, :, None].astype(np.int64), requests[:, None, :]
    codes = np.minimum(first, second) << 32 | np.maximum(first, second)
    pairs, inverse = np.unique(codes, return_inverse=True)
    products = np.array([scores(pair >> 32) @ scores(pair % 2**32) for pair in pairs.tolist()])
    return products[inverse].reshape(codes.shape)


@kernel
def _on_complete_rows(levels: Ints, requests: Ints, quantiles: Floats) -> Floats:
    """The same where gaps leave each request rows of its own, which are ranked anew."""
    size, rows = requests.shape[1], len(quantiles) // 2
    matrices, scores = np.empty((len(requests), size, size)), np.empty((size, rows))
    for n in range(len(requests)):
        complete = levels[requests[n, 0]] != GAP
        for a in range(1, size):
            complete &= levels[requests[n, a]] != GAP
        kept = np.flatnonzero(complete)
        for a in range(size):
            _fill_unit_scores(levels[requests[n, a]], kept, quantiles, scores[a])
        np.dot(scores, scores.T, matrices[n])
    return matrices


@subroutine
def _fill_unit_scores(levels: Ints, kept: Ints, quantiles: Floats, scores: Floats) -> None:
    below = np.zeros(len(levels) + 1, np.uint32)
    for row in kept:
        below[np.uintp(levels[np.uintp(row)] + 1)] += 1
    below[:] = np.cumsum(below)
    for i, row in enumerate(kept):
        level = np.uintp(levels[np.uintp(row)])
        scores[i] = quantiles[below[level] + below[level + np.uintp(1)]]
    scores -= scores.sum() / len(scores)
    scores *= 1 / (np.sqrt(np.sum(scores * scores)) or 1.0)


def _partial_correlations(matrices: Floats) -> Floats:
    """Of the first two variables given the others, which are swept out from the last."""
    while matrices.shape[1] > 2:
        last, variance = matrices[:, :-1, -1:], matrices[:, -1:, -1:]
        slopes = last / np.where(variance > _DETERMINED, variance, np.inf)
        matrices = matrices[:, :-1, :-1] - slopes * last.transpose(0, 2, 1)
    x, y = matrices[:, 0, 0], matrices[:, 1, 1]
    return matrices[:, 0, 1] / np.sqrt(np.where(np.minimum(x, y) > _DETERMINED, x * y, np.inf))
