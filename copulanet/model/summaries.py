"""What weighted particles say of a cell. Each row of `x` holds the numbers of one cell."""

from collections.abc import Sequence

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.compiled import ordered_kernel
from copulanet.model.columns import Column


def best_guesses(column: Column, x: Floats, weights: Floats) -> Floats:
    """The mean, or the likeliest label."""
    if column.labels:
        return 1.0 * chances(1.0 * np.arange(len(column.labels)), x, weights).argmax(axis=1)
    return np.einsum("ij,ij->i", x, weights)


def chances(levels: Floats, x: Floats, weights: Floats) -> Floats:
    if not len(levels):
        return x[:, :0]
    places = np.searchsorted(levels, x) + len(levels) * np.arange(len(x))[:, None]
    totals = np.bincount(places.ravel(), weights.ravel(), len(x) * len(levels)).astype(float)
    return totals.reshape(-1, len(levels))


def interval_ends(x: Floats, weights: Floats, quantiles: Sequence[float]) -> Floats:
    """The ends of central intervals, such as the 0.05 and the 0.95 quantiles, in ascending order.

    Where values repeat, plain quantiles would hold far more than they claim. So either end steps
    inward, as far as the median, if that brings the interval's share nearer to its claim.
    """
    return np.sort(_ends(x, weights, np.argsort(x), np.array(quantiles, float)))


@ordered_kernel
def _ends(x: Floats, weights: Floats, order: Ints, quantiles: Floats) -> Floats:
    ends = np.empty((len(x), len(quantiles)))
    values, below = np.empty(x.shape[1]), np.zeros(x.shape[1] + 1)
    for row in range(len(x)):
        last, total = -1, 0.0
        for at in range(x.shape[1]):  # The distinct values, and the weight below each.
            place = np.uintp(order[row, at])
            last += at == 0 or x[row, place] > values[last]
            total += weights[row, place]
            values[last], below[last + 1] = x[row, place], total
        reached = below[1 : last + 1]
        for k, q in enumerate(quantiles):
            tail, least = min(q, 1 - q), np.inf
            low, high = np.searchsorted(reached, tail), np.searchsorted(reached, 1 - tail)
            median = np.searchsorted(reached, 0.5)
            for a in low, min(low + 1, median):
                for b in high, max(high - 1, median):
                    error = abs(below[a] + (total - below[b + 1]) - 2 * tail)
                    if error < least:
                        least, ends[row, k] = error, values[b if q > 0.5 else a]
    return ends
