from itertools import combinations, pairwise, permutations

import networkx as nx
import numpy as np
import pytest

from copulanet import Knowledge
from copulanet.search.audit import TOLL, Audit, with_toll
from copulanet.search.patches import as_dag
from copulanet.search.rivals import rivals
from tests.oracles import class_arcs, obeys, random_dags
from tests.search.test_order import exact_score, parents_in, search, searcher_of

CHAIN = nx.DiGraph([(0, 1), (1, 2)])
TRIANGLE = nx.DiGraph([(0, 1), (1, 2), (0, 2)])


def oracle(dag):
    """A test whose p-value is 1 for what the DAG d-separates, and otherwise 0."""
    return lambda questions: np.array(
        [(0.0, nx.is_d_separator(dag, x, y, set(given))) for x, y, *given in questions.tolist()]
    )


def worth(arcs, **options):
    """A searcher for which each of these arcs gains so many nats, and any other loses."""
    return searcher_of(
        lambda child, parents: sum(arcs.get((j, child), -5.0) for j in parents),
        1 + max(map(max, arcs)),
        **options,
    )


def patched(parents, patch):
    return [patch.get(child, each) for child, each in enumerate(parents)]


def audited(searcher, truth, quick=None):
    """The rules and the arcs after a search and its audit."""
    audit = Audit(oracle(truth), oracle(quick or truth))
    searcher, parents = audit.correct(searcher, parents_in(search(searcher)))
    return searcher.rules, set(as_dag(parents).edges)


def test_the_toll_is_a_share_of_the_mean_family_whatever_toll_came_before():
    searcher = worth({(0, 1): 1000, (1, 2): 3000}, toll=77.0, vetoed=frozenset({(0, 1)}))
    assert with_toll(searcher, parents_in(CHAIN)).rules.toll == pytest.approx(TOLL * 2000)


@pytest.mark.parametrize("parents", [((), ()), ((1,), ())], ids=["no arc", "an arc that loses"])
def test_without_dependence_there_is_no_toll(parents):
    assert with_toll(worth({(0, 1): 1000}), parents).rules.toll == 0


def test_a_true_graph_is_left_alone():
    rng = np.random.default_rng(0)
    for dag in random_dags(40):
        rules, arcs = audited(searcher_of(exact_score(dag, rng), len(dag)), dag)
        assert class_arcs(nx.DiGraph(arcs)) == class_arcs(dag)
        assert not rules.vetoed


def test_an_arc_that_only_patches_misfit_is_vetoed():
    rules, arcs = audited(worth({(0, 1): 1000, (1, 2): 1000, (0, 2): 50}), CHAIN)
    assert arcs == set(CHAIN.edges)
    assert rules.vetoed == {(0, 2)}


COLLIDER = nx.DiGraph([(0, 2), (1, 2), (2, 3), (3, 4)])


def backwards(child, parents):
    """A score that misfits `COLLIDER`. It likes each arc reversed, and then needs 0 -> 1 too."""
    patch = 50 if child == 1 and {0, 2} <= {*parents} else 0
    return patch + sum(1000 if COLLIDER.has_edge(child, j) else -5 for j in parents)


def test_a_collider_that_the_test_shows_is_taken_though_the_score_points_the_other_way():
    assert audited(searcher_of(backwards, 5), COLLIDER)[1] == set(COLLIDER.edges)


@pytest.mark.parametrize(
    "knowledge", [Knowledge([(2, 0)]), Knowledge(forbidden=[(3, 4)])], ids=["required", "forbidden"]
)
def test_a_collider_is_not_taken_against_the_knowledge(knowledge):
    _, arcs = audited(searcher_of(backwards, 5, knowledge), COLLIDER)
    assert obeys(nx.DiGraph(arcs), knowledge)


@pytest.mark.parametrize("separating_set", [[], [1]], ids=["collider", "chain"])
def test_whichever_way_a_triangle_points_a_rival_has_the_independence(separating_set):
    for order in permutations(range(3)):
        parents = parents_in(nx.DiGraph(combinations(order, 2)))
        found = [as_dag(patched(parents, each)) for each in rivals(parents, (0, 2), separating_set)]
        assert any(
            len(dag.edges) == 2 and nx.is_d_separator(dag, 0, 2, set(separating_set))
            for dag in found
        )


def test_an_edge_of_two_triangles_gets_a_chain_and_a_collider_at_once():
    parents = parents_in(nx.DiGraph([(0, 1), (0, 2), (1, 2), (0, 3), (3, 1)]))
    found = [set(as_dag(patched(parents, each)).edges) for each in rivals(parents, (0, 1), [2])]
    assert {(0, 2), (2, 1), (0, 3), (1, 3)} in found


def test_a_suspicion_that_the_full_test_does_not_share_is_dropped():
    searcher = worth({(0, 1): 1000, (1, 2): 1000, (0, 2): 50})
    rules, arcs = audited(searcher, TRIANGLE, quick=CHAIN)
    assert arcs == set(TRIANGLE.edges)
    assert not rules.vetoed


def test_a_required_arc_is_never_vetoed():
    gains = {(0, 1): 1000, (1, 2): 1000, (0, 2): 50}
    _, arcs = audited(worth(gains, knowledge=Knowledge([(0, 2)])), CHAIN)
    assert arcs == set(TRIANGLE.edges)


@pytest.mark.parametrize("truth", [CHAIN, TRIANGLE], ids=["refuted", "confirmed"])
def test_an_arc_under_the_toll_goes_free_only_if_the_test_confirms_it(truth):
    rules, arcs = audited(worth({(0, 1): 1000, (1, 2): 1000, (0, 2): 20}, toll=50.0), truth)
    assert arcs == set(truth.edges)
    assert rules.exempt == truth.edges - CHAIN.edges


@pytest.mark.parametrize("arc", [(2, 3), (3, 2)])
def test_an_arc_under_the_toll_that_can_patch_nothing_goes_free(arc):
    truth = nx.DiGraph([*CHAIN.edges, arc])
    _, arcs = audited(worth({(0, 1): 1000, (1, 2): 1000, arc: 20}, toll=50.0), truth)
    assert arcs == set(truth.edges)


def test_a_local_optimum_is_left_where_it_has_an_edge_that_the_sketch_lacked():
    line = range(2, 45)
    dag = nx.DiGraph([(0, 2), (1, 2), *pairwise(line)])
    sketch = nx.DiGraph([(2, 0), (2, 1), *pairwise(reversed(line))])
    stuck = parents_in(nx.DiGraph([*sketch.edges, (0, 1)]))
    searcher = searcher_of(exact_score(dag, np.random.default_rng(0)), len(dag))
    audit = Audit(oracle(dag), oracle(dag))
    assert audit.reorder(searcher, stuck, stuck) == stuck
    assert class_arcs(as_dag(audit.reorder(searcher, parents_in(sketch), stuck))) == class_arcs(dag)
