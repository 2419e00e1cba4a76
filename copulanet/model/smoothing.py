"""Kernel smoothing of a histogram, from a parametric start (Hjort and Glad 1995).

The kernel smooths the ratio of the counts to a start that already has roughly the right shape. So
bounds and long tails do no harm, and a column that is uniform or log-normal is fitted as such.
"""

import numpy as np
from scipy.special import ndtr

from copulanet.arrays import Bools, Floats

_WIDEST, _BANDWIDTHS = 4, 12  # On the start's scale, from 0 to 1.
_STRETCHES = np.array([0.001, 0.03, 0.3, 1, 1000])  # In quartiles' ranges. The last is linear.
_PRIOR_ROWS = 0.01  # In each bin, so that none is impossible.
_CLOSE = 0.012  # How far the smoothed distribution function may stray from the sample's.


def smooth_masses(knots: Floats, counts: Floats, own: Bools) -> Floats:
    """The rows expected in each bin between `knots`. Those that are `own` keep their count.

    The bandwidth is the best by Akaike's criterion of those that stay close to the sample.
    """
    free = np.where(own, 0, counts) + _PRIOR_ROWS * ~own
    if not free.any():
        return counts
    start = _likeliest_start(knots, free, own)
    places = np.cumsum(start) - start / 2
    close, candidates = max(_CLOSE, 0.2 / np.sqrt(counts.sum())), []
    kernel = np.exp(-(((places[:, None] - places) / _WIDEST) ** 2) / 2)
    for _ in range(_BANDWIDTHS):
        near = kernel @ free
        masses = start * near / (kernel @ start)
        masses = np.where(own, counts, masses * free.sum() / masses.sum() + 1e-4)
        strays = np.abs(np.cumsum(masses - counts)).max() > close * counts.sum()
        candidates.append((strays, np.sum(free / near) - free @ np.log(masses), masses))
        kernel = np.square(np.square(kernel.clip(3e-7)))  # Half as wide, and never denormal.
    strays, _, masses = min(candidates, key=lambda candidate: candidate[:2])
    return counts + _PRIOR_ROWS if strays else masses


def _likeliest_start(knots: Floats, counts: Floats, own: Bools) -> Floats:
    """Each bin's chance under the uniform law, or a normal one of asinh((x - origin) / width)."""
    x = (knots - knots[0]) / (knots[-1] - knots[0])
    shares = np.append(0, np.cumsum(counts)) / counts.sum()
    lower, median, upper = np.interp([0.25, 0.5, 0.75], shares, x)
    widths = _STRETCHES[:, None] * max(upper - lower, 1e-100)
    left, middle, right = (np.arcsinh((x - origin) / widths) for origin in (0, median, 1))
    bent = np.concatenate([left, middle, right, left + right])  # The last are like a logit.
    weights = np.convolve(counts, [0.5, 0.5]) / counts.sum()
    bent -= (bent @ weights)[:, None]
    laws = np.vstack([x, ndtr(bent / np.sqrt(bent**2 @ weights)[:, None])])
    chances = np.where(own, 0, np.diff(laws)) + 1e-12
    chances /= chances.sum(axis=1, keepdims=True)
    two_parameters = 2 * (np.arange(len(laws)) > 0)
    return chances[np.argmax(np.log(chances) @ counts - two_parameters)]
