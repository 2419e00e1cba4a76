"""The empirical Bernstein copula's density at its own rows, in compiled loops.

The density at a row is a tensor of cell counts contracted with one basis vector per column. Rows
are sorted by cell and taken 64 at a time. Such a block is compact in the unit cube, so most cells
have a negligible basis for all of it and are skipped, as are the empty ones. The basis is computed
block by block, so memory is proportional to the number of rows.

Every kernel describes column j by `slots[j]`, `smooth[j]` and `degree[j]`, as `Margin` does.
"""

import numpy as np
from numpy.typing import NDArray

from copulanet.arrays import Bools, Floats, Ints
from copulanet.compiled import kernel
from copulanet.copulas.lanes import WIDTH, load, repeat, store

# Smaller values of a basis polynomial are set to zero. A row's own cell gives at least 1 / K.
_NEGLIGIBLE = 1e-10


@kernel
def weighted_counts(slots: Ints, smooth: Ints, degree: Ints, sizes: Ints) -> Floats:
    """For each row, the sum over cells of their count times their basis polynomials at that row.

    `sizes[j]` is the number of cells of column j.
    """
    width, rows = slots.shape
    cells, shares = assign_cells(slots, smooth, degree)
    # The tensor is a sparse matrix: the first columns' cells make its heads, the others' its tails.
    split = (width + 1) // 2
    by_tail = _sort_by_cell(np.arange(len(shares)), cells[split:], sizes[split:])
    order = _sort_by_cell(by_tail, cells[:split], sizes[:split])
    offsets = np.cumsum(sizes) - sizes
    tail_of, tails = _number_cells(by_tail, cells[split:], offsets[split:])
    head_of, heads = _number_cells(order, cells[:split], offsets[:split])
    starts, columns, counts = _count_cells(order, head_of, tail_of, shares, len(heads))
    order = order[order < rows]

    basis, alive = _aligned(sizes.sum()), np.empty(sizes.sum(), np.bool_)
    tail_basis, sums = _aligned(len(tails)), _aligned(1)
    block, work = np.empty(WIDTH, np.int32), np.empty((degree.max() + 2, WIDTH))
    result = np.empty(rows, np.float32)
    for start in range(0, rows, WIDTH):
        for j in range(width):
            for lane in range(WIDTH):
                block[lane] = slots[j, order[min(start + lane, rows - 1)]]
            span = slice(offsets[j], offsets[j] + sizes[j])
            _fill_basis(block, smooth[j], degree[j], work, basis[span], alive[span])
        _contract(basis, alive, heads, tails, starts, columns, counts, tail_basis, sums)
        for lane in range(min(WIDTH, rows - start)):
            result[order[start + lane]] = sums[0, lane]
    return result


@kernel
def _aligned(rows: int) -> Floats:
    """An array of rows of lanes that starts on a cache line, which halves the cost of a load."""
    space = np.empty((rows + 1) * WIDTH, np.float32)
    skip = -np.int64(space.ctypes.data) % 64 // 4
    return space[skip : skip + rows * WIDTH].reshape(rows, WIDTH)


@kernel
def assign_cells(slots: Ints, smooth: Ints, degree: Ints) -> tuple[Ints, Floats]:
    """The cell and the mass of each entry. The first entries are the rows.

    A rank that straddles two cells shares its mass between them, which adds an entry.
    """
    width, rows = slots.shape
    straddles = np.zeros(rows, np.int8)
    for j in range(width):
        if degree[j] and smooth[j] % degree[j]:
            step = degree[j] / smooth[j]
            for row in range(rows):
                slot = slots[j, row]
                straddles[row] += (slot < smooth[j]) & (_overhang(slot, step) > 0)
    entries = 0
    for row in range(rows):
        entries += 1 << straddles[row]

    cells, shares = np.empty((width, entries), np.int32), np.ones(entries)
    for j in range(width):
        step, ranks, first_atom = degree[j] / max(smooth[j], 1), smooth[j], degree[j]
        for row in range(rows):
            slot = slots[j, row]
            cells[j, row] = _cell(slot, step) if slot < ranks else slot - ranks + first_atom

    end = rows
    for row in range(rows):
        if not straddles[row]:
            continue
        begin = end
        for j in range(width):
            if slots[j, row] >= smooth[j]:
                continue
            overhang = _overhang(slots[j, row], degree[j] / smooth[j])
            for piece in range(begin - 1, end if overhang > 0 else 0):
                entry = row if piece < begin else piece
                for column in range(width):
                    cells[column, end] = cells[column, entry] + (column == j)
                shares[end] = shares[entry] * overhang
                shares[entry] -= shares[end]
                end += 1
    return cells, shares


@kernel
def _cell(rank: int, step: float) -> int:
    """The first cell that a rank covers, where a rank is `step` cells wide."""
    return int(rank * step + 1e-10)


@kernel
def _overhang(rank: int, step: float) -> float:
    """The share of a rank that lies in the next cell."""
    beyond = (rank + 1) * step - (_cell(rank, step) + 1)
    return beyond / step if beyond > 1e-10 else 0.0


@kernel
def _sort_by_cell(order: Ints, cells: Ints, sizes: Ints) -> Ints:
    """A stable radix sort of entries."""
    for j in range(len(cells) - 1, -1, -1):
        column, places = cells[j], np.zeros(sizes[j] + 1, np.int64)
        for cell in column:
            places[np.uintp(cell + 1)] += 1
        places, previous, order = np.cumsum(places), order, np.empty_like(order)
        for entry in previous:
            cell = np.uintp(column[np.uintp(entry)])
            order[np.uintp(places[cell])] = entry
            places[cell] += 1
    return order


@kernel
def _number_cells(order: Ints, cells: Ints, offsets: Ints) -> tuple[Ints, Ints]:
    """Number the distinct cells of sorted entries, and list each one's rows of the basis."""
    numbers, distinct = np.empty(len(order), np.int32), np.empty(cells.shape[::-1], np.int32)
    count, previous = 0, order[0]
    for entry in order:
        is_new = count == 0
        for j in range(len(cells)):
            is_new |= cells[j, np.uintp(entry)] != cells[j, np.uintp(previous)]
        if is_new:
            for j in range(len(cells)):
                distinct[count, j] = offsets[j] + cells[j, entry]
            count += 1
        numbers[np.uintp(entry)], previous = count - 1, entry
    return numbers, distinct[:count]


@kernel
def _count_cells(
    order: Ints, head_of: Ints, tail_of: Ints, shares: Floats, heads: int
) -> tuple[Ints, NDArray[np.uint32], Floats]:
    """The occupied cells as a matrix in compressed sparse rows."""
    starts, columns = np.zeros(heads + 1, np.int64), np.empty(len(order), np.uint32)
    counts = np.empty(len(order), np.float32)
    occupied, head, tail, count = 0, -1, -1, 0.0
    for entry in order:
        at = np.uintp(entry)
        if head_of[at] != head or tail_of[at] != tail:
            head, tail, count = head_of[at], tail_of[at], 0.0
            columns[occupied] = tail
            occupied += 1
            starts[head + 1] = occupied
        count += shares[at]
        counts[np.uintp(occupied - 1)] = count
    return starts, columns, counts


@kernel
def _fill_basis(
    slots: Ints, smooth: int, degree: int, work: Floats, basis: Floats, alive: Bools
) -> None:
    """One column's basis at a block of rows, and which of its cells matter to any of them."""
    if degree:
        u, rising = work[degree], work[degree + 1]
        for lane in range(WIDTH):
            u[lane] = (slots[lane] + 1) * (1 / (smooth + 2))
            rising[lane] = work[degree - 1, lane] = slots[lane] < smooth
        for k in range(degree - 1, 0, -1):
            for lane in range(WIDTH):
                work[k - 1, lane] = work[k, lane] * (1 - u[lane])
        for k in range(degree):
            ratio, matters = (degree - 1 - k) / (k + 1), False
            for lane in range(WIDTH):
                value = rising[lane] * work[k, lane]
                basis[k, lane] = value if value > _NEGLIGIBLE else 0
                matters |= value > _NEGLIGIBLE
                rising[lane] *= u[lane] * ratio
            alive[k] = matters
    if degree < len(basis):
        for k in range(degree, len(basis)):
            store(basis, k, repeat(0))
            alive[k] = False
        for lane in range(WIDTH):
            if slots[lane] >= smooth:
                cell = slots[lane] - smooth + degree
                basis[cell, lane], alive[cell] = 1, True


@kernel
def _contract(
    basis: Floats,
    alive: Bools,
    heads: Ints,
    tails: Ints,
    starts: Ints,
    columns: NDArray[np.uint32],
    counts: Floats,
    tail_basis: Floats,
    sums: Floats,
) -> None:
    """Sum count × head's basis × tail's basis over the occupied cells, for a block of rows."""
    first, last = len(tails), -1
    for tail in range(len(tails)):
        product, matters = repeat(1), True
        for j in range(tails.shape[1]):
            product = product * load(basis, tails[tail, j])
            matters &= alive[tails[tail, j]]
        store(tail_basis, tail, product)
        if matters:
            first, last = min(first, tail), tail
    total = repeat(0)
    for head in range(len(heads)):
        matters = True
        for j in range(heads.shape[1]):
            matters &= alive[heads[head, j]]
        if not matters:
            continue
        inner = repeat(0)
        for at in range(np.uintp(starts[head]), np.uintp(starts[head + 1])):
            if first <= columns[at] <= last:
                inner = inner + repeat(counts[at]) * load(tail_basis, columns[at])
        for j in range(heads.shape[1]):
            inner = inner * load(basis, heads[head, j])
        total = total + inner
    store(sums, 0, total)
