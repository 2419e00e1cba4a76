"""The kernel conditional independence test (Zhang, Peters, Janzing and Schölkopf 2012)."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from copulanet.arrays import Floats, Ints
from copulanet.measures.independence.calibration import Copies, PermutationTest, Statistic
from copulanet.measures.independence.sample import Sample
from copulanet.tables.ranks import RankedTable

_RIDGE = 1e-3
_TOLERANCE = 1e-4  # The most by which a factored kernel differs from the true one.


class KernelTest(PermutationTest):
    """The statistic is tr(R K_XZ R R K_Y R) / m, where R takes residuals of a kernel ridge on Z.

    Kernels are Gaussian on normal scores, so K_XZ is K_X times K_Z element by element. K_X and K_Y
    have a low rank, which makes a copy of X cost m² rather than m³.
    """

    name = "kci"
    identity = "2"
    max_given = 20
    max_rows = 5_000

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        conditional = 2e-8 * table.rows**2 + 2e-11 * table.rows**3
        return np.full(len(requests), 4e-6 * table.rows + conditional * (requests.shape[1] > 2))

    def statistics(self, sample: Sample, given: int) -> Callable[[list[int]], Statistic]:
        width = 1.2 if sample.rows < 200 else 0.7 if sample.rows < 1200 else 0.4
        width *= np.sqrt(given or 1)

        def scores(variable: int) -> Floats:
            values = sample.column(variable).normal_scores()
            return values / (width * (values.std() or 1))

        by_rank = lru_cache(16)(lambda x: _factor(np.sort(scores(x))))
        by_row = lru_cache(16)(lambda y: _factor(scores(y)))
        return lambda given: (
            _conditional(by_rank, by_row, np.array([scores(j) for j in given]))
            if given
            else _marginal(by_rank, by_row)
        )


def _marginal(by_rank: Callable[[int], Floats], by_row: Callable[[int], Floats]) -> Statistic:
    """The Hilbert-Schmidt criterion."""

    def statistic(copies: Copies, y: int) -> Floats:
        left, right = by_rank(copies.x), _centred(by_row(y)).T
        squares = [((right @ left.take(ranks, axis=0)) ** 2).sum() for ranks in copies.ranks]
        return np.array(squares) / len(left)

    return statistic


def _conditional(
    by_rank: Callable[[int], Floats], by_row: Callable[[int], Floats], points: Floats
) -> Statistic:
    rows, lengths = points.shape[1], (points**2).sum(axis=0) / 2
    kernel = points.T @ points
    kernel -= lengths
    kernel -= lengths[:, None]
    # K_XZ sees Z at half its scale.
    half_kernel = np.exp(np.maximum(kernel / 4, -30), dtype=np.float32)
    np.exp(np.maximum(kernel, -60, out=kernel), out=kernel)
    kernel -= kernel.mean(axis=0)
    kernel -= kernel.mean(axis=1, keepdims=True)
    kernel.flat[:: rows + 1] += _RIDGE
    cholesky = cho_factor(kernel.T, overwrite_a=True, check_finite=False)

    def residuals(values: Floats) -> Floats:
        return _RIDGE * cho_solve(cholesky, values, check_finite=False)

    @lru_cache(1)
    def weights(y: int) -> Floats:
        twice = residuals(residuals(_centred(by_row(y)))).astype(np.float32)
        return twice @ twice.T * half_kernel

    def statistic(copies: Copies, y: int) -> Floats:
        left = by_rank(copies.x).astype(np.float32)
        factors = (left.take(ranks, axis=0) for ranks in copies.ranks)
        return np.array([np.vdot(weights(y) @ each, each) for each in factors], float) / rows

    return statistic


def _centred(factor: Floats) -> Floats:
    return factor - factor.mean(axis=0)


def _factor(values: Floats) -> Floats:
    """F with F F' near the Gaussian kernel of `values`, by pivoted incomplete Cholesky."""
    factor, remainder = np.empty((0, len(values))), np.ones(len(values))
    while remainder[pivot := remainder.argmax()] > _TOLERANCE:
        column = np.exp(-((values - values[pivot]) ** 2) / 2) - factor[:, pivot] @ factor
        factor = np.vstack([factor, column / np.sqrt(remainder[pivot])])
        remainder -= factor[-1] ** 2
    return np.where(np.abs(factor) > 1e-9, factor, 0).T.copy()  # Denormal numbers are very slow.
