"""Neighbourhood selection (Meinshausen and Bühlmann 2006): a lasso for each target."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import lars_path, lasso_path

from copulanet.arrays import Floats
from copulanet.measures.normal_scores import source_scores, unit_column
from copulanet.tables.ranks import RankedTable
from copulanet.undirected.blanket import shrink
from copulanet.undirected.regressions import Regression, without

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
        x, y = without(source_scores(table, sources), target), unit_column(table, target)
        # scikit-learn expects a column of unit variance for each source, not a row of unit length.
        design = x.T * np.sqrt(table.rows), y * np.sqrt(table.rows)
        if self.penalty:
            slopes = lasso_path(*design, alphas=[self.penalty], tol=1e-9, max_iter=10**5)[1][:, 0]
            return np.abs(slopes)
        slopes, weights = _by_bic(*design), np.zeros(len(x))
        kept, _ = shrink(x[:, None], y, np.flatnonzero(slopes).tolist(), self.level)
        weights[kept] = np.abs(slopes[kept])
        return weights


def _by_bic(x: Floats, y: Floats) -> Floats:
    rows = len(y)
    # Below this penalty nearly every source would enter by chance.
    limits = {"alpha_min": 0.1 / np.sqrt(rows), "max_iter": min(MAX_STEPS, rows // 3)}
    path = lars_path(x, y, method="lasso", **limits)[2].T
    used = np.flatnonzero(path.any(axis=0))
    misfits = ((y - path[:, used] @ x.T[used]) ** 2).sum(axis=1)
    criteria = rows * np.log(misfits + 1e-12) + np.count_nonzero(path, axis=1) * np.log(rows)
    return path[criteria.argmin()]
