"""The law of a child's normal score given its parents', which are the columns of `parents`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy.special import ndtr

from copulanet.arrays import Floats
from copulanet.copulas.base import Copula
from copulanet.model.scores import FARTHEST, Cells, normal_log_mass, to_scores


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
class LocalCopula:
    """The ratio of a family's copula density to its parents' (thesis, 7.2). The child is last."""

    name: str
    copula: Copula

    def log_mass(self, parents: Floats, cells: Cells) -> Floats:
        given, wide, log_mass = ndtr(parents), cells.low < cells.high, normal_log_mass(cells)
        if not wide.all():
            points = ndtr(cells.low[~wide])
            log_mass[~wide] += self.copula.conditional_log_density(points, given[~wide])
        if wide.any():
            low, high = (self.copula.conditional_cdf(ndtr(z[wide]), given[wide]) for z in cells)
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
        unmoved = Cells(*(np.interp(z, self.after, self.before) for z in cells))
        log_slopes = self._log_slopes[np.searchsorted(self.after[1:-1], cells.low)]
        return self.law.log_mass(parents, unmoved) + log_slopes * (cells.low == cells.high)

    def draw(self, parents: Floats, u: Floats) -> Floats:
        return np.interp(self.law.draw(parents, u), self.before, self.after)

    @cached_property
    def _log_slopes(self) -> Floats:
        return np.log(np.diff(self.before) / np.diff(self.after))


def warp_to_normal(law: Law, drawn: Floats) -> Law:
    """The law, warped so that scores like those `drawn` from it come out standard normal."""
    after = np.linspace(-2.25, 2.25, 19)
    before = np.maximum.accumulate(np.quantile(drawn, ndtr(after)).clip(-6, 6) - after / 100)
    ends = [-FARTHEST], [FARTHEST]
    return Warped(law, *(np.hstack([ends[0], z, ends[1]]) for z in (before + after / 100, after)))
