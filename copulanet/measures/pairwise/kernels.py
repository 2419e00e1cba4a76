"""Information between each target and the sources before it, in compiled loops.

A kernel takes a row of integers for each source and target, and the index of the first target.
"""

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel, subroutine

_UNEVEN = 11.345  # The 1% point of the chi-square law with three degrees of freedom.
_ALWAYS_SPLIT = 2  # Levels. A bowl or a ring fills the four quadrants evenly.
_RUN = 64  # Points whose neighbours are sought together.
_FAR = 2**30


@kernel
def joint_entropies(sources: Ints, targets: Ints, first: int, bins: int) -> Floats:
    """The entropy of the counts in a grid, given each row's bin."""
    rows, counts = targets.shape[1], np.empty(bins * bins, np.int32)
    terms = np.zeros(rows + 1)
    for k in range(1, rows + 1):
        terms[k] = k / rows * np.log(rows / k)
    entropies = np.zeros((len(targets), len(sources)))
    for t in range(len(targets)):
        for s in range(min(len(sources), first + t)):
            _count(sources[s], targets[t], bins, counts)
            total = 0.0
            for count in counts:
                total += terms[np.uintp(count)]
            entropies[t, s] = total
    return entropies


@kernel
def partition_information(sources: Ints, targets: Ints, first: int, depth: int) -> Floats:
    """Darbellay and Vajda's estimate, given each row's strip, its bits spaced out by zeros.

    Two such numbers interleave into a place on the Z-order curve, along which every square of the
    quadtree is one stretch. So a running sum gives the count of any square.
    """
    sums = np.zeros(4**depth + 1, np.int32)
    information = np.zeros((len(targets), len(sources)))
    for t in range(len(targets)):
        for s in range(min(len(sources), first + t)):
            _count(sources[s], targets[t], 2, sums[1:])
            total = 0
            for at in range(len(sums)):
                total += sums[at]
                sums[at] = total
            information[t, s] = _sum_over_leaves(sums)
    return information


@subroutine
def _count(x: Ints, y: Ints, stride: int, counts: Ints) -> None:
    counts[:] = 0
    for row in range(len(x)):
        counts[np.uintp(x[row] + stride * y[row])] += 1


@subroutine
def _sum_over_leaves(sums: Ints) -> float:
    """Quarter each square until its points look evenly spread, and add up p log(p / area)."""
    cells, rows = len(sums) - 1, sums[-1]
    at, size, information = 0, cells, 0.0
    while at < cells:
        count = sums[at + size] - sums[at]
        if size > 1 and (size * 4**_ALWAYS_SPLIT > cells or _is_uneven(sums, at, size // 4)):
            size //= 4
            continue
        if count:
            information += count / rows * np.log(count / rows * cells / size)
        at += size
        while size < cells and not at & (4 * size - 1):
            size *= 4
    return information


@subroutine
def _is_uneven(sums: Ints, at: int, quarter: int) -> bool:
    expected, squares = (sums[at + 4 * quarter] - sums[at]) / 4, 0.0
    for start in range(at, at + 4 * quarter, quarter):
        squares += (sums[start + quarter] - sums[start] - expected) ** 2
    return squares > _UNEVEN * expected


@kernel
def neighbour_digammas(sources: Ints, targets: Ints, first: int, digammas: Floats) -> Floats:
    """The mean of psi(n_x + 1) + psi(n_y + 1) in Kraskov's estimate with three neighbours.

    Given ranks, no tree is needed. In the order of x, a point's neighbours lie a few places to
    either side, and the number of points within a radius of it in x or y is twice that radius.
    """
    rows = targets.shape[1]
    order, line = np.empty(rows, np.uint32), np.full(3 * rows + _RUN, _FAR, np.int32)
    nearest, means = np.empty((3, _RUN), np.int32), np.zeros((len(targets), len(sources)))
    for t in range(len(targets)):
        for row in range(rows):
            order[targets[t, row]] = row
        for s in range(min(len(sources), first + t)):
            for x in range(rows):
                line[rows + x] = sources[s, order[x]]
            total = 0.0
            for start in range(0, rows, _RUN):
                length = min(_RUN, rows - start)
                _find_nearest(line, rows + start, length, nearest)
                for i in range(length):
                    reach = nearest[2, i] - 1
                    for rank in (start + i, np.int64(line[rows + start + i])):
                        inside = min(rank, reach) + min(rows - 1 - rank, reach)
                        total += digammas[np.uintp(inside)]
            means[t, s] = total / rows
    return means


@subroutine
def _find_nearest(line: Ints, start: int, length: int, nearest: Ints) -> None:
    """The three least distances from each point (x, line[x]) of a run, in the maximum norm."""
    nearest[:] = _FAR
    own, one, two, three = line[start:], nearest[0], nearest[1], nearest[2]
    step, widest = np.int32(1), np.int32(_FAR)
    while step < widest:
        left, right, widest = line[start - step :], line[start + step :], np.int32(0)
        for i in range(length):
            a, b, c = one[i], two[i], three[i]
            for other in (left[i], right[i]):
                gap = max(np.int32(other - own[i]), np.int32(own[i] - other), step)
                a, b, c = min(a, gap), min(b, max(a, gap)), min(c, max(b, gap))
            one[i], two[i], three[i], widest = a, b, c, max(widest, c)
        step = np.int32(step + 1)
