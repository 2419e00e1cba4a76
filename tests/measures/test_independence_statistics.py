"""Each statistic against its definition or a peer."""

from itertools import permutations

import numpy as np
import pytest
from scipy import stats
from scipy.special import digamma

from copulanet import independence_test, mutual_information
from copulanet.measures.independence import TESTS
from copulanet.measures.independence.regression import Regressions
from copulanet.measures.independence.sample import Sample
from copulanet.tables.columns import rank_table


def draw(rows: int, given: int) -> np.ndarray:
    rng = np.random.default_rng(given)
    return rng.normal(size=(rows, given + 2)) + 0.5 * rng.normal(size=(rows, 1))


def normal_scores(data: np.ndarray) -> np.ndarray:
    return stats.norm.ppf((stats.rankdata(data, axis=0) - 0.5) / len(data))


def statistic(data: np.ndarray, test: str) -> float:
    return independence_test(data, 0, 1, range(2, data.shape[1]), test).statistic


@pytest.mark.parametrize("given", range(4))
@pytest.mark.parametrize("decimals", [0, 9])
def test_gaussian_is_causal_learns_fisher_z_on_normal_scores(given, decimals):
    cit = pytest.importorskip("causallearn.utils.cit")
    data, others = draw(200, given).round(decimals), list(range(2, given + 2))
    expected = cit.CIT(normal_scores(data), "fisherz")(0, 1, others)
    assert independence_test(data, 0, 1, others, "gaussian").p_value == pytest.approx(expected)


def test_gaussian_ranks_the_complete_rows_of_each_request_anew():
    data, rng = draw(200, 3), np.random.default_rng(1)
    data[:, ::2] = data[:, ::2].round()
    data[:, :2][rng.random((200, 2)) < 0.2] = np.nan
    requests, expected = np.array(list(permutations(range(5), 3))), []
    for request in requests:
        rows = data[~np.isnan(data[:, request]).any(axis=1)][:, request]
        inverse = np.linalg.inv(np.cov(normal_scores(rows).T))
        correlation = -inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1])
        expected.append(np.sqrt(len(rows) - 4) * np.arctanh(correlation))
    assert TESTS["gaussian"].compute(rank_table(data), requests)[:, 0] == pytest.approx(expected)


def bernstein_density(data: np.ndarray, degree: int) -> np.ndarray:
    ranks = stats.rankdata(data, axis=0) - 1
    u, cells = (ranks + 1) / (len(data) + 2), ranks * degree // len(data)
    return stats.beta.pdf(u[:, None], cells + 1, degree - cells).prod(axis=2).mean(axis=1)


@pytest.mark.parametrize(("given", "degree"), [(0, 6), (1, 4), (2, 4)])
def test_divergences_follow_the_formula_on_bernstein_densities(given, degree):
    data = draw(120 if given else 180, given)
    xyz, xz, yz, z = (
        bernstein_density(np.delete(data, without, axis=1), degree)
        for without in ([], [1], [0], [0, 1])
    )
    inverse = xz * yz / (xyz * z)
    expected = {
        "hellinger": (1 - np.sqrt(inverse)) ** 2,
        "kl": -np.log(inverse),
        "chi2": (1 - inverse) ** 2 / inverse,
        "tv": np.abs(1 - inverse) / 2,
    }
    for test, terms in expected.items():
        assert statistic(data, test) == pytest.approx(terms.mean(), rel=1e-4)


def test_kl_on_tied_columns_is_their_mutual_information():
    data = draw(400, 1) > 0
    assert statistic(data, "kl") == pytest.approx(mutual_information(data, 0, 1, 2), rel=1e-4)


@pytest.mark.parametrize("given", [0, 2])
def test_kci_is_the_trace_of_residual_kernel_matrices(given):
    data, identity = draw(150, given), np.eye(150)
    scores = stats.zscore(normal_scores(data)) / (1.2 * np.sqrt(given or 1))

    def kernel(points):
        centre = identity - 1 / len(points)
        return centre @ np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / 2) @ centre

    residual = 1e-3 * np.linalg.inv(kernel(scores[:, 2:]) + 1e-3 * identity)
    xz, y = (
        residual @ kernel(points) @ residual
        for points in (np.c_[scores[:, 0], scores[:, 2:] / 2], scores[:, 1:2])
    )
    swapped = (
        residual @ kernel(points) @ residual
        for points in (np.c_[scores[:, 1], scores[:, 2:] / 2], scores[:, :1])
    )
    # The columns' canonical order decides which of the two is joined with Z.
    either = [np.vdot(xz, y) / 150, np.vdot(*swapped) / 150]
    assert any(statistic(data, "kci") == pytest.approx(each, rel=1e-2) for each in either)


@pytest.mark.parametrize("given", [0, 2])
def test_knn_is_frenzel_and_pompes_estimate(given):
    data = draw(150, given)
    ranks = stats.rankdata(data, axis=0)
    gaps = np.abs(ranks[:, None] - ranks)
    radius = np.sort(gaps.max(axis=2))[:, 15, None]
    xyz, xz, yz, z = (
        digamma((np.delete(gaps, without, axis=2).max(axis=2, initial=0) < radius).sum(axis=1))
        for without in ([], [1], [0], [0, 1])
    )
    assert statistic(data, "knn") == pytest.approx((xyz + z - xz - yz).mean())


def test_partial_copula_on_categories_is_pearsons_chi_square():
    rng = np.random.default_rng(0)
    x, y = rng.choice(list("abcd"), 400), rng.choice(list("pqr"), 400, p=[0.6, 0.3, 0.1])
    pearson = stats.chi2_contingency(stats.contingency.crosstab(x, y).count).statistic
    expected = stats.chi2.sf(pearson * 400 / 399, 6)
    assert independence_test({"x": x, "y": y}, "x", "y").p_value == pytest.approx(expected, 1e-4)


def test_regression_on_two_categories_gives_the_mean_of_each_cell():
    rng = np.random.default_rng(0)
    a, b, values = rng.choice(list("abc"), 300), rng.choice(list("pqrs"), 300), rng.random(300)
    regression = Regressions(Sample(rank_table({"a": a, "b": b}))).on([0, 1])
    means = [values[(a == i) & (b == j)].mean() for i, j in zip(a, b, strict=True)]
    np.testing.assert_allclose(regression.fit(values), means, atol=1e-3)
