"""Inference for many rows at once, by likelihood weighting (Fung and Chang 1990).

A row's hidden cells fall into *groups*, which the row's known cells make independent of each other.
Each group has its own particles and weights, and gets more until they are enough. Particles are
evenly spread, so for a group of one cell this is a quadrature over its rank.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtr

from copulanet.arrays import Bools, Floats, Ints
from copulanet.model.laws import Law
from copulanet.model.marginals import Levels
from copulanet.model.network import Network
from copulanet.model.scores import Cells, normal_log_mass, to_scores

ENOUGH = 40  # Effective particles.
_SIZES = 128, 1024, 8192
_AT_ONCE = 2**17  # Particles times hidden cells.
_FEW_LEVELS = 32
_WIDE = 0.2  # The share of a variable's rows past which an interval is met by rejection.


@dataclass(frozen=True, eq=False)
class Particles:
    """A row of `weights` for each of `groups`, and of `scores` for each of their hidden cells.

    The cell is that of `variables[i]` in table row `rows[i]`, and its group is row `owners[i]`.
    Weights sum to 1, and `log_means` has the logarithm of what their mean was before.
    """

    groups: Ints
    weights: Floats
    log_means: Floats
    variables: Ints
    rows: Ints
    owners: Ints
    scores: Floats

    def effective(self) -> Floats:
        """How many particles of equal weight would be worth as much (Kish 1965)."""
        return 1 / np.einsum("ij,ij->i", self.weights, self.weights)

    def rough_rows(self) -> Ints:
        """The table's rows in which even the most particles are not enough."""
        is_last = self.weights.shape[1] == _SIZES[-1]
        return self.rows[(self.effective() < ENOUGH)[self.owners]] if is_last else self.rows[:0]


@dataclass(frozen=True, eq=False)
class Evidence:
    """Arrays have a row for each variable, and a column for each row of the table.

    `wanted` marks hidden cells to be drawn even if nothing known depends on them. A variable with
    an entry in `intervals` is hidden, but known to lie between those scores. A `target` with few
    levels gets particles in all of them, so that none seems impossible. A group gets at `least` so
    many.
    """

    network: Network
    cells: Cells
    wanted: Bools
    intervals: Mapping[int, tuple[float, float]] = field(default_factory=dict)
    target: int | None = None
    least: float = 0

    @cached_property
    def centres(self) -> Floats:
        return self.cells.centres()

    @cached_property
    def hidden(self) -> Bools:
        """The cells to draw: those that are wanted, or that lead to a wanted or a known one."""
        unknown = np.isnan(self.cells.low)
        needed = self.wanted | ~unknown
        for j, variable in reversed(list(enumerate(self.network.variables))):
            needed[list(variable.parents)] |= needed[j]
        return needed & unknown

    @cached_property
    def groups(self) -> Ints:
        """For each cell, the group in whose weights or particles its law has a part, or -1."""
        hidden, (width, rows) = self.hidden, self.hidden.shape
        if not hidden.any():
            return np.broadcast_to(-1, hidden.shape)
        needed, links = hidden | ~np.isnan(self.cells.low), []
        for j, variable in enumerate(self.network.variables):
            members = np.array([j, *variable.parents])
            places, at = np.nonzero(hidden[members] & needed[j])
            links.append([members[places] * rows + at, j * rows + at])
        cells, ends = np.unique(np.concatenate(links, axis=1), return_inverse=True)
        graph = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), (len(cells),) * 2)
        groups = np.full(width * rows, -1)
        groups[cells] = connected_components(graph, directed=False)[1]
        return groups.reshape(width, rows)

    def settled_log_mass(self) -> Floats:
        """For each row, the log mass of the known cells whose parents are known too."""
        total = np.zeros(self.hidden.shape[1])
        for j, variable in enumerate(self.network.variables):
            settled = (self.groups[j] < 0) & ~np.isnan(self.cells.low[j])
            rows = slice(None) if settled.all() else settled  # Which saves copying.
            parents = self.centres[list(variable.parents)][:, rows].T
            total[rows] += variable.law.log_mass(parents, self.cells.at((j, rows)))
        return total

    def posterior(self) -> Iterator[Particles]:
        """A group comes again until its particles are enough. No row affects another's."""
        if not self.hidden.any():
            return
        variables, groups = np.nonzero(self.hidden)[0], self.groups[self.hidden]
        sizes, left = np.bincount(groups), np.unique(groups)
        for j, variable in enumerate(self.network.variables):
            if isinstance(levels := variable.column.marginal, Levels):
                alone = np.sort(groups[(variables == j) & (sizes[groups] == 1)])
                for batch in _batches(alone, sizes * len(levels.values)):
                    yield self.weigh(batch, len(levels.values), None)
                left = np.setdiff1d(left, alone)
        for size in [size for size in _SIZES if size >= min(self.least, _SIZES[-1])]:
            again = [left[:0]]
            for batch in _batches(left, sizes * size):
                yield (particles := self.weigh(batch, size, np.random.SeedSequence(size)))
                again.append(batch[particles.effective() < ENOUGH])
            left = np.concatenate(again)

    def weigh(self, groups: Ints, size: int, seed: np.random.SeedSequence | None) -> Particles:
        """Draw `size` particles for each of sorted groups: without a seed, one cell's levels."""
        members = np.isin(self.groups, groups)
        variables, rows = np.nonzero(members & self.hidden)
        slots = np.full(members.shape, -1)
        slots[variables, rows] = np.arange(len(rows))
        scores, log_weights = np.empty((len(rows), size)), np.zeros((len(groups), size))

        def owners(cells: tuple[int | Ints, Ints]) -> Ints:
            return np.searchsorted(groups, self.groups[cells])

        def parents_of(j: int, at: Ints) -> Floats:
            listed = self.network.variables[j].parents
            parents = np.empty((len(listed), len(at), size))
            for own, parent in zip(parents, listed, strict=True):
                is_known = slots[parent, at] < 0
                scores.take(slots[parent, at], axis=0, out=own, mode="clip")
                own[is_known] = self.centres[parent, at[is_known], None]
            return parents.reshape(len(parents), len(at) * size).T

        for j in np.flatnonzero(members.any(axis=1)).tolist():
            if len(at := np.flatnonzero(slots[j] >= 0)):
                drawn, log_ratios = self._propose(j, parents_of(j, at), size, seed)
                scores[slots[j, at]] = drawn.reshape(-1, size)
                log_weights[owners((j, at))] += log_ratios.reshape(-1, size)
            if len(at := np.flatnonzero(members[j] & (slots[j] < 0))):
                cells = Cells(*(ends[j, at].repeat(size) for ends in self.cells))
                log_masses = self.network.variables[j].law.log_mass(parents_of(j, at), cells)
                log_weights[owners((j, at))] += log_masses.reshape(-1, size)
        places = variables, rows, owners((variables, rows))
        return Particles(groups, *_normalised(log_weights), *places, scores)

    def _propose(
        self, j: int, parents: Floats, size: int, seed: np.random.SeedSequence | None
    ) -> tuple[Floats, Floats]:
        """Scores for a hidden variable, and the log of their mass over that of the proposal."""
        law, marginal = self.network.variables[j].law, self.network.variables[j].column.marginal
        levels = marginal if isinstance(marginal, Levels) else None
        if seed is None:
            assert levels
            return _in_levels(law, levels, parents, np.arange(size))
        rng = np.random.default_rng([*seed.generate_state(2), j])
        u = (rng.permutation(size) + (rng.random(size) if size > _SIZES[-1] else 0.5)) / size
        if j == self.target and levels and len(levels.values) <= _FEW_LEVELS:
            return _in_levels(law, levels, parents, (u * len(levels.values)).astype(int))
        u = np.tile(u, len(parents) // size)
        if j not in self.intervals:
            return marginal.settle(law.draw(parents, u)), np.zeros(len(u))
        low, high = self.intervals[j]
        if (share := ndtr(high) - ndtr(low)) > _WIDE:
            z = law.draw(parents, u)
            return marginal.settle(z), np.where((low <= z) & (z <= high), 0, -1e30)
        z = to_scores(ndtr(low) + u * share)
        cells = levels.cells.at(levels.level(z)) if levels else Cells(z, z)
        log_ratios = law.log_mass(parents, cells) - normal_log_mass(cells) + np.log(share)
        return marginal.settle(z), log_ratios


def _in_levels(law: Law, marginal: Levels, parents: Floats, levels: Ints) -> tuple[Floats, Floats]:
    """The proposal that puts each cell's particles in these levels."""
    log_shares = np.log(np.bincount(levels)[levels] / len(levels))
    every = np.tile(levels, len(parents) // len(levels))
    log_masses = law.log_mass(parents, marginal.cells.at(every))
    return marginal.centres[every], log_masses.reshape(-1, len(levels)) - log_shares


def _normalised(log_weights: Floats) -> tuple[Floats, Floats]:
    """The `weights` and `log_means` of `Particles`, in place."""
    peaks = log_weights.max(axis=1)
    log_weights -= peaks[:, None]
    weights = np.exp(log_weights, out=log_weights)
    totals = weights.sum(axis=1)
    weights *= 1 / totals[:, None]
    return weights, peaks + np.log(totals / weights.shape[1])


def _batches(groups: Ints, costs: Ints) -> list[Ints]:
    turns = np.cumsum(costs[groups]) // _AT_ONCE
    return np.split(groups, np.flatnonzero(np.diff(turns)) + 1) if len(groups) else []
