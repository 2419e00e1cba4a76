"""TIGRESS (Haury et al. 2012): how early and how often least-angle regression picks a source.

Each run sees half of the rows, and the sources rescaled at random (stability selection).
"""

from dataclasses import dataclass

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.measures.normal_scores import source_scores, unit_column
from copulanet.tables.ranks import RankedTable
from copulanet.undirected.regressions import Regression, without

STEPS = 5
LEAST_SCALE = 0.2

_SPLITS_AT_ONCE = 50


@dataclass(frozen=True)
class Stability(Regression):
    """The area score: the share of runs that have a source by each step, averaged over steps."""

    splits: int  # Each gives two runs.

    def seconds(self, rows: int, sources: int) -> float:
        return self.splits * STEPS * (2e-8 * (rows + sources) + 1e-10 * rows * sources)

    def regress(self, table: RankedTable, sources: int, target: int) -> Floats:
        x, y = without(source_scores(table, sources), target), unit_column(table, target)
        rng = np.random.default_rng([table.seed, target])
        steps, areas = min(STEPS, len(x), table.rows // 2 - 1), np.zeros(len(x))
        for done in range(0, self.splits, _SPLITS_AT_ONCE):
            count = min(_SPLITS_AT_ONCE, self.splits - done)
            halves = rng.permuted(np.tile(np.arange(table.rows) % 2.0, (count, 1)), axis=1)
            scales = rng.uniform(LEAST_SCALE, 1, (2 * count, len(x)))
            picks = least_angle_picks(x, y, np.vstack([halves, 1 - halves]), scales, steps)
            np.add.at(areas, picks, np.broadcast_to(1 - np.arange(steps) / steps, picks.shape))
        return areas / (2 * self.splits)


def least_angle_picks(x: Floats, y: Floats, masks: Floats, scales: Floats, steps: int) -> Ints:
    """The order in which rows of x enter (Efron et al. 2004), for many runs at once.

    A run has a mask of the observations that it uses, and a scale for each row of x.
    """
    runs = np.arange(len(masks))[:, None]
    products = scales * (masks * y @ x.T)
    picks = np.abs(products).argmax(axis=1)[:, None]
    for size in range(1, steps):
        # Move so that the products of all picks with the residual fall alike, until another ties.
        level = np.abs(products[runs, picks[:, :1]])
        active = x[picks] * masks[:, None] * scales[runs, picks, None]
        grams = active @ active.mT + 1e-12 * np.eye(size)
        direction = np.linalg.solve(grams, np.sign(products[runs, picks, None])).mT @ active
        rates = scales * (direction[:, 0] @ x.T)
        with np.errstate(divide="ignore", invalid="ignore"):
            # How soon each catches up, from above or below, as the reciprocal of the distance.
            nearness = np.fmax((1 - rates) / (level - products), (1 + rates) / (level + products))
        nearness[runs, picks] = -np.inf
        entering = nearness.argmax(axis=1)[:, None]
        products -= rates / np.fmax(nearness[runs, entering], 1e-12)
        picks = np.hstack([picks, entering])
    return picks
