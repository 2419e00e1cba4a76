"""The Gaussian and Student copulas (thesis, section 6.3)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln, ndtr, ndtri, stdtr, stdtrit

from copulanet.arrays import Floats
from copulanet.copulas.base import Copula, inside, rank_sample
from copulanet.copulas.correlation import kendall_correlation
from copulanet.errors import InputError
from copulanet.tables.columns import Data
from copulanet.tables.ranks import mid_ranks


class EllipticalCopula(Copula):
    """A copula that a correlation matrix defines. A Student law of infinite `df` is normal."""

    df = np.inf

    def __init__(self, correlation: ArrayLike) -> None:
        self.correlation = matrix = np.atleast_2d(np.array(correlation, dtype=float))
        if not (
            matrix.shape == matrix.T.shape
            and np.abs(matrix - matrix.T).max() < 1e-5
            and np.abs(matrix.diagonal() - 1).max() < 1e-5
            and np.linalg.eigvalsh(matrix)[0] > 0
        ):
            raise InputError("A correlation matrix is positive definite, with 1 on its diagonal.")
        self._factor = np.linalg.cholesky(matrix)
        self._inverse = np.linalg.inv(self._factor)

    @property
    def width(self) -> int:
        return len(self.correlation)

    def conditional_cdf(self, u: ArrayLike, given: ArrayLike) -> Floats:
        location, scale = self.regress(self._quantile(given := self._given(given)))
        return self._cdf((self._quantile(inside(u)) - location) / scale, given.shape[1])

    def conditional_quantile(self, p: ArrayLike, given: ArrayLike) -> Floats:
        location, scale = self.regress(self._quantile(given := self._given(given)))
        return self._cdf(location + scale * self._quantile(inside(p), given.shape[1]))

    def _cdf(self, x: Floats, given: int = 0) -> Floats:
        """Of one variable, standardised, once so many others are given."""
        return ndtr(x) if self.df == np.inf else stdtr(self.df + given, x)

    def _quantile(self, p: Floats, given: int = 0) -> Floats:
        return ndtri(p) if self.df == np.inf else stdtrit(self.df + given, p)

    def kendall_tau(self) -> Floats:
        """Kendall's tau of each pair of variables."""
        return 2 / np.pi * np.arcsin(self.correlation)

    def _whiten(self, x: Floats) -> Floats:
        return np.dot(self._inverse[: x.shape[1], : x.shape[1]], x.T).T

    def regress(self, x: Floats) -> tuple[Floats, Floats | float]:
        """The next variable's location and scale given `x`, on the scale of the law itself."""
        white, k = self._whiten(x), x.shape[1]
        return np.dot(self._factor[k, :k], white.T), self._factor.item(k, k)


class GaussianCopula(EllipticalCopula):
    """The copula of a multivariate normal law.

    >>> copula = GaussianCopula([[1, 0.6], [0.6, 1]])
    >>> copula.density([0.5, 0.5])  # 1 / sqrt(1 - 0.6²)
    array([1.25])
    """

    @classmethod
    def fit(cls, data: Data) -> Self:
        """Take the correlations from Kendall's tau. The columns may have any margins."""
        return cls(kendall_correlation(rank_sample(data).levels))

    def log_density(self, u: ArrayLike) -> Floats:
        z = ndtri(self._points(u))
        return (z**2 - self._whiten(z) ** 2).sum(axis=1) / 2 - np.log(self._factor.diagonal()).sum()

    def spearman_rho(self) -> Floats:
        """Spearman's rho of each pair of variables."""
        return 6 / np.pi * np.arcsin(self.correlation / 2)

    def tail_dependence(self) -> Floats:
        """Zero for every pair: Gaussian extremes are independent in the limit."""
        return np.eye(self.width)


class StudentCopula(EllipticalCopula):
    """The copula of a multivariate Student law with `df` degrees of freedom."""

    def __init__(self, correlation: ArrayLike, df: float) -> None:
        super().__init__(correlation)
        if not 0 < df < np.inf:
            raise InputError(f"The degrees of freedom must be positive and finite, not {df}.")
        self.df = df

    @classmethod
    def fit(cls, data: Data) -> Self:
        """Take the correlations from Kendall's tau, then the likeliest `df` from 1 to 100."""
        from scipy.optimize import minimize_scalar  # Slow to import, and needed only here.

        levels = rank_sample(data).levels
        correlation, u = kendall_correlation(levels), np.transpose([*map(mid_ranks, levels)])
        best = minimize_scalar(
            lambda log_df: -cls(correlation, np.exp(log_df)).log_density(u).mean(),
            bounds=(0, np.log(100)),
            options={"xatol": 0.01},
        )
        return cls(correlation, float(np.exp(best.x)))

    def log_density(self, u: ArrayLike) -> Floats:
        t = stdtrit(self.df, self._points(u))
        joint = student_log_density((self._whiten(t) ** 2).sum(axis=1), self.df, self.width)
        margins = student_log_density(t**2, self.df, 1).sum(axis=1)
        return joint - margins - np.log(self._factor.diagonal()).sum()

    def tail_dependence(self) -> Floats:
        """For each pair, the limit of the chance that one is extreme given that the other is."""
        ratio = (1 - self.correlation) / (1 + self.correlation)
        return 2 * stdtr(self.df + 1, -np.sqrt((self.df + 1) * np.maximum(ratio, 0)))

    def regress(self, x: Floats) -> tuple[Floats, Floats]:
        """Given k variables, the next is Student with `df` + k degrees of freedom."""
        (location, scale), white = super().regress(x), self._whiten(x)
        distance = np.einsum("ij,ij->i", white, white)
        return location, scale * np.sqrt((self.df + distance) / (self.df + x.shape[1]))


def student_log_density(distance: Floats, df: float, width: int) -> Floats:
    """The log density of the uncorrelated Student law, at a squared distance from its centre."""
    power, constant = (df + width) / 2, gammaln(df / 2) + width * np.log(np.pi * df) / 2
    return gammaln(power) - constant - power * np.log1p(distance / df)
