from math import log

import numpy as np
import pandas as pd
import pytest
from scipy.special import digamma
from scipy.stats import rankdata
from sklearn.metrics import mutual_info_score

import copulanet as cn
from copulanet.measures.pairwise.estimators import ESTIMATORS


def information(data, estimator, **settings):
    """The estimate for the first two columns. A ranking leaves out what is not above zero."""
    ranking = cn.infer_network(data, "relevance", estimator=estimator, threshold=0, **settings)
    first, second = pd.DataFrame(data).columns[:2]
    return ranking.weight[(ranking.source == first) & (ranking.target == second)].sum()


def correlated(rows, correlation):
    covariance = [[1, correlation], [correlation, 1]]
    return np.random.default_rng(0).multivariate_normal([0, 0], covariance, rows)


def ring(rows):
    z, x, y = np.random.default_rng(0).random((3, rows))
    return pd.DataFrame(
        {"x": np.sin(np.pi * z) + 0.1 * x, "y": np.cos(np.pi * z) + 0.1 * y, "z": z}
    )


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("correlation", [0, 0.6])
def test_each_estimator_nears_the_gaussian_closed_form(estimator, correlation):
    found = information(correlated(20_000, correlation), estimator)
    assert found == pytest.approx(-log(1 - correlation**2) / 2, abs=0.025)


@pytest.mark.parametrize("estimator", sorted(ESTIMATORS.keys() - {"gaussian"}))
def test_the_ring_has_information_without_correlation(estimator):
    frame = ring(1000)
    assert abs(frame.x.corr(frame.y)) < 0.1
    assert information(frame, "gaussian") < 0.01
    assert information(frame, estimator) > 0.5


def test_the_ring_is_independent_given_its_angle():
    edges = cn.infer_network(ring(1000), "pairwise", test="partial-copula", edges=True)
    assert sorted(map(sorted, zip(edges.source, edges.target, strict=True))) == [
        ["x", "z"],
        ["y", "z"],
    ]


@pytest.mark.parametrize("decimals", [0, 8])
def test_bins_match_a_histogram(decimals):
    x, y = np.round(3 * np.exp(correlated(500, 0.7) / 2), decimals).T
    expected = mutual_info_score(None, None, contingency=np.histogram2d(x, y, 7)[0])
    assert information(np.c_[x, y], "bins", bins=7) == pytest.approx(expected)


@pytest.mark.parametrize("rows", [10, 64, 333])
def test_knn_matches_kraskovs_formula_on_all_distances(rows):
    data = correlated(rows, 0.9)
    dx, dy = (np.abs(ranks - ranks[:, None]) for ranks in rankdata(data, axis=0).T)
    radii = np.sort(np.maximum(dx, dy))[:, [3]]
    inside = digamma((dx < radii).sum(axis=1)) + digamma((dy < radii).sum(axis=1))
    assert information(data, "knn") == pytest.approx(digamma(3) + digamma(rows) - inside.mean())


def test_adaptive_matches_a_recursive_partition():
    def leaves(points, depth):
        quadrants = (points * 2 ** (depth + 1)).astype(int) % 2 @ [1, 2]
        counts, share = np.bincount(quadrants, minlength=4), len(points) / 1024
        if depth < 2 or (depth < 5 and counts.var() * 4 > 11.345 * counts.mean()):
            return sum(leaves(points[quadrants == k], depth + 1) for k in range(4))
        return share * log(share * 4**depth) if share else 0

    frame = ring(1024)[["x", "y"]]
    expected = leaves((rankdata(frame, axis=0) - 1) / 1024, 0)
    assert information(frame, "adaptive") == pytest.approx(expected)


def test_bernstein_is_the_information_of_a_single_question():
    data = correlated(500, 0.5)
    assert information(data, "bernstein") == pytest.approx(cn.mutual_information(data, 0, 1))


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_zeros_in_sorted_rows_are_no_dependence(estimator):
    rng = np.random.default_rng(0)
    data = rng.random((2000, 2)) * (rng.random((2000, 2)) < 0.1)
    assert information(data[np.lexsort(data.T)], estimator) < 0.05
