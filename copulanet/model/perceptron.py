"""A perceptron with two hidden layers, whose outputs are the parameters of a law, and its training.

Rows run along the last axis. One array holds every layer's values, in the order second layer,
inputs, a constant, first layer, so that each layer sees the one before it and also the inputs.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.random import Generator

from copulanet.arrays import Floats, Ints
from copulanet.compiled import lean_ordered_subroutine, ordered_kernel, ordered_subroutine
from copulanet.lanes import WIDTH, add_up, load, repeat, store
from copulanet.model.heads import draws, log_masses

Layers = tuple[Floats, Floats, Floats]

_BATCH = WIDTH
_SPAN = 15 * WIDTH  # Rows whose outputs stay in the processor's cache.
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
def layers(weights: Floats, shape: Shape) -> Layers:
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
def weigh(weights: Floats, shape: Shape, inputs: Floats, targets: Floats) -> Floats:
    """The log mass of each row's target: see `log_masses`."""
    masses = np.empty(inputs.shape[1])
    for start in range(0, len(masses), _SPAN):
        rows = np.arange(start, min(start + _SPAN, len(masses)))
        found = log_masses(evaluate(weights, shape, inputs, rows), targets, rows, shape.listed)
        _copy(found, masses[start:])
    return masses


@ordered_kernel
def draw(weights: Floats, shape: Shape, inputs: Floats, u: Floats) -> Floats:
    """A level or a score for each row: see `draws`."""
    drawn = np.empty(len(u))
    for start in range(0, len(u), _SPAN):
        rows = np.arange(start, min(start + _SPAN, len(u)))
        outputs = evaluate(weights, shape, inputs, rows)
        _copy(draws(outputs, u[start : start + _SPAN], shape.listed), drawn[start:])
    return drawn


@ordered_kernel
def evaluate(weights: Floats, shape: Shape, inputs: Floats, rows: Ints) -> Floats:
    """The outputs for some rows, a column for each."""
    outputs, matrices = np.empty((shape.outputs, len(rows)), np.float32), layers(weights, shape)
    values, slopes, block = _workspace(shape)
    for start in range(0, len(rows), _BATCH):
        _forward(matrices, inputs, rows[start : start + _BATCH], values, slopes, block)
        for k in range(shape.outputs):
            for i in range(np.uintp(min(_BATCH, len(rows) - start))):
                outputs[k, np.uintp(start) + np.uintp(i)] = block[k, i]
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
    values, slopes, outputs = _workspace(shape)
    matrices, gradients = layers(weights, shape), layers(gradient, shape)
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
        _forward(matrices, inputs, batch, values, slopes, outputs)
        log_masses(outputs, targets, batch, shape.listed)
        _backward(matrices, values, slopes, outputs, gradients)
        pace = f32(rate * min((step + 1) / 20, 1) * np.sqrt(1 - 0.99 ** (step + 1)))
        kept = f32(1 - rate * _DECAY / len(rows))
        for k in range(len(weights)):
            mean[k] += f32(0.1) * (gradient[k] - mean[k])
            square[k] += f32(0.01) * (gradient[k] * gradient[k] + f32(1e-12) - square[k])
            weights[k] = kept * weights[k] + pace * mean[k] / np.sqrt(square[k])
            average[k] += f32(_AVERAGING) * (weights[k] - average[k])
    return best


@ordered_subroutine
def _workspace(shape: Shape) -> tuple[Floats, Floats, Floats]:
    """Room for each layer's values, their derivatives in their sums, and the outputs."""
    height = 2 * shape.hidden + shape.inputs + 1
    values, slopes = np.ones((height, _BATCH), np.float32), np.ones((height, _BATCH), np.float32)
    return values, slopes, np.ones((shape.outputs, _BATCH), np.float32)


@lean_ordered_subroutine
def _forward(
    matrices: Layers, inputs: Floats, rows: Ints, values: Floats, slopes: Floats, outputs: Floats
) -> None:
    first, second, third = matrices
    a, b = len(first), len(first) + len(inputs) + 1
    for k in range(len(inputs)):
        for i in range(len(rows)):
            values[a + k, i] = inputs[k, np.uintp(rows[i])]
    _multiply(first, values[a:], values[b:])
    _bend(values[b:], slopes[b:])
    _multiply(second, values[a:], values)
    _bend(values[:a], slopes)
    _multiply(third, values, outputs)


@lean_ordered_subroutine
def _multiply(matrix: Floats, values: Floats, products: Floats) -> None:
    """As `np.dot`, which takes three times as long on matrices this small."""
    for j in range(len(matrix)):
        total = repeat(0)
        for k in range(matrix.shape[1]):
            total = total + repeat(matrix[j, k]) * load(values, k)
        store(products, j, total)


@lean_ordered_subroutine
def _bend(values: Floats, slopes: Floats) -> None:
    """x times a sigmoid of x: a smooth ramp that needs no exponential."""
    for k in range(len(values)):
        for i in range(_BATCH):
            x = values[k, i]
            root = f32(1) / np.sqrt(f32(1) + x * x)
            gate = f32(0.5) + f32(0.5) * x * root
            values[k, i], slopes[k, i] = x * gate, gate + f32(0.5) * x * root * root * root


@lean_ordered_subroutine
def _copy(source: Floats, target: Floats) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@lean_ordered_subroutine
def _backward(
    matrices: Layers, values: Floats, slopes: Floats, pulls: Floats, gradients: Layers
) -> None:
    """The gradient in the weights, from `pulls`, that in the outputs. It uses up `slopes`."""
    _, second, third = matrices
    a, b = len(second), third.shape[1]
    _correlate(pulls, values, gradients[2])
    _pull_back(third, 0, pulls, slopes[:a])
    _correlate(slopes, values[a:], gradients[1])
    _pull_back(second, b - a, slopes, slopes[b:])
    _correlate(slopes[b:], values[a:], gradients[0])


@lean_ordered_subroutine
def _correlate(pulls: Floats, values: Floats, gradient: Floats) -> None:
    for j in range(len(gradient)):
        pull = load(pulls, j)
        for k in range(gradient.shape[1]):
            gradient[j, k] = add_up(pull * load(values, k))


@lean_ordered_subroutine
def _pull_back(matrix: Floats, first: int, pulls: Floats, slopes: Floats) -> None:
    """Turn into pulls the slopes of the units that `matrix` sees from its column `first`."""
    for k in range(len(slopes)):
        total = repeat(0)
        for j in range(len(matrix)):
            total = total + repeat(matrix[j, first + k]) * load(pulls, j)
        store(slopes, k, total * load(slopes, k))
