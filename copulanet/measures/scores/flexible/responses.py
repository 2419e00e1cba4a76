"""How a column enters a family as the child: as one or more ordered responses.

A measurement is one response. Categories are a series of questions with two answers: is it the
commonest? If not, is it the next? A column with a dominant value can be read either way: as one
response, or as "is it that value?" and "if not, how much?". Empty cells answer nothing.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from copulanet.arrays import Floats, Ints
from copulanet.measures.scores.flexible.features import (
    bounded_polynomials,
    commonest_categories,
    dominant_level,
    rank_scores,
)
from copulanet.tables.ranks import GAP, RankedTable

TRANSFORM_TERMS = 8

_MIN_ROWS = 10
_KNOTS = 48
_COARSE = 0.01  # Ties that hide this share of the normal score's variance are treated as intervals.
_NARROWEST = 0.06  # Levels are merged into intervals at least this wide in the normal score.


class Response(NamedTuple):
    """An ordered variable on some `rows`, and a basis for increasing transforms of it.

    `basis[k]` is the k-th basis function at each row; the first is the normal score. A transform's
    log Jacobian is a sum over knots of `masses` times the log of its combination of `slopes`.

    A coarse response only says in which interval, `levels`, a latent value lies. Its basis is taken
    at the middle of the interval, or at the bound of an outer one, and its `slopes` are the widths
    of the inner intervals. `baseline` is the log-likelihood without parents.
    """

    rows: Ints
    basis: Floats
    slopes: Floats
    masses: Floats
    levels: Ints
    baseline: float


def readings(table: RankedTable, variable: int) -> list[list[Response]]:
    """Each way to tell the column's value, as responses whose log-likelihoods add up."""
    levels, counts = table.levels[variable], table.counts(variable)
    filled = levels != GAP
    if table.categorical[variable]:
        questions = []
        for category in commonest_categories(counts)[:-1]:
            questions += _two_answers(filled, levels == category)
            filled = filled & (levels != category)
        return [questions]
    whole = _ordered(table, variable, filled)
    if (dominant := dominant_level(counts)) is None:
        return [whole]
    rest = _ordered(table, variable, filled & (levels != dominant))
    return [whole, _two_answers(filled, levels == dominant) + rest]


def _two_answers(asked: np.ndarray, answers: np.ndarray) -> list[Response]:
    rows = np.flatnonzero(asked)
    return [_coarse(rows, answers[rows].astype(int))] if len(rows) >= _MIN_ROWS else []


def _ordered(table: RankedTable, variable: int, chosen: np.ndarray) -> list[Response]:
    rows = np.flatnonzero(chosen)
    if len(rows) < _MIN_ROWS:
        return []
    if not table.tie_free[variable]:
        levels, z = table.levels[variable, rows], rank_scores(len(rows))
        counts = np.bincount(levels)
        numbers, counts = np.cumsum(counts > 0) - 1, counts[counts > 0]
        sums = np.add.reduceat(z, np.cumsum(counts) - counts)
        if sums**2 @ (1 / counts) < (1 - _COARSE) * (z @ z):
            return [_coarse(rows, numbers[levels])] if len(counts) > 1 else []
    basis, slopes, masses = _continuous(len(rows))
    basis = basis.take(table.spread_ranks(variable, chosen), axis=1)
    return [Response(rows, basis, slopes, masses, rows[:0], -len(rows) / 2)]


@lru_cache(8)
def _continuous(rows: int) -> tuple[Floats, Floats, Floats]:
    """The basis at each rank, and the trapezoid rule for the Jacobian."""
    z, step = rank_scores(rows), 1e-5
    knots = np.linspace(z[0] - 0.1, z[-1] + 0.1, _KNOTS)
    slopes = (_basis(knots + step) - _basis(knots - step)) / (2 * step)
    masses = np.exp(-(knots**2) / 2)
    scaled = _basis(z) / np.sqrt(z @ z / rows)
    return scaled.astype(np.float32), slopes, masses * rows / masses.sum()


def _coarse(rows: Ints, levels: Ints) -> Response:
    bounds = ndtri(np.cumsum(np.bincount(levels))[:-1] / len(rows))
    kept = [0]
    for i, next_width in enumerate(np.diff(bounds, append=np.inf).tolist()):
        if i and max(bounds[i] - bounds[kept[-1]], next_width) > _NARROWEST:
            kept.append(i)
    levels = np.searchsorted(kept, levels)
    counts, at_bounds = np.bincount(levels), _basis(bounds[kept])
    ends = np.pad(at_bounds, [(0, 0), (1, 1)], mode="edge")
    middles = ((ends[:, 1:] + ends[:, :-1]) / 2).astype(np.float32)
    widths = np.ascontiguousarray(np.diff(at_bounds))
    baseline = float(counts @ np.log(counts / len(rows)))
    return Response(
        rows, middles.take(levels, axis=1), widths, 1.0 * counts[1:-1], levels, baseline
    )


def _basis(z: Floats) -> Floats:
    """The first three functions can skew and stretch the tails; the others shape the middle."""
    raw = _raw_basis(z)
    return _whitening() @ np.vstack([np.ones_like(z), raw])


def _raw_basis(z: Floats) -> Floats:
    hyperbola = np.sqrt(1 + z**2)
    return np.vstack([z, hyperbola, z * hyperbola, bounded_polynomials(z, TRANSFORM_TERMS - 3)[1:]])


@lru_cache(1)
def _whitening() -> Floats:
    """What makes the basis orthonormal under the normal law, and leaves the first function z."""
    z = rank_scores(2000)
    raw = np.vstack([np.ones_like(z), _raw_basis(z)])
    whitening = np.linalg.inv(np.linalg.cholesky(raw @ raw.T / len(z)))[1:]
    return whitening / whitening[0, 1]
