"""The graphical lasso (Banerjee et al. 2008): a precision matrix with an L1 penalty."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.covariance import graphical_lasso

from copulanet.arrays import Floats, Ints
from copulanet.errors import InputError
from copulanet.measures.normal_scores import source_scores
from copulanet.tables.ranks import RankedTable

PENALTIES = 0.9 * 0.75 ** np.arange(20)  # The path along which one is chosen.


def sparse_precision(correlation: Floats, penalty: float) -> Floats:
    """Groups that no correlation above the penalty joins are solved apart, which is exact."""
    _, groups = connected_components(np.abs(correlation) > penalty)
    precision = np.eye(len(correlation))
    for group in np.flatnonzero(np.bincount(groups) > 1):
        block = np.ix_(groups == group, groups == group)
        # With the inner solver's default tolerance, the outer one often never converges.
        precision[block] = graphical_lasso(correlation[block], penalty, enet_tol=1e-8)[1]
    return precision


def akaike(correlation: Floats, precision: Floats, rows: int) -> float:
    """Akaike's criterion, which favours a good estimate over a sparse one. Lower is better."""
    misfit = (correlation * precision).sum() - np.linalg.slogdet(precision).logabsdet
    edges = np.count_nonzero(np.tril(precision, -1))
    return rows * misfit + 2 * edges


def _correlation(table: RankedTable) -> Floats:
    scores = source_scores(table, table.width)
    return scores @ scores.T


class GlassoCriterion:
    """For a request (step,), `akaike` at that one of `PENALTIES`."""

    name = "glasso_criterion"
    identity = "1"

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.full(len(requests), 1e-5 * table.width**2)

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        correlation, criteria = _correlation(table), np.empty(len(requests))
        for i, penalty in enumerate(PENALTIES[requests[:, 0]]):
            try:
                precision = sparse_precision(correlation, penalty)
                criteria[i] = akaike(correlation, precision, table.rows)
            except FloatingPointError:
                criteria[i] = np.inf
        return criteria


@dataclass(frozen=True)
class PenalisedCorrelations:
    """Weighs a pair by its absolute partial correlation under the graphical lasso."""

    penalty: float

    def seconds(self, rows: int, sources: int) -> float:
        return 1e-5 * sources

    def weigh(self, table: RankedTable, sources: int, targets: range) -> Floats:
        try:
            precision = sparse_precision(_correlation(table), self.penalty)
        except FloatingPointError:
            raise InputError(
                f"The graphical lasso has no stable solution at the penalty {self.penalty:g}. "
                "Raise it, or use the method precision."
            ) from None
        scales = np.sqrt(precision.diagonal())
        return np.abs(precision / scales / scales[:, None])[targets, :sources]
