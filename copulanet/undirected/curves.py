"""A few curves in each variable, so that a matrix product finds links that bend."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from copulanet.arrays import Floats, Ints
from copulanet.measures.memory import remembered
from copulanet.measures.scores.flexible.features import bounded_polynomials
from copulanet.tables.ranks import RankedTable, level_ranks

CURVES = 3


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
    scores = ndtri(level_ranks(counts))
    polynomials, roots = bounded_polynomials(scores, CURVES), np.sqrt(counts)
    polynomials[1] = scores  # The first polynomial is nearly the score itself.
    basis, triangle = np.linalg.qr((polynomials * roots).T)
    curves = np.zeros((CURVES + 1, len(counts)), np.float32)
    curves[: len(triangle)] = (basis * np.sign(triangle.diagonal())).T / roots
    return curves[1:]
