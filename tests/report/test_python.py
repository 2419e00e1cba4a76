"""The notebook's display, and the plots."""

import sys
from io import BytesIO

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.patches import PathPatch, Polygon
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

import copulanet as cn
from tests.report.test_drawing import read_back

DAG = nx.DiGraph(["ac", "bc", "cd", "ef"])
FORMULA = r"$\nonsense{$"  # Matplotlib fails if it takes this for mathematics.

pyplot.switch_backend("agg")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def frame():
    return cn.simulate(DAG, 600)


@pytest.fixture(scope="module")
def learner(frame):
    return cn.MIIC(copula="gaussian").fit(frame)


@pytest.fixture(scope="module")
def model(frame):
    return cn.CopulaBayesianNetwork(DAG, "gaussian").fit(frame)


def test_a_fitted_estimator_displays_its_graph(learner, model):
    for estimator, graph in (learner, cn.cpdag(DAG)), (model, DAG):
        bundle = estimator._repr_mimebundle_(include=None, exclude=None)
        html = estimator._repr_html_()
        assert html == bundle["text/html"]
        for svg in bundle["image/svg+xml"], html[html.index("<svg") : html.index("</svg>") + 6]:
            assert set(read_back(svg).edges) == set(graph.edges)


@pytest.mark.parametrize("estimator", [cn.PC(), cn.CopulaBayesianNetwork()])
def test_an_unfitted_estimator_displays_as_any_other(estimator):
    assert estimator._repr_mimebundle_().keys() == BaseEstimator()._repr_mimebundle_().keys()
    assert "sk-estimator" in estimator._repr_html_()


def test_scikit_learns_choice_of_text_is_obeyed(learner):
    with config_context(display="text"):
        assert learner._repr_mimebundle_() == {"text/plain": repr(learner)}
        assert not hasattr(learner, "_repr_html_")


def test_the_graph_has_a_head_on_each_arrow_and_dashes_elsewhere(learner):
    axes = pyplot.subplots()[1]
    assert cn.plot_graph(learner, axes) is axes
    assert {text.get_text() for text in axes.texts} == set(DAG)
    lines = [each for each in axes.patches if isinstance(each, PathPatch)]
    assert sorted(line.get_linestyle() == "solid" for line in lines) == [False, True, True, True]
    assert sum(isinstance(each, Polygon) for each in axes.patches) == 3


@pytest.mark.parametrize("inches", [None, 3, 12])
def test_names_fit_their_boxes_on_axes_of_any_size(inches):
    axes = cn.plot_graph(cn.alarm(), inches and pyplot.subplots(figsize=(inches, 6), dpi=300)[1])
    axes.figure.canvas.draw()
    for text, box in zip(axes.texts, axes.patches[-37:], strict=True):
        assert 0.4 < text.get_window_extent().width / box.get_window_extent().width < 1


def test_a_copula_plot_shows_the_ranks_and_is_densest_where_they_are():
    x = np.random.default_rng(0).normal(size=500)
    axes = cn.plot_copula({"x": x, "y": np.abs(x)}, "x", "y")
    shading, points = axes.collections
    ranks = (pd.DataFrame({"x": x, "y": np.abs(x)}).rank() - 0.5) / 500
    np.testing.assert_allclose(sorted(points.get_offsets().tolist()), sorted(ranks.values.tolist()))
    lowest = shading.get_paths()[0]
    assert lowest.contains_points([(0.5, 0.9), (0.5, 0.1)]).tolist() == [True, False]


def test_real_rows_are_below_the_diagonal_and_sampled_ones_above(frame, model):
    sampled = model.sample(50)
    grid = np.reshape(cn.plot_samples(frame, sampled, ["a", "d"]).axes, (2, 2))
    for axes, rows in (grid[1, 0], frame[["a", "d"]]), (grid[0, 1], sampled[["d", "a"]]):
        assert sorted(axes.collections[0].get_offsets().tolist()) == sorted(rows.values.tolist())
    assert [stairs.get_data().values.sum() for stairs in grid[0, 0].patches] == pytest.approx(
        [1, 1]
    )
    assert len(cn.plot_samples(frame[["a", "b", "c"]], model).axes) == 9


def test_dollar_signs_in_names_and_categories_are_not_formulas(frame):
    table = pd.DataFrame({FORMULA: frame["a"], "b": frame["b"], "kind": [FORMULA, "x", None] * 200})
    figures = [
        cn.plot_graph(nx.Graph([(FORMULA, "b")])).figure,
        cn.plot_copula(table, FORMULA, "b").figure,
        cn.plot_copula(table, "b", FORMULA).figure,
        cn.plot_samples(table, table[::2], [FORMULA, "kind"]),
    ]
    for figure in figures:
        with pyplot.rc_context({"svg.fonttype": "none"}):
            figure.savefig(picture := BytesIO(), format="svg")
        assert FORMULA in picture.getvalue().decode()


def test_mistakes_are_named(frame, monkeypatch):
    wide = np.eye(20)
    for message, plot, *arguments in [
        ("table of edges", cn.plot_graph, frame),
        ('no column "z"', cn.plot_copula, frame, "a", "z"),
        ("Name another", cn.plot_copula, frame, "a", "a"),
        ('no column "b"', cn.plot_samples, frame, frame[["a"]], ["a", "b"]),
        ("not 20", cn.plot_samples, wide, wide),
    ]:
        with pytest.raises(cn.InputError, match=message):
            plot(*arguments)
    with pytest.raises(NotFittedError):
        cn.plot_graph(cn.PC())
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.delitem(sys.modules, "copulanet.report.figures", raising=False)
    with pytest.raises(cn.InputError, match="pip install --upgrade matplotlib"):
        cn.plot_graph(DAG)


def test_a_model_shows_which_directions_the_data_left_open(frame):
    model = cn.CopulaBayesianNetwork(cn.cpdag(DAG), "gaussian").fit(frame)
    assert set(read_back(model._repr_mimebundle_()["image/svg+xml"]).edges) == {
        *DAG.edges,
        ("f", "e"),
    }
    assert sum(isinstance(each, Polygon) for each in cn.plot_graph(model).patches) == 3


@pytest.mark.parametrize(
    "levels",
    [
        pd.Categorical(["S", "M", "L"], ["S", "M", "L", "unused"], ordered=True),
        pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-03"]),
        pd.to_timedelta([2, 10, 30], "D"),
    ],
)
def test_real_and_sampled_labels_share_their_places_in_order(levels):
    real = pd.DataFrame({"x": levels.repeat([1, 2, 5])})
    sampled = real.astype(str).astype("category")  # As text, which is how a model keeps times.
    for stairs in cn.plot_samples(real, sampled).axes[0].patches:
        assert stairs.get_data().values.tolist() == [1 / 8, 2 / 8, 5 / 8]
