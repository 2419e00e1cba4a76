import numpy as np
import pytest
from scipy import stats

from copulanet.model.marginals import Levels, Scale, fit_marginal
from copulanet.model.scores import normal_log_mass, to_scores

SMOOTH = {
    "uniform": stats.uniform(3, 2),
    "normal": stats.norm(-1e6, 1e-2),
    "log-normal": stats.lognorm(2),
    "exponential": stats.expon(scale=1e-9),
    "cauchy": stats.cauchy(),
    "arcsine": stats.beta(0.5, 0.5),
}
AWKWARD = {
    "zeros": lambda z: np.maximum(z - 0.5, 0),
    "capped": lambda z: np.minimum(z, 1),
    "a mass inside": lambda z: np.where(np.abs(z) < 0.3, 0, z),
    "counts": lambda z: np.floor(np.exp(1.5 * z + 2)),
    "large counts": lambda z: np.round(1e9 * z),
    "rounded": lambda z: np.round(z, 1),
    "two clusters": lambda z: z + 1000 * (z > 0.5),
    "five levels": lambda z: np.clip(np.round(z), -2, 2) * 0.37,
    "an outlier": lambda z: np.append(z[1:], 1e12),
    "huge": lambda z: 1e300 * z,
}


def log_density(marginal, x):
    cells, log_jacobians = marginal.encode(np.asarray(x, float))
    return normal_log_mass(cells) + log_jacobians


def evenly_drawn(marginal, count=20_000):
    return marginal.decode(to_scores((np.arange(count) + 0.5) / count))


@pytest.mark.parametrize("law", SMOOTH.values(), ids=SMOOTH)
def test_the_density_is_near_the_true_one(law):
    train, test = law.rvs((2, 3000), random_state=0)
    loss = np.mean(law.logpdf(test) - log_density(fit_marginal(train), test))
    assert -0.01 < loss < 0.04


def test_the_density_integrates_to_one_with_its_tails():
    marginal = fit_marginal(np.random.default_rng(0).gamma(3, size=200))
    x = np.sinh(np.linspace(-12, 12, 400_001))
    assert np.trapezoid(np.exp(log_density(marginal, x)), x) == pytest.approx(1, abs=1e-3)


def test_the_chances_of_whole_numbers_add_up_to_one():
    marginal = fit_marginal(1.0 * np.random.default_rng(0).negative_binomial(2, 0.05, 1000))
    assert isinstance(marginal, Scale)
    chances = np.exp(log_density(marginal, np.arange(-5000, 50_000)))
    assert chances.sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("rows", [300, 5000])
@pytest.mark.parametrize("kind", AWKWARD)
def test_draws_follow_the_column_and_stay_in_its_range(kind, rows):
    x = AWKWARD[kind](np.random.default_rng(rows).normal(size=rows))
    marginal = fit_marginal(x)
    drawn = evenly_drawn(marginal)
    assert stats.ks_2samp(drawn, x, method="asymp").statistic < 0.022
    assert x.min() <= drawn.min() <= drawn.max() <= x.max()
    assert np.isfinite(log_density(marginal, [*x, -1e305, 1e305])).all()


def test_what_is_discrete_stays_so_and_the_rest_is_smooth():
    z = np.random.default_rng(0).normal(size=2000)
    drawn = {kind: evenly_drawn(fit_marginal(make(z))) for kind, make in AWKWARD.items()}
    assert np.mean(drawn["zeros"] == 0) == pytest.approx(np.mean(z < 0.5), abs=0.002)
    positive = drawn["zeros"][drawn["zeros"] > 0]
    assert len(np.unique(positive)) == len(positive)
    assert np.array_equal(drawn["counts"], np.round(drawn["counts"]))
    assert np.array_equal(drawn["rounded"], np.round(drawn["rounded"], 1))
    assert set(drawn["five levels"]) == set(AWKWARD["five levels"](z))
    assert np.mean((drawn["two clusters"] > 1) & (drawn["two clusters"] < 1000)) < 0.002


def test_the_settings_of_an_experiment_are_levels_even_if_they_are_many():
    rng = np.random.default_rng(0)
    assert isinstance(fit_marginal(rng.choice(rng.random(70).round(4), 1000)), Levels)
    assert isinstance(fit_marginal(rng.normal(size=1000).round(1)), Scale)


def test_density_falls_with_the_distance_from_the_range():
    marginal = fit_marginal(np.random.default_rng(0).random(500))
    assert (np.diff(log_density(marginal, [1.001, 1.1, 3, 1e3, 1e9, 1e100])) < 0).all()
