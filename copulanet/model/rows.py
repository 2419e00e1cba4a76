"""Questions about each row of a table: its density, one of its cells, or all its empty ones."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from copulanet.arrays import Floats, Ints
from copulanet.errors import InputError, quoted
from copulanet.model.columns import UNSEEN, Twin
from copulanet.model.marginals import Levels
from copulanet.model.network import Network
from copulanet.model.particles import Evidence, Particles
from copulanet.model.scores import Cells
from copulanet.model.summaries import best_guesses, chances, interval_ends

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
            rows, log_means = np.zeros((2, evidence.groups.max() + 1))
            for particles in self._posterior(start, evidence):
                rows[particles.groups[particles.owners]] = particles.rows
                log_means[particles.groups] = particles.log_means
            part += np.bincount(rows.astype(int), log_means, len(part))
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
                ends = interval_ends(x, weights, quantiles)
                parts = best_guesses(column, x, weights), ends, chances(levels, x, weights)
                answers[start + rows] = np.column_stack(parts)
        guesses, *others = answers.T
        table = {f"q{q:g}": column.values(x) for q, x in zip(quantiles, others, strict=False)}
        shares = zip(column.values(levels), others[len(quantiles) :], strict=True)
        table |= {f"P({level})": share for level, share in shares}
        if target in table:
            raise InputError(f'"{target}" is also the name of a quantile. Leave that quantile out.')
        best = column.values(guesses) if column.labels else guesses
        return pd.DataFrame(dict([(target, best), *table.items()]), self.frame.index)

    def impute(self) -> pd.DataFrame:
        """The table, with each gap given its likeliest category or the value nearest its mean."""
        network, filled = self.network, self.frame.copy()
        places = {name: place for name, place in network.places.items() if name in filled}
        guesses = {name: np.full(len(filled), np.nan) for name in places}
        for start, evidence, _ in self._chunks(wanted=[j for j, _ in places.values()]):
            for particles in self._posterior(start, evidence):
                for name, (j, twin) in places.items():
                    rows, x, weights = self._numbers(particles, j, twin)
                    guesses[name][start + rows] = best_guesses(network.columns[name], x, weights)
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
                inside = column.marginal.covers(x) | np.isnan(x)
                self._outside[column.name] = len(x) - int(np.count_nonzero(inside))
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
            cells, log_jacobians = Cells(*np.empty((2, *chunk.shape))), np.zeros(chunk.shape[1])
            for j, variable in enumerate(variables):
                (cells.low[j], cells.high[j]), log_slopes = variable.column.encode(chunk[j])
                log_jacobians += log_slopes
            asked = np.zeros(chunk.shape, bool)
            asked[list(wanted)] = True
            yield start, Evidence(self.network, cells, asked), log_jacobians

    def _posterior(self, start: int, evidence: Evidence) -> Iterator[Particles]:
        for particles in evidence.posterior():
            self._rough.update((start + particles.rough_rows()).tolist())
            yield particles

    def _numbers(
        self, particles: Particles, j: int, twin: Twin | None
    ) -> tuple[Ints, Floats, Floats]:
        """The rows in which a variable is hidden, and the particles' numbers and weights there."""
        cells = particles.variables == j
        x = self.network.variables[j].column.marginal.decode(particles.scores[cells])
        weights = particles.weights[particles.owners[cells]]
        return particles.rows[cells], twin.follow(x) if twin else x, weights
