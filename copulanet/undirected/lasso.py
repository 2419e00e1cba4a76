"""Neighbourhood selection (Meinshausen and Bühlmann 2006): a lasso for each target."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import lars_path

from copulanet.arrays import Floats
from copulanet.measures.normal_scores import source_scores
from copulanet.tables.ranks import RankedTable
from copulanet.undirected.blanket import shrink
from copulanet.undirected.regressions import Regression, response, with_zero, without

MAX_STEPS = 50  # Of the path along which a penalty is chosen.


@dataclass(frozen=True)
class Lasso(Regression):
    """Weighs a source by its absolute coefficient, on standardised normal scores.

    Without a `penalty`, BIC chooses one for each target. The lasso then lets in sources that only
    make up for its own shrinkage, so those that least squares finds idle at `level` are dropped.
    """

    penalty: float | None
    level: float

    def seconds(self, rows: int, sources: int) -> float:
        return MAX_STEPS * (1e-4 + 1e-9 * rows * sources)

    def regress(self, table: RankedTable, sources: int, target: int) -> Floats:
        x, y = without(source_scores(table, sources), target), response(table, target)
        slopes = _at_penalty(x, y, self.penalty) if self.penalty else _by_bic(x, y, self.level)
        return with_zero(np.abs(slopes), sources, target)


def _at_penalty(x: Floats, y: Floats, penalty: float) -> Floats:
    return _path(x, y, alpha_min=penalty, max_iter=10 * min(x.shape))[-1]


def _by_bic(x: Floats, y: Floats, level: float) -> Floats:
    rows = len(y)
    # Below this penalty nearly every source would enter by chance.
    path = _path(x, y, alpha_min=0.1 / np.sqrt(rows), max_iter=min(MAX_STEPS, rows // 3))
    used = np.flatnonzero(path.any(axis=0))
    misfits = ((y - path[:, used] @ x[used]) ** 2).sum(axis=1)
    criteria = rows * np.log(misfits + 1e-12) + np.count_nonzero(path, axis=1) * np.log(rows)
    slopes = path[criteria.argmin()]
    kept, _ = shrink(x[:, None], y, np.flatnonzero(slopes).tolist(), level)
    return np.where(np.isin(np.arange(len(x)), kept), slopes, 0)


def _path(x: Floats, y: Floats, alpha_min: float, max_iter: int) -> Floats:
    """The coefficients at each knot. scikit-learn expects unit variance, not unit length."""
    scale = np.sqrt(len(y))
    options = {"alpha_min": alpha_min, "max_iter": max_iter, "method": "lasso", "copy_X": False}
    return lars_path(x.T * scale, y * scale, **options)[2].T
