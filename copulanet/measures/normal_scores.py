"""Blocks of columns as unit vectors, so that a matrix product gives all their correlations."""

import numpy as np
from scipy.special import ndtri

from copulanet.arrays import Floats
from copulanet.measures.memory import remembered
from copulanet.tables.ranks import RankedTable, level_ranks


def unit_column(table: RankedTable, variable: int) -> Floats:
    """The normal scores of a variable with no gaps, centred and of length 1."""
    counts = table.counts(variable)
    scores = ndtri(level_ranks(counts))
    scores -= counts @ scores / counts.sum()
    scores /= np.sqrt(counts @ scores**2) or 1
    return scores.take(table.levels[variable])


def unit_scores(table: RankedTable, variables: range) -> Floats:
    columns = (unit_column(table, variable) for variable in variables)
    return np.fromiter(columns, (float, table.rows), len(variables))


def source_scores(table: RankedTable, sources: int) -> Floats:
    """The `unit_scores` of the first variables, which every block of targets needs."""
    return remembered(table, "source scores", lambda: unit_scores(table, range(sources)), sources)
