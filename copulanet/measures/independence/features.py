"""A variable's features for the partial-copula test: what its ranks say that the given do not."""

from dataclasses import dataclass

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel
from copulanet.measures.independence.regression import Regression, contrasts, polynomials
from copulanet.measures.independence.sample import Column
from copulanet.tables.ranks import level_ranks, rough_order

MAX_CATEGORIES = 13  # Of a tested variable. Past this, the rarest are pooled.
_CONTROLS = 8
_WEIGHTS = np.array([1, 1 / 2, 1 / 3, 1 / 3])
_CONTROL_RIDGE = 1e-4
_EXPLAINED = 1e-3  # A feature with less of its variance left adds nothing but error.
_DETERMINED = 1e-6  # A variable with less of its variance left is a function of those given.


@dataclass(frozen=True, eq=False)
class Features:
    """Uncorrelated rows of `values`, with mean zero and variances `weights`."""

    values: Floats
    weights: Floats


def marginal_features(column: Column) -> Features:
    """With nothing given: polynomials of the rank up to degree 4, or contrasts of categories."""
    values = _own_features(column, 4)
    weights = np.ones(len(values)) if column.categorical else 1 / np.arange(1, len(values) + 1)
    return Features(values * np.sqrt(weights, dtype=np.float32)[:, None], weights)


def _own_features(column: Column, degree: int) -> Floats:
    if column.categorical:
        return contrasts(column, MAX_CATEGORIES)
    by_level = polynomials(level_ranks(column.counts), column.counts, degree)
    return by_level.take(column.levels, axis=1)


@dataclass(frozen=True, eq=False)
class Response:
    """A variable, ready to be regressed on any conditioning set.

    `own` holds its features that no regression changes. A continuous variable has three more, from
    the rank of its residual. Ranking the residuals of a tied one would only rank its fitted values.
    """

    scores: Floats
    own: Floats
    weights: Floats

    @classmethod
    def of(cls, column: Column) -> Response:
        if column.categorical:
            own = _own_features(column, 0)
            return cls(own[0], own, np.ones(len(own)))
        scores = column.normal_scores().astype(np.float32)
        if column.is_tied:
            own = _own_features(column, 3)
            return cls(scores, own, _WEIGHTS[: len(own)])
        spread = np.sqrt(5) * (1.5 * (2 * column.mid_ranks() - 1) ** 2 - 0.5)
        return cls(scores, spread.astype(np.float32)[None], _WEIGHTS)

    def features(self, regression: Regression) -> Features:
        """The features, less what the regression and functions of the fitted value explain."""
        fitted = regression.fit(self.scores)
        residuals = self.scores - fitted
        if residuals @ residuals <= _DETERMINED * len(residuals):
            return Features(self.own[:0], self.weights[:0])
        raw = np.empty((_CONTROLS + len(self.weights), len(fitted)), np.float32)
        first_own = len(raw) - len(self.own)
        _legendre(_centred_ranks(fitted, rough_order(fitted)), raw[:_CONTROLS])
        if first_own > _CONTROLS:
            _legendre(_centred_ranks(residuals, rough_order(residuals)), raw[_CONTROLS:first_own])
        raw[first_own:] = self.own
        explained = regression.coefficients(raw)
        mixing, weights = _whitening(raw, explained, self.weights)
        values = mixing @ raw
        for row, coefficients in zip(values, mixing @ explained, strict=True):
            row -= coefficients @ regression.basis
        return Features(values, weights)


@kernel
def _centred_ranks(values: Floats, order: Ints) -> Floats:
    """Mid-ranks, scaled into (-1, 1)."""
    ranks, size, start = np.empty_like(values), len(values), 0
    for end in range(1, size + 1):
        if end == size or values[order[end]] != values[order[start]]:
            for at in range(start, end):
                ranks[order[at]] = (start + end) * (1 / size) - 1
            start = end
    return ranks


@kernel
def _legendre(x: Floats, out: Floats) -> None:
    """Fill `out` with Legendre polynomials from degree 1, of unit variance if x is uniform."""
    rows = len(x)
    lower = np.empty(rows, np.float32)
    for row in range(rows):
        lower[row], out[0, row] = 1, np.float32(3**0.5) * x[row]
    for k in range(1, len(out)):
        rise = np.float32(np.sqrt((2 * k + 1) * (2 * k + 3)) / (k + 1))
        fall = np.float32(k / (k + 1) * np.sqrt((2 * k + 3) / (2 * k - 1)))
        current, following = out[k - 1], out[k]
        for row in range(rows):
            following[row] = rise * x[row] * current[row] - fall * lower[row]
            lower[row] = current[row]


@kernel
def _whitening(raw: Floats, explained: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The combinations of `raw` whose residuals are uncorrelated, and their variances.

    This is Gram-Schmidt on the residuals' covariance. The controls come first and are dropped.
    """
    size, rows = raw.shape
    covariance, mixing = np.empty((size, size)), np.empty((size, size))
    for i in range(size):
        for j in range(i + 1):
            total = np.float32(0)
            for row in range(rows):
                total += raw[i, row] * raw[j, row]
            for term in range(explained.shape[1]):
                total -= explained[i, term] * explained[j, term]
            covariance[i, j] = covariance[j, i] = total / rows
            mixing[i, j] = mixing[j, i] = i == j
    kept, variances, count = np.empty((size, size), np.float32), np.empty(size), 0
    for i in range(size):
        is_control = i < _CONTROLS
        variance = covariance[i, i] + is_control * _CONTROL_RIDGE
        if variance < (_CONTROL_RIDGE / 2 if is_control else _EXPLAINED):
            continue
        for j in range(i + 1, size):
            slope = covariance[j, i] / variance
            for k in range(size):
                covariance[j, k] -= slope * covariance[i, k]
                mixing[j, k] -= slope * mixing[i, k]
        if not is_control:
            variances[count] = weights[i - _CONTROLS]
            for k in range(size):
                kept[count, k] = mixing[i, k] * np.sqrt(variances[count] / variance)
            count += 1
    return kept[:count], variances[:count]
