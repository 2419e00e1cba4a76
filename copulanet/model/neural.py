"""A law that assumes no shape: a mixture density network (Bishop 1994).

A committee is trained first. Each member holds out one fold of the rows, which tells it when to
stop and how good it is. One network then learns from the committee's draws (Bucila et al. 2006),
and is about as accurate as all of them at the cost of one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import log
from typing import Self

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.compiled import ordered_kernel
from copulanet.model import heads
from copulanet.model.marginals import Levels
from copulanet.model.perceptron import Shape, draw, layers, train, weigh
from copulanet.model.scores import FARTHEST, Cells

MOST_CATEGORIES = 256  # That are told apart, in a parent or a child.
_NO_END = 1e3
_WATCHED = 2000  # Held-out rows that decide when to stop.
_LESSON_STEPS = 800
_LESSONS = 32_000  # Draws of the committee, or one for each row and member if that is more.


@dataclass(frozen=True, eq=False)
class Neural:
    """`levels` are those of a child that has no order. Each gets an output of its own.

    `categories` lists, for each parent that has no order, the centres of its cells. Other
    parents' scores are clipped at `reach`, past which too few rows were seen to learn from.
    """

    weights: Floats
    hidden: int
    categories: tuple[Floats, ...]
    reach: float
    levels: Levels | None = None

    name = "neural"

    def log_mass(self, parents: Floats, cells: Cells) -> Floats:
        return weigh(self.weights, self.shape, self._inputs(parents), self._targets(cells))

    def draw(self, parents: Floats, u: Floats) -> Floats:
        drawn = draw(self.weights, self.shape, self._inputs(parents), u)
        return self.levels.centres[drawn.astype(int)] if self.levels else drawn

    @cached_property
    def shape(self) -> Shape:
        inputs = sum(len(centres) or 1 for centres in self.categories)
        outputs = len(self.levels.values) if self.levels else heads.OUTPUTS
        return Shape(inputs, self.hidden, outputs, self.levels is not None)

    def tilted(self, logits: Floats) -> Self:
        """With these added to the logits of its levels."""
        weights = self.weights.copy()
        layers(weights, self.shape)[2][:, -1] += logits
        return replace(self, weights=weights)

    def committee(
        self, parents: Floats, cells: Cells, folds: Ints, rng: np.random.Generator
    ) -> list[Self]:
        """For each fold, this network trained on the others."""
        inputs, targets, members = self._inputs(parents), self._targets(cells), []
        steps = int(np.clip(4 * len(folds), 4000, 20_000))
        for fold in np.unique(folds):
            rows, others = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            start = self._start(inputs.T[rows], cells.at(rows), rng)
            weights = train(start, self.shape, inputs, targets, rows, others[:_WATCHED], steps, rng)
            members.append(replace(self, weights=weights))
        return members

    def distilled(
        self, teachers: Sequence[Self], parents: Floats, rng: np.random.Generator
    ) -> Self:
        """This network, trained further to give the mean of the teachers' laws."""
        parents = parents[np.arange(max(_LESSONS // len(teachers), len(parents))) % len(parents)]
        z = np.concatenate([each.draw(parents, rng.random(len(parents))) for each in teachers])
        inputs = np.tile(self._inputs(parents), len(teachers))
        watched, rows = np.split(rng.permutation(len(z)), [_WATCHED])
        targets, steps = self._targets(Cells(z, z)), _LESSON_STEPS + len(z) // 100
        weights = train(self.weights.copy(), self.shape, inputs, targets, rows, watched, steps, rng)
        return replace(self, weights=weights)

    def _start(self, inputs: Floats, cells: Cells, rng: np.random.Generator) -> Floats:
        """Random hidden layers that nothing depends on yet, beside a linear regression."""
        weights = np.zeros(self.shape.size, np.float32)
        *hidden, last = layers(weights, self.shape)
        for layer in hidden:
            layer[:] = rng.normal(size=layer.shape) / np.sqrt(layer.shape[1])
        if self.levels:
            last[:, -1] = np.log(np.bincount(self.levels.level(cells.low), None, len(last)) + 0.5)
            return weights
        design, z = np.column_stack([inputs, np.ones(len(inputs))]), cells.centres()
        slopes = np.linalg.solve(design.T @ design + np.eye(design.shape[1]), design.T @ z)
        spread = np.std(z - design @ slopes) + 0.01
        last[heads.MEAN, self.hidden :], last[heads.SCALE, -1] = slopes, log(0.45 * spread)
        last[heads.MEANS : heads.SCALES, -1] = np.linspace(-0.7, 0.7, heads.COMPONENTS) * spread
        return weights

    def _inputs(self, parents: Floats) -> Floats:
        inputs = parents.T
        if any(map(len, self.categories)):
            each = zip(inputs, self.categories, strict=True)
            inputs = np.vstack([levels[:, None] == z if len(levels) else z for z, levels in each])
        inputs = inputs.astype(np.float32, order="C")
        return inputs.clip(-self.reach, self.reach, out=inputs)

    def _targets(self, cells: Cells) -> Floats:
        if self.levels:
            return np.array([self.levels.level(cells.low)] * 2, np.float32)
        return _ends_and_widths(*cells)


@ordered_kernel
def _ends_and_widths(low: Floats, high: Floats) -> Floats:
    targets = np.empty((2, len(low)), np.float32)
    for i in range(len(low)):
        a = -_NO_END if low[i] <= -FARTHEST < high[i] else low[i]
        b = _NO_END if low[i] < FARTHEST <= high[i] else high[i]
        targets[0, i], targets[1, i] = a, b - a
    return targets
