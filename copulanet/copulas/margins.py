"""How the Bernstein copula divides one column into cells, ties and categories included."""

from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt
from operator import mul

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from copulanet.arrays import Bools, Floats, Ints
from copulanet.tables.ranks import RankedTable


def mise_degree(rows: int, width: int) -> int:
    """The order K that minimises the mean integrated squared error: 1 + floor(m^(2 / (d + 4))).

    >>> mise_degree(10_000, 4)
    11
    """
    return mise_degrees(np.array(rows), width).item()


def mise_degrees(rows: Ints, width: int) -> Ints:
    return 1 + (rows ** (2 / (width + 4)) + 1e-9).astype(int)  # An exact power must not round down.


def bernstein_basis(u: Floats, degree: int) -> Floats:
    """The K Bernstein polynomials at each of `u`. K times each is a Beta density."""
    k, u = np.arange(degree), u[..., None]
    log_binomial = gammaln(degree) - gammaln(k + 1) - gammaln(degree - k)
    return np.exp(log_binomial + xlogy(k, u) + xlog1py(degree - 1 - k, -u))


def cell_shares(ranks: int, degree: int) -> Floats:
    """The share of each rank that falls in each of K equal cells."""
    edges = np.arange(degree + 1) * ranks / degree
    return np.diff(np.clip(edges - np.arange(ranks)[:, None], 0, 1), axis=1)


@dataclass(frozen=True, eq=False)
class Margin:
    """A column's cells.

    A category, or a value that many rows hold, is an *atom*: it has a cell of its
    own, whose basis function is its indicator. Spreading it over several cells would hide it
    from conditioning. The other rows, `smooth` in number, are ranked among themselves and smoothed
    by Bernstein polynomials of order `degree`.

    `slots` holds each smooth row's rank, and for the others `smooth` plus the number of their atom.
    """

    slots: Ints
    smooth: int
    degree: int
    atoms: Ints  # How many rows each atom holds.

    @property
    def cells(self) -> int:
        return self.degree + len(self.atoms)

    @cached_property
    def log_heights(self) -> list[float]:
        """For the smooth part, then each atom, the log of what scales a basis to a density."""
        smooth_mass = self.smooth / self.degree if self.degree else 1
        return [log(len(self.slots) / mass) for mass in (smooth_mass, *self.atoms.tolist())]

    @cached_property
    def mean_log_height(self) -> float:
        counts = self.smooth, *self.atoms.tolist()
        return sum(map(mul, counts, self.log_heights)) / len(self.slots)

    def row_log_heights(self) -> Floats:
        return np.take(self.log_heights, np.maximum(self.slots - self.smooth + 1, 0))


def margin(
    table: RankedTable, variable: int, degree: int, rows: Bools | slice = slice(None)
) -> Margin:
    """The cells of a column at order `degree`, on `rows`, of which none is empty."""
    ranks = table.spread_ranks(variable, rows)
    if table.tie_free[variable]:
        return Margin(ranks, len(ranks), min(degree, len(ranks)), ranks[:0])
    levels = table.levels[variable, rows]
    counts = np.bincount(levels)
    is_atom = find_atoms(counts, degree, table.categorical[variable])
    smooth = len(levels) - int(counts[is_atom].sum())
    rows_in_lower_atoms = np.cumsum(counts * is_atom)
    slots = np.where(
        is_atom[levels],
        (smooth + np.cumsum(is_atom) - 1)[levels],
        ranks - rows_in_lower_atoms[levels],
    )
    order = smooth_degree(degree, smooth, len(levels))
    return Margin(slots.astype(np.int32), smooth, order, counts[is_atom])


def find_atoms(counts: Ints, degree: int, categorical: bool) -> Bools:
    """Which levels, held by `counts` rows, get a cell of their own.

    A basis polynomial is about 1 / sqrt(K) wide. A tie of under a third of that is no wider than
    the smoothing already blurs, and a cell for it would only add to the estimate's bias.
    """
    return counts >= (1 if categorical else max(2, counts.sum() / (3 * sqrt(degree))))


def smooth_degree(degree: int, smooth: int, rows: int) -> int:
    """The order for the `smooth` rows outside atoms: the same power of their number as K is."""
    return min(smooth, round(degree ** (log(smooth) / log(rows)))) if smooth > 1 else smooth
