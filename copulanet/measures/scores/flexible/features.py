"""How a column enters a family as a parent: a few orthonormal functions of its normal score."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import ndtr, ndtri

from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel
from copulanet.measures.memory import remembered
from copulanet.tables.ranks import RankedTable

DEGREE = 9
MAX_CATEGORIES = 24
GAP_ORDER = -1  # Marks the feature that says whether the cell is empty.

_DOMINANT_SHARE = 0.05


class Features(NamedTuple):
    """Every column's features, one to a row. Those of column j are `starts[j]` to `starts[j + 1]`.

    Each has mean 0 and variance 1. Its order is 0 for the normal score itself or a contrast of
    categories, and higher the more it bends.
    """

    values: Floats
    orders: Ints
    starts: Ints


def table_features(table: RankedTable) -> Features:
    return remembered(table, "features", lambda: _features(table))


def _features(table: RankedTable) -> Features:
    kinds = [_level_features(table, j) for j in range(table.width)]
    starts = np.cumsum([0, *(len(orders) for _, orders in kinds)])
    values = np.empty((starts[-1], table.rows), np.float32)
    for j, (by_level, _) in enumerate(kinds):
        _look_up(by_level, table.levels[j], values[starts[j] : starts[j + 1]])
    return Features(values, np.concatenate([orders for _, orders in kinds]), starts)


@kernel
def _look_up(by_level: Floats, levels: Ints, values: Floats) -> None:
    for k in range(len(values)):
        for i, level in enumerate(levels):
            values[k, i] = by_level[k, level]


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


def _level_features(table: RankedTable, variable: int) -> tuple[Floats, Ints]:
    """Each feature's value at each level, and then at a gap; and each feature's order."""
    if table.tie_free[variable]:
        return _tie_free_features(table.rows)
    counts = table.counts(variable)
    if len(counts) < 2:  # It varied only in rows that were left out.
        return np.zeros((1, 1), np.float32), np.zeros(1, dtype=int)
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
    shares = np.append(counts, gaps) / (counts.sum() + gaps)
    filled = np.append(np.ones(len(counts)), 0)
    basis, kept = [filled / np.sqrt(shares @ filled)], []
    for curve, order in zip(np.pad(raw, [(0, 0), (0, 1)]), orders, strict=True):
        size, done = shares @ curve**2, np.array(basis)
        for _ in range(2):
            curve = curve - done @ (shares * curve) @ done
        if shares @ curve**2 > 1e-8 * size:
            basis.append(curve / np.sqrt(shares @ curve**2))
            kept.append(order)
    if gaps:
        basis.append((1 - filled - shares[-1]) / np.sqrt(shares[-1] * (1 - shares[-1])))
        kept.append(GAP_ORDER)
    return np.array(basis[1:], np.float32).reshape(-1, len(shares)), np.array(kept, dtype=int)
