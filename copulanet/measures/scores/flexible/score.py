"""The flexible score, and the additive score that sketches it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from math import inf, log

import numpy as np

from copulanet.arrays import Floats
from copulanet.measures.memory import memo
from copulanet.measures.scores.base import MAX_CANDIDATES, Candidates, Fit
from copulanet.measures.scores.flexible.additive import (
    Neighbourhood,
    fit_additive,
    native_additive,
    neighbourhood,
)
from copulanet.measures.scores.flexible.features import table_features
from copulanet.measures.scores.flexible.prospects import OPTIMISM, score_response
from copulanet.measures.scores.flexible.responses import TRANSFORM_TERMS, readings
from copulanet.tables.ranks import RankedTable

# The additive score misses so much that it would patch it with arcs. It counts no more rows.
_SKETCH_ROWS = 2000
_HINT_ROWS = 600  # The flexible score takes only hints from a Gram matrix.
_DOUBT = 10  # A parent is tried without if its terms add less than this many times an arc's cost.
_NEIGHBOURHOODS_KEPT = 6000  # At about 30 kB each.
_BITS = np.arange(MAX_CANDIDATES)


def prices(table: RankedTable) -> tuple[float, float]:
    """What a parameter costs, and an arc, in nats.

    On few rows a parameter overfits by more than its asymptotic law says. An arc pays for being one
    among so many pairs, so that chance edges are as rare in a wide table as in a narrow one.
    """
    return 0.4 * log(table.rows) + 80 / table.rows, 2 * log(max(table.width, 13) / 2)


@dataclass(frozen=True)
class FlexibleScore:
    """m times the information between a child and its parents, less a price for each part used."""

    identity = "flexible 5"

    def seconds(self, table: RankedTable) -> float:
        return 5e-5 + 2e-7 * table.rows

    def prepare(self, table: RankedTable, candidates: Candidates) -> Fit:
        features, local = table_features(table), _neighbourhoods(table, _HINT_ROWS, candidates)
        (price, arc_cost), lists = prices(table), [np.array(each, int) for each in candidates]
        rows, twin = table.rows, replace(table)  # What a table remembers must not hold it.
        responses = memo(partial(readings, twin), 4 * (TRANSFORM_TERMS + 2) * rows)

        def fit(child: int, mask: int) -> tuple[float, Floats]:
            around, others = local(child), lists[child]
            _, _, left = fit_additive(
                around.gram, around.owners, around.orders, mask, rows, price, arc_cost
            )
            is_parent = mask >> _BITS[: len(others)] & 1
            start = np.where(is_parent, _DOUBT * arc_cost, -OPTIMISM * arc_cost)
            best, best_prospects = -inf, start
            for reading in responses(child):
                score, prospects = 0.0, start.copy()
                dear = price + log(len(reading) or 1)  # More responses give chance more tries.
                for each in reading:
                    score += score_response(
                        features, each, others, mask, dear, around, left, prospects
                    )
                if score > best:
                    best, best_prospects = score, prospects
            return best - arc_cost * mask.bit_count() if mask else 0.0, best_prospects

        return fit


@dataclass(frozen=True)
class AdditiveScore:
    """The mean alone, as a sum of curves. A family costs the same whatever the number of rows."""

    identity = "additive 5"

    def seconds(self, table: RankedTable) -> float:
        return 2e-5

    def prepare(self, table: RankedTable, candidates: Candidates) -> Fit:
        local, rows = _neighbourhoods(table, table.rows, candidates), min(table.rows, _SKETCH_ROWS)
        return native_additive(local, len(candidates), rows, *prices(table))


def _neighbourhoods(
    table: RankedTable, rows: int, candidates: Candidates
) -> Callable[[int], Neighbourhood]:
    build = partial(neighbourhood, table_features(table), min(rows, table.rows))
    return lru_cache(_NEIGHBOURHOODS_KEPT)(lambda child: build(child, candidates[child]))
