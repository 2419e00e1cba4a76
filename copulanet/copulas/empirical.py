"""The empirical Bernstein copula as an object, at any point (thesis, section 6.4)."""

from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.special import betainc, betaincinv

from copulanet.arrays import Floats, Ints
from copulanet.copulas.base import Copula, inside, rank_sample
from copulanet.copulas.bernstein import check_degree, check_size
from copulanet.copulas.margins import bernstein_basis, mise_degree
from copulanet.copulas.occupancy import assign_cells
from copulanet.tables.columns import Data

_BLOCK = 2**20  # Points times cells that are held at once.
_BISECTIONS = 40
_TINY = 1e-300


class BernsteinCopula(Copula):
    """A mixture of products of Beta laws: one for each occupied cell of a grid of side `degree`.

    >>> x = np.arange(100.0)
    >>> copula = BernsteinCopula.fit(np.column_stack([x, x]), degree=2)
    >>> copula.density([[0, 0], [0, 1]]).round(6), copula.cdf([0.3, 1]).round(6)
    (array([2., 0.]), array([0.3]))
    """

    def __init__(self, cells: Ints, masses: Floats, degree: int) -> None:
        self.cells, self.masses, self.degree = cells, masses, degree

    @classmethod
    def fit(cls, data: Data, degree: int | None = None) -> Self:
        """Count the ranks in each cell, with ties spread at random. By default, the MISE order."""
        check_degree(degree)
        table = rank_sample(data)
        degree = min(degree or mise_degree(table.rows, table.width), table.rows)
        check_size([degree] * table.width)
        ranks = np.array([table.spread_ranks(j) for j in range(table.width)])
        entries, shares = assign_cells(ranks, *np.outer([table.rows, degree], [1] * table.width))
        cells, inverse = np.unique(entries.T, axis=0, return_inverse=True)
        return cls(cells, np.bincount(inverse, shares) / table.rows, degree)

    @property
    def width(self) -> int:
        return self.cells.shape[1]

    def log_density(self, u: ArrayLike) -> Floats:
        return np.log(self._mix(self._points(u), self._beta_densities).sum(axis=1))

    def cdf(self, u: ArrayLike) -> Floats:
        """The probability that every variable is at most its value in `u`."""
        return self._mix(self._points(u), self._beta_cdfs).sum(axis=1)

    def conditional_cdf(self, u: ArrayLike, given: ArrayLike) -> Floats:
        return (self._next_cell(given) * self._beta_cdfs(inside(u))).sum(axis=-1)

    def conditional_quantile(self, p: ArrayLike, given: ArrayLike) -> Floats:
        weights, p = self._next_cell(given), inside(p)
        u = np.full(np.broadcast(p, weights[:, 0]).shape, 0.5)
        for step in range(2, _BISECTIONS + 2):
            u = u + np.sign(p - (weights * self._beta_cdfs(u)).sum(axis=1)) / 2**step
        return u

    def conditional_log_density(self, u: ArrayLike, given: ArrayLike) -> Floats:
        """The log of the derivative of `conditional_cdf`."""
        densities = self._next_cell(given) * self._beta_densities(inside(u))
        return np.log(densities.sum(axis=1) + _TINY)

    def conditional_draw(self, p: ArrayLike, given: ArrayLike) -> Floats:
        """Pick a cell, and then by what is left of `p`, a point of its Beta law."""
        weights, p = self._next_cell(given), inside(p)
        reached = np.cumsum(weights, axis=1)
        k = (reached[:, :-1] < p[:, None]).sum(axis=1)
        picked = np.arange(len(k)), k
        rest = (reached[picked] - p) / (weights[picked] + _TINY)
        return betaincinv(k + 1, self.degree - k, np.clip(1 - rest, 0, 1))

    def _next_cell(self, given: ArrayLike) -> Floats:
        weights = self._mix(self._given(given), self._beta_densities) + _TINY
        return weights / weights.sum(axis=1, keepdims=True)

    def _mix(self, u: Floats, basis: Callable[[Floats], Floats]) -> Floats:
        """Sum mass times basis over the cells, apart for each cell of the variable after `u`."""
        following = self.cells[:, u.shape[1] % self.width]
        cell_numbers = np.arange(len(following))
        masses = csr_array((self.masses, (cell_numbers, following)), (len(following), self.degree))
        sums = []
        for block in np.array_split(u, 1 + len(u) * len(following) // _BLOCK):
            products = np.ones((len(block), len(following)))
            for j, column in enumerate(block.T):
                products *= basis(column)[:, self.cells[:, j]]
            sums.append(products @ masses)
        return np.concatenate(sums)

    def _beta_densities(self, u: Floats) -> Floats:
        return self.degree * bernstein_basis(u, self.degree)

    def _beta_cdfs(self, u: Floats) -> Floats:
        k = np.arange(self.degree)
        return betainc(k + 1, self.degree - k, u[..., None])
