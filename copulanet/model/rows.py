"""Questions about each row of a table: its density, one of its cells, or all its empty ones."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from copulanet.arrays import Floats, Ints
from copulanet.errors import InputError, quoted
from copulanet.model.columns import UNSEEN, Column, Twin
from copulanet.model.marginals import Levels
from copulanet.model.network import Network
from copulanet.model.particles import Evidence, Particles
from copulanet.model.scores import Cells

QUANTILES = 0.05, 0.5, 0.95
_PARTICLES_IN_A_TAIL = 4
_CHUNK_CELLS = 2**19


@dataclass
class Rows:
    """A table as a network sees it. `notes` says what the answers so far leave in doubt."""

    network: Network
    frame: pd.DataFrame

    def __post_init__(self) -> None:
        self._outside: Counter[Hashable] = Counter()
        self._rough: set[int] = set()
        self._absent: list[Hashable] = []

    @property
    def notes(self) -> list[str]:
        notes = []
        if self._absent:
            notes.append(f"Columns that the table lacks count as empty: {quoted(self._absent)}.")
        if outside := +self._outside:
            notes.append(
                f"Cells outside the training data's range or values: {outside.total():,}, in "
                f"{quoted(outside)}. A copula cannot extrapolate, so trust those rows less."
            )
        if self._rough:
            notes.append(
                f"Rows whose answer is rough, as the model finds them unlikely or many of their "
                f"cells are empty: {len(self._rough):,} of {len(self.frame):,}."
            )
        return notes

    def log_density(self) -> Floats:
        """Of each row's filled cells."""
        total = np.zeros(len(self.frame))
        for start, evidence, log_jacobians in self._chunks():
            part = total[start : start + len(log_jacobians)]
            part += log_jacobians + evidence.settled_log_mass()
            for particles in self._posterior(start, evidence):
                log_weights, rows = particles.log_weights, np.empty_like(particles.groups)
                rows[particles.owners] = particles.rows
                np.add.at(part, rows, logsumexp(log_weights, axis=1) - np.log(log_weights.shape[1]))
        return total

    def predict(self, target: Hashable, quantiles: Sequence[float] = QUANTILES) -> pd.DataFrame:
        """The mean or likeliest category, then quantiles, and the chance of each level if few."""
        if not all(0 < q < 1 for q in quantiles):
            raise InputError(f"Quantiles lie between 0 and 1, unlike some of {list(quantiles)}.")
        (j, twin), column = self.network.find(target), self.network.columns[target]
        quantiles = () if column.kind == "category" else quantiles
        levels = column.marginal.values if isinstance(column.marginal, Levels) else np.empty(0)
        quantiles = sorted(set(quantiles))
        least = _PARTICLES_IN_A_TAIL / min([0.5, *quantiles, *(1 - q for q in quantiles)])
        answers = np.empty((len(self.frame), 1 + len(quantiles) + len(levels)))
        for start, evidence, _ in self._chunks(j):
            for particles in self._posterior(start, replace(evidence, target=j, least=least)):
                rows, x, weights = self._numbers(particles, j, twin)
                answers[start + rows] = np.column_stack(
                    [
                        _best_guesses(column, x, weights),
                        *np.sort(list(_quantiles(x, weights, quantiles)), axis=0),
                        _chances(levels, x, weights),
                    ]
                )
        guesses, *others = answers.T
        table = {f"q{q:g}": column.values(x) for q, x in zip(quantiles, others, strict=False)}
        chances = zip(column.values(levels), others[len(quantiles) :], strict=True)
        table |= {f"P({level})": chance for level, chance in chances}
        if target in table:
            raise InputError(f'"{target}" is also the name of a quantile. Leave that quantile out.')
        best = column.values(guesses) if column.labels else guesses
        return pd.DataFrame(dict([(target, best), *table.items()]), self.frame.index)

    def impute(self) -> pd.DataFrame:
        """The table, with each gap given its likeliest category or the value nearest its mean."""
        network, filled = self.network, self.frame.copy()
        places = {name: network.find(name) for name in network.modelled if name in filled}
        guesses = {name: np.full(len(filled), np.nan) for name in places}
        for start, evidence, _ in self._chunks(wanted=[j for j, _ in places.values()]):
            for particles in self._posterior(start, evidence):
                for name, (j, twin) in places.items():
                    rows, x, weights = self._numbers(particles, j, twin)
                    guesses[name][start + rows] = _best_guesses(network.columns[name], x, weights)
        known = self._read()
        for name, (j, twin) in places.items():
            told = twin.follow(known[j]) if twin else known[j]  # By a twin, or by its original.
            numbers = np.where(np.isnan(guesses[name]), told, guesses[name])
            filled[name] = network.columns[name].fill(filled[name], numbers)
        for column in network.extras:
            first, last = column.marginal.span
            if first == last and column.name in filled:
                filled[column.name] = column.fill(filled[column.name], np.full(len(filled), first))
        return filled

    def _read(self, ignored: int | None = None) -> Floats:
        """A row of numbers for each variable, from its own column or else from a twin."""
        network, frame = self.network, self.frame
        numbers = np.full((len(network.variables), len(frame)), np.nan)
        sources = [(j, each.column, None) for j, each in enumerate(network.variables)]
        seen, self._outside = {ignored}, Counter()
        for j, column, twin in [*sources, *((t.variable, t.column, t) for t in network.twins)]:
            if j != ignored and column.name in frame:
                x = column.numbers(frame[column.name])
                self._outside[column.name] = int(np.sum(~column.marginal.covers(x) & ~np.isnan(x)))
                if twin:
                    x = twin.trace(np.where((x == UNSEEN) & bool(column.labels), np.nan, x))
                numbers[j] = np.where(np.isnan(numbers[j]), x, numbers[j])
                seen.add(j)
        self._absent = [column.name for j, column, _ in sources if j not in seen]
        if len(seen) == 1:
            raise InputError(f"The table has none of the columns {quoted(self._absent)}.")
        return numbers

    def _chunks(
        self, target: int | None = None, wanted: Sequence[int] = ()
    ) -> Iterator[tuple[int, Evidence, Floats]]:
        """The first row of each chunk, its evidence, and the marginals' part of its log density."""
        numbers, variables = self._read(target), self.network.variables
        wanted = wanted if target is None else [target]
        size = _CHUNK_CELLS // len(variables) + 1
        for start in range(0, numbers.shape[1], size):
            chunk = numbers[:, start : start + size]
            cells, log_jacobians = (
                Cells(*np.full((2, *chunk.shape), np.nan)),
                np.zeros(chunk.shape[1]),
            )
            for j, (x, variable) in enumerate(zip(chunk, variables, strict=True)):
                marginal, known = variable.column.marginal, ~np.isnan(x)
                if variable.column.labels:  # A new category says nothing of the other cells.
                    assert isinstance(marginal, Levels)
                    log_jacobians -= (x == UNSEEN) * np.log(marginal.rows + 1)
                    known &= x != UNSEEN
                at = slice(None) if known.all() else known
                (cells.low[j, at], cells.high[j, at]), log_slopes = marginal.encode(x[at])
                log_jacobians[at] += log_slopes
            asked = np.zeros(chunk.shape, bool)
            asked[list(wanted)] = True
            yield start, Evidence(self.network, cells, asked), log_jacobians

    def _posterior(self, start: int, evidence: Evidence) -> Iterator[Particles]:
        for particles, enough in evidence.posterior():
            self._rough.update((start + particles.rows[~enough[particles.owners]]).tolist())
            yield particles

    def _numbers(
        self, particles: Particles, j: int, twin: Twin | None
    ) -> tuple[Ints, Floats, Floats]:
        """The rows in which a variable is hidden, and the particles' numbers and weights there."""
        cells = particles.variables == j
        x = self.network.variables[j].column.marginal.decode(particles.scores[cells])
        weights = particles.weights[particles.owners[cells]]
        return particles.rows[cells], twin.follow(x) if twin else x, weights


def _best_guesses(column: Column, x: Floats, weights: Floats) -> Floats:
    if column.labels:
        return 1.0 * _chances(1.0 * np.arange(len(column.labels)), x, weights).argmax(axis=1)
    return (x * weights).sum(axis=1)


def _chances(levels: Floats, x: Floats, weights: Floats) -> Floats:
    if not len(levels):
        return x[:, :0]
    places = np.searchsorted(levels, x) + len(levels) * np.arange(len(x))[:, None]
    chances = np.bincount(places.ravel(), weights.ravel(), len(x) * len(levels)).astype(float)
    return chances.reshape(-1, len(levels))


def _quantiles(x: Floats, weights: Floats, quantiles: Sequence[float]) -> Iterator[Floats]:
    """The ends of central intervals, such as the 0.05 and the 0.95 quantiles.

    Where values repeat, plain quantiles would hold far more than they claim. So either end steps
    inward, as far as the median, if that brings the interval's share nearer to its claim.
    """
    order, rows = np.argsort(x, axis=1), np.arange(len(x))
    x, weights = x[rows[:, None], order], weights[rows[:, None], order]
    reached = np.cumsum(weights, axis=1)[:, :-1]
    for q in quantiles:
        tail = min(q, 1 - q)
        low, median, high = (
            x[rows, (reached < p).sum(axis=1), None] for p in (tail, 0.5, 1 - tail)
        )
        inner_low = np.where(x > low, x, np.inf).min(axis=1, keepdims=True).clip(None, median)
        inner_high = np.where(x < high, x, -np.inf).max(axis=1, keepdims=True).clip(median, None)
        choices = list(product([low, inner_low], [high, inner_high]))
        missed = np.array([(weights * ((x < a) | (x > b))).sum(axis=1) for a, b in choices])
        yield np.array(choices)[np.abs(missed - 2 * tail).argmin(axis=0), int(q > 0.5), rows, 0]
