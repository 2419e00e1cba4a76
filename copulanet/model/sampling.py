"""Drawing rows, given evidence and interventions."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from copulanet.arrays import Floats
from copulanet.errors import InputError, check_count, quoted
from copulanet.model.columns import Column
from copulanet.model.network import Network
from copulanet.model.particles import Evidence, Particles
from copulanet.model.scores import Cells, to_scores

MAX_ROWS = 10**10
_CHUNK_ROWS, _CHUNK_CELLS = 2**15, 2**22
_FIRST_DRAWS = 10_000
_MOST_DRAWS = 30_000_000  # Particles times the laws that weigh or draw them, for one chunk.
_FEWEST = 50  # Effective particles. With fewer, evidence is too unlikely to sample.


@dataclass
class Sampler:
    """Evidence is a value, or a pair (low, high) in which None is no bound.

    `notes` says what the rows that were drawn so far leave in doubt.
    """

    network: Network
    given: Mapping[Hashable, Any] = field(default_factory=dict)
    do: Mapping[Hashable, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._fixed: dict[Hashable, float] = {}  # A number for each column that has a value.
        self._values: dict[int, float] = {}
        self._ranges: dict[int, tuple[float, float]] = {}
        for name, value in [*self.do.items(), *self.given.items()]:
            self._constrain(name, value)
        extras = {column.name for column in self.network.extras}
        self._set = {self.network.find(name)[0] for name in self.do if name not in extras}
        self._effective, self._drawn = 0.0, 0

    @property
    def notes(self) -> list[str]:
        names = [variable.column.name for variable in self.network.variables]
        notes = [
            f'The data do not say whether "{names[a]}" drives "{names[b]}" or the reverse, and the '
            f'effect of setting "{names[a if a in self._set else b]}" depends on it. These rows '
            "assume that it does. If you know, fit with --knowledge or --dag."
            for a, b in self.network.unoriented
            if (a in self._set) != (b in self._set)
        ]
        if self._effective < 0.9 * self._drawn:
            notes.append(
                f"The evidence is unlikely, so values repeat: these {self._drawn:,} rows are worth "
                f"about {self._effective:,.0f} independent ones."
            )
        return notes

    def chunks(self, rows: int, rng: np.random.Generator) -> Iterator[pd.DataFrame]:
        """Frames of bounded size, with `rows` rows in all."""
        check_count("The number of rows", rows, 1, MAX_ROWS)
        network, evidence = self.network, self._evidence()
        most = _CHUNK_CELLS // len(network.names) + 1
        if evidence.hidden.any():  # Each chunk can afford only so many particles.
            most = min(most, _CHUNK_ROWS)
        for start in range(0, rows, most):
            size = min(most, rows - start)
            scores, effective = np.repeat(evidence.centres, size, axis=1), float(size)
            for group in np.unique(evidence.groups[evidence.hidden]).tolist():
                particles = self._enough(evidence, group, size, rng)
                scores[particles.variables] = particles.scores[:, _resample(particles, size, rng)]
                effective = min(effective, particles.effective().item())
            self._effective, self._drawn = self._effective + effective, self._drawn + size
            frame = self._frame(evidence.network.complete(scores, rng), rng)
            yield frame.set_axis(pd.RangeIndex(start, start + size))

    def _constrain(self, name: Hashable, value: Any) -> None:
        network = self.network
        if name not in network.columns:
            network.find(name)
        if isinstance(value, tuple | list) and len(value) == 2 and value[0] == value[1] is not None:
            value = value[0]
        column, is_range = network.columns[name], isinstance(value, tuple | list)
        if is_range and name in self.do:
            raise InputError(f'An intervention sets "{name}" to one value, not to an interval.')
        numbers = _range(column, value) if is_range else _number(column, value)
        if not is_range:
            self._fixed[name] = numbers.item()
            if column in network.extras:
                return
        j, twin = network.find(name)
        if j in self._values or j in self._ranges:
            raise InputError(f'"{name}" is given or set twice, perhaps through a twin. Keep one.')
        if is_range and network.variables[j].column.kind == "category":
            raise InputError(f'"{name}" stands for categories, with no order, so no intervals.')
        numbers = np.sort(twin.trace(numbers)) if twin else numbers
        if is_range:
            self._ranges[j] = numbers[0], numbers[1]
        else:
            self._values[j] = numbers.item()

    def _evidence(self) -> Evidence:
        network = self.network.cut_off(self._set)
        marginals = [variable.column.marginal for variable in network.variables]
        cells = Cells(*np.full((2, len(marginals), 1), np.nan))
        for j, value in self._values.items():
            cells.low[j], cells.high[j] = marginals[j].encode(np.array([value]))[0]
        intervals = {j: marginals[j].between(*ends) for j, ends in self._ranges.items()}
        wanted = np.isin(np.arange(len(marginals)), list(intervals))[:, None]
        return Evidence(network, cells, wanted, intervals)

    def _enough(
        self, evidence: Evidence, group: int, rows: int, rng: np.random.Generator
    ) -> Particles:
        """A group's particles: enough that few are picked twice, or as many as can be afforded."""
        most = max(_MOST_DRAWS // int(np.sum(evidence.groups == group)), _FIRST_DRAWS)
        parts: list[Particles] = []
        drawn, effective, wanted = 0, 0.0, 3 * max(rows, 10 * _FEWEST)
        while effective < wanted and drawn < most:
            goal = min(int(1.1 * wanted * drawn / max(effective, 1)), most, 30 * drawn)
            while not drawn or drawn < goal:
                size = int(np.clip(goal - drawn, _FIRST_DRAWS, 10 * _FIRST_DRAWS))
                seed = np.random.SeedSequence(rng.integers(2**63))
                parts.append(evidence.weigh(np.array([group]), size, seed))
                drawn += size
            log_totals = np.array([p.log_means.item() + np.log(p.weights.size) for p in parts])
            shares = softmax(log_totals)
            weights = np.hstack([s * part.weights for s, part in zip(shares, parts, strict=True)])
            pooled = replace(parts[0], weights=weights)
            effective = pooled.effective().item() if log_totals.max() > -1e29 else 0.0
        if effective < _FEWEST:
            raise InputError(
                f"The evidence on {quoted(self.given)} is too unlikely to sample: {drawn:,} draws "
                f"were worth {effective:.0f}. Give fewer values, or intervals in their place."
            )
        return replace(pooled, scores=np.hstack([part.scores for part in parts]))

    def _frame(self, scores: Floats, rng: np.random.Generator) -> pd.DataFrame:
        network, rows = self.network, scores.shape[1]
        columns = [variable.column for variable in network.variables]
        drawn = [column.marginal.decode(z) for column, z in zip(columns, scores, strict=True)]
        for j, ends in self._ranges.items():
            drawn[j] = np.clip(drawn[j], *ends)
        for j, value in self._values.items():
            drawn[j][:] = value
        numbers = {column.name: x for column, x in zip(columns, drawn, strict=True)}
        numbers |= {twin.column.name: twin.follow(drawn[twin.variable]) for twin in network.twins}
        for column in network.extras:
            numbers[column.name] = column.marginal.decode(to_scores(rng.random((rows,))))
        numbers |= {name: np.full(rows, number) for name, number in self._fixed.items()}
        values = {name: network.columns[name].values(x) for name, x in numbers.items()}
        return pd.DataFrame({name: values.get(name, np.nan) for name in network.names}, copy=False)


def _number(column: Column, value: Any) -> Floats:
    number = column.numbers(pd.Series([value], dtype=object))
    if not column.marginal.covers(number).all():
        raise _outside(column, f'"{value}"' if column.labels else str(value))
    if column.kind == "int" and number % 1:
        raise InputError(f'"{column.name}" takes whole numbers, not {value}.')
    return number


def _range(column: Column, ends: Any) -> Floats:
    if column.kind == "category":
        raise InputError(f'The categories of "{column.name}" have no order, so no intervals.')
    if len(ends) != 2:
        raise InputError(f'An interval of "{column.name}" is a pair (low, high), not {ends}.')
    numbers = np.array([-inf, inf])
    for side, end in enumerate(ends):
        if end is not None and end != numbers[side]:
            read = _number(column, end) if column.labels else column.numbers(pd.Series([end]))
            numbers[side] = read.item()
    if numbers[0] > numbers[1]:
        raise InputError(f'The interval of "{column.name}" ends before it starts.')
    first, last = column.marginal.span
    low, high = column.marginal.between(*numbers)
    if not (numbers[0] <= last and first <= numbers[1] and low < high):
        raise _outside(column, "from {:.12g} to {:.12g}".format(*numbers))
    return numbers


def _outside(column: Column, asked: str) -> InputError:
    return InputError(
        f'"{column.name}" cannot be {asked}: in the training data it {column.describe_range()}, '
        "and a copula cannot extrapolate."
    )


def _resample(particles: Particles, rows: int, rng: np.random.Generator) -> Any:
    """Systematic resampling, which picks a particle twice only if its weight calls for that."""
    marks = (rng.permutation(rows) + rng.random()) / rows
    return np.searchsorted(np.cumsum(particles.weights[0])[:-1], marks)
