"""Queries of a linear Gaussian network, against their closed forms."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import copulanet as cn

NAMES = list("abcdef")
ARCS = {"ac": 0.8, "bc": -0.7, "cd": 0.9, "de": 0.7, "ae": 0.6, "bf": 0.8}
pytestmark = pytest.mark.filterwarnings("ignore::copulanet.AnswerWarning")


def moments(do=()):
    weights, means, noise = np.zeros((6, 6)), np.zeros(6), np.ones(6)
    for (parent, child), weight in ARCS.items():
        weights[NAMES.index(child), NAMES.index(parent)] = weight * (child not in do)
    for name in do:
        means[NAMES.index(name)], noise[NAMES.index(name)] = do[name], 0
    mixing = np.linalg.inv(np.eye(6) - weights)
    return mixing @ means, mixing * noise @ mixing.T


def conditional(given, do=()):
    """The means and variances of all the variables."""
    (mean, matrix), known = moments(do), [NAMES.index(name) for name in given]
    slopes = matrix[:, known] @ np.linalg.inv(matrix[np.ix_(known, known)])
    shifted = mean + slopes @ (list(given.values()) - mean[known])
    return shifted, np.diag(matrix - slopes @ matrix[known])


def draw(rows, seed):
    return pd.DataFrame(
        np.random.default_rng(seed).multivariate_normal(*moments(), rows), None, NAMES
    )


@pytest.fixture(scope="module")
def model():
    return cn.CopulaBayesianNetwork(nx.DiGraph(map(tuple, ARCS)), "gaussian").fit(draw(20_000, 0))


@pytest.mark.parametrize(
    ("given", "do"),
    [
        ({}, {}),
        ({"a": 1.0, "b": -0.5}, {}),
        ({"e": 2.0}, {}),
        ({"c": 1.5}, {}),
        ({"c": 1.5, "a": -1.0}, {}),
        ({"d": -1.0, "f": 1.0, "e": 0.5}, {}),
        ({}, {"c": 1.5}),
        ({"e": 1.0}, {"d": -1.0}),
        ({"c": 1.0}, {"a": 1.0, "f": 0.0}),
    ],
    ids=str,
)
def test_means_and_variances_match_the_closed_form(model, given, do):
    rows, (means, variances) = model.sample(20_000, given, do), conditional(given, do)
    np.testing.assert_allclose(rows.mean(), means, atol=0.06)
    np.testing.assert_allclose(rows.var(), variances, rtol=0.07, atol=1e-9)
    free = rows.drop(columns=[*given, *do])
    assert free.nunique().min() > 0.9 * len(rows)


def test_the_default_with_a_learned_graph_matches_it_too():
    model = cn.CopulaBayesianNetwork().fit(draw(4000, 1))
    for given, do in ({"e": 2.0}, {}), ({"a": 0.5}, {"c": 1.5}):
        rows, (means, variances) = model.sample(20_000, given, do), conditional(given, do)
        np.testing.assert_allclose(rows.mean(), means, atol=0.12)
        np.testing.assert_allclose(rows.var(), variances, rtol=0.15, atol=1e-9)


@pytest.mark.parametrize("ends", [(1.0, 1.2), (-0.5, None), (None, -3.5)])
def test_an_interval_of_evidence_matches_the_truncated_law(model, ends):
    rows, matrix = model.sample(20_000, {"d": ends}), moments()[1]
    low, high = (
        default if end is None else end for end, default in zip(ends, (-99, 99), strict=True)
    )
    scale = np.sqrt(matrix[3, 3])
    mean = stats.truncnorm.mean(low / scale, high / scale, 0, scale)
    np.testing.assert_allclose(rows.mean(), matrix[3] / matrix[3, 3] * mean, atol=0.08)
    assert rows["d"].between(low, high).all()


def gappy(rows=300):
    frame = draw(rows, 2).clip(-3, 3)
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.3).dropna(how="all")


def test_the_score_of_a_row_with_gaps_is_the_density_of_its_other_cells(model):
    frame, matrix = gappy(), pd.DataFrame(moments()[1], NAMES, NAMES)
    known = [row.dropna() for _, row in frame.iterrows()]
    expected = [
        stats.multivariate_normal(cov=matrix.loc[x.index, x.index]).logpdf(x) for x in known
    ]
    assert np.abs(model.score_samples(frame) - expected).mean() < 0.06


def test_predictions_and_imputations_match_the_closed_form(model):
    frame = gappy()
    predicted, filled = model.predict(frame, "c"), model.impute(frame)
    others = [conditional(row.drop("c").dropna().to_dict()) for _, row in frame.iterrows()]
    means, variances = np.array(others)[:, :, 2].T
    assert np.abs(predicted["c"] - means).mean() < 0.04
    assert np.abs(predicted["q0.95"] - means - 1.645 * np.sqrt(variances)).mean() < 0.08
    expected = [conditional(row.dropna().to_dict())[0] for _, row in frame.iterrows()]
    assert np.abs(filled - np.array(expected))[frame.isna()].stack().mean() < 0.06
    assert filled[frame.notna()].equals(frame)


def test_a_row_gets_the_same_answer_alone_as_among_others(model):
    frame = gappy(40)
    alone = pd.concat(model.impute(frame[i : i + 1]) for i in range(len(frame)))
    pd.testing.assert_frame_equal(alone, model.impute(frame))
