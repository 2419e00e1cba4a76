"""A quick score that sees the mean only, as a sum of curves, and needs only a Gram matrix."""

from collections.abc import Callable
from math import log, log1p, sqrt
from typing import Any, NamedTuple

import numpy as np
from numba import carray

from copulanet.arithmetic import add_cross_products, mean
from copulanet.arrays import Floats, Ints
from copulanet.compiled import brief_kernel, kernel, subroutine
from copulanet.measures.scores.flexible.catalogue import BEND_COST
from copulanet.measures.scores.flexible.features import HIGHEST_KEPT, Features, copy_feature
from copulanet.measures.scores.native import NativeFit

_MAX_TERMS = 40
_DOUBT = 3  # Other terms may stand in for a parent, so it is tried without up to this many costs.


class Neighbourhood(NamedTuple):
    """The correlations among the low features of a child's candidates, and then of the child.

    For each: its number among the table's `Features`, the position of its candidate, and its order.
    """

    gram: Floats
    features: Ints
    owners: Ints
    orders: Ints


def neighbourhood(
    features: Features, rows: int, child: int, candidates: tuple[int, ...]
) -> Neighbourhood:
    """On the first `rows` rows."""
    starts, columns = features.starts, np.array([*candidates, child])
    counts = starts[columns + 1] - starts[columns]
    owners = np.repeat(np.arange(len(columns)), counts)
    numbers = np.arange(len(owners)) + (starts[columns] + counts - np.cumsum(counts))[owners]
    orders = features.orders[numbers]
    low = (orders >= 0) & (orders <= np.where(owners < len(candidates), HIGHEST_KEPT, 0))
    gram = _correlations(features, numbers[low], rows)
    return Neighbourhood(gram, numbers[low], owners[low], orders[low])


@kernel
def _correlations(features: Features, numbers: Ints, rows: int) -> Floats:
    size = len(numbers)
    values, means = np.empty((size, rows), np.float32), np.empty(size)
    for a in range(size):
        copy_feature(features, numbers[a], values[a])
    sums, scales = np.zeros((size, size)), np.empty(size)
    add_cross_products(values, values, rows, True, sums)
    gram = np.empty((size, size), np.float32)
    for a in range(size):
        means[a] = mean(values[a])
        variance = sums[a, a] / rows - means[a] ** 2
        scales[a] = 1 / sqrt(variance) if variance > 1e-3 else 0.0  # These rows may lack a level.
        for b in range(a + 1):
            covariance = sums[a, b] / rows - means[a] * means[b]
            gram[a, b] = gram[b, a] = covariance * scales[a] * scales[b]
    return gram


def native_additive(
    local: Callable[[int], Neighbourhood], width: int, rows: int, price: float, arc_cost: float
) -> NativeFit:
    def fit(child: int, mask: int) -> tuple[float, Floats]:
        gram, _, owners, orders = local(child)
        return fit_additive(gram, owners, orders, mask, rows, price, arc_cost)[:2]

    def arrays() -> list[np.ndarray]:
        everyone = [local(child) for child in range(width)]
        sizes = np.array([len(each.gram) for each in everyone], np.int64)
        parts = [part for each in everyone for part in (each.gram, each.owners, each.orders)]
        return [np.array([rows, price, arc_cost]), sizes, *parts]

    return NativeFit(fit, _fit_at, arrays)


def _fit_at(arrays: Any, child: int, mask: int, prospects: Any) -> float:
    settings, size = carray(arrays[0], 3, np.float64), carray(arrays[1], child + 1, np.int64)[child]
    gram = carray(arrays[3 * child + 2], (size, size), np.float32)
    owners = carray(arrays[3 * child + 3], size, np.int64)
    orders = carray(arrays[3 * child + 4], size, np.int64)
    score, gains, _ = fit_additive(
        gram, owners, orders, mask, int(settings[0]), settings[1], settings[2]
    )
    for j, gain in enumerate(gains):
        prospects[j] = gain
    return score


@brief_kernel
def fit_additive(
    gram: Floats,
    owners: Ints,
    orders: Ints,
    mask: int,
    rows: int,
    price: float,
    arc_cost: float,
) -> tuple[float, Floats, Floats]:
    """Score a family in its `Neighbourhood`, by forward selection among the parents' features.

    Also returns the prospects, and the share of each feature that those chosen leave unexplained.
    """
    size, child, score = len(owners), owners[-1], 0.0
    left, directions = np.empty(size, np.float32), np.empty((_MAX_TERMS, size), np.float32)
    chosen, weights = np.empty(_MAX_TERMS, np.int64), np.empty(_MAX_TERMS)
    prospects, evidence = np.full(child, -arc_cost), np.zeros(child)
    for target in range(size):
        if owners[target] != child:
            continue
        covariances, variance = gram[target].copy(), 1.0
        for j in range(size):
            left[j] = 1
        count = 0
        while count < _MAX_TERMS:
            best, best_gain = -1, 0.0
            for j in range(size):
                if mask >> owners[j] & 1 and left[j] > 1e-3:
                    gain = _gain(covariances[j], left[j], variance, rows) - _cost(orders[j], price)
                    if gain > best_gain:
                        best, best_gain = j, gain
            if best < 0:
                break
            weights[count] = _absorb(gram, best, directions[: count + 1], left, covariances)
            variance = max(variance - weights[count] ** 2, 1e-6)
            chosen[count], count, score = best, count + 1, score - _cost(orders[best], price)
        for k in range(count):
            loss = rows / 2 * log1p(_own_share(directions, chosen[:count], weights, k) / variance)
            evidence[owners[chosen[k]]] += loss - _cost(orders[chosen[k]], price)
        score -= rows / 2 * log(variance)
        for j in range(size):
            if owners[j] != child and left[j] > 1e-3:
                gain = _gain(covariances[j], left[j], variance, rows)
                prospects[owners[j]] += max(gain - _cost(orders[j], price), 0.0)
    for j in range(child):
        if mask >> j & 1:
            score, prospects[j] = score - arc_cost, _DOUBT * arc_cost - evidence[j]
    return score, prospects, left


@subroutine
def _cost(order: int, price: float) -> float:
    return price + BEND_COST * (order > 0)


@subroutine
def _gain(covariance: float, left: float, variance: float, rows: int) -> float:
    explained = min(covariance * covariance / (left * variance), 1.0)
    return rows * explained / (2 - explained)  # Close to -rows log(1 - explained) / 2.


@subroutine
def _absorb(
    gram: Floats, chosen: int, directions: Floats, left: Floats, covariances: Floats
) -> float:
    """One step of a Cholesky factorisation. Returns the weight of the new direction."""
    new, scale = directions[-1], np.float32(1 / sqrt(left[chosen]))
    for j in range(len(new)):
        new[j] = gram[chosen, j] * scale
    for old in range(len(directions) - 1):
        overlap = directions[old, chosen] * scale
        for j in range(len(new)):
            new[j] -= overlap * directions[old, j]
    coefficient = covariances[chosen] * scale
    for j in range(len(new)):
        left[j] -= new[j] * new[j]
        covariances[j] -= coefficient * new[j]
    return coefficient


@subroutine
def _own_share(directions: Floats, chosen: Ints, weights: Floats, k: int) -> float:
    """The variance that the k-th chosen feature alone explains, from the factor's inverse."""
    column, slope, size = np.empty(len(chosen)), 0.0, 0.0
    for i in range(k, len(chosen)):
        rest = 1.0 * (i == k)
        for j in range(k, i):
            rest -= directions[j, chosen[i]] * column[j]
        column[i] = rest / directions[i, chosen[i]]
        slope, size = slope + column[i] * weights[i], size + column[i] ** 2
    return slope**2 / size
