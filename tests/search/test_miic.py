from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from copulanet import MIIC
from copulanet.graphs.orientation import orient_triples
from copulanet.graphs.propagation import propagate
from copulanet.measures.entropy import GaussianEntropy
from copulanet.measures.information import CorrectedInformation, Information
from copulanet.measures.requests import answer_here
from copulanet.search.miic import find_skeleton, judge_triples
from tests.oracles import COLUMN_KINDS, class_arcs, linear_correlation, random_polytrees

ROWS = 10**15
KINDS = [("bernstein", kind) for kind in COLUMN_KINDS]
KINDS += [("gaussian", kind) for kind in COLUMN_KINDS if kind != "categorical"]


def exact_information(dag, rng):
    entropy = GaussianEntropy(linear_correlation(dag, rng))
    return CorrectedInformation(Information(None, entropy, answer_here(None)), alpha=1e-12)


def test_polytrees_are_recovered_from_exact_gaussian_information():
    rng = np.random.default_rng(0)
    for dag in random_polytrees(500):
        information = exact_information(dag, rng)
        skeleton = find_skeleton(len(dag), ROWS, information, max_given=10)
        orientation = orient_triples(skeleton.graph(), judge_triples(skeleton, information))
        assert set(propagate(orientation).cpdag.edges) == class_arcs(dag)
        for x, y in nx.non_edges(skeleton.graph()):
            assert nx.is_d_separator(dag, x, y, set(skeleton.separating_set(x, y)))


def test_an_edge_that_reaches_the_limit_on_conditioning_is_kept_and_counted():
    information = exact_information(nx.path_graph(3, nx.DiGraph), np.random.default_rng(0))
    skeleton = find_skeleton(3, ROWS, information, max_given=0)
    assert skeleton.edges().tolist() == [list(pair) for pair in combinations(range(3), 2)]
    assert skeleton.capped == 1


@pytest.mark.parametrize(("copula", "kind"), KINDS)
@pytest.mark.parametrize(
    ("width", "rows", "tables"), [(20, 200, 40), (20, 5000, 30), (200, 200, 2), (200, 5000, 1)]
)
def test_independent_columns_get_under_a_tenth_of_an_edge(copula, kind, width, rows, tables):
    edges = []
    for seed in range(tables):
        values = np.random.default_rng(seed).normal(size=(rows, width))
        learner = MIIC(copula, n_jobs=1).fit(pd.DataFrame(COLUMN_KINDS[kind](values)))
        edges.append(len(learner.edges_))
    assert np.mean(edges) < 0.1


@pytest.mark.parametrize("kind", COLUMN_KINDS)
@pytest.mark.parametrize("rows", [200, 5000])
@pytest.mark.parametrize("seed", range(3))
def test_the_ends_of_a_chain_are_separated_by_any_kind_of_column(kind, rows, seed):
    z, *noise = np.random.default_rng(seed).normal(size=(3, rows))
    middle = COLUMN_KINDS[kind](z)
    level = pd.Series(z).groupby(middle).transform("mean")  # A function of `middle` alone.
    x, y = level.to_numpy() / level.std() + 0.7 * np.array(noise)
    learner = MIIC(n_jobs=1).fit({"x": x, "middle": middle, "y": y})
    assert set(learner.causal_graph_.edges) == class_arcs(
        nx.DiGraph([("x", "middle"), ("middle", "y")])
    )
