"""What an estimate of information comes to when the truth is zero.

An estimate is biased upward, the more so with few rows and many cells. To second order it is a
quadratic form in the cell counts, so its mean and spread have a closed form.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import gammainccinv, ndtri

from copulanet.arrays import Floats, Ints
from copulanet.copulas.margins import bernstein_basis, cell_shares, least_atom, smooth_degree
from copulanet.tables.ranks import RankedTable

# A column's traces hardly change once each cell holds this many ranks.
_ENOUGH_RANKS_PER_CELL = 64


@dataclass(frozen=True, eq=False)
class Moments:
    mean: Floats
    deviation: Floats

    def upper_quantile(self, probability: float) -> Floats:
        """The value exceeded with this probability by the gamma law that has these moments."""
        scale = self.deviation**2 / self.mean
        shapes, inverse = np.unique(self.mean / scale, return_inverse=True)
        return gammainccinv(shapes, probability)[inverse] * scale


@dataclass(frozen=True, eq=False)
class SquareMoments(Moments):
    """The moments of the square of a variable that is normal but for its `skewness`."""

    skewness: Floats

    def upper_quantile(self, probability: float) -> Floats:
        """From the Cornish-Fisher quantile of the variable's longer tail."""
        z = -ndtri(probability / 2)
        return self.mean * (z + np.abs(self.skewness) * (z**2 - 1) / 6) ** 2


def bernstein_null(table: RankedTable, questions: Ints, degrees: Ints, rows: Ints) -> Moments:
    """The moments of the Bernstein estimate of I(x; y | given), for questions (x, y, *given)."""
    # Columns without ties all have the same traces.
    alike = np.where(table.tie_free, table.tie_free.argmax(), np.arange(table.width))[questions]
    columns, inverse = np.unique(degrees[:, None] * table.width + alike, return_inverse=True)
    traces = np.array([_column_traces(table, *divmod(c, table.width)) for c in columns.tolist()])
    x, y, *given = inverse.reshape(questions.shape).T
    product = (traces[x] - 1) * (traces[y] - 1)
    for z in given:
        product *= traces[z]
    t1, t2, t3, t4, t5 = product.T
    rows, tiny = np.maximum(rows, 1), 1e-9  # With one cell, the estimate is exactly zero.
    variance = t2 + t3 - 2 * t4 + t5 / 2
    return Moments(np.maximum(t1 - t2 / 2, tiny) / rows, np.sqrt(np.maximum(variance, tiny)) / rows)


def _column_traces(table: RankedTable, degree: int, variable: int) -> Floats:
    counts = table.counts(variable)
    is_atom = counts >= least_atom(int(counts.sum()), degree, table.categorical[variable])
    smooth = int(counts[~is_atom].sum())
    order = smooth_degree(degree, smooth, int(counts.sum()))
    return is_atom.sum() + _smooth_traces(min(smooth, _ENOUGH_RANKS_PER_CELL * order), order)


@lru_cache(4096)
def _smooth_traces(ranks: int, degree: int) -> Floats:
    """The traces of P, GN, PP, PNG and GNGN, where P = W'B/m, G = B'B/m and N = W'W/m.

    B holds the Beta densities at each rank and W each rank's share of each cell.
    """
    if not ranks:
        return np.zeros(5)
    basis = degree * bernstein_basis((np.arange(ranks) + 1) / (ranks + 2), degree)
    shares = cell_shares(ranks, degree)
    p, g, n = shares.T @ basis / ranks, basis.T @ basis / ranks, shares.T @ shares / ranks
    return np.array([np.trace(each) for each in (p, g @ n, p @ p, p @ n @ g, g @ n @ g @ n)])


def gaussian_null(table: RankedTable, pairs: Ints, rows: Ints) -> Moments:
    """The moments of r²/2, where r = sin(pi tau / 2) is a multiple of a normal variable.

    The variance of tau-b is 4 / 9m, times (1 - sum p³) / (1 - sum p²) for each column whose levels
    have the frequencies p. Its skewness is the product of those of the columns' mid-ranks, over the
    root of m: two columns that are mostly zero coincide more often than a normal law would have it.
    """
    frequencies = [counts / counts.sum() for counts in map(table.counts, range(table.width))]
    ties = np.array([(1 - (p**3).sum()) / (1 - (p**2).sum()) for p in frequencies])
    skews = np.array([_mid_rank_skewness(p) for p in frequencies])
    rows = np.maximum(rows - 3, 1)
    mean = np.pi**2 / 9 * ties[pairs].prod(axis=1) / (2 * rows)
    return SquareMoments(mean, np.sqrt(2) * mean, skews[pairs].prod(axis=1) / np.sqrt(rows))


def _mid_rank_skewness(frequencies: Floats) -> float:
    centred = np.cumsum(frequencies) - frequencies / 2 - 0.5
    squares = frequencies * centred**2
    return float((squares * centred).sum() / squares.sum() ** 1.5)
