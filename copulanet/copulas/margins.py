"""How the Bernstein copula divides one column into cells, ties and categories included."""

from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from copulanet.arrays import Bools, Floats, Ints
from copulanet.compiled import kernel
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
    def mean_log_height(self) -> float:
        """The mean, over the rows, of the log of what scales their basis to a density."""
        rows = len(self.slots)
        smooth = self.smooth and self.smooth * log(rows * self.degree / self.smooth)
        return (smooth + sum(count * log(rows / count) for count in self.atoms.tolist())) / rows


def margin(
    table: RankedTable,
    variable: int,
    degree: int,
    rows: Bools | Ints | slice = slice(None),
    ranks: Ints | None = None,
) -> Margin:
    """The cells of a column at order `degree`, on `rows`, of which none is empty.

    The `spread_ranks` of all its rows, if they are at hand, save a sort.
    """
    ranks = table.spread_ranks(variable, rows) if ranks is None else ranks[rows]
    if table.tie_free[variable] and len(ranks) == table.rows:
        return Margin(ranks, len(ranks), min(degree, len(ranks)), ranks[:0])
    least = least_atom(len(ranks), degree, table.categorical[variable])
    slots, smooth, atoms = _slots(table.levels[variable][rows], ranks, table.rows, least)
    return Margin(slots, smooth, smooth_degree(degree, smooth, len(ranks)), atoms)


@kernel
def _slots(levels: Ints, ranks: Ints, size: int, least: float) -> tuple[Ints, int, Ints]:
    """The `slots`, `smooth` and `atoms` of some rows, given their levels and ranks among `size`."""
    counts, places = np.zeros(size, np.int64), np.zeros(size, np.int32)
    for level in levels:
        counts[level] += 1
    is_atom, smooth = counts >= least, 0
    for row, level in enumerate(levels):
        places[ranks[row]] = not is_atom[level]
    for rank in range(size):
        places[rank], smooth = smooth, smooth + places[rank]
    slots, numbers = np.empty(len(levels), np.int32), np.cumsum(is_atom)
    for row, level in enumerate(levels):
        slots[row] = smooth + numbers[level] - 1 if is_atom[level] else places[ranks[row]]
    return slots, smooth, counts[is_atom]


def least_atom(rows: int, degree: int, categorical: bool) -> float:
    """How many of the rows a level must hold to get a cell of its own.

    A basis polynomial is about 1 / sqrt(K) wide. A tie of under a third of that is no wider than
    the smoothing already blurs, and a cell for it would only add to the estimate's bias.
    """
    return 1.0 if categorical else max(2.0, rows / (3 * sqrt(degree)))


def smooth_degree(degree: int, smooth: int, rows: int) -> int:
    """The order for the `smooth` rows outside atoms: the same power of their number as K is."""
    return min(smooth, round(degree ** (log(smooth) / log(rows)))) if smooth > 1 else smooth
