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
        """The weight of each source. The target itself, if it is one, must not be used."""

    def weigh(self, table: RankedTable, sources: int, targets: range) -> Floats:
        if sources == 1 and not targets.start:  # The only source has none to be regressed on.
            rest = [self.regress(table, sources, target) for target in targets[1:]]
            return np.array([np.zeros(1), *rest])
        return np.array([self.regress(table, sources, target) for target in targets])


def without(rows: Floats, target: int) -> Floats:
    """The sources' rows, less that of the target if it is a source."""
    return np.delete(rows, target, axis=0) if target < len(rows) else rows


def with_zero(weights: Floats, sources: int, target: int) -> Floats:
    """Undo `without`."""
    return np.insert(weights, target, 0) if target < sources else weights
