"""Choosing terms one at a time on a Gram matrix, by the sweep operator (Goodnight 1979).

The matrix holds the offered terms, then some responses. What is regressed is a `mix` of those.
"""

from math import log1p

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.compiled import lean_subroutine, subroutine
from copulanet.measures.scores.flexible.terms import Regression

_COLLINEAR = 1e-4  # A term with less of its size left unexplained by the others is not taken.
_MAX_STEPS = 80


@subroutine
def sweep_active(gram: Floats, regression: Regression, offered: Ints) -> Floats:
    """Regress everything on the terms in use. Returns the least pivot that each term may have."""
    floors = np.empty(len(offered))
    for j in range(len(offered)):
        floors[j] = _COLLINEAR * gram[j, j] + 1e-9
    for j in range(len(offered)):
        regression.active[offered[j]] &= gram[j, j] > floors[j]
        if regression.active[offered[j]]:
            _sweep(gram, j, 1.0)
    return floors


@lean_subroutine
def choose_terms(
    gram: Floats, regression: Regression, offered: Ints, floors: Floats, mix: Floats, rows: int
) -> bool:
    """Drop or add the best term until none pays, and set the coefficients. Was there a change?"""
    terms, changed = len(offered), False
    for step in range(_MAX_STEPS + 1):
        squares = max(quadratic(gram, terms, mix), 1e-7 * rows)
        best, best_gain, best_is_drop = -1, 1e-6, False
        for j in range(terms):
            t, covariance = offered[j], 0.0
            for k in range(len(mix)):
                covariance += mix[k] * gram[j, terms + k]
            if regression.active[t]:
                regression.coefficients[t] = covariance
                regression.evidence[t] = rows / 2 * log1p(covariance**2 / (-gram[j, j] * squares))
                gain = regression.costs[t] - regression.evidence[t]
                if gain > (best_gain if best_is_drop else 1e-6):
                    best, best_gain, best_is_drop = j, gain, True
            elif gram[j, j] > 10 * floors[j] and not best_is_drop:
                explained = min(covariance**2 / (gram[j, j] * squares), 1.0)
                gain = rows * explained / (2 - explained) - regression.costs[t]
                if gain > best_gain:
                    best, best_gain = j, gain
        if best < 0 or step == _MAX_STEPS:
            break
        _sweep(gram, best, -1.0 if best_is_drop else 1.0)
        regression.active[offered[best]], changed = not best_is_drop, True
    return changed


@lean_subroutine
def quadratic(gram: Floats, terms: int, mix: Floats) -> float:
    """The residual sum of squares of a mix of the responses."""
    total = 0.0
    for k in range(len(mix)):
        for j in range(len(mix)):
            total += mix[k] * mix[j] * gram[terms + k, terms + j]
    return total


@lean_subroutine
def _sweep(gram: Floats, pivot: int, sign: float) -> None:
    """Bring a term into the regression, or with sign -1 take it out."""
    row, inverse = gram[pivot], 1 / gram[pivot, pivot]
    for a in range(len(row)):
        factor, target = row[a] * inverse, gram[a]
        for b in range(len(row) if a != pivot else 0):
            target[b] -= factor * row[b]
    for a in range(len(row)):
        gram[pivot, a] = gram[a, pivot] = sign * row[a] * inverse
    gram[pivot, pivot] = -inverse
