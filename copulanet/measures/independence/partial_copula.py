"""The default test: are any features of X and Y correlated, once the given are regressed out?

Under conditional independence the product of two residual features has mean zero, whatever their
variances do. The statistic is the squared length of the sum of those products, and its null law is
a weighted sum of chi-squares whose weights are the eigenvalues of the products' covariance.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import chdtrc

from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel
from copulanet.measures.independence.base import NO_EVIDENCE, IndependenceTest, by_given
from copulanet.measures.independence.features import Features, Response, marginal_features
from copulanet.measures.independence.regression import Regression, Regressions
from copulanet.measures.independence.sample import Sample
from copulanet.measures.memory import memo
from copulanet.tables.ranks import RankedTable

Moments = tuple[float, float, float, float]  # The statistic, and the traces of V, V² and V³.

_PRIOR_ROWS = 10  # How many informative rows the variance under plain independence counts for.


class PartialCopulaTest(IndependenceTest):
    """The statistic is scaled to have mean 1 under conditional independence."""

    name = "partial_copula"
    identity = "2"
    max_given = 20
    takes_categories = True

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        per_row = (5e-9, 6e-8, 2e-7, 4e-7)[min(requests.shape[1] - 2, 3)]
        return np.full(len(requests), 1e-5 + per_row * table.rows)

    def answers(self, sample: Sample, requests: Ints) -> Floats:
        moments = _marginal if requests.shape[1] == 2 else _conditional
        statistic, first, second, third = np.array(list(moments(sample, requests))).T
        # Hall, Buckley and Eagleson's approximation: the chi-square with the same three cumulants.
        with np.errstate(invalid="ignore", divide="ignore"):
            scale = third / second
            freedom = second / (scale * scale)
            p_value = chdtrc(freedom, np.maximum((statistic - first) / scale + freedom, 0))
            answers = np.column_stack([statistic / first, p_value])
        return np.where(third[:, None] > 0, answers, NO_EVIDENCE)


def _marginal(sample: Sample, requests: Ints) -> Iterator[Moments]:
    """With nothing given, the covariance is known: it is diagonal."""

    def prepare(variable: int) -> tuple[Floats, list[float]]:
        features = marginal_features(sample.column(variable))
        return features.values, [float((features.weights**power).sum()) for power in (1, 2, 3)]

    prepared = memo(prepare, 16 * sample.rows)
    for x, y in requests.tolist():
        (left, a), (right, b) = prepared(x), prepared(y)
        sums = (left @ right.T).ravel()
        yield float(sums @ sums) / (sample.rows - 1), a[0] * b[0], a[1] * b[1], a[2] * b[2]


def _conditional(sample: Sample, requests: Ints) -> Iterator[Moments]:
    regressions = Regressions(sample)
    responses = memo(lambda variable: Response.of(sample.column(variable)), 16 * sample.rows)
    for given, pairs in by_given(requests):
        yield from _given_one_set(regressions.on(given), responses, pairs)


def _given_one_set(
    regression: Regression, responses: Callable[[int], Response], pairs: list[list[int]]
) -> Iterator[Moments]:
    def prepare(variable: int) -> Features:
        return responses(variable).features(regression)

    inflation = regression.inflation
    features = memo(prepare, 16 * len(inflation))
    for x, y in pairs:
        products, sums, variances, kurtoses = _products(
            features(x).values, features(y).values, inflation
        )
        yield _moments(sums, products @ products.T, variances, kurtoses, len(inflation))


@kernel
def _products(x: Floats, y: Floats, inflation: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Each inflated product of two features, and its sum before inflation.

    Also the variance of that sum and the product's kurtosis, were the features independent.
    """
    size, rows = len(x) * len(y), len(inflation)
    products = np.empty((size, rows), np.float32)
    sums, variances, kurtoses = np.empty(size), np.empty(size), np.empty(size)
    for i in range(len(x)):
        for j in range(len(y)):
            k, total = i * len(y) + j, np.float32(0)
            x2 = y2 = x4 = y4 = np.float32(0)
            for row in range(rows):
                a, b = x[i, row], y[j, row]
                products[k, row] = a * b * inflation[row]
                total += a * b
                x2, x4 = x2 + a * a, x4 + (a * a) * (a * a)
                y2, y4 = y2 + b * b, y4 + (b * b) * (b * b)
            sums[k], variances[k] = total, x2 / rows * y2
            kurtoses[k] = x4 / rows * y4 * rows / variances[k] ** 2
    return products, sums, variances, kurtoses


@kernel
def _moments(
    sums: Floats, covariance: Floats, variances: Floats, kurtoses: Floats, rows: int
) -> Moments:
    size = len(sums)
    for k in range(size):
        # Two rare values may never meet in the sample, which then shows almost no variance.
        doubt = _PRIOR_ROWS / (_PRIOR_ROWS + rows / kurtoses[k])
        covariance[k, k] += doubt * max(variances[k] - covariance[k, k], 0.0)
    statistic = first = second = third = 0.0
    for i in range(size):
        statistic += sums[i] ** 2
        first += covariance[i, i]
        for j in range(size):
            square = 0.0
            for k in range(size):
                square += np.float64(covariance[i, k]) * covariance[j, k]
            second += np.float64(covariance[i, j]) ** 2
            third += square * covariance[i, j]
    return statistic, first, second, third
