"""Which cells of the Bernstein copula's grid hold rows, and how many, in compiled loops.

Column j is described by `slots[j]`, `smooth[j]` and `degree[j]`, as in `Margin`.
"""

import numpy as np
from numpy.typing import NDArray

from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel, subroutine

Places = NDArray[np.uint32]  # numba checks a signed index for counting from the end.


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
def count_cells(cells: Ints, shares: Floats, sizes: Ints, rows: int) -> tuple[Places, Ints, Floats]:
    """The rows sorted by cell, the occupied cells in that order, and the count of each."""
    digits, bases = _pack(cells, sizes)
    order = sort_by_cell(digits, bases)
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
def sort_by_cell(cells: Ints, sizes: Ints) -> Places:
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
def number_cells(order: Places, cells: Ints, offsets: Ints) -> tuple[Places, Places]:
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
