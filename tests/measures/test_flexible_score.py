from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import entr, ndtr

from copulanet import Knowledge, arithmetic
from copulanet.measures.scores.flexible import noise
from copulanet.measures.scores.flexible.score import AdditiveScore, FlexibleScore
from copulanet.search.candidates import all_candidates
from copulanet.search.families import pack
from copulanet.tables.screening import screen
from tests.oracles import untidy_table

ROWS = 20_000
# Quantiles of the normal law, over which a mean is an integral.
GRID = stats.norm.ppf((np.arange(2000) + 0.5) / 2000)
NORMAL_ENTROPY = stats.norm.entropy()


def scorer(**columns):
    """From the names of some parents, to the score of y with them, in nats a row."""
    table = screen(pd.DataFrame(columns)).table
    candidates, child = all_candidates(table.width, Knowledge()), table.names.index("y")
    fit = FlexibleScore().prepare(table, candidates)
    return lambda parents: (
        fit(child, pack(list(map(table.names.index, parents)), candidates[child]))[0] / table.rows
    )


def normals(count, rows=ROWS):
    return np.random.default_rng(0).normal(size=(count, rows))


def near(information):
    """Sampling error and the price of a few parameters are each about 0.005 nats a row."""
    return pytest.approx(information, abs=0.015, rel=0.03)


def mixture_entropy(density, reach=40):
    """The entropy of y, whose density given a standard normal x is `density(y, x)`."""
    y, step = np.linspace(-reach, reach, 4001, retstep=True)
    return entr(density(y[:, None], GRID[2::5]).mean(axis=1)).sum() * step


def discrete_information(chances):
    """I(x; y), from the chance of each y (down) at equally likely values of x (across)."""
    return entr(np.mean(chances, axis=1)).sum() - entr(chances).sum(axis=0).mean()


def test_the_fast_exponential_is_accurate_and_clipped():
    x = np.linspace(-70, 70, 2001, dtype=np.float32)
    expected = np.exp(x.astype(float).clip(-60, 60))
    np.testing.assert_allclose([arithmetic.exp(each) for each in x], expected, rtol=3e-6)


def test_the_fast_logarithm_is_accurate():
    x = np.float32([*np.geomspace(1e-30, 1e30, 1001), *np.linspace(0.5, 2, 1001)])
    expected = np.log(x.astype(float))
    np.testing.assert_allclose([arithmetic.log(each) for each in x], expected, rtol=1e-6)


def test_the_fast_normal_tail_is_accurate():
    z = np.linspace(-7, 7, 701, dtype=np.float32)
    tails = [noise._upper_tail(each, noise._normal_density(each)) for each in z]
    np.testing.assert_allclose(tails, ndtr(-z.astype(float)), rtol=0, atol=5e-7)
    np.testing.assert_allclose(tails, ndtr(-z.astype(float)), rtol=0.01)


@pytest.mark.parametrize("length", [1, 7, 1024, 2500])
@pytest.mark.parametrize("shape", [(1, 1), (3, 4), (7, 2), (10, 13)])
def test_cross_products_are_added_as_a_matrix_product_would(shape, length):
    left, right = np.split(normals(sum(shape), 2600).astype(np.float32), shape[:1])
    sums = np.ones(shape)
    arithmetic.add_cross_products(left, right, length, False, sums)
    expected = 1 + left[:, :length].astype(float) @ right[:, :length].T
    np.testing.assert_allclose(sums, expected, atol=1e-3)


def test_a_cross_product_is_rounded_alike_whatever_is_beside_it():
    values, whole = normals(11, 1500).astype(np.float32), np.zeros((11, 11))
    arithmetic.add_cross_products(values, values, 1500, True, whole)
    arithmetic.mirror_lower(whole)
    for a, b in np.ndindex(whole.shape):
        alone = np.zeros((1, 1))
        arithmetic.add_cross_products(values[[a]], values[[b]], 1500, False, alone)
        assert alone[0, 0] == whole[a, b]


@pytest.mark.parametrize("slope", [0.2, 1, 5])
def test_a_linear_gaussian_family_scores_its_information(slope):
    a, b, e = normals(3)
    score = scorer(a=a, b=b, y=slope * (a - b) + e)
    assert score("") == 0
    assert score("ab") == near(np.log1p(2 * slope**2) / 2)
    assert score("a") == near(np.log1p(slope**2 / (1 + slope**2)) / 2)


def test_an_effect_on_the_spread_alone_scores_its_information():
    x, e = normals(2)
    entropy = mixture_entropy(lambda y, x: stats.norm.pdf(y, scale=np.exp(x / 2)))
    assert scorer(x=x, y=np.exp(x / 2) * e)("x") == near(entropy - NORMAL_ENTROPY)


@pytest.mark.parametrize("cuts", [[0], [2], [-1, 0, 0.5, 2]], ids=str)
def test_a_probit_family_scores_its_information(cuts):
    x, e = normals(2)
    chances = np.diff(ndtr(np.array([-np.inf, *cuts, np.inf])[:, None] - GRID), axis=0)
    assert scorer(x=x, y=np.digitize(x + e, cuts))("x") == near(discrete_information(chances))


def test_a_family_of_categories_scores_its_information():
    rng = np.random.default_rng(0)
    chances, x = rng.dirichlet(np.ones(4), size=5).T, rng.integers(5, size=ROWS)
    y = (rng.random(ROWS) > chances.cumsum(axis=0)[:-1, x]).sum(axis=0)
    score = scorer(x=np.array(list("abcde"))[x], y=np.array(list("wxyz"))[y])
    assert score("x") == near(discrete_information(chances))


@pytest.mark.parametrize("curve", [np.square, lambda x: 2 * np.sin(2 * x)], ids=["bowl", "wave"])
def test_a_non_monotone_effect_scores_its_information(curve):
    x, e = normals(2)
    entropy = mixture_entropy(lambda y, x: stats.norm.pdf(y - curve(x)))
    assert scorer(x=x, y=curve(x) + e)("x") == near(entropy - NORMAL_ENTROPY)


def test_an_interaction_scores_its_information():
    a, b, e = normals(3)
    entropy = mixture_entropy(lambda y, a: stats.norm.pdf(y, scale=np.hypot(a, 1)))
    assert scorer(a=a, b=b, y=a * b + e)("ab") == near(entropy - NORMAL_ENTROPY)


def test_a_family_with_heavy_tails_scores_its_information():
    x, law = normals(1)[0], stats.t(3)
    entropy = mixture_entropy(lambda y, x: law.pdf(y - x), reach=200)
    assert scorer(x=x, y=x + law.rvs(ROWS, random_state=1))("x") == near(entropy - law.entropy())


def test_a_bimodal_child_scores_its_information():
    def density(e):
        return (stats.norm.pdf(e, -1, 0.3) + stats.norm.pdf(e, 1, 0.3)) / 2

    x, e, side = normals(3)
    information = mixture_entropy(lambda y, x: density(y - x)) - mixture_entropy(
        lambda y, x: density(y + 0 * x)
    )
    assert scorer(x=x, y=x + np.sign(side) + 0.3 * e)("x") == near(information)


def test_whether_a_child_is_zero_and_how_large_it_is_may_have_different_parents():
    a, b, e, f = normals(4)
    score = scorer(a=a, b=b, y=np.where(a + e > 0, np.exp(b + f), 0))
    whether, how_large = discrete_information([ndtr(GRID), ndtr(-GRID)]), np.log(2) / 4
    assert score("a") == near(whether)
    assert score("ab") == near(whether + how_large)


@pytest.mark.parametrize("gappy", "xy")
def test_a_gap_loses_the_information_of_its_own_row_and_family_only(gappy):
    x, other, e, chance = normals(4)
    columns = {"x": x, "y": x + e, "z": np.where(other > 0, other, np.nan)}
    columns[gappy] = np.where(ndtr(chance) < 0.3, np.nan, columns[gappy])
    score = scorer(**columns)
    assert score("x") == near(0.7 * np.log(2) / 2)
    assert score("xz") < score("x")


def test_that_a_parent_is_missing_can_itself_inform():
    x, e, chance = normals(3)
    entropy = mixture_entropy(lambda y, chance: stats.norm.pdf(y - np.sign(chance)))
    score = scorer(x=np.where(chance > 0, np.nan, x), y=np.sign(chance) + e)
    assert score("x") == near(entropy - NORMAL_ENTROPY)


@pytest.mark.parametrize("rows", [100, 2000])
def test_a_needless_parent_of_any_kind_costs_more_than_it_gains(rows):
    x, e = normals(2, rows)
    needless = untidy_table(rows, seed=1)
    score = scorer(x=x, y=x + e, **needless)
    for name in needless:
        assert score([name]) < 0
        assert score(["x", name]) < score("x")


@pytest.mark.parametrize("score", [FlexibleScore(), AdditiveScore()], ids=lambda s: s.identity)
def test_a_score_depends_neither_on_the_candidates_nor_on_earlier_questions(score):
    table, twin = screen(untidy_table()).table, screen(untidy_table()).table
    candidates = all_candidates(table.width, Knowledge())
    families = [
        (child, parents)
        for child, others in enumerate(candidates)
        for size in (1, 2, 6)
        for parents in combinations(others, size)
    ]

    def ask(fit, families):
        return [fit(child, pack(parents, candidates[child])) for child, parents in families]

    forward = ask(score.prepare(table, candidates), families)
    backward = ask(score.prepare(twin, candidates), families[::-1])
    np.testing.assert_equal(forward, backward[::-1])
    for (child, parents), (value, prospects) in zip(families, forward, strict=True):
        fit = score.prepare(table, (parents,) * table.width)
        assert fit(child, pack(parents, parents))[0] == value
        assert np.isfinite([value, *prospects]).all()
