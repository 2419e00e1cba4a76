"""How much information chance alone gives, for an estimator whose null law has no closed form."""

from dataclasses import dataclass, replace

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.measures.pairwise.estimators import Weigher
from copulanet.tables.ranks import RankedTable

SHUFFLES = np.arange(8)[:, None]  # The requests.

_COLUMNS = 24
_TAIL = 0.05


@dataclass(frozen=True)
class ShuffledInformation:
    """For a request (turn,), the information among some columns, each shuffled on its own."""

    estimator: Weigher

    name = "shuffled_information"

    @property
    def identity(self) -> str:
        return f"1 {self.estimator}"

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.full(len(requests), _COLUMNS * self.estimator.seconds(table.rows, _COLUMNS // 2))

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        return np.array([self._shuffled(table, turn) for (turn,) in requests.tolist()])

    def _shuffled(self, table: RankedTable, turn: int) -> Floats:
        rng = np.random.default_rng([table.seed, turn])
        some = table.select(rng.integers(table.width, size=_COLUMNS).tolist())
        shuffled = replace(some, levels=rng.permuted(some.levels, axis=1))
        information = self.estimator.weigh(shuffled, _COLUMNS, range(_COLUMNS))
        return information[np.tril_indices(_COLUMNS, -1)]


def upper_quantile(draws: Floats, probability: float) -> float:
    """The value exceeded with a small probability, if the tail goes on exponentially.

    ARACNE extrapolates its shuffles in the same way (Margolin et al. 2006).
    """
    tail = np.sort(draws, axis=None)[-int(_TAIL * draws.size) :]
    return float(tail[0] + (tail.mean() - tail[0]) * np.log(_TAIL / probability))
