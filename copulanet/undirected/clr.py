"""The context likelihood of relatedness (Faith et al. 2007).

A pair's information counts by how far it stands out from that of all the pairs of either end.
"""

from dataclasses import dataclass, field

import numpy as np

from copulanet.arrays import Floats
from copulanet.measures.pairwise.estimators import Weigher
from copulanet.tables.ranks import RankedTable


@dataclass(frozen=True, eq=False)
class ContextLikelihood:
    """The root of the sum of a pair's two squared z-scores, each taken as 0 if it is negative."""

    estimator: Weigher
    sums: Floats = field(repr=False)  # The `power_sums` of all blocks together.

    def seconds(self, rows: int, sources: int) -> float:
        return self.estimator.seconds(rows, sources)

    def weigh(self, table: RankedTable, sources: int, targets: range) -> Floats:
        information = self.estimator.weigh(table, sources, targets)
        means, squares = self.sums[1:] / self.sums[0]
        deviations = np.sqrt(np.maximum(squares - means**2, 1e-12))
        of_source = (information - means[:sources]) / deviations[:sources]
        of_target = (information - means[targets, None]) / deviations[targets, None]
        return np.sqrt(np.maximum(of_source, 0) ** 2 + np.maximum(of_target, 0) ** 2)


def power_sums(information: Floats, targets: range, width: int) -> Floats:
    """For each variable, the count, sum and sum of squares of its pairs in one block."""
    is_pair = np.tril(np.ones_like(information), targets.start - 1)
    sums = np.zeros((3, width))
    for total, powers in zip(sums, (is_pair, information, information**2), strict=True):
        counted = powers * is_pair
        total[: counted.shape[1]] += counted.sum(axis=0)
        total[targets] += counted.sum(axis=1)
    return sums
