"""A perceptron with two hidden layers, whose outputs are the parameters of a law, and its training.

Rows run along the last axis. One array holds every layer's values, in the order second layer,
inputs, a constant, first layer, so that each layer sees the one before it and also the inputs.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.random import Generator

from copulanet.arrays import Floats, Ints
from copulanet.compiled import ordered_kernel, ordered_subroutine
from copulanet.model.heads import log_masses

_BATCH, _BLOCK = 64, 256
_RATE, _SLOWING, _SLOWINGS = 0.02, 0.3, 2
_PATIENCE = 3  # Looks at the held-out rows without a gain, before the rate is slowed.
_AVERAGING = 0.03
_DECAY = 10.0  # Of the weights, per row of the table.
_GAIN = 2e-4  # Nats a row.


class Shape(NamedTuple):
    """The sizes of the layers. The outputs are the logits of levels if they are `listed`."""

    inputs: int
    hidden: int
    outputs: int
    listed: bool

    @property
    def size(self) -> int:
        seen = self.inputs + 1
        return self.hidden * seen + (self.hidden + self.outputs) * (self.hidden + seen)


@ordered_subroutine
def layers(weights: Floats, shape: Shape) -> tuple[Floats, Floats, Floats]:
    """Views of the flat weights, as a matrix for each layer."""
    hidden, seen = shape.hidden, shape.inputs + 1
    second = hidden * seen
    third = second + hidden * (hidden + seen)
    return (
        weights[:second].reshape(hidden, seen),
        weights[second:third].reshape(hidden, seen + hidden),
        weights[third:].reshape(shape.outputs, hidden + seen),
    )


@ordered_kernel
def evaluate(weights: Floats, shape: Shape, inputs: Floats, rows: Ints) -> Floats:
    """The outputs for some rows of `inputs`, a column for each."""
    outputs = np.empty((shape.outputs, len(rows)), np.float32)
    values, slopes, block = _workspace(shape, _BLOCK)
    for start in range(0, len(rows), _BLOCK):
        some = rows[start : start + _BLOCK]
        _forward(weights, shape, inputs, some, values, slopes, block)
        for k in range(shape.outputs):
            for i in range(len(some)):
                outputs[k, start + i] = block[k, i]
    return outputs


@ordered_kernel
def train(
    weights: Floats,
    shape: Shape,
    inputs: Floats,
    targets: Floats,
    rows: Ints,
    held_out: Ints,
    steps: int,
    rng: Generator,
) -> Floats:
    """Raise the likelihood of `rows` by Adam, and return the weights that suit `held_out` best.

    Those judged are a running average. `targets` has a column for each row: see `log_masses`.
    """
    best, average, best_value = weights.copy(), weights.copy(), -np.inf
    gradient, mean, square = weights * f32(0), weights * f32(0), weights * f32(0)
    values, slopes, outputs = _workspace(shape, _BATCH)
    batch, rate, stalled, slowed = np.empty(_BATCH, np.int64), _RATE, 0, 0
    look = 40 + min(len(rows) // _BATCH, 200)
    for step in range(steps):
        if step % look == 0:
            value = 0.0
            for each in log_masses(
                evaluate(average, shape, inputs, held_out), targets, held_out, shape.listed
            ):
                value += each / len(held_out)
            stalled = 0 if value > best_value + _GAIN else stalled + 1
            if value > best_value:
                best, best_value = average.copy(), value
            if stalled > _PATIENCE or step > steps * (0.7 + 0.15 * slowed):
                rate, slowed, stalled = rate * _SLOWING, slowed + 1, _PATIENCE - 1
                if slowed > _SLOWINGS:
                    break
        for i in range(_BATCH):
            batch[i] = rows[int(rng.random() * len(rows))]
        _forward(weights, shape, inputs, batch, values, slopes, outputs)
        log_masses(outputs, targets, batch, shape.listed)
        _backward(weights, shape, values, slopes, outputs, gradient)
        pace = f32(rate * min((step + 1) / 20, 1) * np.sqrt(1 - 0.99 ** (step + 1)))
        kept = f32(1 - rate * _DECAY / len(rows))
        for k in range(len(weights)):
            mean[k] += f32(0.1) * (gradient[k] - mean[k])
            square[k] += f32(0.01) * (gradient[k] * gradient[k] + f32(1e-12) - square[k])
            weights[k] = kept * weights[k] + pace * mean[k] / np.sqrt(square[k])
            average[k] += f32(_AVERAGING) * (weights[k] - average[k])
    return best


@ordered_subroutine
def _workspace(shape: Shape, rows: int) -> tuple[Floats, Floats, Floats]:
    """Room for each layer's values, their derivatives in their sums, and the outputs."""
    height = 2 * shape.hidden + shape.inputs + 1
    values, slopes = np.ones((height, rows), np.float32), np.ones((height, rows), np.float32)
    return values, slopes, np.ones((shape.outputs, rows), np.float32)


@ordered_subroutine
def _forward(
    weights: Floats,
    shape: Shape,
    inputs: Floats,
    rows: Ints,
    values: Floats,
    slopes: Floats,
    outputs: Floats,
) -> None:
    first, second, third = layers(weights, shape)
    a, b = shape.hidden, shape.hidden + shape.inputs + 1
    for i, row in enumerate(rows):
        for k in range(shape.inputs):
            values[a + k, i] = inputs[row, k]
    np.dot(first, values[a:b], values[b:])
    _bend(values[b:].ravel(), slopes[b:].ravel())
    np.dot(second, values[a:], values[:a])
    _bend(values[:a].ravel(), slopes[:a].ravel())
    np.dot(third, values[:b], outputs)


@ordered_subroutine
def _bend(values: Floats, slopes: Floats) -> None:
    """x times a sigmoid of x: a smooth ramp that needs no exponential."""
    for i in range(len(values)):
        x = values[i]
        root = f32(1) / np.sqrt(f32(1) + x * x)
        gate = f32(0.5) + f32(0.5) * x * root
        values[i], slopes[i] = x * gate, gate + f32(0.5) * x * root * root * root


@ordered_subroutine
def _backward(
    weights: Floats, shape: Shape, values: Floats, slopes: Floats, pulls: Floats, gradient: Floats
) -> None:
    """The gradient in the weights, from `pulls`, the gradient in the outputs."""
    _, second, third = layers(weights, shape)
    of_first, of_second, of_third = layers(gradient, shape)
    a, b = shape.hidden, shape.hidden + shape.inputs + 1
    np.dot(pulls, values[:b].T, of_third)
    pulls = _scale(np.dot(third.T, pulls)[:a], slopes[:a])
    np.dot(pulls, values[a:].T, of_second)
    pulls = _scale(np.dot(second.T, pulls)[b - a :], slopes[b:])
    np.dot(pulls, values[a:b].T, of_first)


@ordered_subroutine
def _scale(pulls: Floats, slopes: Floats) -> Floats:
    for k in range(len(pulls)):
        for i in range(pulls.shape[1]):
            pulls[k, i] *= slopes[k, i]
    return pulls
