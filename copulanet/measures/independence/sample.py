"""The rows that are complete for a question, and the scores that tests take from their ranks."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from copulanet.arrays import Floats, Ints
from copulanet.tables.ranks import RankedTable, level_ranks


@dataclass(frozen=True, eq=False)
class Column:
    """A variable on complete rows. Every level from 0 upward is held by `counts[level]` rows."""

    levels: Ints
    counts: Ints
    categorical: bool

    @property
    def is_tied(self) -> bool:
        """Whether it has too many ties to pass for continuous."""
        return len(self.counts) < 0.9 * len(self.levels)

    def mid_ranks(self) -> Floats:
        return level_ranks(self.counts).take(self.levels)

    def normal_scores(self) -> Floats:
        return ndtri(level_ranks(self.counts)).take(self.levels)


class Sample:
    """The rows of a table that have a value for each of the variables in `gappy`."""

    def __init__(self, table: RankedTable, gappy: tuple[int, ...] = ()) -> None:
        self.table = table
        self.index = table.complete_rows(gappy)
        self.rows = table.rows if isinstance(self.index, slice) else int(self.index.sum())

    def column(self, variable: int) -> Column:
        levels = self.table.levels[variable, self.index].astype(np.intp)
        counts = np.bincount(levels)
        if not counts.all():
            levels, counts = (np.cumsum(counts > 0) - 1)[levels], counts[counts > 0]
        # Two categories are as good as ordered, since reversing an order changes no test.
        return Column(levels, counts, self.table.categorical[variable] and len(counts) > 2)
