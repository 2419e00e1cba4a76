"""The laws that a perceptron's outputs describe: their likelihood, its gradient, and draws.

For levels, the outputs are logits. Otherwise they are a mixture of logistic laws, whose
distribution function makes an interval as cheap as a point. Its outputs are the components' logits,
their means and the logarithms of their scales, and then a mean and a log scale that all share.
"""

import numpy as np
from numpy import float32 as f32

from copulanet.arithmetic import exp, log
from copulanet.arrays import Floats, Ints
from copulanet.compiled import ordered_kernel, ordered_subroutine
from copulanet.model.scores import FARTHEST

COMPONENTS = 3
MEANS, SCALES, MEAN, SCALE = COMPONENTS, 2 * COMPONENTS, 3 * COMPONENTS, 3 * COMPONENTS + 1
OUTPUTS = SCALE + 1

_SHARPEST, _WIDEST = f32(-6.5), f32(1)  # Log scales.
_STEEPEST = f32(30)  # No one row pulls harder.
_RAREST = f32(1e-12)


@ordered_kernel
def log_masses(outputs: Floats, targets: Floats, rows: Ints, listed: bool) -> Floats:
    """The log mass of each row's target. The gradient takes the place of `outputs`.

    A target is a level; or the low end of a cell, and its width.
    """
    count, size = len(outputs) if listed else COMPONENTS, len(rows)
    low, width = np.empty(size, np.float32), np.empty(size, np.float32)
    for i, row in enumerate(rows):
        low[i], width[i] = targets[0, row], targets[1, row]
    joint = np.empty((count, size), np.float32)
    for k in range(count):
        if listed:
            for i in range(size):
                joint[k, i] = outputs[k, i] if low[i] == k else f32(-1e30)
        else:
            _logistic(outputs, k, low, width, joint[k])
    masses, totals = _normalise(joint), _normalise(outputs[:count])
    for i in range(size):
        masses[i] -= totals[i]
    for k in range(count):
        for i in range(size):
            outputs[k, i] = joint[k, i] - outputs[k, i]
    for parts, shared in (MEANS, MEAN), (SCALES, SCALE):
        for k in range(0 if listed else count):
            own, total, kept = outputs[parts + k], outputs[shared], f32(k > 0)
            for i in range(size):
                own[i] *= joint[k, i]
                total[i] = kept * total[i] + own[i]
    return masses


@ordered_kernel
def draws(outputs: Floats, u: Floats, listed: bool) -> Floats:
    """A level, or a score, for each uniform number. What is left of it places a score."""
    _normalise(outputs[: len(outputs) if listed else COMPONENTS])
    drawn = np.zeros(len(u))
    if listed:
        rest = u.copy()
        for k in range(len(outputs) - 1):
            for i in range(len(u)):
                rest[i] -= outputs[k, i]
                drawn[i] += rest[i] >= 0
        return drawn
    for i in range(len(u)):
        left, below, above, mean, scale = u[i], f32(0), f32(0), f32(0), f32(0)
        for k in range(COMPONENTS):
            chance, own = outputs[k, i], (outputs[MEANS + k, i], outputs[SCALES + k, i])
            if left >= 0:
                below, above, (mean, scale) = f32(left), f32(chance - left), own
            left -= chance
        scale = exp(min(max(scale + outputs[SCALE, i], _SHARPEST), _WIDEST))
        # The last term is below single precision, which by itself would make values repeat.
        noise = scale * (log(max(below, _RAREST) / max(above, _RAREST)) + 1e-7 * u[i])
        drawn[i] = min(max(np.float64(mean + outputs[MEAN, i]) + noise, -FARTHEST), FARTHEST)
    return drawn


@ordered_subroutine
def _logistic(outputs: Floats, k: int, low: Floats, width: Floats, joint: Floats) -> None:
    """A component's logit plus its log mass, and its derivatives in place of its mean and scale.

    With s the sigmoid, s(b) - s(a) = s(b) s(-a) (1 - exp(a - b)), of which no factor cancels.
    """
    means, scales = outputs[MEANS + k], outputs[SCALES + k]
    mean, scale = outputs[MEAN], outputs[SCALE]
    for i in range(len(joint)):
        free = scales[i] + scale[i]
        log_scale = min(max(free, _SHARPEST), _WIDEST)
        precision = exp(-log_scale)
        a, span = (low[i] - means[i] - mean[i]) * precision, width[i] * precision
        b, far = a + span, exp(-span)
        tail_a, tail_b = exp(-abs(a)), exp(-abs(b))
        under = (f32(1) if a > 0 else tail_a) / (f32(1) + tail_a)
        over = (tail_b if b > 0 else f32(1)) / (f32(1) + tail_b)
        inside = f32(1) - far if span > f32(0.02) else span * (f32(1) - f32(0.5) * span)
        inside, edge = (inside, span * far / inside) if span > 0 else (precision, f32(1))
        sides = min(b, f32(0)) - max(a, f32(0))
        joint[i] = sides + log(inside / ((f32(1) + tail_a) * (f32(1) + tail_b)))
        pull = min(a * under - b * over - edge, _STEEPEST)
        means[i] = (under - over) * precision
        scales[i] = pull if (log_scale - free) * pull >= 0 else f32(0)
    for i in range(len(joint)):
        joint[i] += outputs[k, i]


@ordered_subroutine
def _normalise(logits: Floats) -> Floats:
    """Turn each column into probabilities. Returns the logarithm of what they were divided by."""
    (count, size), largest = logits.shape, logits[0].copy()
    totals = np.zeros(size, np.float32)
    for k in range(1, count):
        for i in range(size):
            largest[i] = np.fmax(largest[i], logits[k, i])
    for k in range(count):
        for i in range(size):
            logits[k, i] = share = exp(logits[k, i] - largest[i])
            totals[i] += share
    for k in range(count):
        for i in range(size):
            logits[k, i] /= totals[i]
    for i in range(len(totals)):
        largest[i] += log(totals[i])
    return largest
