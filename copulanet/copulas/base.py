"""What every copula object can do."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from copulanet.arrays import Floats
from copulanet.errors import InputError, quoted
from copulanet.tables.columns import Data, rank_table
from copulanet.tables.ranks import RankedTable

Seed = int | np.random.Generator | None

_EDGE = 1e-12  # Points are kept this far inside the cube, where quantiles are finite.


class Copula(ABC):
    """A law on the unit cube with uniform margins. Points are the rows of an array.

    Conditioning follows the order of the variables: `given` holds the first k, and the answer is
    about the next one.
    """

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of variables."""

    @abstractmethod
    def log_density(self, u: ArrayLike) -> Floats: ...

    @abstractmethod
    def conditional_cdf(self, u: ArrayLike, given: ArrayLike) -> Floats:
        """The probability that the next variable is at most `u`."""

    @abstractmethod
    def conditional_quantile(self, p: ArrayLike, given: ArrayLike) -> Floats:
        """The inverse of `conditional_cdf`."""

    def density(self, u: ArrayLike) -> Floats:
        return np.exp(self.log_density(u))

    def sample(self, rows: int, given: ArrayLike = (), random_state: Seed = None) -> Floats:
        """Draw points one variable at a time, with the first variables held at `given`."""
        u = np.random.default_rng(random_state).random((rows, self.width))
        known = self._given(given).shape[1]
        u[:, :known] = given
        for j in range(max(known, 1), self.width):
            u[:, j] = self.conditional_quantile(u[:, j], u[:, :j])
        return u

    def _points(self, u: ArrayLike) -> Floats:
        points = inside(np.atleast_2d(u))
        if points.shape[1] != self.width:
            raise InputError(f"A point has {self.width} values, not {points.shape[1]}.")
        return points

    def _given(self, given: ArrayLike) -> Floats:
        points = inside(np.atleast_2d(given))
        if points.shape[1] >= self.width:
            raise InputError(f"At most {self.width - 1} of {self.width} variables can be given.")
        return points


def inside(u: ArrayLike) -> Floats:
    """Probabilities, moved off 0 and 1."""
    u = np.asarray(u, dtype=float)
    if not ((u >= 0) & (u <= 1)).all():
        raise InputError("A copula takes values from 0 to 1. Pass each column's ranks, scaled.")
    return np.clip(u, _EDGE, 1 - _EDGE)


def rank_sample(data: Data) -> RankedTable:
    """The ranks of the complete rows of a sample to which a copula is fitted."""
    table = rank_table(data)
    if names := [name for name, flag in zip(table.names, table.categorical, strict=True) if flag]:
        raise InputError(f"A copula cannot be fitted to the unordered categories {quoted(names)}.")
    levels = table.levels[:, table.complete_rows(range(table.width))]
    if min(levels.shape) < 2:
        raise InputError("A copula needs at least 2 columns, and 2 rows without an empty cell.")
    return rank_table(levels.T)
