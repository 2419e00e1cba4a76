import numpy as np
import pytest
from numba import njit
from scipy import stats
from scipy.special import expit, logsumexp, ndtr, softmax

import copulanet as cn
from copulanet.lanes import WIDTH
from copulanet.model import heads, perceptron
from copulanet.model.families import FamilySample, fit_family
from copulanet.model.laws import Elliptical, Independent, warp_to_normal
from copulanet.model.scores import FARTHEST, Cells

GRID = np.linspace(-FARTHEST, FARTHEST, 14_001)
EVEN = (np.arange(20_000) + 0.5) / 20_000


def family(*columns):
    """The last column is the child. Each is turned into normal scores."""
    *parents, child = (stats.norm.ppf(stats.rankdata(x) / (len(x) + 1)) for x in columns)
    folds, categories = np.arange(len(child)) % 4, (np.empty(0),) * len(parents)
    return FamilySample(np.transpose(parents), Cells(child, child), folds, categories, None, (0,))


@pytest.fixture(scope="module", params=["gaussian", "student", "bernstein", "neural", "warped"])
def law(request):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    sample = family(a, b, a**2 + b + noise * np.exp(b / 3))
    if request.param == "warped":
        return warp_to_normal(fit_family(sample, "neural"), 0.3 + 1.4 * noise)
    return fit_family(sample, request.param)


def test_density_intervals_and_draws_describe_one_law(law):
    parents = np.tile([0.9, -0.4], (len(EVEN), 1))
    density = np.exp(law.log_mass(parents[: len(GRID)], Cells(GRID, GRID)))
    cdf = np.cumsum(density) * (GRID[1] - GRID[0])
    assert cdf[-1] == pytest.approx(1, abs=2e-3)
    ends = np.array([-FARTHEST, -1, 0.2, 0.21, 1.5, FARTHEST])
    chances = np.exp(law.log_mass(parents[:5], Cells(ends[:-1], ends[1:])))
    np.testing.assert_allclose(chances, np.diff(np.interp(ends, GRID, cdf)), atol=2e-3)
    drawn = np.sort(law.draw(parents, EVEN))
    assert np.abs(np.interp(drawn, GRID, cdf) - EVEN).max() < 3e-3


def test_every_cell_has_a_finite_mass_whatever_the_parents(law):
    z = np.array(np.meshgrid(*[[-FARTHEST, 0, FARTHEST]] * 3)).reshape(3, -1)
    for cells in Cells(z[2], z[2]), Cells(z[2] * 0.9, z[2] * 0.9 + 0.01):
        assert np.isfinite(law.log_mass(z[:2].T, cells)).all()


@pytest.mark.parametrize(
    "copula", [cn.GaussianCopula([[1, 0.6], [0.6, 1]]), cn.StudentCopula([[1, -0.6], [-0.6, 1]], 4)]
)
def test_the_law_of_a_pair_is_its_copula_density(copula):
    x, y = np.random.default_rng(0).normal(size=(2, 200))
    found = Elliptical(copula).log_mass(x[:, None], Cells(y, y)) - stats.norm.logpdf(y)
    np.testing.assert_allclose(found, copula.log_density(ndtr(np.c_[x, y])), atol=0.006)


def test_the_default_picks_the_law_that_made_the_data():
    rng, matrix = np.random.default_rng(0), [[1, 0.7], [0.7, 1]]
    x, noise = rng.normal(size=(2, 1500))
    samples = {
        "gaussian": cn.GaussianCopula(matrix).sample(1500, random_state=rng).T,
        "student": cn.StudentCopula(matrix, 3).sample(1500, random_state=rng).T,
        "neural": (x, np.sin(2 * x) + noise / 3),
    }
    assert [fit_family(family(*each), "auto").name for each in samples.values()] == list(samples)


def test_a_family_with_too_few_rows_is_independent():
    assert fit_family(family(np.arange(5), np.arange(5)), "auto") == Independent()


def test_a_warp_makes_the_draws_normal():
    law = fit_family(family(*np.random.default_rng(0).normal(size=(2, 500)).cumsum(0)), "gaussian")
    parents = np.random.default_rng(1).normal(1, 2, (len(EVEN), 1))
    drawn = warp_to_normal(law, law.draw(parents, EVEN)).draw(parents, EVEN)
    assert np.abs(ndtr(np.sort(drawn)) - EVEN).max() < 0.01


def plain_log_masses(weights, shape, inputs, targets):
    """The perceptron and its head, in NumPy and double precision."""
    first, second, third = perceptron.layers(weights, shape)
    x = np.vstack([inputs, np.ones(inputs.shape[1])])
    one = (lambda s: s * (1 + s / np.hypot(1, s)) / 2)(first @ x)
    two = (lambda s: s * (1 + s / np.hypot(1, s)) / 2)(second @ np.vstack([x, one]))
    outputs, (low, width) = third @ np.vstack([two, x]), targets.astype(float)
    if shape.listed:
        return np.log(softmax(outputs, axis=0)[low.astype(int), np.arange(len(low))])
    logits, means, log_scales = np.split(outputs[: heads.MEAN], 3)
    means, scales = means + outputs[heads.MEAN], np.exp(log_scales + outputs[heads.SCALE])
    interval = expit((low + width - means) / scales) - expit((low - means) / scales)
    masses = np.where(width > 0, interval, stats.logistic.pdf(low, means, scales))
    return logsumexp(logits, axis=0, b=masses) - logsumexp(logits, axis=0)


@pytest.mark.parametrize("listed", [False, True])
def test_the_kernels_match_numpy_in_value_and_gradient(listed):
    rng, shape = np.random.default_rng(0), perceptron.Shape(2, 4, heads.OUTPUTS, listed)
    weights = rng.normal(0, 0.1, shape.size).astype(np.float32)
    inputs, rows = rng.normal(size=(2, WIDTH)).astype(np.float32), np.arange(WIDTH)
    low = rng.integers(heads.OUTPUTS, size=WIDTH) if listed else rng.normal(size=WIDTH)
    targets = np.array([low, rng.choice([0, 0.01, 1.5], WIDTH)], np.float32)
    values, slopes, outputs = perceptron._workspace(shape)
    forward = njit(lambda *arguments: perceptron._forward(*arguments))
    forward(perceptron.layers(weights, shape), inputs, rows, values, slopes, outputs)
    np.testing.assert_allclose(
        perceptron.evaluate(weights, shape, inputs, rows), outputs, atol=1e-6
    )
    masses, gradient = heads.log_masses(outputs, targets, rows, listed), np.empty_like(weights)
    backward = njit(lambda *arguments: perceptron._backward(*arguments))
    matrices, gradients = (perceptron.layers(each, shape) for each in (weights, gradient))
    backward(matrices, values, slopes, outputs, gradients)

    def plain(step):
        return plain_log_masses(weights + step, shape, inputs, targets)

    np.testing.assert_allclose(masses, plain(np.zeros(1)), atol=1e-4)
    differences = [(plain(step) - plain(-step)).sum() / 2e-5 for step in 1e-5 * np.eye(shape.size)]
    np.testing.assert_allclose(gradient, differences, atol=5e-3)
