"""Fisher's z test of the partial correlation of normal scores."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import ndtr, ndtri

from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel, subroutine
from copulanet.copulas.occupancy import Places
from copulanet.measures.independence.base import IndependenceTest
from copulanet.measures.independence.sample import Sample
from copulanet.measures.memory import memo, remembered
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
        ranked_anew = table.has_gaps[requests].any(axis=1) * requests.shape[1]
        return 2e-6 + table.rows * (3e-10 + 1e-8 * ranked_anew)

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
    """Covariances, where gaps leave each request rows of its own, which are ranked anew."""
    size, rows = requests.shape[1], len(quantiles) // 2
    matrices, scores = np.empty((len(requests), size, size)), np.empty((size, rows))
    kept = np.empty(rows + 1, np.uint32)
    for n in range(len(requests)):
        least, count = levels[requests[n, 0]], 0
        for a in range(1, size):
            least = np.minimum(least, levels[requests[n, a]])
        for row in range(len(least)):  # A branch would be mispredicted at every gap.
            kept[np.uintp(count)] = row
            count += least[row] != GAP
        for a in range(size):
            _fill_centred_scores(levels[requests[n, a]], kept[:rows], quantiles, scores[a])
            for b in range(a + 1):
                matrices[n, a, b] = matrices[n, b, a] = np.dot(scores[a], scores[b]) / rows
    return matrices


@subroutine
def _fill_centred_scores(levels: Ints, kept: Places, quantiles: Floats, scores: Floats) -> None:
    counts, below = np.zeros(len(levels), np.uint32), np.int64(0)
    for row in kept:
        counts[np.uintp(levels[row])] += 1
    for level, count in enumerate(counts):
        counts[level], below = 2 * below + count, below + np.int64(count)  # Twice the mid-rank.
    total = 0.0
    for i, row in enumerate(kept):
        scores[i] = score = quantiles[counts[np.uintp(levels[row])]]
        total += score
    for i in range(len(scores)):
        scores[i] -= total / len(scores)


def _partial_correlations(matrices: Floats) -> Floats:
    """Of the first two variables given the others, which are swept out from the last."""
    while matrices.shape[1] > 2:
        last, variance = matrices[:, :-1, -1:], matrices[:, -1:, -1:]
        slopes = last / np.where(variance > _DETERMINED, variance, np.inf)
        matrices = matrices[:, :-1, :-1] - slopes * last.transpose(0, 2, 1)
    x, y = matrices[:, 0, 0], matrices[:, 1, 1]
    return matrices[:, 0, 1] / np.sqrt(np.where(np.minimum(x, y) > _DETERMINED, x * y, np.inf))
