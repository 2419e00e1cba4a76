"""Regression on a conditioning set, by tensor products of orthonormal polynomials of its ranks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from heapq import heappop, heappush
from math import sqrt

import numpy as np
from scipy.linalg.blas import strmm
from scipy.linalg.lapack import spotrf, strtri
from scipy.special import ndtri

from copulanet.arithmetic import add_cross_products
from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel
from copulanet.measures.independence.sample import Column, Sample
from copulanet.measures.memory import memo
from copulanet.tables.ranks import level_ranks

MAX_CATEGORIES = 300  # Of a conditioning variable. Past this, the rarest are pooled.
_MAX_DEGREE = 40
_MAX_TERMS = 400
_RIDGE = 1e-5


@dataclass(frozen=True, eq=False)
class Regression:
    """`basis` has a row per term, and is orthonormal but for the directions that a ridge damps."""

    basis: Floats

    def fit(self, values: Floats) -> Floats:
        return (values @ self.basis.T) @ self.basis

    def coefficients(self, values: Floats) -> Floats:
        """For a few rows of `values`. BLAS would spend longer on copying the basis."""
        sums = np.zeros((len(values), len(self.basis)))
        add_cross_products(values, self.basis, values.shape[1], False, sums)
        return sums.astype(np.float32)

    @cached_property
    def inflation(self) -> Floats:
        """For each row, the factor that undoes the shrinking of its residual by its leverage."""
        leverage = np.einsum("ij,ij->j", self.basis, self.basis)
        return 1 / np.sqrt(np.maximum(1 - leverage, 0.05))


class Regressions:
    """Builds the regression on any conditioning set of a sample, reusing each variable's terms."""

    def __init__(self, sample: Sample) -> None:
        rows = sample.rows
        degree = min(int(2 * rows ** (1 / 3)) + 1, _MAX_DEGREE)
        self._budget = min(int(2.6 * sqrt(rows)), rows // 3, _MAX_TERMS)

        def terms(variable: int) -> tuple[Floats, bool]:
            column = sample.column(variable)
            if column.categorical:
                return contrasts(column, min(MAX_CATEGORIES, rows // 3)), True
            is_shared = len(column.counts) == rows <= 50_000
            curves = _untied_curves(rows, degree) if is_shared else _curves(column.counts, degree)
            return curves.take(column.levels, axis=1), False

        self._terms = memo(terms, 4 * rows * degree)

    def on(self, given: Sequence[int]) -> Regression:
        factors, categorical = zip(*map(self._terms, given), strict=True)
        recipe = _recipe(tuple(map(len, factors)), categorical, self._budget)
        products = np.empty((len(recipe) + 1, factors[0].shape[1]), np.float32)
        products[0] = 1
        for position, factor in enumerate(factors):
            _multiply(recipe, position, factor, products)
        return Regression(_orthonormalise(products))


def contrasts(column: Column, most: int) -> Floats:
    """Orthonormal contrasts of each category against all rarer ones, for at most `most` groups."""
    order = np.argsort(-column.counts, kind="stable")
    size = min(len(order), most) - 1
    own = column.counts[order[:size], None]
    rarer = len(column.levels) - np.cumsum(own, axis=0)
    place, step = np.argsort(order), np.arange(size)[:, None]
    values = (place == step) / own - (place > step) / rarer
    values *= np.sqrt(len(column.levels) / (1 / own + 1 / rarer))
    return values.astype(np.float32).take(column.levels, axis=1)


def _curves(counts: Ints, degree: int) -> Floats:
    # The squashed normal score resolves the tails, where ranks crowd a steep function together.
    return polynomials(np.tanh(0.35 * ndtri(level_ranks(counts))), counts, degree)


@lru_cache(4)
def _untied_curves(rows: int, degree: int) -> Floats:
    return _curves(np.ones(rows, np.intp), degree)


def polynomials(points: Floats, counts: Ints, degree: int) -> Floats:
    """Degrees 1 upward at distinct `points`, orthonormal when each is held by `counts` rows."""
    roots = np.sqrt(counts / counts.sum())
    vectors = np.empty((min(degree + 1, len(points)), len(points)))
    vectors[0] = roots
    for k in range(1, len(vectors)):
        # Against all lower degrees: the three-term recurrence drifts when one point is heavy.
        vector = points * vectors[k - 1]
        vector -= (vectors[:k] @ vector) @ vectors[:k]
        vectors[k] = vector / sqrt(vector @ vector)
    return (vectors[1:] / roots).astype(np.float32)


@lru_cache(256)
def _recipe(sizes: tuple[int, ...], categorical: tuple[bool, ...], budget: int) -> Ints:
    """The products of least total degree^0.8, each as (earlier product, variable, its term).

    Product 0 is the constant. Every contrast of a category has degree 1, and is kept even past
    the budget, as is the first degree of each other variable.
    """
    candidates: list[tuple[float, int, int, int, float]] = []

    def offer(parent: int, position: int, term: int, base: float) -> None:
        if term < sizes[position]:
            cost = base + (1 if categorical[position] else (term + 1) ** 0.8)
            heappush(candidates, (round(cost, 9), parent, position, term, base))

    for position in range(len(sizes)):
        offer(0, position, 0, 0.0)
    steps: list[tuple[int, int, int]] = []
    while candidates and (len(steps) + 1 < budget or candidates[0][0] <= 1):
        cost, parent, position, term, base = heappop(candidates)
        steps.append((parent, position, term))
        offer(parent, position, term + 1, base)
        for later in range(position + 1, len(sizes)):
            offer(len(steps), later, 0, cost)
    return np.array(steps, dtype=np.int64).reshape(-1, 3)


@kernel
def _multiply(recipe: Ints, position: int, factor: Floats, products: Floats) -> None:
    """Fill the products whose last variable is the one at `position`."""
    for step in range(len(recipe)):
        if recipe[step, 1] == position:
            parent, term = products[recipe[step, 0]], factor[recipe[step, 2]]
            product = products[step + 1]
            for row in range(len(product)):
                product[row] = parent[row] * term[row]


def _orthonormalise(products: Floats) -> Floats:
    """Multiply, in place, by the inverse Cholesky factor of the Gram matrix with a ridge."""
    gram = products @ products.T
    # A product can vanish on the sample, so none is damped less than a term of unit variance.
    scale = np.diag(np.maximum(gram.diagonal(), products.shape[1]))
    ridge, failed = _RIDGE, True
    while failed:  # Rounding can outweigh the ridge when variables are copies of each other.
        factor, failed = spotrf(gram + ridge * scale)
        ridge *= 10
    return strmm(1.0, strtri(factor)[0], products.T, side=1, overwrite_b=True).T
