"""Fisher's z test of the partial correlation of normal scores."""

import numpy as np
from scipy.special import ndtr

from copulanet.arrays import Floats, Ints
from copulanet.measures.independence.base import IndependenceTest
from copulanet.measures.independence.sample import Sample, memo
from copulanet.tables.ranks import RankedTable

_DETERMINED = 1e-10  # A variable with less variance left is a linear function of those given.


class GaussianTest(IndependenceTest):
    """Exact for a Gaussian copula. The statistic is Fisher's z, with the correlation's sign."""

    name = "gaussian"
    identity = "1"
    max_given = 100

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.full(len(requests), 2e-6 + 3e-10 * table.rows)

    def min_rows(self, given: int) -> int:
        return given + 4

    def answers(self, sample: Sample, requests: Ints) -> Floats:
        correlation = _partial_correlations(_correlations(sample, requests))
        freedom = sample.rows - requests.shape[1] - 1
        z = np.sqrt(freedom) * np.arctanh(np.clip(correlation, -1 + 1e-15, 1 - 1e-15))
        return np.column_stack([z, 2 * ndtr(-np.abs(z))])


def _correlations(sample: Sample, requests: Ints) -> Floats:
    """Each request's correlation matrix. One product per pair keeps it free of the batch."""

    def unit_scores(variable: int) -> Floats:
        scores = sample.column(variable).normal_scores()
        scores -= scores.mean()
        return scores / (np.sqrt(scores @ scores) or 1)

    scores, width = memo(unit_scores, 8 * sample.rows), sample.table.width
    first, second = requests[:, :, None].astype(np.int64), requests[:, None, :]
    codes = np.minimum(first, second) * width + np.maximum(first, second)
    pairs, inverse = np.unique(codes, return_inverse=True)
    products = np.array([scores(pair // width) @ scores(pair % width) for pair in pairs.tolist()])
    return products[inverse].reshape(codes.shape)


def _partial_correlations(matrices: Floats) -> Floats:
    """Of the first two variables given the others, which are swept out from the last."""
    while matrices.shape[1] > 2:
        last, variance = matrices[:, :-1, -1:], matrices[:, -1:, -1:]
        slopes = last / np.where(variance > _DETERMINED, variance, np.inf)
        matrices = matrices[:, :-1, :-1] - slopes * last.transpose(0, 2, 1)
    x, y = matrices[:, 0, 0], matrices[:, 1, 1]
    return matrices[:, 0, 1] / np.sqrt(np.where(np.minimum(x, y) > _DETERMINED, x * y, np.inf))
