"""The empirical Bernstein copula's density at its own rows, in compiled loops.

The density at a row is a tensor of cell counts contracted with one basis vector per column. Rows
are sorted by cell and taken 64 at a time. Such a block is compact in the unit cube, so most cells
have a negligible basis for all of it and are skipped, as are the empty ones. The basis is computed
block by block, so memory is proportional to the number of rows.

Every kernel describes column j by `slots[j]`, `smooth[j]` and `degree[j]`, as `Margin` does.
"""

import numpy as np

from copulanet.arrays import Bools, Floats, Ints
from copulanet.compiled import kernel, subroutine
from copulanet.copulas.occupancy import (
    Places,
    assign_cells,
    count_cells,
    number_cells,
    sort_by_cell,
)
from copulanet.lanes import WIDTH, load, repeat, store

# Smaller values of a basis polynomial are set to zero. A row's own cell gives at least 1 / K.
_NEGLIGIBLE = 1e-10
_HOPELESS = 1e-30  # After a polynomial this small, the next three are still negligible.


@kernel
def weighted_counts(slots: Ints, smooth: Ints, degree: Ints, sizes: Ints) -> Floats:
    """For each row, the sum over cells of their count times their basis polynomials at that row.

    `sizes[j]` is the number of cells of column j.
    """
    width, rows = slots.shape
    cells, shares = assign_cells(slots, smooth, degree)
    order, occupied, counts = count_cells(cells, shares, sizes, rows)
    # The tensor is a sparse matrix: the first columns' cells make its heads, the others' its tails.
    split, offsets = (width + 1) // 2, np.cumsum(sizes) - sizes
    by_tail = sort_by_cell(occupied[split:], sizes[split:])
    columns, tails = number_cells(by_tail, occupied[split:], offsets[split:])
    by_head = np.arange(len(counts), dtype=np.uint32)
    head_of, heads = number_cells(by_head, occupied[:split], offsets[:split])
    starts = np.zeros(len(heads) + 1, np.int64)
    for cell, head in enumerate(head_of):
        starts[head + 1] = cell + 1

    alive = np.empty(sizes.sum(), np.bool_)
    basis = _aligned(len(alive))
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


@subroutine
def _aligned(rows: int) -> Floats:
    """An array of rows of lanes that starts on a cache line, which halves the cost of a load."""
    space = np.empty((rows + 1) * WIDTH, np.float32)
    skip = -np.int64(space.ctypes.data) % 64 // 4
    return space[skip : skip + rows * WIDTH].reshape(rows, WIDTH)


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
