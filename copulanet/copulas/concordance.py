"""How two columns move together, whatever their margins (thesis, section 6.2).

Each function uses the rows that have both values.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from copulanet.arrays import Ints
from copulanet.copulas.base import rank_sample
from copulanet.errors import InputError
from copulanet.tables.ranks import mid_ranks


def spearman_rho(x: ArrayLike, y: ArrayLike) -> float:
    """The correlation of the ranks."""
    return float(stats.spearmanr(*_levels(x, y)).statistic)


def kendall_tau(x: ArrayLike, y: ArrayLike) -> float:
    """The share of concordant pairs of rows less that of discordant ones, corrected for ties."""
    return float(stats.kendalltau(*_levels(x, y)).statistic)


def tail_dependence(x: ArrayLike, y: ArrayLike, share: float | None = None) -> tuple[float, float]:
    """How often y is among its lowest `share` of values when x is; and the same for the highest.

    The tail coefficients are the limits of these as `share`, by default 1 / sqrt(m), goes to 0.

    >>> tail_dependence(range(100), [*range(95), *range(-5, 0)], share=0.1)
    (0.5, 0.5)
    """
    u = np.array([mid_ranks(levels) for levels in _levels(x, y)])
    share = u.shape[1] ** -0.5 if share is None else share
    if not 0 < share < 1:
        raise InputError(f"The share of a tail is between 0 and 1, not {share}.")
    lower, upper = (
        tail.all(axis=0).sum() / max(tail[0].sum(), 1) for tail in (u < share, u > 1 - share)
    )
    return float(lower), float(upper)


def _levels(x: ArrayLike, y: ArrayLike) -> Ints:
    if np.ndim(x) != 1 or np.shape(x) != np.shape(y):
        raise InputError("Concordance takes two columns of the same length.")
    return rank_sample(np.column_stack([x, y])).levels
