"""Blocks of columns as unit vectors, so that a matrix product gives all their correlations."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from copulanet.arrays import Floats, Ints
from copulanet.measures.independence.sample import Sample
from copulanet.measures.memory import remembered
from copulanet.measures.scores.flexible.features import bounded_polynomials
from copulanet.tables.ranks import RankedTable

CURVES = 3


def unit_scores(table: RankedTable, variables: range) -> Floats:
    """The normal scores of each variable, centred and of length 1."""
    scores, sample = np.empty((len(variables), table.rows)), Sample(table)
    for row, variable in zip(scores, variables, strict=True):
        row[:] = sample.column(variable).normal_scores()
        row -= row.mean()
        row /= np.sqrt(row @ row)
    return scores


def source_scores(table: RankedTable, sources: int) -> Floats:
    """The `unit_scores` of the first variables, which every block of targets needs."""
    return remembered(table, "source scores", lambda: unit_scores(table, range(sources)), sources)


def unit_curves(table: RankedTable, variables: range) -> Floats:
    """A slope, a bowl and a wave in each variable: an array (variable, curve, row).

    They are centred and orthonormal, or zero where a variable has too few levels for one.
    """
    curves = np.empty((len(variables), CURVES, table.rows), np.float32)
    for own, variable in zip(curves, variables, strict=True):
        if table.tie_free[variable]:
            by_level = _tie_free_curves(table.rows)
        else:
            by_level = _level_curves(table.counts(variable))
        by_level.take(table.levels[variable], axis=1, out=own)
    return curves


def source_curves(table: RankedTable, sources: int) -> Floats:
    return remembered(table, "source curves", lambda: unit_curves(table, range(sources)), sources)


@lru_cache(2)
def _tie_free_curves(rows: int) -> Floats:
    return _level_curves(np.ones(rows, int))


def _level_curves(counts: Ints) -> Floats:
    scores = ndtri((np.cumsum(counts) - counts / 2) / counts.sum())
    polynomials, roots = bounded_polynomials(scores, CURVES), np.sqrt(counts)
    polynomials[1] = scores  # The first polynomial is nearly the score itself.
    basis, triangle = np.linalg.qr((polynomials * roots).T)
    curves = np.zeros((CURVES + 1, len(counts)), np.float32)
    curves[: len(triangle)] = (basis * np.sign(triangle.diagonal())).T / roots
    return curves[1:]
