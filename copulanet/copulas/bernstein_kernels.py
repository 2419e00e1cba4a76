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
from copulanet.compiled import kernel, subroutine
from copulanet.lanes import WIDTH, load, repeat, store

# Smaller values of a basis polynomial are set to zero. A row's own cell gives at least 1 / K.
_NEGLIGIBLE = 1e-10
_HOPELESS = 1e-30  # After a polynomial this small, the next three are still negligible.

Places = NDArray[np.uint32]  # numba checks a signed index for counting from the end.


@kernel
def weighted_counts(slots: Ints, smooth: Ints, degree: Ints, sizes: Ints) -> Floats:
    """For each row, the sum over cells of their count times their basis polynomials at that row.

    `sizes[j]` is the number of cells of column j.
    """
    width, rows = slots.shape
    cells, shares = assign_cells(slots, smooth, degree)
    order, occupied, counts = _count_cells(cells, shares, sizes, rows)
    # The tensor is a sparse matrix: the first columns' cells make its heads, the others' its tails.
    split, offsets = (width + 1) // 2, np.cumsum(sizes) - sizes
    by_tail = _sort_by_cell(occupied[split:], sizes[split:])
    columns, tails = _number_cells(by_tail, occupied[split:], offsets[split:])
    by_head = np.arange(len(counts), dtype=np.uint32)
    head_of, heads = _number_cells(by_head, occupied[:split], offsets[:split])
    starts = np.zeros(len(heads) + 1, np.int64)
    for cell, head in enumerate(head_of):
        starts[head + 1] = cell + 1

    basis, alive = _aligned(sizes.sum()), np.empty(sizes.sum(), np.bool_)
    tail_basis, sums, narrow = _aligned(len(tails)), _aligned(1), _aligned(2)
    blocks, wide = np.zeros((width, WIDTH), np.int32), np.empty((degree.max() // 4 + 4, WIDTH))
    result = np.empty(rows, np.float32)
    for start in range(0, rows, WIDTH):
        members = order[start : start + WIDTH]  # In a short block, spare lanes keep older slots.
        for j in range(width):
            for lane, row in enumerate(members):
                blocks[j, lane] = slots[j, row]
            span = slice(offsets[j], offsets[j] + sizes[j])
            block, own, own_alive = blocks[j], basis[span], alive[span]
            if degree[j]:
                _fill_polynomials(block, smooth[j], degree[j], wide, narrow, own, own_alive)
            if degree[j] < sizes[j]:
                _fill_indicators(block, smooth[j], degree[j], own, own_alive)
        _contract(basis, alive, heads, tails, starts, columns, counts, tail_basis, sums)
        for lane, row in enumerate(members):
            result[row] = sums[0, lane]
    return result


@kernel
def sum_of_logs(counts: Floats) -> float:
    """One logarithm serves seven float32 values, whose product cannot leave float64's range."""
    total = 0.0
    for start in range(0, len(counts), 7):
        product = 1.0
        for at in range(start, min(start + 7, len(counts))):
            product *= counts[np.uintp(at)]
        total += np.log(product)
    return total


@subroutine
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


@subroutine
def _cell(rank: int, step: float) -> np.int32:
    """The first cell that a rank covers, where a rank is `step` cells wide."""
    return np.int32(rank * step + 1e-10)  # Unlike int64, this conversion has a vector form.


@subroutine
def _overhang(rank: int, step: float) -> float:
    """The share of a rank that lies in the next cell."""
    beyond = (rank + 1.0) * step - (_cell(rank, step) + 1.0)
    return beyond / step if beyond > 1e-10 else 0.0


@subroutine
def _count_cells(
    cells: Ints, shares: Floats, sizes: Ints, rows: int
) -> tuple[Places, Ints, Floats]:
    """The rows sorted by cell, the occupied cells in that order, and the count of each."""
    digits, bases = _pack(cells, sizes)
    order = _sort_by_cell(digits, bases)
    is_last = np.zeros(len(order), np.bool_)
    for digit in digits:
        for at in range(len(order) - 1):
            is_last[at] |= digit[order[at]] != digit[order[at + 1]]
    is_last[-1] = True
    members, totals = np.empty_like(order), np.zeros(len(order) + 1)
    found, kept, total = 0, 0, 0.0
    for at, entry in enumerate(order):  # A branch would be mispredicted at every new cell.
        total += shares[entry]
        members[np.uintp(found)], totals[np.uintp(found + 1)] = entry, total
        found += is_last[at]
        order[np.uintp(kept)] = entry
        kept += entry < rows
    occupied, counts = np.empty((len(cells), found), np.int32), np.empty(found, np.float32)
    for cell in range(found):
        counts[cell] = totals[cell + 1] - totals[cell]
        for j in range(len(cells)):
            occupied[j, cell] = cells[j, members[cell]]
    return order[:rows], occupied, counts


@subroutine
def _pack(cells: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Join neighbouring columns into digits with about as many values as there are entries."""
    digits, bases, last = np.zeros_like(cells), np.ones_like(sizes), 0
    for j in range(len(cells)):
        if j and bases[last] * sizes[j] > 2 * cells.shape[1]:
            last += 1
        digit, column, size = digits[last], cells[j], np.int32(sizes[j])
        for entry in range(len(digit)):
            digit[entry] = digit[entry] * size + column[entry]
        bases[last] *= size
    return digits[: last + 1], bases[: last + 1]


@subroutine
def _sort_by_cell(cells: Ints, sizes: Ints) -> Places:
    """A stable radix sort of entries."""
    order = np.arange(cells.shape[1], dtype=np.uint32)
    for j in range(len(cells) - 1, -1, -1):
        column, places = cells[j], np.zeros(sizes[j] + 1, np.uint32)
        for cell in column:
            places[np.uintp(cell + 1)] += 1
        for cell in range(sizes[j]):
            places[cell + 1] += places[cell]
        previous, order = order, np.empty_like(order)
        for entry in previous:
            cell = np.uintp(column[entry])
            order[places[cell]] = entry
            places[cell] += 1
    return order


@subroutine
def _number_cells(order: Places, cells: Ints, offsets: Ints) -> tuple[Places, Places]:
    """Number the distinct cells of sorted entries, and list each one's rows of the basis."""
    numbers, distinct = np.empty_like(order), np.empty(cells.shape[::-1], np.uint32)
    count, previous = 0, order[0]
    for entry in order:
        is_new = count == 0
        for j in range(len(cells)):
            is_new |= cells[j, entry] != cells[j, previous]
        if is_new:
            for j in range(len(cells)):
                distinct[count, j] = offsets[j] + cells[j, entry]
            count += 1
        numbers[entry], previous = count - 1, entry
    return numbers, distinct[:count]


@subroutine
def _fill_polynomials(
    slots: Ints, smooth: int, degree: int, wide: Floats, narrow: Floats, basis: Floats, alive: Bools
) -> None:
    """The Bernstein polynomials C(K - 1, k) u^k (1 - u)^(K - 1 - k) at a block of rows.

    Those factors need the range of float64, so only every fourth polynomial is made of them. The
    next three follow from it in float32, at twice the speed. `alive` says which matter to any row.
    `wide` and `narrow` are scratch space.
    """
    last, spare = divmod(degree - 1, 4)
    rising, up, down, odds, value = wide[-1], wide[-2], wide[-3], narrow[0], narrow[1]
    for lane in range(WIDTH):
        u = min(slots[lane] + 1.0, smooth) * (1 / (smooth + 2))
        v = 1 - u
        odds[lane], up[lane], down[lane] = u / v, (u * u) * (u * u), (v * v) * (v * v)
        wide[last, lane] = (v if spare & 1 else 1.0) * (v * v if spare & 2 else 1.0)
        rising[lane] = slots[lane] < smooth
    for i in range(last, 0, -1):
        for lane in range(WIDTH):
            wide[np.uintp(i - 1), lane] = wide[np.uintp(i), lane] * down[lane]
    binomial = 1.0
    for k in range(degree):
        if k % 4 == 0:
            for lane in range(WIDTH):
                product = binomial * rising[lane] * wide[np.uintp(k // 4), lane]
                value[lane] = product if product > _HOPELESS else 0
                rising[lane] *= up[lane]
        ratio, matters = (degree - 1 - k) / (k + 1), False
        for lane in range(WIDTH):
            is_kept = value[lane] > np.float32(_NEGLIGIBLE)
            basis[k, lane] = value[lane] if is_kept else np.float32(0)
            matters |= is_kept
            value[lane] *= odds[lane] * np.float32(ratio)
        alive[k], binomial = matters, binomial * ratio


@subroutine
def _fill_indicators(slots: Ints, smooth: int, degree: int, basis: Floats, alive: Bools) -> None:
    """The basis of a column's atoms, which follows its polynomials, at a block of rows."""
    for k in range(degree, len(basis)):
        store(basis, k, repeat(0))
        alive[k] = False
    for lane in range(WIDTH):
        if slots[lane] >= smooth:
            cell = slots[lane] - smooth + degree
            basis[cell, lane], alive[cell] = 1, True


@subroutine
def _contract(
    basis: Floats,
    alive: Bools,
    heads: Places,
    tails: Places,
    starts: Ints,
    columns: Places,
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
