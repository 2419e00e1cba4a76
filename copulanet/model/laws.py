"""The law of a child's normal score given its parents', which are the columns of `parents`."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Protocol

import numpy as np
from scipy.special import ndtr, stdtrit

from copulanet.arrays import Floats
from copulanet.copulas.elliptical import GaussianCopula, StudentCopula, student_log_density
from copulanet.copulas.empirical import BernsteinCopula
from copulanet.model.piecewise import interpolate, interpolate_evenly
from copulanet.model.scores import FARTHEST, Cells, normal_log_mass, to_scores

_GRID = np.linspace(-FARTHEST, FARTHEST, 2049)


class Law(Protocol):
    @property
    def name(self) -> str:
        """What users call it."""

    def log_mass(self, parents: Floats, cells: Cells) -> Floats:
        """For each row, the log density of a point or the log probability of an interval."""

    def draw(self, parents: Floats, u: Floats) -> Floats:
        """A score for each row, from a uniform number. Evenly spaced ones cover the law evenly."""


@dataclass(frozen=True)
class Independent:
    name = "independent"

    def log_mass(self, parents: Floats, cells: Cells) -> Floats:
        return normal_log_mass(cells)

    def draw(self, parents: Floats, u: Floats) -> Floats:
        return to_scores(u)


@dataclass(frozen=True, eq=False)
class Elliptical:
    """The law that a Gaussian or Student copula gives its last variable (thesis, equation 7.2)."""

    copula: GaussianCopula | StudentCopula

    @property
    def name(self) -> str:
        return "student" if self._df else "gaussian"

    def log_mass(self, parents: Floats, cells: Cells) -> Floats:
        location, scale = self.copula.regress(_to_student(parents, self._df)[0])
        df, (low, log_slopes) = self._df_given(parents), _to_student(cells.low, self._df)
        low = (low - location) / scale
        log_mass = student_log_density(low**2, df, 1) if df else normal_log_mass(Cells(low, low))
        log_mass += log_slopes - np.log(scale)
        if (wide := cells.low < cells.high).any():
            high = (_to_student(cells.high, self._df)[0] - location) / scale
            log_mass[wide] = normal_log_mass(Cells(*(_to_normal(x[wide], df) for x in (low, high))))
        return log_mass

    def draw(self, parents: Floats, u: Floats) -> Floats:
        location, scale = self.copula.regress(_to_student(parents, self._df)[0])
        noise = _to_student(to_scores(u), self._df_given(parents))[0]
        return np.clip(_to_normal(location + scale * noise, self._df), -FARTHEST, FARTHEST)

    @property
    def _df(self) -> float | None:
        return self.copula.df if self.copula.df < np.inf else None

    def _df_given(self, parents: Floats) -> float | None:
        return self._df and self._df + parents.shape[1]


def _to_student(z: Floats, df: float | None) -> tuple[Floats, Floats | float]:
    """The Student values with the ranks of these normal ones, and the log of the map's slope."""
    if df is None:
        return z, 0.0
    table, log_slopes = _student_table(df)
    t, pieces = interpolate_evenly(z.T.ravel(), _GRID, table)
    return t.reshape(z.T.shape).T, log_slopes.take(pieces) if z.ndim == 1 else 0.0


def _to_normal(t: Floats, df: float | None) -> Floats:
    return t if df is None else interpolate(t, _student_table(df)[0], _GRID)[0]


@lru_cache(1024)
def _student_table(df: float) -> tuple[Floats, Floats]:
    """Student's quantile function takes a microsecond, and so it is tabulated."""
    table = -np.sign(_GRID) * stdtrit(df, ndtr(-np.abs(_GRID)))
    return table, np.log(np.diff(table) / np.diff(_GRID))


@dataclass(frozen=True, eq=False)
class Bernstein:
    """The law that an empirical Bernstein copula gives its last variable."""

    copula: BernsteinCopula

    name = "bernstein"

    def log_mass(self, parents: Floats, cells: Cells) -> Floats:
        given, wide, log_mass = ndtr(parents), cells.low < cells.high, normal_log_mass(cells)
        log_mass[~wide] += self.copula.conditional_log_density(ndtr(cells.low[~wide]), given[~wide])
        low, high = self.copula.conditional_cdf(ndtr(cells.at(wide)), given[wide])
        log_mass[wide] = np.log(np.maximum(high - low, 1e-16))  # Less is lost to rounding.
        return log_mass

    def draw(self, parents: Floats, u: Floats) -> Floats:
        return to_scores(self.copula.conditional_draw(u, ndtr(parents)))


@dataclass(frozen=True, eq=False)
class Warped:
    """A law whose scores are moved, linearly between knots, from `before` to `after`."""

    law: Law
    before: Floats
    after: Floats

    @property
    def name(self) -> str:
        return self.law.name

    def log_mass(self, parents: Floats, cells: Cells) -> Floats:
        low, pieces = interpolate(cells.low, self.after, self.before)
        high, log_slopes, wide = low.copy(), self._log_slopes.take(pieces), cells.low < cells.high
        high[wide], log_slopes[wide] = interpolate(cells.high[wide], self.after, self.before)[0], 0
        return self.law.log_mass(parents, Cells(low, high)) + log_slopes

    def draw(self, parents: Floats, u: Floats) -> Floats:
        return interpolate(self.law.draw(parents, u), self.before, self.after)[0]

    @cached_property
    def _log_slopes(self) -> Floats:
        return np.log(np.diff(self.before) / np.diff(self.after))


def warp_to_normal(law: Law, drawn: Floats) -> Law:
    """The law, warped so that scores like those `drawn` from it come out standard normal."""
    after = np.linspace(-2.25, 2.25, 19)
    before = np.maximum.accumulate(np.quantile(drawn, ndtr(after)).clip(-6, 6) - after / 100)
    ends = [-FARTHEST], [FARTHEST]
    return Warped(law, *(np.hstack([ends[0], z, ends[1]]) for z in (before + after / 100, after)))
