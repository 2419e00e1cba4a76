"""Five estimators of the information between two columns, in nats."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, log2
from typing import Protocol

import numpy as np
from scipy.special import digamma, entr

from copulanet.arrays import Floats, Ints
from copulanet.copulas import bernstein
from copulanet.copulas.margins import margin, mise_degree
from copulanet.errors import InputError, check_count, check_name
from copulanet.measures.memory import remembered
from copulanet.measures.normal_scores import source_scores, unit_scores
from copulanet.measures.pairwise import kernels
from copulanet.tables.expression import GRID
from copulanet.tables.ranks import RankedTable

MAX_BINS = 256


class Weigher(Protocol):
    """A weight for each link from a source to a target. The sources are the first variables.

    Answers are stored under its `repr`.
    """

    def seconds(self, rows: int, sources: int) -> float:
        """A rough cost of one target."""

    def weigh(self, table: RankedTable, sources: int, targets: range) -> Floats:
        """A row for each target. If symmetric, it may skip the sources that come after it."""


@dataclass(frozen=True)
class GaussianInformation:
    """-log(1 - r²) / 2, where r is the correlation of the normal scores."""

    def seconds(self, rows: int, sources: int) -> float:
        return sources * (2e-8 + 5e-11 * rows) + 5e-8 * rows

    def weigh(self, table: RankedTable, sources: int, targets: range) -> Floats:
        correlations = unit_scores(table, targets) @ source_scores(table, sources).T
        return -np.log1p(-np.minimum(correlations**2, 1 - 1e-15)) / 2


@dataclass(frozen=True)
class BinnedInformation:
    """From the counts in equal-width bins: by default, the cube root of the number of rows."""

    bins: int | None = None

    def __post_init__(self) -> None:
        if self.bins is not None:
            check_count("The number of bins", self.bins, 2, MAX_BINS)

    def seconds(self, rows: int, sources: int) -> float:
        return 1e-9 * rows * sources

    def weigh(self, table: RankedTable, sources: int, targets: range) -> Floats:
        bins = self.bins or min(round(table.rows ** (1 / 3)), MAX_BINS)

        def binned(variable: int) -> Ints:
            places = (table.levels[variable] + 0.5) * (bins / GRID)
            return np.minimum(places, bins - 1).astype(np.uint8)

        def entropy(variable: int) -> float:
            return entr(np.bincount(binned(variable)) / table.rows).sum()

        x, y = _each(table, f"{bins} bins", binned, sources, targets)
        hx, hy = _each(table, f"entropies in {bins} bins", entropy, sources, targets)
        return hx + hy[:, None] - kernels.joint_entropies(x, y, targets.start, bins)


@dataclass(frozen=True)
class AdaptiveInformation:
    """On a partition of the ranks that is finer where they are uneven (Darbellay and Vajda)."""

    def seconds(self, rows: int, sources: int) -> float:
        return 2e-9 * rows * sources

    def weigh(self, table: RankedTable, sources: int, targets: range) -> Floats:
        depth = min(ceil(log2(table.rows) / 2), 8)
        spaced = np.array([int(f"{strip:b}", 4) for strip in range(2**depth)], np.uint16)
        by_rank = spaced[np.arange(table.rows) * 2**depth // table.rows]
        x, y = _each(table, "strips", lambda j: by_rank[table.spread_ranks(j)], sources, targets)
        return kernels.partition_information(x, y, targets.start, depth)


@dataclass(frozen=True)
class NeighbourInformation:
    """From each row's third nearest neighbour, on ranks (Kraskov, Stögbauer and Grassberger)."""

    def seconds(self, rows: int, sources: int) -> float:
        return 6e-10 * rows**1.5 * sources

    def weigh(self, table: RankedTable, sources: int, targets: range) -> Floats:
        x, y = _each(table, "ranks", lambda j: np.int32(table.spread_ranks(j)), sources, targets)
        digammas = digamma(np.arange(1, table.rows + 1))
        within = kernels.neighbour_digammas(x, y, targets.start, digammas)
        return digammas[2] + digammas[-1] - within


@dataclass(frozen=True)
class BernsteinInformation:
    """Minus the entropy of the empirical Bernstein copula, at the MISE order."""

    def seconds(self, rows: int, sources: int) -> float:
        return (1e-5 + 2e-8 * rows) * sources

    def weigh(self, table: RankedTable, sources: int, targets: range) -> Floats:
        degree = mise_degree(table.rows, 2)
        xs, ys = _each(table, "cells", lambda j: margin(table, j, degree), sources, targets)
        information = np.zeros((len(targets), sources))
        for row, target, y in zip(information, targets, ys, strict=True):
            row[:target] = [-bernstein.entropy([x, y]) for x in xs[:target]]
        return information


def _each[T](
    table: RankedTable, slot: str, prepare: Callable[[int], T], sources: int, targets: range
) -> tuple[np.ndarray, np.ndarray]:
    """What `prepare` makes of each source, which is kept for the next block, and of each target."""

    def stack(variables: range) -> np.ndarray:
        return np.array([prepare(variable) for variable in variables])

    kept = remembered(table, f"source {slot}", lambda: stack(range(sources)), sources)
    return kept, stack(targets)


ESTIMATORS: dict[str, Callable[[], Weigher]] = {
    "adaptive": AdaptiveInformation,
    "bernstein": BernsteinInformation,
    "bins": BinnedInformation,
    "gaussian": GaussianInformation,
    "knn": NeighbourInformation,
}


def choose_estimator(name: str, bins: int | None = None) -> Weigher:
    """The estimator that a user asks for by name."""
    check_name("estimator", name, ESTIMATORS)
    if bins is not None and name != "bins":
        raise InputError(f"The {name} estimator has no bins. Leave them out, or use bins.")
    return ESTIMATORS[name]() if bins is None else BinnedInformation(bins)
