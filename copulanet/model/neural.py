"""A law that assumes no shape: a committee of mixture density networks (Bishop 1994).

Each member holds out one fold of the rows, which tells it when to stop and how good it is.
"""

from dataclasses import dataclass, replace
from math import log
from typing import Self

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.model import heads
from copulanet.model.marginals import Levels
from copulanet.model.perceptron import Shape, evaluate, layers, train
from copulanet.model.scores import FARTHEST, Cells

MOST_INDICATORS = 32  # Of a parent's categories. Rarer ones are not told apart.
_REACH = 4.0  # Parents' scores are clipped here, past nearly all that were seen.
_NO_END = 1e3
_WATCHED = 2000  # Held-out rows that decide when to stop.


@dataclass(frozen=True, eq=False)
class Neural:
    """`weights` has a row for each member. With `levels`, it gives each a chance of its own.

    `categories` lists, for each parent that has no order, the centres of its cells.
    """

    weights: Floats
    hidden: int
    categories: tuple[Floats, ...]
    levels: Levels | None = None

    name = "neural"

    def log_mass(self, parents: Floats, cells: Cells) -> Floats:
        inputs, targets, rows = self._inputs(parents), self._targets(cells), np.arange(len(parents))
        members = np.array([self._log_masses(each, inputs, targets, rows) for each in self.weights])
        largest = members.max(axis=0)
        return largest + np.log(np.exp(members - largest).mean(axis=0), dtype=float)

    def draw(self, parents: Floats, u: Floats) -> Floats:
        rest, members = np.modf(u * len(self.weights))
        inputs, drawn = self._inputs(parents), np.empty(len(u))
        for member, weights in enumerate(self.weights):
            rows = np.flatnonzero(members == member)
            outputs = evaluate(weights, self.shape, inputs, rows)
            drawn[rows] = heads.draws(outputs, rest[rows], self.shape.listed)
        if self.levels:
            return self.levels.centres[drawn.astype(int)]
        return np.clip(drawn, -FARTHEST, FARTHEST)

    @property
    def shape(self) -> Shape:
        inputs = sum(len(centres) or 1 for centres in self.categories)
        outputs = len(self.levels.values) if self.levels else heads.OUTPUTS
        return Shape(inputs, self.hidden, outputs, self.levels is not None)

    def tilted(self, logits: Floats) -> Self:
        """With these added to the logits of its levels."""
        weights = self.weights.copy()
        for member in weights:
            layers(member, self.shape)[2][:, -1] += logits
        return replace(self, weights=weights)

    def trained(
        self, parents: Floats, cells: Cells, folds: Ints, rng: np.random.Generator
    ) -> tuple[Self, Floats]:
        """With a member for each fold; and each row's log mass under the one that held it out."""
        inputs, targets = self._inputs(parents), self._targets(cells)
        steps = int(np.clip(4 * len(folds), 4000, 20_000))
        members, held_out = [], np.empty(len(folds))
        for fold in np.unique(folds):
            rows, others = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            start = self._start(inputs[rows], cells.at(rows), rng)
            weights = train(start, self.shape, inputs, targets, rows, others[:_WATCHED], steps, rng)
            held_out[others] = self._log_masses(weights, inputs, targets, others)
            members.append(weights)
        return replace(self, weights=np.array(members)), held_out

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
        parts = [
            z[:, None] == centres if len(centres) else np.clip(z, -_REACH, _REACH)
            for z, centres in zip(parents.T, self.categories, strict=True)
        ]
        return np.ascontiguousarray(np.column_stack(parts), np.float32)

    def _targets(self, cells: Cells) -> Floats:
        if self.levels:
            return np.array([self.levels.level(cells.low)] * 2, np.float32)
        wide = cells.low < cells.high
        low, high = (
            np.where(wide & (np.abs(z) >= FARTHEST), z * _NO_END / FARTHEST, z) for z in cells
        )
        return np.array([low, high - low], np.float32)

    def _log_masses(self, weights: Floats, inputs: Floats, targets: Floats, rows: Ints) -> Floats:
        outputs = evaluate(weights, self.shape, inputs, rows)
        return heads.log_masses(outputs, targets, rows, self.shape.listed)
