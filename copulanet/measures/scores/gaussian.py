"""Scores that see linear dependence only: CBIC (thesis, section 8.4) and BGe (section 5.2.1)."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from math import lgamma, log, pi
from typing import Any

import numpy as np
from numba import carray
from scipy.special import ndtri

from copulanet.arrays import Floats, Ints
from copulanet.compiled import brief_kernel, lean_subroutine
from copulanet.copulas.correlation import positive_definite
from copulanet.measures.scores.base import MAX_CANDIDATES, Candidates, Fit
from copulanet.measures.scores.native import NativeFit
from copulanet.tables.ranks import GAP, RankedTable, mid_ranks

_SIZES = np.arange(MAX_CANDIDATES + 2)


class CopulaBic:
    """m I(child; parents) under the Gaussian copula, less log(m) / 2 for each parent."""

    identity = "cbic 2"

    def seconds(self, table: RankedTable) -> float:
        return 1e-5

    def prepare(self, table: RankedTable, candidates: Candidates) -> Fit:
        scores = np.full(table.levels.shape, np.nan)
        for column, levels in zip(scores, table.levels, strict=True):
            column[levels != GAP] = ndtri(mid_ranks(levels[levels != GAP]))
        matrix, rows = correlation(scores)
        by_size = np.array([-_SIZES * log(rows) / 2, np.full(len(_SIZES), rows / 2), 0 * _SIZES])
        return _fitter(matrix, by_size, candidates)


@dataclass(frozen=True, eq=False)
class Bge:
    """The marginal likelihood of a Gaussian network (Geiger and Heckerman 1994).

    It is in the form of Kuipers, Moffa and Heckerman (2014), with their weakest prior:
    alpha_mu = 1, alpha_w = d + 2 and T = I / 2. Columns are standardised, so units do not matter.
    """

    correlation: Floats
    rows: float

    @cached_property
    def identity(self) -> str:
        return f"bge 2 {self.rows} {blake2b(self.correlation.tobytes()).hexdigest()}"

    def seconds(self, table: RankedTable) -> float:
        return 1e-5

    def prepare(self, table: RankedTable, candidates: Candidates) -> Fit:
        m, t = self.rows, 0.5
        constants = [
            lgamma((m + k + 3) / 2) - lgamma((k + 3) / 2) + (2 * k + 3) / 2 * log(t) for k in _SIZES
        ]
        shared = -log(m + 1) / 2 - m * log(pi) / 2
        by_size = np.array([np.add(constants, shared), (m + _SIZES + 3) / 2, 0 * _SIZES + 0.5])
        return _fitter(m * self.correlation + t * np.eye(table.width), by_size, candidates)


def correlation(columns: Floats) -> tuple[Floats, float]:
    """The correlations of the rows of `columns`, and the mean number of values behind one.

    Where NaN marks gaps, each pair uses the places at which it has both values.
    """
    filled = ~np.isnan(columns)
    columns = columns / np.nanmax(np.abs(columns), axis=1, keepdims=True)  # Squares stay finite.
    centred = np.where(filled, columns - np.nanmean(columns, axis=1, keepdims=True), 0)
    if filled.all():
        centred /= np.linalg.norm(centred, axis=1, keepdims=True)
        return centred @ centred.T, columns.shape[1]
    present = filled.astype(float)
    squares = centred**2 @ present.T
    matrix = centred @ centred.T / np.sqrt(squares * squares.T + 1e-300)
    counts = (present @ present.T)[np.triu_indices(len(columns), 1)]
    return positive_definite(matrix), max(counts.mean(), 2)


def _fitter(matrix: Floats, by_size: Floats, candidates: Candidates) -> Fit:
    lists = [np.array([*each, child], np.int64) for child, each in enumerate(candidates)]
    lengths = np.array([len(lists), *map(len, lists)], np.int64)
    return NativeFit(
        lambda child, mask: _fit(matrix, by_size, lists[child], mask),
        _fit_at,
        lambda: [lengths, matrix, by_size, *lists],
    )


def _fit_at(arrays: Any, child: int, mask: int, prospects: Any) -> float:
    lengths = carray(arrays[0], child + 2, np.int64)
    matrix = carray(arrays[1], (lengths[0], lengths[0]), np.float64)
    by_size = carray(arrays[2], (3, len(_SIZES)), np.float64)
    score, gains = _fit(
        matrix, by_size, carray(arrays[3 + child], lengths[1 + child], np.int64), mask
    )
    for j, gain in enumerate(gains):
        prospects[j] = gain
    return score


@brief_kernel
def _fit(matrix: Floats, by_size: Floats, variables: Ints, mask: int) -> tuple[float, Floats]:
    """Score the last of `variables` given the others in `mask`, and each candidate's exact gain.

    With k parents, the score is a - b log(residual variance) - c log det(parents), where a, b and c
    are `by_size[:, k]`. All of it comes from regressing every variable on a parent at a time.
    """
    last = len(variables) - 1
    left, covariances = np.empty(last + 1), np.empty(last + 1)
    for j, variable in enumerate(variables):
        left[j], covariances[j] = matrix[variable, variable], matrix[variables[last], variable]
    # For each parent: every variable's slope on it, and its entry on the inverse's diagonal.
    slopes, precisions = np.empty((last, last + 1)), np.empty(last)
    parents, size, log_determinant, floor = np.empty(last, np.int64), 0, 0.0, 1e-10 * left[last]
    for parent in range(last):
        if mask >> parent & 1:
            pivot, row, new = max(left[parent], floor), matrix[variables[parent]], slopes[size]
            for j in range(last + 1):
                new[j] = row[variables[j]] / pivot
            for earlier in range(size):
                overlap = row[variables[parents[earlier]]] / pivot
                for j in range(last + 1):
                    new[j] -= overlap * slopes[earlier, j]
            for earlier in range(size):
                slope = slopes[earlier, parent]
                precisions[earlier] += slope**2 / pivot
                for j in range(last + 1):
                    slopes[earlier, j] -= slope * new[j]
            for j in range(last + 1):
                left[j] -= new[j] ** 2 * pivot
                covariances[j] -= new[j] * new[last] * pivot
            parents[size], precisions[size] = parent, 1 / pivot
            size, log_determinant = size + 1, log_determinant + log(pivot)
    residual, prospects = max(left[last], floor), np.empty(last)
    score = _value(by_size, size, residual, log_determinant, 1.0)
    for j in range(last):
        own = max(left[j], floor)
        after = max(residual - covariances[j] ** 2 / own, floor)
        prospects[j] = _value(by_size, size + 1, after, log_determinant, own) - score
    for k in range(size):
        after = residual + slopes[k, last] ** 2 / precisions[k]
        value = _value(by_size, size - 1, after, log_determinant, precisions[k])
        prospects[parents[k]] = value - score
    return score, prospects


@lean_subroutine
def _value(by_size: Floats, size: int, residual: float, log_determinant: float, by: float) -> float:
    """The score, once the determinant is multiplied `by` a factor."""
    value, weight = by_size[0, size] - by_size[1, size] * log(residual), by_size[2, size]
    return value - weight * (log_determinant + log(by)) if weight else value
