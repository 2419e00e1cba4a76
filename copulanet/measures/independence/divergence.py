"""Tests by an f-divergence between Bernstein copulas (Lasserre 2022, section 8.1)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, reduce

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.copulas.margins import margin, mise_degree
from copulanet.errors import InputError, blaming
from copulanet.measures.independence.calibration import Copies, PermutationTest, Statistic
from copulanet.measures.independence.cells import Axis, Grid
from copulanet.measures.independence.sample import Sample
from copulanet.measures.memory import memo
from copulanet.tables.ranks import RankedTable

# The densities count every row, but are so smooth that a mean over some of the rows is enough.
_LEAST_PROBES, _ROWS_PER_PROBE = 500, 4


@dataclass(frozen=True)
class FDivergence(PermutationTest):
    """The test whose statistic is the mean over rows of f(r) / r, with r = c_XYZ c_Z / (c_XZ c_YZ).

    The `generator` f is convex with f(1) = 0, and maps an array of ratios to an array. Answers are
    stored only under a `name` and an `identity`, which must change whenever the generator does.

    >>> jeffreys = FDivergence(lambda r: (r - 1) * np.log(r))
    """

    generator: Callable[[Floats], Floats]
    name: str = "f_divergence"
    identity: str | None = None

    max_given = 8
    max_rows = 100_000

    def __post_init__(self) -> None:
        unfit = "A generator must map an array of ratios to an array, as np.log does."
        with blaming(unfit, TypeError, ValueError):
            below, one, above = self.generator(np.array([0.5, 1, 1.5]))
        if not (abs(one) < 1e-9 and below + above > 1e-9):
            raise InputError(
                "A generator must be convex, not linear, and 0 at 1. "
                f"At 0.5, 1 and 1.5 this one is {below:.3g}, {one:.3g} and {above:.3g}."
            )

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        width = requests.shape[1]
        degree = mise_degree(table.rows, width)
        cells = degree * min(degree ** (width - 1), table.rows)
        return np.full(len(requests), 2e-4 + table.rows * (5e-7 + 4e-10 * cells))

    def statistics(self, sample: Sample, given: int) -> Callable[[list[int]], Statistic]:
        table, degree = sample.table, mise_degree(sample.rows, given + 2)
        count = min(sample.rows, max(_LEAST_PROBES, sample.rows // _ROWS_PER_PROBE))
        probes = np.arange(count) * sample.rows // count

        def prepare(variable: int) -> Axis:
            cells = margin(table, variable, degree, sample.index)
            return Axis.of(cells, table.spread_ranks(variable, sample.index), probes)

        axes = memo(prepare, 8 * degree * sample.rows)
        whole = Grid(np.zeros(sample.rows, np.intp))
        return lambda given: self._statistic(axes, reduce(Grid.times, map(axes, given), whole))

    def _statistic(self, axes: Callable[[int], Axis], grid: Grid) -> Statistic:
        @lru_cache(4)
        def given_z(copies: Copies) -> Floats:
            return grid.conditional_density(axes(copies.x), copies.ranks)

        with_y = lru_cache(1)(lambda y: grid.times(axes(y)))

        def statistic(copies: Copies, y: int) -> Floats:
            ratios = with_y(y).conditional_density(axes(copies.x), copies.ranks) / given_z(copies)
            return (self.generator(ratios) / ratios).sum(axis=1, dtype=np.float64) / ratios.shape[1]

        return statistic


def hellinger(ratio: Floats) -> Floats:
    return (1 - np.sqrt(ratio)) ** 2


def kl(ratio: Floats) -> Floats:
    return ratio * np.log(ratio)


def chi2(ratio: Floats) -> Floats:
    return (ratio - 1) ** 2


def tv(ratio: Floats) -> Floats:
    return np.abs(ratio - 1) / 2
