"""Increasing functions that are linear between knots."""

import numpy as np
from numpy.typing import NDArray

from copulanet.arrays import Floats
from copulanet.compiled import ordered_kernel
from copulanet.model.scores import FARTHEST

Pieces = NDArray[np.uint32]

_BLOCK = 64


def interpolate(x: Floats, knots: Floats, values: Floats) -> tuple[Floats, Pieces]:
    """As `np.interp`, several times faster, and with the piece in which each number lies.

    At a knot that repeats, the function jumps. It is then continuous from the right.

    >>> interpolate(np.array([1.0, 1.5]), np.array([0.0, 1, 1, 2]), np.array([0.0, 1, 5, 6]))
    (array([5. , 5.5]), array([2, 2], dtype=uint32))
    """
    pieces = locate(flat := x.ravel(), knots, False)
    return _blend(flat, pieces, knots, values, False).reshape(x.shape), pieces.reshape(x.shape)


@ordered_kernel
def interpolate_evenly(x: Floats, knots: Floats, values: Floats) -> tuple[Floats, Pieces]:
    """The same for a row of numbers, and knots that are evenly spaced, which need no search."""
    y, pieces = np.empty(len(x)), np.empty(len(x), np.uint32)
    first, density, last = knots[0], (len(knots) - 1) / (knots[-1] - knots[0]), len(knots) - 1.0
    for i in range(len(x)):
        place = np.fmin(np.fmax((x[i] - first) * density, 0.0), last)
        pieces[i] = piece = np.uint32(min(place, last - 1))
        y[i] = values[piece] + (place - piece) * (values[piece + np.uint32(1)] - values[piece])
    return y, pieces


@ordered_kernel
def with_tails(
    x: Floats, knots: Floats, values: Floats, log_slopes: Floats, widths: Floats, left: bool
) -> tuple[Floats, Floats]:
    """The function and the log of its slope, given that of each piece.

    At a distance d past either end, it has gone on by log(1 + d / width), as far as `FARTHEST`.
    """
    pieces = locate(x, knots, left)
    y, slopes = _blend(x, pieces, knots, values, left), np.empty(len(x))
    for i in range(len(x)):
        slopes[i], past = log_slopes[pieces[i]], x[i] - min(max(x[i], knots[0]), knots[-1])
        if past:
            log_width = np.log(widths[int(past > 0)])
            further = np.logaddexp(0.0, np.log(abs(past)) - log_width)
            y[i] = min(max(y[i] + np.sign(past) * further, -FARTHEST), FARTHEST)
            slopes[i] = -log_width - further
    return y, slopes


@ordered_kernel
def locate(x: Floats, knots: Floats, left: bool) -> Pieces:
    """The piece that each number lies in or nearest. At a knot, that to its right or `left`."""
    pieces = np.zeros(len(x), np.uint32)
    for start in range(0, len(x), _BLOCK):
        some, found = x[start : start + _BLOCK], pieces[start : start + _BLOCK]
        count = len(knots) - 1
        while count > 1:  # Many bisections in step, and with no branch, keep the processor busy.
            half = np.uint32(count // 2)
            for i in range(len(some)):
                knot = knots[found[i] + half]
                found[i] += half * np.uint32(knot < some[i] if left else knot <= some[i])
            count -= count // 2
    return pieces


@ordered_kernel
def _blend(x: Floats, pieces: Pieces, knots: Floats, values: Floats, left: bool) -> Floats:
    y = np.empty(len(x))
    for i in range(len(x)):
        first, second = pieces[i], pieces[i] + np.uint32(1)
        low, high = knots[first], knots[second]
        jumped = x[i] > low if left else x[i] >= low
        share = min(max((x[i] - low) / (high - low), 0.0), 1.0) if high > low else 1.0 * jumped
        y[i] = values[first] + share * (values[second] - values[first])
    return y
