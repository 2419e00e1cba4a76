"""What the methods share that regress each target on the sources (the local Markov property)."""

from abc import abstractmethod

import numpy as np

from copulanet.arrays import Floats
from copulanet.measures.pairwise.estimators import Weigher
from copulanet.tables.ranks import RankedTable


class Regression(Weigher):
    """A `Weigher` that takes one target at a time."""

    @abstractmethod
    def regress(self, table: RankedTable, sources: int, target: int) -> Floats:
        """The weight of each source other than the target."""

    def weigh(self, table: RankedTable, sources: int, targets: range) -> Floats:
        weights = np.zeros((len(targets), sources))
        for row, target in zip(weights, targets, strict=True):
            if (others := np.arange(sources) != target).any():
                row[others] = self.regress(table, sources, target)
        return weights


def without(rows: Floats, target: int) -> Floats:
    """The sources' rows, less that of the target if it is a source."""
    return np.delete(rows, target, axis=0) if target < len(rows) else rows
