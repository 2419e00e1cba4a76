"""The Dirichlet copula (thesis, section 6.3), whose support is only a part of the cube."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincinv, betaln, gammaln, xlog1py, xlogy

from copulanet.arrays import Floats
from copulanet.copulas.base import Copula, inside
from copulanet.errors import InputError


class DirichletCopula(Copula):
    """The copula of all but the last of the shares of a Dirichlet law with parameters `alpha`."""

    def __init__(self, alpha: ArrayLike) -> None:
        self.alpha = np.array(alpha, dtype=float)
        if self.alpha.ndim != 1 or len(self.alpha) < 3 or not (self.alpha > 0).all():
            raise InputError("Alpha holds a positive number for each variable, and one more.")
        self._others = self.alpha.sum() - self.alpha

    @property
    def width(self) -> int:
        return len(self.alpha) - 1

    def log_density(self, u: ArrayLike) -> Floats:
        shares = self._shares(self._points(u))
        rest = 1 - shares.sum(axis=1)
        a, b = self.alpha[:-1], self._others[:-1]
        joint = gammaln(self.alpha.sum()) - gammaln(self.alpha).sum()
        joint += xlogy(self.alpha[-1] - 1, np.where(rest > 0, rest, 1))
        margins = (xlog1py(b - 1, -shares) - betaln(a, b)).sum(axis=1)
        return np.where(rest > 0, joint - margins, -np.inf)

    def conditional_cdf(self, u: ArrayLike, given: ArrayLike) -> Floats:
        k, rest = self._left_over(given)
        share = betaincinv(self.alpha[k], self._others[k], inside(u))
        fraction = share / np.maximum(rest, share)
        return betainc(self.alpha[k], self.alpha[k + 1 :].sum(), fraction)

    def conditional_quantile(self, p: ArrayLike, given: ArrayLike) -> Floats:
        """Where `given` is outside the support, nothing is left to share, and the quantile is 0."""
        k, rest = self._left_over(given)
        fraction = betaincinv(self.alpha[k], self.alpha[k + 1 :].sum(), inside(p))
        return betainc(self.alpha[k], self._others[k], rest * fraction)

    def _left_over(self, given: ArrayLike) -> tuple[int, Floats]:
        points = self._given(given)
        return points.shape[1], np.maximum(1 - self._shares(points).sum(axis=1), 0)

    def _shares(self, u: Floats) -> Floats:
        return betaincinv(self.alpha[: u.shape[1]], self._others[: u.shape[1]], u)
