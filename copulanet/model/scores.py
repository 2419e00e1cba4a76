"""The scale on which the network works: each column's normal score.

A continuous value is a point on that scale. A category, a whole number or a point mass is an
interval, and its chance is the interval's. Either is a *cell*, whose *mass* is a density or a
probability accordingly.
"""

from math import log, pi
from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from copulanet.arrays import Floats

FARTHEST = 7.0  # No score lies beyond this, and an interval that reaches it has no end.


class Cells(NamedTuple):
    """The ends of cells, which are equal for a point and NaN for a gap."""

    low: Floats
    high: Floats

    def at(self, index: object) -> Self:
        return type(self)(self.low[index], self.high[index])  # type: ignore[call-overload]

    def centres(self) -> Floats:
        """What stands for each cell when it is a parent: its median."""
        if not (wide := self.low < self.high).any():
            return self.low
        centres = self.low.copy()
        centres[wide] = ndtri((ndtr(self.low[wide]) + ndtr(self.high[wide])) / 2)
        return centres


def normal_log_mass(cells: Cells) -> Floats:
    """Under the standard normal law.

    >>> np.exp(normal_log_mass(Cells(np.array([0.0, 0.0]), np.array([0.0, FARTHEST])))).round(4)
    array([0.3989, 0.5   ])
    """
    log_mass, wide = -(cells.low**2 + log(2 * pi)) / 2, cells.low < cells.high
    low, high = cells.at(wide)
    near, far = log_ndtr(np.minimum(high, -low)), log_ndtr(np.minimum(low, -high))  # By symmetry.
    log_mass[wide] = near + np.log(1e-300 - np.expm1(far - near))
    return log_mass


def to_scores(u: Floats) -> Floats:
    return np.clip(ndtri(np.clip(u, 0, 1)), -FARTHEST, FARTHEST)
