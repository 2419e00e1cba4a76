from dataclasses import dataclass
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest
from numba import njit

from copulanet import Knowledge
from copulanet.measures.requests import answer_here
from copulanet.measures.scores.base import Fit
from copulanet.measures.scores.flexible.score import AdditiveScore
from copulanet.measures.scores.gaussian import CopulaBic
from copulanet.search.candidates import all_candidates
from copulanet.search.families import Families, unpack
from copulanet.search.order import climb, is_permitted, new_order, stir
from copulanet.search.patches import ancestries, as_dag, closes_cycle, merge
from copulanet.search.regions import improve, regions
from copulanet.search.restarts import order_climb, order_draft, order_restart
from copulanet.search.rules import Rules, pair
from copulanet.search.searcher import FamilyScores, Searcher
from copulanet.tables.columns import rank_table
from copulanet.tables.screening import screen
from tests.oracles import (
    class_arcs,
    linear_correlation,
    obeys,
    random_dags,
    true_knowledge,
    untidy_table,
)


@dataclass(frozen=True)
class PlainScore:
    """A score that needs no table."""

    fit: Fit

    identity = "plain"

    def seconds(self, table):
        return 1.0  # So dear that regions are small, and there are several.

    def prepare(self, table, candidates):
        return self.fit


def families_of(searcher):
    return Families(searcher.scores.candidates, searcher.scores.score.fit, searcher.rules)


def parents_from(searcher, masks):
    lists = searcher.scores.candidates
    return tuple(map(tuple, map(unpack, masks.tolist(), lists, strict=True)))


def searcher_of(score, width, knowledge=None, **rules):
    """A searcher on `score(child, parents)`, with prospects that are exact."""
    knowledge, known = knowledge or Knowledge(), {}
    candidates = all_candidates(width, knowledge)

    def value(child, mask):
        if (child, mask) not in known:
            known[child, mask] = score(child, unpack(mask, candidates[child]))
        return known[child, mask]

    def fit(child, mask):
        toggled = [value(child, mask ^ 1 << i) for i in range(len(candidates[child]))]
        return value(child, mask), np.array(toggled) - value(child, mask)

    table, scores = rank_table(np.eye(2, width)), FamilyScores(PlainScore(fit), candidates)
    rules = Rules(tuple(knowledge.required), **rules)
    return Searcher(table, answer_here(table), lambda edges: None, scores, rules, table.rows)


def exact_score(dag, rng, rows=1e7):
    """The BIC of a linear Gaussian network, as if its correlations had no sampling error."""
    matrix = linear_correlation(dag, rng)

    def score(child, parents):
        covariances = matrix[child, parents]
        explained = covariances @ np.linalg.solve(matrix[np.ix_(parents, parents)], covariances)
        return -(rows * np.log1p(-explained) + len(parents) * np.log(rows)) / 2

    return score


def parents_in(dag):
    return tuple(tuple(sorted(dag.pred[j])) for j in range(len(dag)))


def search(searcher):
    start = nx.empty_graph(len(searcher.scores.candidates), nx.DiGraph)
    start.add_edges_from(searcher.rules.required)
    found = as_dag(improve(searcher, parents_in(start), order_restart, patience=8))
    assert nx.is_directed_acyclic_graph(found)
    return found


def total(searcher, parents):
    return searcher.score([(child, *each) for child, each in enumerate(parents)]).sum()


def numbered_dag(nodes, arcs, rng):
    pairs = list(combinations(rng.permutation(nodes).tolist(), 2))
    dag = nx.empty_graph(nodes, nx.DiGraph)
    dag.add_edges_from(pairs[i] for i in rng.choice(len(pairs), arcs, replace=False))
    return dag


def test_the_equivalence_class_is_recovered_from_an_exact_score():
    rng = np.random.default_rng(0)
    for dag in random_dags(100, max_nodes=7):
        found = search(searcher_of(exact_score(dag, rng), len(dag)))
        assert class_arcs(found) == class_arcs(dag)


def test_the_equivalence_class_is_recovered_across_several_regions():
    rng = np.random.default_rng(0)
    for _ in range(2):
        dag = numbered_dag(15, 22, rng)
        assert class_arcs(search(searcher_of(exact_score(dag, rng), 15))) == class_arcs(dag)


def test_a_collider_is_found_though_a_line_longer_than_any_kick_leads_the_wrong_way():
    line = range(2, 45)
    dag = nx.DiGraph([(0, 2), (1, 2), *pairwise(line)])
    stuck = parents_in(nx.DiGraph([(2, 0), (2, 1), (0, 1), *pairwise(reversed(line))]))
    searcher = searcher_of(exact_score(dag, np.random.default_rng(0)), len(dag))
    assert improve(searcher, stuck, order_climb, [0, 1, 2]) == stuck
    assert improve(searcher, stuck, order_restart, [0]) == parents_in(dag)


def test_true_knowledge_narrows_the_class_that_is_recovered():
    rng = np.random.default_rng(0)
    for dag in random_dags(60, seed=1):
        knowledge = true_knowledge(dag, rng)
        found = search(searcher_of(exact_score(dag, rng), len(dag), knowledge))
        assert obeys(found, knowledge)
        assert class_arcs(found) == class_arcs(dag)


def test_false_knowledge_and_a_limit_on_parents_hold():
    rng = np.random.default_rng(0)
    for _ in range(30):
        dag, knowledge = numbered_dag(7, 12, rng), true_knowledge(numbered_dag(7, 12, rng), rng)
        limit = max([1, *dict(nx.DiGraph(list(knowledge.required)).in_degree).values()])
        found = search(searcher_of(exact_score(dag, rng), 7, knowledge, max_parents=limit))
        assert obeys(found, knowledge)
        assert max(map(len, parents_in(found))) <= limit


def test_a_prohibitive_toll_leaves_only_the_exempt_edges():
    dag = nx.DiGraph([(0, 1), (1, 2), (2, 3)])
    score = exact_score(dag, np.random.default_rng(0))
    found = search(searcher_of(score, 4, toll=1e8, exempt=frozenset({(1, 2)})))
    assert [pair(*arc) for arc in found.edges] == [(1, 2)]


def test_kicks_never_lose_and_sometimes_escape_where_climbing_ends():
    rng, escapes = np.random.default_rng(0), 0
    for _ in range(10):
        searcher = searcher_of(exact_score(numbered_dag(9, 18, rng), rng, rows=1000), 9, toll=2.0)
        masks = order_climb(families_of(searcher), np.zeros(9, int), range(9), rng)
        kicked = parents_from(searcher, order_restart(families_of(searcher), masks, range(9), rng))
        gain = total(searcher, kicked) - total(searcher, parents_from(searcher, masks))
        assert nx.is_directed_acyclic_graph(as_dag(kicked))
        assert gain > -0.01
        escapes += gain > 1
    assert escapes


@pytest.mark.parametrize("seed", range(10))
def test_a_draft_changes_only_its_region_and_the_variables_that_it_passes(seed):
    searcher = searcher_of(lambda child, parents: sum(9 - 8 * abs(j - child) for j in parents), 12)
    masks = order_draft(
        families_of(searcher), np.zeros(12, int), [0, 1], np.random.default_rng(seed)
    )
    assert masks[:3].any()
    assert not masks[3:].any()


def test_an_error_in_a_score_reaches_the_caller_through_the_compiled_search():
    searcher = searcher_of(lambda child, parents: 1 / (1 - len(parents)), 3)
    with pytest.raises(ZeroDivisionError):
        order_climb(families_of(searcher), np.zeros(3, int), range(3), np.random.default_rng(0))


def test_merging_never_makes_a_cycle_and_never_loses():
    rng, changed = np.random.default_rng(0), 0
    for _ in range(200):
        weights = rng.normal(size=(8, 8))
        searcher = searcher_of(lambda child, parents, w=weights: w[child, parents].sum(), 8)
        start, *others = (parents_in(numbered_dag(8, 8, rng)) for _ in range(6))
        proposals = [{j: each[j] for j in range(8) if rng.random() < 0.4} for each in others]
        merged = merge(start, proposals, searcher.score).parents
        assert nx.is_directed_acyclic_graph(as_dag(merged))
        assert total(searcher, merged) >= total(searcher, start)
        changed += merged != start
    assert changed > 150


def test_of_two_gains_that_close_a_cycle_together_the_larger_is_kept():
    searcher = searcher_of(lambda child, parents: len(parents) * (1.0 + child), 4)
    merged = merge(((), (0,), (), (2,)), [{0: (3,)}, {2: (1,)}], searcher.score)
    assert merged.parents == ((), (0,), (1,), (2,))


def test_a_gain_that_closes_a_cycle_by_itself_is_kept_with_the_rest_of_its_proposal():
    searcher = searcher_of(lambda child, parents: len(parents) * (9.0 if child == 0 else 1.0), 4)
    chain = (), (0,), (1,), (2,)
    assert merge(chain, [{0: (3,), 2: ()}], searcher.score).parents == ((3,), (0,), (), (2,))
    assert not merge(chain, [{0: (3,)}], searcher.score).stirred  # Or a search would never end.


def test_a_cycle_is_seen_where_networkx_sees_one():
    rng = np.random.default_rng(0)
    for _ in range(300):
        start, other = (parents_in(numbered_dag(7, 9, rng)) for _ in range(2))
        patch = {j: other[j] for j in range(7) if rng.random() < 0.3}
        patched = as_dag([patch.get(j, each) for j, each in enumerate(start)])
        assert closes_cycle(start, patch) != nx.is_directed_acyclic_graph(patched)


def test_ancestries_are_those_of_networkx():
    dag = numbered_dag(80, 120, np.random.default_rng(0))
    for variable, bits in enumerate(ancestries(parents_in(dag))):
        assert bits == sum(1 << j for j in {variable, *nx.ancestors(dag, variable)})


@pytest.mark.parametrize("count", [1, 7, 500])
def test_each_variable_is_in_one_region(count):
    rng = np.random.default_rng(0)
    parents, chosen = parents_in(numbered_dag(500, 600, rng)), rng.permutation(500)[:count].tolist()
    found = regions(searcher_of(None, 2), parents, chosen)
    assert all(found)
    assert sorted(j for region in found for j in region) == sorted(chosen)


def test_a_variable_never_lands_on_the_place_of_a_required_parent():
    searcher = searcher_of(lambda child, parents: -5.0 * len(parents), 3, Knowledge([(0, 2)]))
    places = np.array([0.5, 0.5, 1.0])  # As when two variables have moved into the same gap.
    with families_of(searcher).compiled() as families:
        order = new_order(families, places, np.array([0, 0, 0b11]), np.ones(3, bool))
        njit(lambda order: (stir(order, 2), climb(order))[1])(order)
    assert 0 in parents_from(searcher, order.masks)[2]


def test_a_required_arc_between_tied_places_does_not_point_forward():
    with families_of(searcher_of(lambda *_: 0.0, 2, Knowledge([(0, 1)]))).compiled() as families:
        for places, expected in ([0.0, 1.0], True), ([1.0, 1.0], False):
            order = new_order(families, np.array(places), np.array([0, 1]), np.ones(2, bool))
            assert [is_permitted(order, moved) for moved in (0, 1)] == [expected] * 2


@pytest.mark.parametrize("score", [AdditiveScore(), CopulaBic()])
def test_a_native_score_gives_the_search_what_it_gives_through_python(score):
    table = screen(untidy_table(categories=False)).table
    candidates = all_candidates(table.width, Knowledge())
    native = score.prepare(table, candidates)
    found = [
        order_restart(
            Families(candidates, fit, Rules()),
            np.zeros(table.width, int),
            range(table.width),
            np.random.default_rng(0),
        )
        for fit in (native, native.fit)
    ]
    assert found[0].any()
    assert found[0].tolist() == found[1].tolist()
