"""Networks from the information of each pair: relevance, ARACNE and CLR."""

from dataclasses import dataclass, replace
from math import log, sqrt

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.measures.pairwise.chance import SHUFFLES, ShuffledInformation, upper_quantile
from copulanet.measures.pairwise.estimators import Weigher, choose_estimator
from copulanet.pipeline.network.base import Found, NetworkMethod
from copulanet.pipeline.network.blocks import Survey, Versioned
from copulanet.tables.ranks import RankedTable
from copulanet.undirected.aracne import without_indirect
from copulanet.undirected.clr import ContextLikelihood, power_sums
from copulanet.undirected.links import Links

_MOST_SUMS = 128  # Each is as long as the table is wide.


@dataclass(frozen=True)
class InformationMethod(NetworkMethod):
    estimator: str = "adaptive"
    bins: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.information()

    @property
    def needs_values(self) -> bool:
        return self.estimator == "bins"

    def information(self) -> Weigher:
        return choose_estimator(self.estimator, self.bins)


@dataclass(frozen=True)
class Relevance(InformationMethod):
    """`significance` is the chance that a table of independent columns gets any edge."""

    significance: float = 0.01

    clashes = (("threshold", "significance"),)

    def run(self, survey: Survey) -> Found:
        return Found.of_pairs(survey, *self._strongest(survey))

    def _strongest(self, survey: Survey) -> tuple[Links, float]:
        threshold = self.threshold
        if threshold is None:
            draws = survey.coordinator.answer(ShuffledInformation(self.information()), SHUFFLES)
            threshold = upper_quantile(draws, self.significance / survey.pairs)
        return survey.strongest(self.information(), threshold, symmetric=True), threshold


@dataclass(frozen=True)
class Aracne(Relevance):
    tolerance: float = 0.0

    def run(self, survey: Survey) -> Found:
        pairs, threshold = self._strongest(survey)
        direct = without_indirect(pairs, survey.sources, survey.table.width, self.tolerance)
        capped = len(pairs.above(threshold)) == survey.most
        return replace(Found.of_pairs(survey, direct, threshold), capped=capped)


@dataclass(frozen=True)
class Clr(InformationMethod):
    estimator: str = "gaussian"

    def run(self, survey: Survey) -> Found:
        estimator = self.information()
        blocks = survey.blocks(estimator)
        parts = np.array_split(blocks, min(len(blocks), _MOST_SUMS))
        requests = np.array([(part[0, 0], part[-1, 1], blocks[0, 1]) for part in parts])
        sums = survey.coordinator.answer(Background(estimator, survey.sources), requests)
        weigher = ContextLikelihood(estimator, sums.sum(axis=0).reshape(3, -1))
        # Were the z-scores normal, about one pair would pass this by chance.
        threshold = self.threshold_or(sqrt(2 * log(survey.pairs)))
        pairs = survey.strongest(weigher, threshold, symmetric=True)
        return Found.of_pairs(survey, pairs, threshold)


@dataclass(frozen=True)
class Background(Versioned):
    """For the targets (start, stop, size of a block), the power sums of each variable's pairs."""

    estimator: Weigher
    sources: int

    name = "information_background"

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return (requests[:, 1] - requests[:, 0]) * self.estimator.seconds(table.rows, self.sources)

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        sums = np.zeros((len(requests), 3, table.width))
        for total, (start, stop, size) in zip(sums, requests.tolist(), strict=True):
            for first in range(start, stop, size):
                targets = range(first, min(first + size, stop))
                information = self.estimator.weigh(table, self.sources, targets)
                total += power_sums(information, targets, table.width)
        return sums.reshape(len(requests), -1)
