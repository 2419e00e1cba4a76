"""A table reduced to what a copula sees of it: the order of each column's values."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from typing import Self

import numpy as np
from numpy.typing import NDArray

from copulanet.arrays import Bools, Floats, Ints, scramble

GAP = -1


@dataclass(frozen=True, eq=False)
class RankedTable:
    """Columns of levels. A variable is the index of its column.

    `levels[j, i]` numbers row i's value among the distinct values of column j, from 0 upward, or is
    `GAP` for an empty cell. The levels of a `categorical` column have no order. `seed` decides how
    ties are spread.
    """

    names: tuple[Hashable, ...]
    levels: Ints
    categorical: tuple[bool, ...]
    seed: int = 0

    @property
    def rows(self) -> int:
        return self.levels.shape[1]

    @property
    def width(self) -> int:
        return self.levels.shape[0]

    @cached_property
    def has_gaps(self) -> Bools:
        """For each column, whether a cell is empty."""
        return self.levels.min(axis=1) == GAP

    @cached_property
    def tie_free(self) -> Bools:
        """For each column, whether its levels are ranks already: ordered, full and distinct."""
        return (self.levels.max(axis=1) == self.rows - 1) & ~np.array(self.categorical)

    @cached_property
    def digest(self) -> str:
        """A hash of the whole content."""
        header = repr(([*map(str, self.names)], self.categorical, self.seed, self.levels.shape))
        content = blake2b(header.encode(), digest_size=16)
        for levels in self.levels:
            content.update(np.ascontiguousarray(levels, dtype="<i4").data)
        return content.hexdigest()

    def narrow_levels(self) -> Ints:
        """The levels in the fewest bytes, to be stored or sent."""
        return self.levels.astype(np.min_scalar_type(-1 - int(self.levels.max())), copy=False)

    def select(self, variables: Sequence[int]) -> Self:
        """The table of these columns alone, in this order."""
        return replace(
            self,
            names=tuple(self.names[j] for j in variables),
            levels=self.levels[list(variables)],
            categorical=tuple(self.categorical[j] for j in variables),
        )

    def on_rows(self, rows: Ints) -> Self:
        """The table of these rows alone, with each column's levels numbered anew."""
        chosen = np.empty((self.width, len(rows)), np.int32)
        for levels, target in zip(self.levels, chosen, strict=True):
            held = np.zeros(self.rows + 1, np.int32)  # A gap takes the last place.
            held[kept := levels[rows]] = 1
            numbers = np.cumsum(held, out=held) - 1
            numbers[GAP] = GAP
            target[:] = numbers[kept]
        return replace(self, levels=chosen)

    def complete_rows(self, variables: Sequence[int]) -> Bools | slice:
        """An index of the rows that have a value for each of `variables`."""
        gappy = [j for j in variables if self.has_gaps[j]]
        return (self.levels[gappy] != GAP).all(axis=0) if gappy else slice(None)

    def count_complete(self, sets: Ints) -> Ints:
        """For each row of `sets`, the number of rows that have a value for all its variables."""
        counts, step = np.full(len(sets), self.rows), 2**22 // self.rows + 1
        gappy = np.flatnonzero(self.has_gaps[sets].any(axis=1))
        for start in range(0, len(gappy), step):
            bits = self._filled_bits[sets[some := gappy[start : start + step]]]
            counts[some] = np.bitwise_count(np.bitwise_and.reduce(bits, axis=1)).sum(axis=1)
        return counts

    @cached_property
    def _filled_bits(self) -> NDArray[np.uint8]:
        return np.packbits(self.levels != GAP, axis=1)

    def counts(self, variable: int) -> Ints:
        """How many rows hold each level."""
        return np.bincount(self.levels[variable] + 1)[1:]

    def spread_ranks(self, variable: int, rows: Bools | Ints | slice = slice(None)) -> Ints:
        """Rank `rows` from 0, with ties spread at random, and any empty cells last.

        Each column has its own random order. Breaking ties by row number, as is common, would make
        any two tied columns look dependent.
        """
        levels = self.levels[variable, rows]
        if self.tie_free[variable] and len(levels) == self.rows:
            return levels.astype(np.int32, copy=False)
        stream = scramble(scramble(np.array([self.seed])) + np.uint64(variable))
        lots = scramble(np.arange(self.rows, dtype=np.uint64)[rows] + stream)
        # The level fills the upper half of a word and the row's lot the lower, so one sort does.
        order = np.argsort(levels.astype(np.uint64) << np.uint64(32) | lots >> np.uint64(32))
        ranks = np.empty(len(levels), np.int32)
        ranks[order] = np.arange(len(levels))
        return ranks


def dense_levels(values: Floats | Ints) -> Ints:
    """Number the distinct values from 0 upward. NaN is a gap.

    >>> dense_levels(np.array([2.5, -1.0, np.nan, 2.5]))
    array([ 1,  0, -1,  1], dtype=int32)
    """
    order = rough_order(values)
    ascending, steps = values[order], np.arange(len(values), dtype=np.int32)
    if not (ascending[1:] > ascending[:-1]).all():
        finish = np.argsort(ascending, kind="stable")  # Linear in time on what is nearly sorted.
        order, ascending = order[finish], ascending[finish]
        np.cumsum(ascending[1:] != ascending[:-1], out=steps[1:])
    steps[np.isnan(ascending)] = GAP
    levels = np.empty_like(steps)
    levels[order] = steps
    return levels


def rough_order(values: Floats | Ints) -> Ints:
    """Sort values whose last bits are replaced by their row, in a third of argsort's time.

    It sorts along the last axis, and exactly if the values have single precision.
    """
    keys = values.astype(np.float64)
    keys[~np.isfinite(keys)] = np.finfo(np.float64).max
    bits, row_bits = keys.view(np.int64), 2 ** keys.shape[-1].bit_length() - 1
    bits &= ~row_bits
    bits |= np.arange(keys.shape[-1])
    keys.sort()
    return bits & row_bits


def mid_ranks(levels: Ints) -> Floats:
    """Ranks of gapless levels scaled into (0, 1), where tied rows share their mean rank.

    >>> mid_ranks(np.array([0, 2, 2, 5]))
    array([0.125, 0.5  , 0.5  , 0.875])
    """
    return level_ranks(np.bincount(levels))[levels]


def level_ranks(counts: Ints) -> Floats:
    """The mid-rank of each level, given how many rows hold it."""
    return (np.cumsum(counts) - counts / 2) / counts.sum()
