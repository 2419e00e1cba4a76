"""Bernstein copula densities at some of their rows, the *probes*, for many copies of one column.

The other columns' occupied cells and basis are the same for every copy, so all the copies go
through one matrix product. Densities are left as weighted counts, since the factors that would
make them densities cancel in a ratio.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel
from copulanet.copulas.margins import Margin, bernstein_basis

_BLOCK = 2**17  # Numbers in the basis of a block of rows, so that it stays in the cache.
_NEGLIGIBLE = 1e-10  # Smaller products are set to zero: denormal numbers are very slow.


@dataclass(frozen=True, eq=False)
class Axis:
    """One column's cells. A rank that straddles two belongs to the one that has its middle."""

    rank_cells: Ints
    rank_basis: Floats  # Ranks by cells.
    row_cells: Ints
    probes: Ints
    probe_basis: Floats  # Cells by probes.

    @classmethod
    def of(cls, margin: Margin, ranks: Ints, probes: Ints) -> Self:
        smooth, degree = margin.smooth, margin.degree
        slots = np.empty(len(ranks), np.intp)
        slots[ranks] = margin.slots
        in_atom = slots >= smooth
        cells = np.where(
            in_atom, slots - smooth + degree, (2 * slots + 1) * degree // max(2 * smooth, 1)
        )
        basis = np.zeros((len(ranks), margin.cells), np.float32)
        basis[~in_atom, :degree] = _smooth_basis(smooth, degree)
        basis[in_atom, cells[in_atom]] = 1
        return cls(cells, basis, cells[ranks], probes, basis[ranks[probes]].T.copy())


@lru_cache(8)
def _smooth_basis(ranks: int, degree: int) -> Floats:
    basis = bernstein_basis(np.arange(1, ranks + 1) / (ranks + 2), degree)
    return np.where(basis > _NEGLIGIBLE, basis, 0).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Grid:
    """The occupied cells of some columns.

    Each *step* adds a column, and lists for each occupied cell the cell before it and the column's.
    """

    row_cells: Ints
    size: int = 1
    steps: tuple[tuple[Axis, Ints, Ints], ...] = ()

    def times(self, axis: Axis) -> Grid:
        width = len(axis.probe_basis)
        codes = self.row_cells * width + axis.row_cells
        occupied = np.bincount(codes) > 0
        before, own = np.divmod(np.flatnonzero(occupied), width)
        numbers = (np.cumsum(occupied) - 1).take(codes)
        return Grid(numbers, len(own), (*self.steps, (axis, before, own)))

    def conditional_density(self, axis: Axis, copies: Ints) -> Floats:
        """Up to a factor, c(X, these columns) / c(these columns), by copy of X and probe."""
        counts = _count(self.row_cells, self.size, axis.rank_cells, len(axis.probe_basis), copies)
        copies = copies.take(axis.probes, axis=1)
        rows, block = len(axis.probes), max(_BLOCK // self.size // 16, 4) * 16
        density = np.empty(copies.shape, np.float32)
        for start in range(0, rows, block):
            basis = np.ones((1, min(block, rows - start)), np.float32)
            for column, before, own in self.steps:
                basis = _extend(basis, before, column.probe_basis, own, start)
            _contract(basis.T @ counts, axis.rank_basis, copies, start, density)
        return density


@kernel
def _count(row_cells: Ints, size: int, rank_cells: Ints, width: int, copies: Ints) -> Floats:
    """For each cell of the grid, its rows in each cell of each copy, and last its rows in all."""
    counts = np.zeros((size, len(copies) * width + 1), np.float32)
    for copy in range(len(copies)):
        for row in range(len(row_cells)):
            cell = copy * width + rank_cells[np.uintp(copies[copy, row])]
            counts[np.uintp(row_cells[row]), np.uintp(cell)] += 1
    for cell in range(size):
        for k in range(width):
            counts[cell, -1] += counts[cell, k]
    return counts


@kernel
def _extend(basis: Floats, before: Ints, column: Floats, own: Ints, start: int) -> Floats:
    extended = np.empty((len(own), basis.shape[1]), np.float32)
    for cell in range(len(own)):
        left, right, out = basis[before[cell]], column[own[cell], start:], extended[cell]
        for row in range(len(out)):
            product = left[row] * right[row]
            out[row] = product if product > np.float32(_NEGLIGIBLE) else np.float32(0)
    return extended


@kernel
def _contract(sums: Floats, rank_basis: Floats, copies: Ints, start: int, density: Floats) -> None:
    width = np.uintp(rank_basis.shape[1])
    for row in range(len(sums)):
        scale = np.float32(1) / sums[row, -1]
        for copy in range(len(copies)):
            rank, first = np.uintp(copies[copy, start + row]), np.uintp(copy) * width
            total = np.float32(0)
            for k in range(width):
                total += sums[row, first + k] * rank_basis[rank, k]
            density[copy, start + row] = total * scale
