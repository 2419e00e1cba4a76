"""The law of one column, as a map between its numbers and their normal scores."""

from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from copulanet.arrays import Bools, Floats, Ints
from copulanet.model.piecewise import interpolate, locate, with_tails
from copulanet.model.scores import FARTHEST, Cells, to_scores
from copulanet.model.smoothing import smooth_masses
from copulanet.tables.ranks import level_ranks

_MOST_LEVELS = 200  # Of a column of numbers that takes no others.
_FEW_LEVELS = 40
_POINT_MASS = 5, 0.005  # A value held by so many rows, and by this share, keeps its own chance.
_KNOTS, _GAPS = 128, 16
_MOST_STEPS = 1e5  # Decimals finer than this many to the quartiles' range are no rounding.
_NARROW = 1e-3  # An interval of scores under this is taken as a point.
_FINE = 0.05  # In cells of scores narrower than this, a drawn score stands for the centre.
_FOLD = 0.01
_TAIL_ROWS = 1, 0.01  # How many rows a tail is worth, and one that lies past a point mass.


@dataclass(frozen=True, eq=False)
class Levels:
    """A column that takes only these `values`. Each has the scores between two `bounds`."""

    values: Floats
    bounds: Floats
    rows: int

    @property
    def span(self) -> tuple[float, float]:
        return self.values[0], self.values[-1]

    @cached_property
    def cells(self) -> Cells:
        return Cells(self.bounds[:-1], self.bounds[1:])

    @cached_property
    def centres(self) -> Floats:
        return self.cells.centres()

    def covers(self, x: Floats) -> Bools:
        return self.nearest(x) == x

    def encode(self, x: Floats) -> tuple[Cells, Floats]:
        """The cells of numbers, and what to add to a cell's log mass to get the number's.

        A number that was never seen counts as a rare relative of the nearest that was.
        """
        levels = self._nearest_level(x)
        return self.cells.at(levels), -log(self.rows + 1) * (self.values[levels] != x)

    def decode(self, z: Floats) -> Floats:
        return self.values[self.level(z)]

    def settle(self, z: Floats) -> Floats:
        """The centre of the cell in which each score falls."""
        return self.centres[self.level(z)]

    def nearest(self, x: Floats) -> Floats:
        return self.values[self._nearest_level(x)]

    def between(self, low: float, high: float) -> tuple[float, float]:
        """The scores of the numbers from `low` to `high`."""
        ends = np.searchsorted(self.values, low), np.searchsorted(self.values, high, "right")
        return self.bounds[ends[0]], self.bounds[ends[1]]

    def level(self, z: Floats) -> Ints:
        return locate(z.ravel(), self.bounds, False).astype(np.intp).reshape(z.shape)

    def _nearest_level(self, x: Floats) -> Ints:
        return np.searchsorted(self.values[1:] / 2 + self.values[:-1] / 2, x)


@dataclass(frozen=True, eq=False)
class Scale:
    """A measurement. Its score is linear between `knots`; a knot that repeats is a point mass.

    If the column is rounded to `decimals`, a number stands for all that round to it. Past the outer
    knots the score grows like a logarithm, so any number has a finite density. A score drawn there
    is folded to just inside them, so samples stay within `span` and no value repeats.
    """

    knots: Floats
    scores: Floats
    span: tuple[float, float]
    decimals: int | None

    @property
    def _step(self) -> float:
        return 0.0 if self.decimals is None else 10.0**-self.decimals

    @cached_property
    def _is_fine(self) -> bool:
        widest = self._step * np.exp(self._log_slopes.max())
        return bool(np.diff(self.knots).all() and widest < _FINE)

    def covers(self, x: Floats) -> Bools:
        return (self.span[0] <= x) & (x <= self.span[1])

    def encode(self, x: Floats) -> tuple[Cells, Floats]:
        """The cells of numbers, and what to add to a cell's log mass to get the number's."""
        centre, log_slope = self._score(x)
        if self._is_fine and not self._step:
            return Cells(centre, centre), log_slope
        at = np.flatnonzero((log_slope >= self._steep) | ~self.covers(x))
        low = self._score(x[at] - self._step / 2, left=True)[0]
        high = self._score(x[at] + self._step / 2)[0]
        wide, cells = high - low > _NARROW, Cells(centre, centre.copy())
        cells.low[at[wide]], cells.high[at[wide]] = low[wide], high[wide]
        log_slope[at[wide]] = -log(self._step or 1)
        return cells, log_slope

    def decode(self, z: Floats) -> Floats:
        first, last = self.scores[[0, -1]]
        inside = np.clip(z, first, last)
        out = z != inside
        inside[out] -= _FOLD * (z[out] - inside[out])
        return self.nearest(interpolate(inside, self.scores, self.knots)[0])

    def settle(self, z: Floats) -> Floats:
        """The centre of the cell in which each score falls."""
        if self._is_fine:
            return z
        values, places = np.unique(self.decode(z), return_inverse=True)
        return self.encode(values)[0].centres()[places]

    def nearest(self, x: Floats) -> Floats:
        return np.clip(x if self.decimals is None else np.round(x, self.decimals), *self.span)

    def between(self, low: float, high: float) -> tuple[float, float]:
        """The scores of the numbers from `low` to `high`."""
        ends = np.clip([low, high], *self.span)
        if self._step:
            steps = np.round(ends / self._step, 6)
            ends = np.array([np.ceil(steps[0]) - 0.5, np.floor(steps[1]) + 0.5]) * self._step
        first, last = self._score(ends, left=True)[0][0], self._score(ends)[0][1]
        first = -FARTHEST if low <= self.span[0] else first
        return first, FARTHEST if high >= self.span[1] else last

    def _score(self, x: Floats, left: bool = False) -> tuple[Floats, Floats]:
        """The score of each number, from one side of a point mass, and the log of its slope."""
        return with_tails(x, self.knots, self.scores, self._log_slopes, self._tail_widths, left)

    @cached_property
    def _log_slopes(self) -> Floats:
        widths = np.diff(self.knots)
        return np.log(np.diff(self.scores)) - np.log(np.where(widths > 0, widths, widths.max()))

    @cached_property
    def _steep(self) -> float:
        """The log slope under which no cell is wide. A cell may reach into the next piece."""
        if not self._step:
            return -np.inf
        is_wide = self._log_slopes + log(self._step) > log(_NARROW / 2)
        near_wide = np.convolve(is_wide, [1, 1, 1])[1:-1] > 0
        return float(self._log_slopes[near_wide].min(initial=np.inf))

    @cached_property
    def _tail_widths(self) -> Floats:
        """How far the last half unit of score reaches at each end, doubled."""
        inner = np.interp(self.scores[[0, -1]] + [0.5, -0.5], self.scores, self.knots)
        widths = 2 * np.abs(inner - self.knots[[0, -1]])
        return np.where(widths > 0, widths, (self.knots[-1] - self.knots[0]) / 10)


Marginal = Levels | Scale


def fit_marginal(x: Floats, listed: bool = False) -> Marginal:
    """The law of numbers with no gaps. They are `Levels` if they are `listed`, or look it."""
    values, counts = np.unique(x, return_counts=True)
    decimals = _decimals(values)
    step = 0.0 if decimals is None else 10.0**-decimals
    if listed or len(values) < 3 or _are_levels(values, counts, step):
        return Levels(values, to_scores(np.append(0, np.cumsum(counts)) / len(x)), len(x))
    own = counts >= max(_POINT_MASS[0], _POINT_MASS[1] * len(x))
    knots = _knots(values, counts, own, step)
    bins = np.clip(np.searchsorted(knots, values) - 1, 0, None)
    if not step:  # A point mass has a bin of no width, between two equal knots.
        bins[own] = np.searchsorted(knots, values[own])
    is_own = np.bincount(bins, own, len(knots) - 1) > 0
    masses = smooth_masses(knots, np.bincount(bins, counts, len(knots) - 1).astype(float), is_own)
    below, above = np.take(_TAIL_ROWS, own[[0, -1]])
    shares = (below + np.append(0, np.cumsum(masses))) / (below + masses.sum() + above)
    return Scale(knots, to_scores(shares), (float(values[0]), float(values[-1])), decimals)


def _are_levels(values: Floats, counts: Ints, step: float) -> bool:
    """Whether values repeat so much that a new one is unlikely (Good 1953), and not by rounding."""
    rows = counts.sum()
    if len(values) > min(_MOST_LEVELS, rows / 3) or np.sum(counts == 1) > 2 + rows / 50:
        return False
    return len(values) <= _FEW_LEVELS or bool(np.median(np.diff(values)) > 1.5 * step)


def _decimals(values: Floats) -> int | None:
    """To how many decimals distinct values are rounded, if they are whole or it is coarse."""
    spread = np.subtract(*np.quantile(values, [0.75, 0.25]))
    largest = np.abs(values).max()
    for decimals in range(16):
        if largest * 10**decimals > 2**50 or (decimals and spread * 10**decimals > _MOST_STEPS):
            break
        if np.array_equal(np.round(values, decimals), values):
            return decimals
    return None


def _knots(values: Floats, counts: Ints, own: Bools, step: float) -> Floats:
    """Knots at even steps of the normal score, around point masses, and around wide gaps."""
    reached = to_scores(level_ranks(counts))
    evenly = np.searchsorted(reached, np.linspace(reached[0], reached[-1], _KNOTS))
    gaps = np.argsort(-np.diff(values), kind="stable")[:_GAPS]
    ends = values[np.concatenate([evenly, gaps, np.flatnonzero(own)])]
    starts = values[np.concatenate([[0], gaps + 1, np.flatnonzero(own)])]
    if not step:
        return np.sort(np.append(np.union1d(starts, ends), values[own]))
    return np.union1d(np.round(starts / step) - 0.5, np.round(ends / step) + 0.5) * step
