"""Partial correlations, each pair given all the rest.

In a Gaussian copula two variables are independent given the others just where the inverse of the
correlation matrix has a zero. That inverse is kept as a factor no larger than the table.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, betaincinv, digamma

from copulanet.arrays import Floats, Ints
from copulanet.errors import InputError
from copulanet.measures.memory import remembered
from copulanet.measures.normal_scores import unit_scores
from copulanet.tables.ranks import RankedTable

_SINGULAR = 1e-10


class Precision(NamedTuple):
    """The product of two rows of `factor` is a partial correlation, up to its sign."""

    factor: Floats
    shrinkage: float
    freedom: float  # Where there is no link, a partial correlation has variance 1 / (1 + this).


def precision(table: RankedTable, shrunk: bool) -> Precision:
    """Invert the correlations of the scores, if `shrunk` after mixing them with the identity."""
    scores, width, rows = unit_scores(table, range(table.width)), table.width, table.rows
    values, vectors = np.linalg.eigh(scores.T @ scores if width > rows else scores @ scores.T)
    shrinkage = max(_ledoit_wolf(scores, values), _SINGULAR) if shrunk else 0.0
    mixed = shrinkage + (1 - shrinkage) * values
    if mixed[0] < _SINGULAR / 2:
        raise InputError(
            "Some columns are linear functions of others, so none can be tested given all the "
            "rest. Use the method precision."
        )
    if width > rows:  # Woodbury's identity: the inverse is (I - F F') / shrinkage.
        factor = scores @ (vectors * np.sqrt((1 - shrinkage) / mixed))
        diagonal = 1 - np.vecdot(factor, factor)
    else:
        factor = vectors / np.sqrt(mixed)
        diagonal = np.vecdot(factor, factor)
    factor /= np.sqrt(diagonal)[:, None]
    freedom = _freedom(shrinkage / mixed, shrinkage, rows) if shrunk else rows - width
    return Precision(factor, shrinkage, freedom)


def _ledoit_wolf(scores: Floats, values: Floats) -> float:
    """The share of the identity with the least expected squared error (Ledoit and Wolf 2004)."""
    squares, lengths = values @ values, np.einsum("ji,ji->i", scores, scores)
    noise = lengths @ lengths - squares / scores.shape[1]
    return float(min(noise / max(squares - len(scores), _SINGULAR), 0.99))


def _freedom(left: Floats, shrinkage: float, rows: int) -> float:
    """From the variance of a ridge coefficient, given the share `left` of each direction."""
    untouched, ridge = rows - len(left), rows * shrinkage / (1 - shrinkage)
    return float((untouched + left.sum() + ridge) ** 2 / (untouched + left @ left))


@dataclass(frozen=True)
class PartialCorrelations:
    """Weighs a pair by its absolute partial correlation."""

    shrunk: bool

    def seconds(self, rows: int, sources: int) -> float:
        return sources * (2e-8 + 5e-11 * rows)

    def weigh(self, table: RankedTable, sources: int, targets: range) -> Floats:
        factor = self.solved(table).factor
        return np.abs(factor[targets] @ factor[:sources].T)

    def solved(self, table: RankedTable) -> Precision:
        return remembered(table, "precision", partial(precision, table, self.shrunk), self.shrunk)


class Shrinkage:
    """A quantity with one answer: the `shrinkage` and `freedom` of the shrunk precision matrix."""

    name = "shrinkage"
    identity = "1"

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.ones(len(requests))

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        return np.array([PartialCorrelations(shrunk=True).solved(table)[1:]])


def p_values(correlations: Floats, freedom: float) -> Floats:
    """Two-sided, from Student's law."""
    return betainc(freedom / 2, 0.5, 1 - np.minimum(correlations**2, 1))


def critical_correlation(probability: float, freedom: float, terms: int = 1) -> float:
    """The partial correlation with some `terms` that chance exceeds with this probability."""
    return float(np.sqrt(1 - betaincinv(freedom / 2, terms / 2, probability)))


def count_discoveries(ascending: Floats, tests: int, rate: float) -> int:
    """How many of the least p-values to accept, so that a share `rate` at most is expected false.

    This is Benjamini and Yekutieli's rule, which holds however the tests depend on each other.

    >>> count_discoveries(np.array([0.001, 0.019, 0.02, 0.5]), tests=4, rate=0.06)
    3
    """
    harmonic = digamma(tests + 1) - digamma(1)
    ranks = np.arange(1, len(ascending) + 1)
    return int(ranks[ascending <= ranks * rate / (tests * harmonic)].max(initial=0))
