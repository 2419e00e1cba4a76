"""The flexible score, and the additive score that sketches it."""

from collections.abc import Callable
from functools import lru_cache
from math import inf, log

import numpy as np

from copulanet.arrays import Floats
from copulanet.measures.scores.base import Candidates, Fit
from copulanet.measures.scores.flexible.additive import Neighbourhood, fit_additive, neighbourhood
from copulanet.measures.scores.flexible.features import table_features, usable_rows
from copulanet.measures.scores.flexible.prospects import score_response
from copulanet.measures.scores.flexible.responses import TRANSFORM_TERMS, readings
from copulanet.measures.scores.memory import remembered
from copulanet.tables.ranks import RankedTable

P = dict(price=0.4, arc=1.6, opt=0.7, doubt=10, cap=2000, rel=0.025, flex=0.25, free=1)
_MEMORY = 64 * 2**20  # Bytes kept of children's responses.


def prices(table: RankedTable) -> tuple[float, float]:
    """What a parameter costs, and an arc, in nats. An arc pays for being one among many."""
    return P["price"] * log(usable_rows(table).rows), P["arc"] * log(table.width)


class AdditiveScore:
    """The mean alone, as a sum of curves. It never looks at the rows again."""

    identity = "additive 1"
    sketch = None

    def seconds(self, table: RankedTable) -> float:
        return 2e-5

    def notes(self, table: RankedTable) -> list[str]:
        return []

    def prepare(self, table: RankedTable, candidates: Candidates) -> Fit:
        local, rows = _neighbourhoods(table, candidates), min(usable_rows(table).rows, P["cap"])
        price, arc_cost = prices(table)

        def fit(child: int, mask: int) -> tuple[float, Floats]:
            score, prospects, _ = fit_additive(*local(child), mask, rows, price, arc_cost)
            return score, prospects

        return fit


class FlexibleScore:
    """m times the information between a child and its parents, less a price for each part used."""

    identity = "flexible 1"
    sketch = AdditiveScore()

    def seconds(self, table: RankedTable) -> float:
        return 5e-5 + 2e-7 * usable_rows(table).rows

    def notes(self, table: RankedTable) -> list[str]:
        return []

    def prepare(self, table: RankedTable, candidates: Candidates) -> Fit:
        features, local = table_features(table), _neighbourhoods(table, candidates)
        price, arc_cost = prices(table)
        usable = usable_rows(table)
        lists = [np.array(each, dtype=int) for each in candidates]
        responses = lru_cache(_MEMORY // (4 * (TRANSFORM_TERMS + 2) * usable.rows))(
            lambda child: readings(usable, child)
        )

        def fit(child: int, mask: int) -> tuple[float, Floats]:
            around, size = local(child), mask.bit_count()
            additive, _, left = fit_additive(*around, mask, usable.rows, price, arc_cost)
            best, best_prospects = -inf, left
            for reading in responses(child):
                score, prospects = 0.0, np.empty(len(lists[child]))
                prospects.fill(-P["opt"] * arc_cost)
                for response in reading:
                    score += score_response(
                        features, response, lists[child], mask, price, around, left, prospects
                    )
                if score > best:
                    best, best_prospects = score, prospects
            for j in range(len(lists[child])):
                if mask >> j & 1:
                    best_prospects[j] += P["doubt"] * arc_cost
            return (best - arc_cost * size if mask else 0.0), best_prospects

        return fit


def _neighbourhoods(table: RankedTable, candidates: Candidates) -> Callable[[int], Neighbourhood]:
    features = table_features(table)
    blocks = lru_cache(2000)(lambda child: neighbourhood(features, child, candidates[child]))
    return remembered(table, "neighbourhoods", lambda: blocks, candidates)
