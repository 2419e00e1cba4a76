"""The graphical lasso (Banerjee et al. 2008): a precision matrix with an L1 penalty.

scikit-learn's solver starts outside the feasible set, and so breaks down on tables that are wide or
strongly correlated. This is the same descent (Friedman et al. 2008) from a start inside it.
"""

from dataclasses import dataclass

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel, subroutine
from copulanet.measures.memory import remembered
from copulanet.measures.normal_scores import source_scores
from copulanet.tables.ranks import RankedTable

PENALTIES = 0.9 * 0.75 ** np.arange(20)  # The path along which one is chosen.

_TOLERANCE = 1e-6
_MOST_PASSES = 500


def sparse_precision(correlation: Floats, penalty: float) -> Floats:
    """The diagonal is not penalised."""
    covariance = (1 - min(penalty, 1)) * correlation  # No entry moves by more than the penalty.
    np.fill_diagonal(covariance, 1)
    slopes = np.zeros_like(covariance)
    for _ in range(_MOST_PASSES):
        if _update_columns(correlation, float(penalty), covariance, slopes) < _TOLERANCE:
            break
    diagonal = 1 / (1 - np.vecdot(slopes, covariance))
    precision = (np.eye(len(slopes)) - slopes) * diagonal[:, None]
    return (precision + precision.T) / 2


@kernel
def _update_columns(
    correlation: Floats, penalty: float, covariance: Floats, slopes: Floats
) -> float:
    """Solve a lasso for each column of the covariance in turn, and give the largest change."""
    width, change = len(slopes), 0.0
    for j in range(width):
        own, fitted = slopes[j], np.zeros(width)
        for k in range(width):
            _add(fitted, own[k], covariance[k])
        for _ in range(_MOST_PASSES):
            moved = 0.0
            for k in range(width):
                free = correlation[j, k] - fitted[k] + own[k] if k != j else 0.0
                step = np.sign(free) * max(abs(free) - penalty, 0.0) - own[k]
                _add(fitted, step, covariance[k])
                own[k], moved = own[k] + step, max(moved, abs(step))
            if moved < _TOLERANCE:
                break
        for k in range(width):
            if k != j:
                change = max(change, abs(fitted[k] - covariance[j, k]))
                covariance[j, k] = covariance[k, j] = fitted[k]
    return change


@subroutine
def _add(total: Floats, factor: float, row: Floats) -> None:
    for k in range(len(total) if factor else 0):
        total[k] += factor * row[k]


def akaike(correlation: Floats, precision: Floats, rows: int) -> float:
    """Akaike's criterion, which favours a good estimate over a sparse one. Lower is better.

    An edge costs more as the neighbours of its ends near half the number of rows. Otherwise a table
    with fewer rows than columns would always do best with no penalty.
    """
    misfit = (correlation * precision).sum() - np.linalg.slogdet(precision).logabsdet
    sizes = np.count_nonzero(precision, axis=1)
    return rows * (misfit + (sizes / np.maximum(rows - 2 * sizes, 1)).sum())


def _correlation(table: RankedTable) -> Floats:
    scores = source_scores(table, table.width)
    return scores @ scores.T


class GlassoCriterion:
    """For a request (step,), `akaike` at that one of `PENALTIES`."""

    name = "glasso_criterion"
    identity = "2"

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.full(len(requests), 1e-6 * table.width**2)

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        correlation = _correlation(table)
        fits = (sparse_precision(correlation, penalty) for penalty in PENALTIES[requests[:, 0]])
        return np.array([akaike(correlation, precision, table.rows) for precision in fits])


@dataclass(frozen=True)
class PenalisedCorrelations:
    """Weighs a pair by its absolute partial correlation under the graphical lasso."""

    penalty: float

    def seconds(self, rows: int, sources: int) -> float:
        return 1e-7 * sources

    def weigh(self, table: RankedTable, sources: int, targets: range) -> Floats:
        def solve() -> Floats:
            return sparse_precision(_correlation(table), self.penalty)

        precision = remembered(table, "sparse precision", solve, self.penalty)
        scales = np.sqrt(precision.diagonal())
        return np.abs(precision[targets, :sources] / scales[:sources] / scales[targets, None])
