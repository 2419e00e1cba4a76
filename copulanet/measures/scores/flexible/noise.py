"""The law of a standardised residual: normal, or a mixture of three normals where that pays.

A law is an array with a row (share, mean, deviation) for each component.
"""

from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from copulanet.arithmetic import exp, log
from copulanet.arrays import Floats
from copulanet.compiled import lean_subroutine, subroutine

MIXTURE_PARAMETERS = 6

_BINS = 96
_NARROWEST = 0.15  # Keeps a component from collapsing on a few rows.
_DENSITY_AT_0 = f32(1 / np.sqrt(2 * np.pi))
_MEAN_ABSOLUTE = sqrt(2 / np.pi)


class Derivatives(NamedTuple):
    """How each row's log-likelihood responds to its residual, as reweighted least squares needs."""

    pull: Floats  # Minus the derivative in the residual. For the normal law, the residual itself.
    weight: Floats  # A positive stand-in for the derivative of `pull`.
    stretch: Floats  # The derivative in the log of an interval's width. For an exact value, 1.


@subroutine
def normal_law() -> Floats:
    law = np.ones((1, 3))
    law[0, 1] = 0
    return law


@subroutine
def first_mixture() -> Floats:
    """A start from which two modes, a skew or heavy tails can each be reached."""
    law = np.empty((3, 3))
    for k, component in enumerate(((0.4, -0.6, 0.6), (0.4, 0.6, 0.6), (0.2, 0.0, 1.5))):
        law[k, 0], law[k, 1], law[k, 2] = component
    return law


@lean_subroutine
def non_normality(residuals: Floats) -> float:
    """About how many nats a better law would gain, from skewness and two measures of tails."""
    absolute = second = third = fourth = f32(0)
    for i in range(len(residuals)):
        e = residuals[i]
        absolute, second = absolute + abs(e), second + e * e
        third, fourth = third + e * e * e, fourth + e * e * e * e
    rows = len(residuals)
    variance = second / rows + 1e-12
    skewness = (third / rows) ** 2 / variance**3 / 12
    kurtosis = (fourth / rows / variance**2 - 3) ** 2 / 48
    peakedness = (absolute / rows / sqrt(variance) - _MEAN_ABSOLUTE) ** 2 / 0.09
    return np.float64(rows * (skewness + max(kurtosis, peakedness)))


@subroutine
def fit_mixture(law: Floats, normal: Derivatives, steps: int) -> None:
    """Improve a mixture by EM on a histogram of the residuals.

    Under the normal law, `pull` is a residual's mean given its interval, and its variance is
    1 - `weight`.
    """
    counts, means, variances = _histogram(normal.pull, normal.weight)
    claims, totals = np.empty((len(law), _BINS), np.float32), np.empty(_BINS, np.float32)
    for _ in range(steps):
        for b in range(_BINS):
            totals[b] = 0
        for k in range(len(law)):
            height, centre = f32(law[k, 0] / law[k, 2]), f32(law[k, 1])
            decay, claim = f32(-0.5 / law[k, 2] ** 2), claims[k]
            for b in range(_BINS):
                claim[b] = height * exp(decay * ((means[b] - centre) ** 2 + variances[b]))
                totals[b] += claim[b]
        for k in range(len(law)):
            rows, first, second, claim = f32(1e-3), f32(0), f32(0), claims[k]
            for b in range(_BINS):
                share = counts[b] * claim[b] / totals[b]
                rows, first = rows + share, first + share * means[b]
                second += share * (means[b] * means[b] + variances[b])
            law[k, 0], law[k, 1] = (rows + 1) / (len(normal.pull) + len(law)), first / rows
            law[k, 2] = max(sqrt(abs(second - first**2 / rows + 1) / (rows + 1)), _NARROWEST)


@subroutine
def _histogram(values: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    bins, sums = np.empty(len(values), np.uint8), np.zeros((_BINS, 4), np.float32)
    for i in range(len(values)):
        squashed = values[i] / (f32(2) + abs(values[i])) + f32(1)
        bins[i] = np.uint8(min(squashed * f32(_BINS / 2), f32(_BINS - 1)))
    for i in range(len(values)):
        b, value = bins[i], values[i]
        sums[b, 0] += f32(1)
        sums[b, 1] += value
        sums[b, 2] += value * value + f32(1) - weights[i]
    moments = np.empty((3, _BINS), np.float32)
    for b in range(_BINS):
        count = max(sums[b, 0], f32(1))
        moments[0, b], moments[1, b] = sums[b, 0], sums[b, 1] / count
        moments[2, b] = max(sums[b, 2] / count - moments[1, b] ** 2, f32(0))
    return moments[0], moments[1], moments[2]


@subroutine
def log_likelihood(law: Floats, residuals: Floats, reach: Floats, out: Derivatives) -> float:
    """The log-likelihood of exact residuals, less its constant, or of intervals around them.

    Those go from `reach[0]` below to `reach[1]` above; `reach` is empty for exact values.
    """
    pull, weight, stretch = out
    exact, total = not reach.size, f32(0)
    if exact and len(law) == 1:
        for i in range(len(residuals)):
            pull[i], weight[i], stretch[i] = residuals[i], 1, 1
            total -= f32(0.5) * residuals[i] * residuals[i]
        return np.float64(total)
    likelihood = np.empty_like(residuals)
    for i in range(len(residuals)):
        likelihood[i] = pull[i] = weight[i] = stretch[i] = 0
    for k in range(len(law)):
        share, centre, precision = f32(law[k, 0]), f32(law[k, 1]), f32(1 / law[k, 2])
        if exact:
            _add_density(share, centre, precision, residuals, likelihood, out)
        else:
            _add_probability(share, centre, precision, residuals, reach, likelihood, out)
    for i in range(len(residuals)):
        inverse = f32(1) / likelihood[i]
        pull[i], weight[i], stretch[i] = (
            pull[i] * inverse,
            weight[i] * inverse,
            stretch[i] * inverse,
        )
        total += log(likelihood[i])
    return np.float64(total)


@lean_subroutine
def _add_density(
    share: f32, centre: f32, precision: f32, residuals: Floats, likelihood: Floats, out: Derivatives
) -> None:
    pull, weight, stretch = out
    for i in range(len(residuals)):
        z = (residuals[i] - centre) * precision
        density = share * precision * exp(f32(-0.5) * z * z)
        likelihood[i] += density
        pull[i] += density * z * precision
        weight[i] += density * precision * precision
        stretch[i] += density


@lean_subroutine
def _add_probability(
    share: f32,
    centre: f32,
    precision: f32,
    residuals: Floats,
    reach: Floats,
    likelihood: Floats,
    out: Derivatives,
) -> None:
    pull, weight, stretch = out
    below, above = reach[0], reach[1]
    for i in range(len(residuals)):
        low = (residuals[i] - centre - below[i]) * precision
        high = (residuals[i] - centre + above[i]) * precision
        # Mirrored into the upper half, where tails are accurate, and held within their range.
        sign = f32(1) if low + high > 0 else f32(-1)
        a, width = max(low, -high), high - low
        a = min(a, f32(7))
        b = min(a + width, f32(10))
        at_a, at_b = _normal_density(a), _normal_density(b)
        probability = max(_upper_tail(a, at_a) - _upper_tail(b, at_b), f32(1e-20))
        moved = (at_a - at_b) / probability
        curvature = moved * moved - (a * at_a - b * at_b) / probability
        likelihood[i] += share * probability
        pull[i] += share * sign * (at_a - at_b) * precision
        weight[i] += share * probability * min(max(curvature, f32(0.01)), f32(1)) * precision**2
        stretch[i] += share * (at_a + at_b) * min(below[i], above[i]) * precision


@subroutine
def _normal_density(z: f32) -> f32:
    return _DENSITY_AT_0 * exp(f32(-0.5) * z * z)


@subroutine
def _upper_tail(z: f32, density: f32) -> f32:
    """The normal law's tail (Abramowitz and Stegun, 26.2.17)."""
    t = f32(1) / (f32(1) + f32(0.2316419) * abs(z))
    series = f32(1.781477937) + t * (f32(-1.821255978) + t * f32(1.330274429))
    tail = density * t * (f32(0.319381530) + t * (f32(-0.356563782) + t * series))
    return tail if z > 0 else f32(1) - tail
