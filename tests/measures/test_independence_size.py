"""P-values are true: a null is rejected about as often as the level says."""

import numpy as np
import pytest
from scipy import stats

from copulanet import independence_test
from copulanet.measures.independence.calibration import tail_probability
from copulanet.measures.independence.permutation import LocalPermutations, Resampler
from copulanet.measures.independence.sample import Sample
from copulanet.tables.columns import rank_table


def nonlinear(rng, rows):
    a, b, z, w = rng.normal(size=(4, rows))
    scale = np.exp(z / 2)
    return {"x": np.sin(2 * z) + w + scale * a, "y": z * w + z**2 + scale * b, "z": z, "w": w}


def tied(rng, rows):
    a, b, z, w = rng.normal(size=(4, rows))
    w = np.maximum(w, 0)
    return {"x": z + w + a > 0, "y": (z + w + b).round(), "z": z, "w": w}


def categories(rng, rows):
    z, w = rng.integers(5, size=rows), rng.normal(size=rows)
    x = (rng.gumbel(size=(3, rows)) + np.array([z % 2, w, z == 2])).argmax(axis=0)
    y = z % 2 + w + rng.normal(size=rows)
    return {"x": np.array(list("abc"))[x], "y": y, "z": np.array(list("pqrst"))[z], "w": w}


def rare(rng, rows):
    x, y, z, w = rng.random((4, rows))
    return {"x": x < 0.05, "y": y < 0.05, "z": z, "w": w}


@pytest.mark.parametrize(
    ("test", "null"),
    [
        *(("partial-copula", null) for null in (nonlinear, tied, categories, rare)),
        *((test, null) for test in ("hellinger", "kci", "knn") for null in (nonlinear, tied)),
    ],
)
def test_a_true_null_is_seldom_rejected(test, null):
    rng, draws = np.random.default_rng(0), 100
    results = [independence_test(null(rng, 300), "x", "y", ["z", "w"], test) for _ in range(draws)]
    p_values = np.array([result.p_value for result in results])
    assert (p_values < 0.05).sum() <= stats.binom.isf(0.001, draws, 0.05)
    assert 0.35 < p_values.mean() < 0.7


@pytest.mark.parametrize("test", ["partial-copula", "hellinger", "kci", "knn"])
def test_dependence_without_correlation_is_found(test):
    a, b, z = np.random.default_rng(0).normal(size=(3, 600))
    data = {"x": z / 2 + a, "y": z / 2 + a**2 + b, "z": z}
    assert independence_test(data, "x", "y", "z", test).p_value < 1e-3


def test_partial_copula_finds_a_category_that_shifts_a_variable():
    data = categories(np.random.default_rng(0), 400)
    data["y"] += data["x"] == "c"
    assert independence_test(data, "x", "y", ["z", "w"]).p_value < 1e-4


@pytest.mark.parametrize("freedom", [3, 30])
def test_the_fitted_tail_holds_below_one_over_the_number_of_copies(freedom):
    values = np.random.default_rng(0).chisquare(freedom, size=(10_000, 49))
    p_values = np.array([tail_probability(row[0], row[1:]) for row in values])
    assert 0.03 < (p_values < 0.05).mean() < 0.065
    assert (p_values < 0.002).mean() < 0.004


def test_copies_keep_the_dependence_on_what_is_given_and_lose_the_rest():
    a, *z = np.random.default_rng(0).normal(size=(4, 1000))
    x = sum(z) + a
    copies = LocalPermutations(Resampler(Sample(rank_table(np.c_[x, *z]))), [1, 2, 3]).ranks(
        0, 0, 9
    )
    assert (np.sort(copies) == np.arange(1000)).all()
    assert (copies[0] == stats.rankdata(x) - 1).all()
    with_z, with_noise = ([np.corrcoef(copy, v)[0, 1] for copy in copies] for v in (sum(z), a))
    assert with_z[1:] == pytest.approx([with_z[0]] * 8, abs=0.02)
    assert np.mean(with_noise[1:]) < with_noise[0] / 3
