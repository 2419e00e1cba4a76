"""The nearest-neighbour test of conditional mutual information (Runge 2017)."""

from collections.abc import Callable

import numpy as np
from scipy.special import digamma

from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel
from copulanet.measures.independence.calibration import Copies, PermutationTest, Statistic
from copulanet.measures.independence.sample import Sample
from copulanet.tables.ranks import RankedTable

_NEIGHBOUR_SHARE = 0.1


class NeighbourTest(PermutationTest):
    """The statistic is Frenzel and Pompe's estimate of I(X; Y | Z) in nats, on ranks.

    A row's box is the smallest that reaches a tenth of the rows. Tied rows share a rank, so a box
    may hold more or fewer, and the estimate uses the number that it does hold.
    """

    name = "knn"
    identity = "2"
    max_given = 20
    max_rows = 10_000

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.full(len(requests), 1e-3 + 2e-8 * table.rows**2)

    def statistics(self, sample: Sample, given: int) -> Callable[[list[int]], Statistic]:
        neighbours = max(int(_NEIGHBOUR_SHARE * sample.rows), 3)
        digammas = digamma(np.arange(sample.rows + 1).clip(1))

        def ranks(variable: int) -> Ints:
            return (sample.column(variable).mid_ranks() * sample.rows + 0.25).astype(np.int16)

        def given_set(given: list[int]) -> Statistic:
            z = np.array([ranks(j) for j in given], np.int16).reshape(len(given), sample.rows)

            def statistic(copies: Copies, y: int) -> Floats:
                x = np.sort(ranks(copies.x)).take(copies.ranks)
                return _information(x, ranks(y), z, neighbours, digammas)

            return statistic

        return given_set


@kernel
def _information(copies: Ints, y: Ints, z: Ints, neighbours: int, digammas: Floats) -> Floats:
    """Boxes this large defeat a tree, while 16-bit distances to all rows vectorise well."""
    rows, totals = len(y), np.zeros(len(copies))
    none = np.zeros(rows, np.int16)
    in_z, in_yz, in_xz, in_xyz = none.copy(), none.copy(), none.copy(), none.copy()
    for row in range(rows):
        _widen(none, none, row, in_z)
        for k in range(len(z)):
            _widen(in_z, z[k], row, in_xz)
            in_z, in_xz = in_xz, in_z
        _widen(in_z, y, row, in_yz)
        for copy in range(len(copies)):
            _widen(in_z, copies[copy], row, in_xz)
            _widen(in_yz, copies[copy], row, in_xyz)
            # Bisect for the largest radius with at most that many other rows strictly inside.
            radius, too_large = 1, rows + 1
            while too_large - radius > 1:
                middle = (radius + too_large) // 2
                if _inside(in_xyz, middle) <= neighbours:
                    radius = middle
                else:
                    too_large = middle
            totals[copy] += digammas[_inside(in_xyz, radius)] + digammas[_inside(in_z, radius)]
            totals[copy] -= digammas[_inside(in_xz, radius)] + digammas[_inside(in_yz, radius)]
    return totals / rows


@kernel
def _widen(distances: Ints, column: Ints, row: int, out: Ints) -> None:
    """Add a column to the distances from `row`, in the maximum norm."""
    centre = column[row]
    for other in range(len(column)):
        gap = np.int16(column[other] - centre)
        out[other] = max(distances[other], gap, np.int16(-gap))


@kernel
def _inside(distances: Ints, radius: int) -> int:
    count, limit = np.int16(0), np.int16(radius)
    for other in range(len(distances)):
        count = np.int16(count + (distances[other] < limit))
    return int(count)
