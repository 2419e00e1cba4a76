"""A Markov blanket by forward and backward selection (IAMB, Tsamardinos et al. 2003).

The information of a source, given those chosen, is what it adds to the log likelihood of a row
(Brown et al. 2012). The model is a Gaussian for the target's normal score, whose mean is a sum of
curves, one in each source. The information is then -log(1 - r²) / 2, with r a partial correlation.
"""

from dataclasses import dataclass

import numpy as np

from copulanet.arrays import Floats
from copulanet.measures.normal_scores import unit_column
from copulanet.tables.ranks import RankedTable
from copulanet.undirected.coincidences import credit
from copulanet.undirected.curves import source_curves
from copulanet.undirected.precision import critical_correlation
from copulanet.undirected.regressions import Regression, without

MAX_BLANKET = 50

_RIDGE = 1e-5  # Lets a curve be zero, or a sum of others.


@dataclass(frozen=True)
class Blanket(Regression):
    """Weighs each member by its information given the others. Each passes a test at `level`."""

    level: float

    def seconds(self, rows: int, sources: int) -> float:
        return 1e-3 + sources * (3e-6 + 5e-9 * rows)

    def regress(self, table: RankedTable, sources: int, target: int) -> Floats:
        curves, y = source_curves(table, sources), unit_column(table, target)
        members, shares = shrink(curves, y, grow(curves, y, target, self.level), self.level)
        weights = np.zeros(sources)
        weights[members] = -np.log1p(-shares) / 2
        return without(weights, target)


def grow(curves: Floats, y: Floats, target: int, level: float) -> list[int]:
    """Add the most informative source, for as long as it tells more than chance."""
    sources, terms, rows = curves.shape
    chosen: list[int] = []
    while len(chosen) < min(MAX_BLANKET, rows // (2 * terms)):
        shares = _gains(curves, y, chosen)
        shares[[*chosen, target] if target < sources else chosen] = 0
        if shares.max() <= _critical_share(level, curves, len(chosen) + 1):
            break
        chosen.append(int(shares.argmax()))
    return chosen


def shrink(curves: Floats, y: Floats, chosen: list[int], level: float) -> tuple[list[int], Floats]:
    """Drop the least informative source until none is idle. Also give each one's squared r."""
    while chosen:
        shares, credits = _losses(curves[chosen], y)
        if (shares * credits).min() > _critical_share(level, curves, len(chosen)):
            return chosen, shares
        chosen = np.delete(chosen, (shares * credits).argmin()).tolist()
    return chosen, np.zeros(0)


def _critical_share(level: float, curves: Floats, size: int) -> float:
    _, terms, rows = curves.shape
    return critical_correlation(level, rows - 1 - size * terms, terms) ** 2


def _gains(curves: Floats, y: Floats, chosen: list[int]) -> Floats:
    """The share of what `chosen` leave of y that each source explains."""
    sources, terms, rows = curves.shape
    _, sizes, basis = np.linalg.svd(curves[chosen].reshape(-1, rows), full_matrices=False)
    basis = basis[sizes**2 > _RIDGE]
    residual = y - basis @ y @ basis
    products = curves.reshape(-1, rows) @ np.vstack([residual, basis], dtype=curves.dtype).T
    with_y, with_basis = np.split(products.reshape(sources, terms, -1), [1], axis=2)
    grams = (1 + 10 * _RIDGE) * np.eye(terms) - with_basis @ with_basis.mT
    return _quadratic_forms(grams, with_y) / (residual @ residual + _RIDGE)


def _losses(curves: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The share of what the other sources leave of y that each explains, and its `credit`."""
    size, terms, rows = curves.shape
    design, each = curves.reshape(-1, rows).astype(float), np.arange(size)
    inverse = np.linalg.inv(design @ design.T + _RIDGE * np.eye(len(design)))
    slopes = (inverse @ (design @ y)).reshape(size, terms, 1)
    explained = _quadratic_forms(inverse.reshape(size, terms, size, terms)[each, :, each], slopes)
    effects = (slopes * curves).sum(axis=1)
    residual = y - effects.sum(axis=0)
    credits = credit(_unit(effects), _unit(effects + residual))
    return explained / (explained + residual @ residual + _RIDGE), credits


def _unit(rows: Floats) -> Floats:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-300)


def _quadratic_forms(matrices: Floats, columns: Floats) -> Floats:
    return (columns * np.linalg.solve(matrices, columns)).sum(axis=(1, 2))
