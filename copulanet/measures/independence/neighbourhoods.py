"""Groups of rows that are near each other, and shuffles within those groups."""

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel

_NEIGHBOURS = 12  # The most rows in a neighbourhood, unless they are all equal.


@kernel
def neighbourhoods(points: Floats) -> tuple[Ints, Ints]:
    """The leaves of a k-d tree: rows in the order of the leaves, and where each one's leaf starts.

    A node is cut at the mean of its most spread coordinate, so equal rows are never parted.
    """
    rows = points.shape[1]
    order, starts = np.empty(rows, np.int32), np.empty(rows, np.int32)
    ends = np.empty(rows, np.int32)  # Of the pending node that starts at each place.
    for row in range(rows):
        order[row] = row
    start, ends[0] = 0, rows
    while start < rows:
        end = middle = ends[start]
        axis, cut, widest = -1, 0.0, 0.0
        for j in range(len(points) if end - start > _NEIGHBOURS else 0):
            origin, total, squares = points[j, order[start]], 0.0, 0.0
            for at in range(start, end):
                offset = points[j, order[at]] - origin
                total, squares = total + offset, squares + offset * offset
            mean = total / (end - start)
            if squares - total * mean > widest:
                axis, cut, widest = j, origin + mean, squares - total * mean
        if axis >= 0:
            middle = start
            for at in range(start, end):
                row = order[at]
                order[at], order[middle] = order[middle], row
                middle += points[axis, row] < cut
        if start < middle < end:
            ends[start], ends[middle] = middle, end
        else:
            for at in range(start, end):
                starts[at] = start
            start = end
    return order, starts


@kernel
def shuffle(order: Ints, starts: Ints, lots: Floats) -> Ints:
    """A Fisher-Yates shuffle within each neighbourhood, for each row of uniform `lots`."""
    donors = np.empty(lots.shape, np.int32)
    for copy in range(len(lots)):
        for at in range(len(order)):
            other = order[starts[at] + int(lots[copy, at] * (at + 1 - starts[at]))]
            donors[copy, order[at]] = donors[copy, other]
            donors[copy, other] = order[at]
    return donors
