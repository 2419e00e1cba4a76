"""Sparse regressions on products of features.

A family's *workspace* has a row for each feature that it may use, and row 0 holds ones. A *term*
is the product of two rows, so a feature alone is its product with row 0.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from copulanet.arithmetic import add_cross_products, mirror_lower
from copulanet.arrays import Bools, Floats, Ints
from copulanet.compiled import lean_subroutine, subroutine

WORTH_A_ROUND = 0.7  # The share of its cost that some term must promise for a plain fit to go on.

_BLOCK = 1024
_LINE, _STRIDE = 16, 64  # Values in a cache line, and in one turn of a vectorised loop.
_MOST_OFFERED = 14  # New terms a round.
_PROMISE = 0.35  # A score test ignores overlap with other terms, so it needs only part of the cost.


class Regression(NamedTuple):
    """Every term that may be used, and its state. Term 0 is the constant, which is always in.

    `costs` is in nats, as is `evidence`: the log-likelihood that leaving a term out would lose.
    """

    pairs: Ints
    costs: Floats
    active: Bools
    coefficients: Floats
    evidence: Floats


@subroutine
def padded_rows(count: int, length: int) -> Floats:
    """Rows to be filled up to `length`, and zero beyond, so that loops run on whole cache lines."""
    width = -(-length // _STRIDE) * _STRIDE
    memory = np.empty(count * width + _LINE, np.float32)
    start = -(np.int64(memory.ctypes.data) // 4) % _LINE
    values = memory[start : start + count * width].reshape(count, width)
    for row in range(count):
        for i in range(np.uintp(length), np.uintp(width)):
            values[row, i] = 0
    return values


@subroutine
def new_regression(pairs: Ints, costs: Floats) -> Regression:
    active = np.zeros(len(costs), np.bool_)
    active[0] = True
    return Regression(pairs, costs, active, np.zeros(len(costs)), np.zeros(len(costs)))


@lean_subroutine
def total_cost(regression: Regression) -> float:
    total = 0.0
    for t in range(len(regression.costs)):
        total += regression.costs[t] * regression.active[t]
    return total


@lean_subroutine
def predict(regression: Regression, workspace: Floats, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = 0
    for t in range(len(regression.costs)):
        if regression.active[t]:
            x, y = workspace[regression.pairs[t, 0]], workspace[regression.pairs[t, 1]]
            coefficient = f32(regression.coefficients[t])
            for i in range(len(out)):
                out[i] += coefficient * x[i] * y[i]


@subroutine
def offer_terms(regression: Regression, workspace: Floats, scores: Floats) -> tuple[Ints, float]:
    """The terms in use, then the most promising others; and the best one's gain over its cost."""
    offered, count = np.empty(len(regression.costs), np.int64), 0
    promise = np.zeros(len(offered))
    _score_tests(regression, workspace, scores, promise)
    for t in range(len(offered)):
        offered[count], count = t, count + regression.active[t]
    best = promise[_largest(promise)]
    for _ in range(_MOST_OFFERED):
        t = _largest(promise)
        if promise[t] > _PROMISE:
            offered[count], count, promise[t] = t, count + 1, 0
    return offered[:count], best


@lean_subroutine
def _score_tests(regression: Regression, workspace: Floats, scores: Floats, out: Floats) -> None:
    """What each unused term would add, over its cost, from each row's derivative (Rao's test)."""
    for t in range(len(out)):
        if not regression.active[t]:
            x, y = workspace[regression.pairs[t, 0]], workspace[regression.pairs[t, 1]]
            total, squares = f32(0), f32(1e-12)
            for i in range(len(scores)):
                product = scores[i] * x[i] * y[i]
                total, squares = total + product, squares + product * product
            out[t] = total * total / (2 * squares * regression.costs[t])


@lean_subroutine
def _largest(values: Floats) -> int:
    best = 0
    for i in range(len(values)):
        if values[i] > values[best]:
            best = i
    return best


@subroutine
def weighted_gram(
    workspace: Floats, pairs: Ints, offered: Ints, first: int, last: int, roots: Floats
) -> Floats:
    """Products of the offered terms, then of the rows `first` to `last`, weighted by roots²."""
    size = len(offered) + last + 1 - first
    gram, block = np.zeros((size, size)), padded_rows(size, _BLOCK + 1)  # Rows must not alias.
    _add_blocks(workspace, pairs, offered, first, roots, block, gram)
    mirror_lower(gram)
    return gram


@lean_subroutine
def _add_blocks(
    workspace: Floats,
    pairs: Ints,
    offered: Ints,
    first: int,
    roots: Floats,
    block: Floats,
    gram: Floats,
) -> None:
    for start in range(0, len(roots), _BLOCK):
        length, weights = min(_BLOCK, len(roots) - start), roots[start:]
        for t in range(len(gram)):
            a, b = first + t - len(offered), 0
            if t < len(offered):
                a, b = pairs[offered[t], 0], pairs[offered[t], 1]
            x, y, product = workspace[a][start:], workspace[b][start:], block[t]
            for i in range(length):
                product[i] = x[i] * y[i] * weights[i]
        add_cross_products(block, block, length, True, gram)
