"""How a column enters a family as a parent: a few orthonormal functions of its normal score."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import ndtr, ndtri

from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel, subroutine
from copulanet.measures.memory import remembered
from copulanet.tables.ranks import GAP, RankedTable

DEGREE = 9
MAX_CATEGORIES = 24
GAP_ORDER = -1  # Marks the feature that says whether the cell is empty.

LOW = 3  # Features that are enough for a slope, a bowl, a wave, and a change of spread.
HIGHEST_KEPT = 3  # The order up to which features are kept for each row.

_DOMINANT_SHARE = 0.05
_SLIGHT_TIES = (
    0.002  # The share of rows that a value may have, in a column taken for one without ties.
)


class Features(NamedTuple):
    """Every column's features. Those of column j are numbered `starts[j]` to `starts[j + 1]`.

    Each has mean 0 and variance 1. Its order is 0 for the normal score itself or a contrast of
    categories, and higher the more it bends.

    A feature that is often used is row `places[feature]` of `values`, whose first rows are the
    `LOW` lowest features of each column. Any other has the place -1, and is looked up.
    """

    values: Floats
    places: Ints
    orders: Ints
    starts: Ints
    columns: Ints
    levels: Ints
    by_level: Floats
    offsets: Ints

    @property
    def low(self) -> Floats:
        """For each column, its `LOW` lowest features. Those that it lacks are zero."""
        return self.values[: LOW * len(self.levels)].reshape(len(self.levels), LOW, -1)


def table_features(table: RankedTable) -> Features:
    return remembered(table, "features", lambda: _features(table))


def _features(table: RankedTable) -> Features:
    levels = table.levels.astype(np.int32)
    tables, kinds = zip(*(_level_features(table, *each) for each in enumerate(levels)), strict=True)
    orders, starts = np.concatenate(kinds), np.cumsum([0, *map(len, kinds)])
    columns = np.repeat(np.arange(table.width), np.diff(starts))
    ranks = np.arange(len(orders)) - starts[columns]
    places = np.where((ranks < LOW) & (orders >= 0), LOW * columns + ranks, -1)
    others = np.flatnonzero((places < 0) & (orders >= 0) & (orders <= HIGHEST_KEPT))
    places[others] = LOW * table.width + np.arange(len(others))
    values = np.zeros((LOW * table.width + len(others), table.rows), np.float32)
    offsets = np.zeros_like(places)
    rest, found, size = [np.zeros(0, np.float32)], dict[int, Ints](), 0
    for j, by_level in enumerate(tables):
        own = slice(starts[j], starts[j + 1])
        _keep(by_level, levels[j], places[own], values)
        if id(by_level) not in found:  # Columns without ties share theirs.
            rest.append(by_level[missing := places[own] < 0].ravel())
            found[id(by_level)] = size + by_level.shape[1] * (np.cumsum(missing) - 1)
            size += len(rest[-1])
        offsets[own] = found[id(by_level)]
    return Features(values, places, orders, starts, columns, levels, np.concatenate(rest), offsets)


@kernel
def _keep(by_level: Floats, levels: Ints, places: Ints, values: Floats) -> None:
    for k in range(len(places)):
        if places[k] >= 0:
            _look_up(by_level[k], levels, values[places[k]])


@subroutine
def copy_feature(features: Features, feature: int, target: Floats) -> None:
    """Fill `target` with a feature's values in the first rows."""
    if features.places[feature] < 0:
        by_level = features.by_level[features.offsets[feature] :]
        _look_up(by_level, features.levels[features.columns[feature]], target)
    else:
        source = features.values[features.places[feature]]
        for i in range(len(target)):
            target[i] = source[i]


@subroutine
def _look_up(by_level: Floats, levels: Ints, target: Floats) -> None:
    for i in range(len(target)):
        target[i] = by_level[np.uint32(levels[i] - GAP)]


@lru_cache(4)
def rank_scores(rows: int) -> Floats:
    """The normal score of each rank."""
    return ndtri((np.arange(rows) + 0.5) / rows)


def bounded_polynomials(z: Floats, degree: int) -> Floats:
    """Legendre polynomials 0 to `degree` of a squashed normal score: calm in its tails."""
    return legvander(2 * ndtr(z / 1.5) - 1, degree).T


def dominant_level(counts: Ints) -> int | None:
    """A value that stands out from all others in frequency, such as the zero of a dry day."""
    if len(counts) < 3 or counts.max() < _DOMINANT_SHARE * counts.sum():
        return None
    return int(counts.argmax()) if counts.max() > max(2 * np.partition(counts, -2)[-2], 4) else None


def commonest_categories(counts: Ints) -> Ints:
    """The categories that are told apart, commonest first. The last stands for the rest too."""
    return np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]


def _level_features(table: RankedTable, variable: int, levels: Ints) -> tuple[Floats, Ints]:
    """Each feature's value at a gap, and then at each level; and each feature's order.

    If ties are slight, as in numbers saved to a few digits, `levels` become their middle ranks.
    """
    if table.tie_free[variable]:
        return _tie_free_features(table.rows)
    counts = table.counts(variable)
    if len(counts) < 2:  # It varied only in rows that were left out.
        return np.zeros((1, 2), np.float32), np.zeros(1, dtype=int)
    is_full = not (table.has_gaps[variable] or table.categorical[variable])
    if is_full and counts.max() <= _SLIGHT_TIES * table.rows:
        levels[:] = (np.cumsum(counts) - counts // 2 - 1)[levels]
        return _tie_free_features(table.rows)
    if table.categorical[variable]:
        raw = 1.0 * (np.arange(len(counts)) == commonest_categories(counts)[:-1, None])
        orders = np.zeros(len(raw), dtype=int)
    else:
        raw, orders = _curves(counts)
    return _orthonormal(raw, orders, counts, table.rows - int(counts.sum()))


@lru_cache(2)
def _tie_free_features(rows: int) -> tuple[Floats, Ints]:
    counts = np.ones(rows, dtype=int)
    return _orthonormal(*_curves(counts), counts, 0)


def _curves(counts: Ints) -> tuple[Floats, Ints]:
    """Functions of the normal score, which for tied rows is their mean."""
    z = np.add.reduceat(rank_scores(counts.sum()), np.cumsum(counts) - counts) / counts
    # The first polynomial is nearly z, so what it adds comes later.
    curves = [z, *bounded_polynomials(z, DEGREE)[[2, 3, 4, 1, *range(5, DEGREE + 1)]]]
    orders = list(range(len(curves)))
    if (dominant := dominant_level(counts)) is not None:
        curves.insert(1, np.arange(len(counts)) == dominant)
        orders.insert(1, 1)
    return np.array(curves), np.array(orders)


def _orthonormal(raw: Floats, orders: Ints, counts: Ints, gaps: int) -> tuple[Floats, Ints]:
    """Gram-Schmidt over the rows, which drops what a column has too few levels for."""
    shares = np.append(gaps, counts) / (counts.sum() + gaps)
    curves = np.zeros((len(raw) + 1, len(shares)))
    curves[0, 1:], curves[1:, 1:] = 1, raw
    # It is done on the curves' weights, as there are far fewer curves than levels.
    gram, basis, kept = (curves * shares) @ curves.T, np.zeros((0, len(curves))), list[int]()
    for k, weights in enumerate(np.eye(len(curves))):
        for _ in range(2):
            weights = weights - basis @ gram @ weights @ basis
        if (size := weights @ gram @ weights) > 1e-8 * gram[k, k]:
            basis, kept = np.vstack([basis, weights / np.sqrt(size)]), [*kept, k - 1]
    by_level, orders = basis[1:] @ curves, orders[kept[1:]]
    if gaps:
        is_gap = (1 - curves[0] - shares[0]) / np.sqrt(shares[0] * (1 - shares[0]))
        by_level, orders = np.vstack([by_level, is_gap]), np.append(orders, GAP_ORDER)
    return by_level.astype(np.float32), orders
