"""Each method against a known graph, a peer, or its formula on the whole matrix."""

from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri
from scipy.stats import false_discovery_control, pearsonr, rankdata, t, zscore
from sklearn.covariance import graphical_lasso, ledoit_wolf
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Lasso, lars_path

import copulanet as cn
from copulanet.undirected.glasso import sparse_precision
from copulanet.undirected.tigress import least_angle_picks


@cache
def gaussian_network(seed, rows=20_000, nodes=10):
    """A linear DAG, and a table of it through increasing transforms."""
    dag, rng = cn.random_dag(nodes, nodes + 1, seed), np.random.default_rng(seed)
    columns = {}
    for node in nx.topological_sort(dag):
        effects = (rng.uniform(0.4, 0.7) * columns[parent] for parent in dag.pred[node])
        columns[node] = sum(effects) + rng.normal(size=rows)
    return dag, np.exp(pd.DataFrame(columns) / 2)


def edge_set(frame, method, **settings):
    edges = cn.infer_network(frame, method, edges=True, **settings)
    return set(map(frozenset, zip(edges.source, edges.target, strict=True)))


def weight_matrix(frame, method, **settings):
    """Sources in rows, targets in columns."""
    ranking, names = cn.infer_network(frame, method, **settings), pd.DataFrame(frame).columns
    weights = np.zeros((len(names), len(names)))
    weights[names.get_indexer(ranking.source), names.get_indexer(ranking.target)] = ranking.weight
    return weights


def scores(frame):
    return zscore(ndtri((rankdata(frame, axis=0) - 0.5) / len(frame)))


def partial_correlations(precision):
    scales = np.sqrt(precision.diagonal())
    return np.abs(precision / np.outer(scales, scales) - np.eye(len(precision)))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("method", ["pairwise", "precision", "glasso", "lasso", "blanket"])
def test_a_gaussian_network_gives_its_moral_graph(method, seed):
    dag, frame = gaussian_network(seed)
    moral = nx.moral_graph(dag)
    assert moral.number_of_edges() > dag.number_of_edges()
    assert edge_set(frame, method) == set(map(frozenset, moral.edges))


@pytest.mark.parametrize(
    "method", ["bayes", "relevance", "pairwise", "precision", "glasso", "lasso", "blanket"]
)
def test_independent_columns_get_no_edge(method):
    assert not edge_set(np.random.default_rng(0).random((300, 25)), method)


@pytest.mark.parametrize("method", ["bayes", "lasso", "blanket"])
def test_two_rare_genes_that_meet_in_one_cell_get_no_edge(method):
    counts = np.zeros((1000, 2))
    counts[:3, 0], counts[2:5, 1] = 1, 1
    assert not edge_set(np.c_[counts, np.random.default_rng(0).random((1000, 20))], method)


@pytest.mark.parametrize("estimator", ["adaptive", "bernstein", "bins", "gaussian", "knn"])
def test_aracne_removes_the_weakest_side_of_a_chains_triangle(estimator):
    frame = cn.simulate(nx.DiGraph(["ab", "bc"]), 2000)
    assert len(edge_set(frame, "relevance", estimator=estimator)) == 3
    assert edge_set(frame, "aracne", estimator=estimator) == {frozenset("ab"), frozenset("bc")}


def test_aracne_spares_a_link_within_tolerance_or_past_a_gene_that_regulates_nothing():
    frame = cn.simulate(nx.DiGraph(["ab", "bc"]), 2000)
    assert len(edge_set(frame, "aracne", tolerance=0.9)) == 3
    assert len(edge_set(frame, "aracne", regulators=["a", "c"])) == 3


def test_aracne_matches_a_search_of_all_triangles():
    frame = gaussian_network(0, 200, 30)[1]
    whole = weight_matrix(frame, "relevance", estimator="gaussian")
    detours = np.minimum(whole[:, :, None], whole).max(axis=1)
    found = weight_matrix(frame, "aracne", estimator="gaussian")
    np.testing.assert_array_equal(found, whole * (whole >= detours))


@pytest.mark.parametrize("regulators", [30, 7])
def test_clr_matches_its_formula(regulators):
    frame = gaussian_network(0, 200, 30)[1]
    information = -np.log(1 - np.corrcoef(scores(frame).T) ** 2 + np.eye(30)) / 2
    np.fill_diagonal(information, np.nan)
    information[regulators:, regulators:] = np.nan
    z = np.fmax(zscore(information, nan_policy="omit"), 0)
    found = weight_matrix(frame, "clr", regulators=frame.columns[:regulators])
    np.testing.assert_allclose(found[:regulators], np.hypot(z, z.T)[:regulators], atol=1e-9)
    assert not found[regulators:].any()


def test_pairwise_controls_false_discoveries_as_scipy_does():
    frame = gaussian_network(1, 150, 30)[1]
    partial = partial_correlations(np.linalg.inv(np.corrcoef(scores(frame).T)))
    np.testing.assert_allclose(weight_matrix(frame, "pairwise"), partial, atol=1e-9)
    r = partial[np.triu_indices(30, 1)]
    p = 2 * t.sf(r * np.sqrt(120 / (1 - r**2)), 120)
    accepted = np.count_nonzero(false_discovery_control(p, method="by") <= 0.3)
    assert len(edge_set(frame, "pairwise", fdr=0.3)) == accepted > 10


@pytest.mark.parametrize("rows", [20, 200])
def test_precision_matches_ledoit_and_wolf_on_wide_and_long_tables(rows):
    frame = gaussian_network(0, rows, 30)[1]
    expected = partial_correlations(np.linalg.inv(ledoit_wolf(scores(frame))[0]))
    np.testing.assert_allclose(weight_matrix(frame, "precision"), expected, atol=1e-9)


@pytest.mark.parametrize("penalty", [0.05, 0.45])
def test_glasso_matches_scikit_learn(penalty):
    frame = gaussian_network(0, 200, 30)[1]
    precision = graphical_lasso(np.corrcoef(scores(frame).T), penalty, enet_tol=1e-10)[1]
    expected = partial_correlations(precision)
    found = weight_matrix(frame, "glasso", penalty=penalty)
    np.testing.assert_allclose(found, expected, atol=1e-3)
    assert len(edge_set(frame, "glasso", penalty=penalty)) == np.count_nonzero(
        np.tril(expected, -1)
    )


def test_glasso_meets_the_conditions_of_optimality_with_fewer_rows_than_columns():
    correlation = np.corrcoef(scores(gaussian_network(0, 10, 30)[1]).T)
    precision = sparse_precision(correlation, 0.02)
    pull = (np.linalg.inv(precision) - correlation) / 0.02
    is_edge = np.tril(precision, -1) != 0
    np.testing.assert_allclose(pull[is_edge], np.sign(precision[is_edge]), atol=0.01)
    assert np.abs(pull).max() < 1.01


def test_lasso_matches_scikit_learn_under_both_rules():
    frame = gaussian_network(0, 100, 15)[1]
    z, expected = scores(frame), np.zeros((15, 15))
    for j in range(15):
        others = np.arange(15) != j
        expected[others, j] = np.abs(Lasso(0.1, tol=1e-12).fit(z[:, others], z[:, j]).coef_)
    np.testing.assert_allclose(weight_matrix(frame, "lasso", penalty=0.1), expected, atol=1e-6)
    for rule, combine in ("and", np.minimum), ("or", np.maximum):
        pairs = frame.columns.to_numpy()[np.argwhere(combine(expected, expected.T))]
        assert edge_set(frame, "lasso", penalty=0.1, rule=rule) == set(map(frozenset, pairs))


def test_a_blanket_has_parents_children_and_their_parents_but_no_proxy():
    rng = np.random.default_rng(0)
    a, b, spouse, idle, *noise = rng.normal(size=(7, 5000))
    y = a + b**2 + noise[0]
    columns = {"a": a, "b": b, "spouse": spouse, "idle": idle, "y": y}
    columns |= {"child": y + 2 * spouse + 2 * noise[1], "proxy": a + 0.5 * noise[2]}
    found = cn.infer_network(pd.DataFrame(columns), "blanket", target="y")
    assert (set(found.source), set(found.target)) == ({"a", "b", "spouse", "child"}, {"y"})


def test_a_blankets_weight_is_the_gaussian_conditional_information():
    dag, frame = gaussian_network(0)
    target, members = max(nx.moral_graph(dag).adjacency(), key=lambda item: len(item[1]))
    precision = np.linalg.inv(np.corrcoef(scores(frame[[target, *members]]).T))
    expected = -np.log(1 - partial_correlations(precision)[0, 1:] ** 2) / 2
    found = cn.infer_network(frame, "blanket", target=target).set_index("source").weight
    np.testing.assert_allclose(found[list(members)], expected, atol=0.002)


def test_genie3_matches_a_random_forest_on_the_values():
    frame = gaussian_network(0, 100)[1] ** 4
    x, y = frame.iloc[:, :-1], zscore(frame.iloc[:, -1])
    forest = RandomForestRegressor(300, max_features="sqrt", random_state=0).fit(x, y)
    expected = np.mean([tree.tree_.compute_feature_importances(False) for tree in forest], axis=0)
    found = weight_matrix(frame, "genie3", trees=300, target=frame.columns[-1])[:-1, -1]
    assert pearsonr(found, expected).statistic > 0.9
    assert found.sum() == pytest.approx(expected.sum(), rel=0.1)


def test_tigress_picks_in_the_order_of_scikit_learns_lars():
    rng = np.random.default_rng(0)
    x, y = np.split(scores(gaussian_network(0, 60, 30)[1]).T, [-1])
    masks, scales = 1.0 * (rng.random((20, 60)) < 0.5), rng.uniform(0.2, 1, (20, 29))
    expected = [
        lars_path(x.T[mask > 0] * scale, y[0, mask > 0], max_iter=8)[1][:4]
        for mask, scale in zip(masks, scales, strict=True)
    ]
    assert least_angle_picks(x, y[0], masks, scales, 4).tolist() == expected


def test_tigress_scores_add_up_to_the_area_under_five_steps():
    dag, frame = gaussian_network(0, 500)
    weights = weight_matrix(frame, "tigress", resamples=60)
    np.testing.assert_allclose(weights.sum(axis=0), (5 + 4 + 3 + 2 + 1) / 5)
    is_near = nx.to_numpy_array(nx.Graph(dag), frame.columns) > 0
    assert weights[is_near].mean() > 3 * weights[~is_near].mean()
