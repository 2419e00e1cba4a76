"""The empirical Bernstein copula (Sancetta and Satchell 2004) at the rows that define it."""

from collections.abc import Sequence
from math import log, prod

import numpy as np

from copulanet.arrays import Floats
from copulanet.copulas.bernstein_kernels import sum_of_logs, weighted_counts
from copulanet.copulas.margins import Margin
from copulanet.errors import InputError, check_count

# Past these, the kernel's floating-point numbers would leave their range.
MAX_DEGREE = 500
MAX_WIDTH = 20
MAX_CELLS = 1e30


def entropy(margins: Sequence[Margin]) -> float:
    """The copula's entropy in nats: minus the mean log density of its own rows (thesis, 8.12)."""
    if len(margins) < 2 or not len(margins[0].slots):
        return 0.0
    rows = len(margins[0].slots)
    mean_log_count = sum_of_logs(row_counts(margins)) / rows
    return log(rows) - mean_log_count - sum(each.mean_log_height for each in margins)


def check_degree(degree: int | None) -> None:
    if degree is not None:
        check_count("The degree", degree, 2, MAX_DEGREE)


def check_size(degrees: Sequence[int]) -> None:
    if len(degrees) > MAX_WIDTH or prod(map(float, degrees)) > MAX_CELLS:
        raise InputError(
            f"A Bernstein copula takes at most {MAX_WIDTH} columns and {MAX_CELLS:g} cells. "
            "Use fewer columns, a lower degree, or the Gaussian copula."
        )


def row_counts(margins: Sequence[Margin]) -> Floats:
    """The density at each row, but for the factors that scale a basis and a count to densities."""
    degrees = [each.degree for each in margins]
    check_size([degree or 1 for degree in degrees])
    return weighted_counts(
        np.array([each.slots for each in margins]),
        np.array([each.smooth for each in margins]),
        np.array(degrees),
        np.array([each.cells for each in margins]),
    )
