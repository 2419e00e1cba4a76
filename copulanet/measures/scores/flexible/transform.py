"""The increasing transform of a response under which its parents explain it best.

A transform is a `mix` of the response's basis, followed by -1 for the working offset. It maximises
minus half the residual sum of squares, plus the log Jacobian: a concave problem.
"""

from math import inf, sqrt

import numpy as np
from numpy import float32 as f32

from copulanet.arithmetic import log
from copulanet.arrays import Floats
from copulanet.compiled import lean_subroutine, subroutine
from copulanet.measures.scores.flexible.responses import TRANSFORM_TERMS
from copulanet.measures.scores.flexible.stepwise import quadratic

_SIZES = 1, 3, TRANSFORM_TERMS
_NEWTON_STEPS = 8
_CLOSE_ENOUGH = 0.2  # Nats.


@subroutine
def fit_transform(
    gram: Floats, terms: int, slopes: Floats, masses: Floats, mix: Floats, size: int, cost: float
) -> int:
    """Set `mix`, now of `size` functions, to the best at `cost` a function. Returns its size."""
    if not len(masses):  # Two levels have one bound, which the constant places.
        return size
    trial, best, best_size = np.zeros_like(mix), -inf, size
    trial[0], trial[-1] = max(mix[0], 1e-3), -1
    previous = mix.copy()
    for each in _SIZES:
        if each > len(masses):
            break
        if each == size:
            trial = previous
        value = _maximise(gram, terms, slopes, masses, trial, each) - each * cost
        if value > best:
            best, best_size = value, each
            for k in range(len(mix)):
                mix[k] = trial[k]
    return best_size


@subroutine
def derivative(slopes: Floats, mix: Floats) -> Floats:
    """The transform's slope at each knot."""
    values = np.zeros(slopes.shape[1])
    for k in range(len(slopes)):
        for knot in range(len(values)):
            values[knot] += mix[k] * slopes[k, knot]
    return values


@lean_subroutine
def log_jacobian(derivatives: Floats, masses: Floats) -> float:
    total, decreases = 0.0, False
    for knot in range(len(masses)):
        total += masses[knot] * log(f32(derivatives[knot]))
        decreases |= derivatives[knot] <= 1e-9
    return -inf if decreases else total


@subroutine
def _maximise(
    gram: Floats, terms: int, slopes: Floats, masses: Floats, mix: Floats, size: int
) -> float:
    """Newton's method on the first `size` entries of `mix`, with steps halved until they gain."""
    if size == 1:
        squares, cross = max(gram[terms, terms], 1e-7 * masses.sum()), gram[terms, len(gram) - 1]
        mix[0] = (cross + sqrt(cross**2 + 4 * squares * masses.sum())) / (2 * squares)
    derivatives = derivative(slopes, mix)
    value = log_jacobian(derivatives, masses) - quadratic(gram, terms, mix) / 2
    trial = mix.copy()
    for _ in range(_NEWTON_STEPS if size > 1 else 0):
        step, promise = _newton_step(gram, terms, slopes, masses, mix, derivatives, size)
        if not promise > _CLOSE_ENOUGH:
            break
        for halvings in range(7):
            for k in range(size):
                trial[k] = mix[k] + step[k] / (1 << halvings)
            derivatives = derivative(slopes, trial)
            reached = log_jacobian(derivatives, masses) - quadratic(gram, terms, trial) / 2
            if reached > value:
                break
        if not reached > value:
            break
        value = reached
        for k in range(size):
            mix[k] = trial[k]
        if promise < 10 * _CLOSE_ENOUGH:
            break
    return value


@subroutine
def _newton_step(
    gram: Floats,
    terms: int,
    slopes: Floats,
    masses: Floats,
    mix: Floats,
    derivatives: Floats,
    size: int,
) -> tuple[Floats, float]:
    """The step, by Gaussian elimination, and the gain that it promises."""
    system, weighted = np.empty((size, size + 1)), np.empty(len(masses))
    for k in range(size):
        gradient = 0.0
        for j in range(len(mix)):
            gradient -= gram[terms + k, terms + j] * mix[j]
        for knot in range(len(masses)):
            ratio = masses[knot] * slopes[k, knot] / derivatives[knot]
            gradient += ratio
            weighted[knot] = ratio / derivatives[knot]
        for j in range(k, size):
            curvature = gram[terms + k, terms + j] + 0.01 * (j == k)
            for knot in range(len(masses)):
                curvature += weighted[knot] * slopes[j, knot]
            system[k, j] = curvature
        system[k, size] = gradient
    promise, step = 0.0, np.empty(size)
    for k in range(size):
        promise += system[k, size] ** 2 / system[k, k] / 2
        for j in range(k + 1, size):
            factor = system[k, j] / system[k, k]
            for column in range(j, size + 1):
                system[j, column] -= factor * system[k, column]
    for k in range(size - 1, -1, -1):
        step[k] = system[k, size]
        for j in range(k + 1, size):
            step[k] -= system[k, j] * step[j]
        step[k] /= system[k, k]
    return step, promise
