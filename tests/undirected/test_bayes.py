from itertools import product

import networkx as nx
import numpy as np
import pytest
from scipy.special import betaln

import copulanet as cn
from benchmarks.networks.genes import expression, regulatory_network
from copulanet.graphs.metrics import compare_ranking
from copulanet.undirected import heights, sampler
from copulanet.undirected.evidence import PRIOR_VARIANCES, TEMPER, Evidence, find_mirrors


def aupr(frame, truth, method):
    return compare_ranking(cn.infer_network(frame, method), truth).aupr


def exact_probabilities(correlation, rows):
    """Of each link among four variables, by going through every DAG."""
    ridge, links = 1 / (rows * PRIOR_VARIANCES[0]), ~np.eye(4, dtype=bool)
    weighted, total = np.zeros((4, 4)), 0
    for present in product([False, True], repeat=12):
        arcs = np.zeros((4, 4), bool)
        arcs[links] = present
        if np.linalg.matrix_power(arcs, 4).any():
            continue
        out = arcs.sum(axis=1)
        nats = betaln(out + sampler._URN, 5 - out + sampler._URN * 4 / sampler._MEAN_PARENTS).sum()
        for child, parents in enumerate(arcs.T):
            gram = correlation[np.ix_(parents, parents)] + ridge * np.eye(parents.sum())
            products = correlation[parents, child]
            nats -= rows / 2 * np.log(1 - products @ np.linalg.solve(gram, products))
            nats -= np.linalg.slogdet(gram / ridge).logabsdet / 2
        weighted, total = weighted + np.exp(nats) * arcs, total + np.exp(nats)
    return weighted / total


def test_the_sampler_finds_the_exact_posterior():
    frame = cn.simulate(nx.DiGraph(["ab", "cb", "bd", "ad"]), 30, "linear")
    correlation, candidates = np.corrcoef(frame.T), np.tile(np.arange(4, dtype=np.int32), (4, 1))
    grams = np.float32([correlation[np.ix_([*range(4), j], [*range(4), j])] for j in range(4)])
    mirrors, rng = find_mirrors(candidates, 4), np.random.default_rng(0)
    evidence = Evidence(candidates, mirrors, grams, np.zeros((4, 4), np.float32), 30.0)
    found = np.mean([sampler.link_probabilities(evidence, 4, rng) for _ in range(600)], axis=0)
    np.testing.assert_allclose(found.T, exact_probabilities(correlation, TEMPER * 30), atol=0.02)


@pytest.mark.parametrize(("hubs", "margin"), [(True, 1.4), (False, 1.1)])
def test_it_beats_clr_on_gene_networks(hubs, margin):
    truth = regulatory_network(100, hubs=hubs, random_state=50)
    frame = expression(truth, 200, random_state=50)
    assert aupr(frame, truth, "bayes") > margin * aupr(frame, truth, "clr")


def test_it_finds_links_that_have_no_correlation_among_more_sources_than_candidates():
    truth = cn.random_dag(150, 150)
    assert aupr(cn.simulate(truth, 400, "nonlinear"), truth, "bayes") > 0.85


def test_a_sure_edge_of_unknown_direction_is_kept():
    frame = cn.simulate(nx.DiGraph(["ab"]), 100)
    assert cn.infer_network(frame).weight.tolist() == pytest.approx([0.5, 0.5], abs=0.2)
    assert cn.infer_network(frame, edges=True).weight.tolist() == pytest.approx([1])


def test_sure_links_stay_where_their_likelier_direction_would_close_a_cycle():
    candidates, correlation = np.tile(np.arange(3, dtype=np.int32), (3, 1)), 0.4 + 0.6 * np.eye(3)
    grams = np.float32([correlation[np.ix_([0, 1, 2, j], [0, 1, 2, j])] for j in range(3)])
    around = 500 * np.roll(np.eye(3, dtype=np.float32), 1, axis=1)
    evidence = Evidence(candidates, find_mirrors(candidates, 3), grams, around, 5000.0)
    found = sampler.link_probabilities(evidence, 3, np.random.default_rng(0))
    np.testing.assert_allclose(found + found.T, 1 - np.eye(3), atol=1e-6)


def test_the_probability_of_an_edge_is_at_most_1():
    frame = np.random.default_rng(0).normal(size=(200, 20)).cumsum(axis=1)
    assert cn.infer_network(frame, edges=True).weight.max() == 1


@pytest.mark.parametrize(
    "truth",
    [
        nx.balanced_tree(2, 4, nx.DiGraph),
        nx.DiGraph(sorted(pair) for pair in nx.gnm_random_graph(30, 40, seed=0).edges),
    ],
    ids=["tree", "colliders"],
)
def test_many_rows_give_just_the_true_edges(truth):
    frame = np.random.default_rng(0).normal(size=(20_000, max(truth) + 1))
    for child in sorted(truth):
        frame[:, child] += 0.7 * frame[:, list(truth.pred[child])].sum(axis=1)
    edges = cn.infer_network(frame, edges=True)
    found = zip(edges.source, edges.target, strict=True)
    assert set(map(frozenset, found)) == set(map(frozenset, truth.edges))


def test_detours_are_those_of_networkx_while_links_come_and_go():
    dag, graph = heights.empty_dag(12, 12), nx.empty_graph(12, nx.DiGraph)
    rng = np.random.default_rng(0)
    for step in range(2000):
        x, y = rng.choice(12, 2, replace=False)
        others = nx.restricted_view(graph, [], [(x, y)])
        assert heights.has_detour(dag, x, y) == nx.has_path(others, x, y)
        graph.remove_edges_from([(x, y)])
        if rng.random() < 0.3 and not nx.has_path(graph, y, x):
            graph.add_edge(x, y)
        dag.in_degrees[y] = graph.in_degree(y)
        dag.parents[y, : dag.in_degrees[y]] = list(graph.pred[y])
        heights.lift_ancestors(dag, y)
        if step % 50 == 0:
            heights.settle(dag)
            assert dag.heights.max() == nx.dag_longest_path_length(graph)
