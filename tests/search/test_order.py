from dataclasses import dataclass, replace
from itertools import combinations
from random import Random

import networkx as nx
import numpy as np
import pytest

from copulanet import Knowledge
from copulanet.measures.scores.base import Candidates, Fit
from copulanet.search.candidates import all_candidates
from copulanet.search.families import Families, pack, unpack
from copulanet.search.order import Order
from copulanet.search.patches import as_dag, closes_cycle, merge
from copulanet.search.regions import improve, order_restart, regions
from copulanet.search.rules import Rules, pair
from tests.oracles import class_arcs, linear_correlation, obeys, random_dags, true_knowledge


@dataclass(frozen=True)
class PlainSearcher:
    """A `Searcher` with no table and no tasks."""

    candidates: Candidates
    fit: Fit
    rules: Rules

    seconds = 1.0  # So dear that regions are small, and there are several.

    def with_rules(self, **changes):
        return replace(self, rules=replace(self.rules, **changes))

    def families(self):
        return Families(self.candidates, self.fit, self.rules)

    def score(self, families):
        get = self.families().get
        return np.array([get(j, pack(each, self.candidates[j])).score for j, *each in families])

    def run(self, procedure, parents, jobs, turn=0):
        masks, families = list(map(pack, parents, self.candidates)), self.families()
        found = (procedure(families, masks, job, Random(turn)) for job in jobs)
        return [
            {j: new for j, new in enumerate(self.parents(each)) if new != parents[j]}
            for each in found
        ]

    def parents(self, masks):
        return tuple(map(tuple, map(unpack, masks, self.candidates)))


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

    return PlainSearcher(candidates, fit, Rules(tuple(knowledge.required), **rules))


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
    start = nx.empty_graph(len(searcher.candidates), nx.DiGraph)
    start.add_edges_from(searcher.rules.required)
    found = as_dag(improve(searcher, parents_in(start), order_restart, patience=4))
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


def test_kicks_never_lose_and_their_gain_is_that_of_the_graph():
    rng = np.random.default_rng(0)
    searcher = searcher_of(exact_score(numbered_dag(9, 18, rng), rng, rows=1000), 9, toll=2.0)
    order = Order(searcher.families(), [0] * 9, Random(0))
    order.refresh(range(9))
    for variable in rng.integers(9, size=60).tolist():
        before = order.gain
        order.kick(variable)
        parents = searcher.parents(order.masks)
        assert nx.is_directed_acyclic_graph(as_dag(parents))
        assert before - 1e-3 <= order.gain == pytest.approx(total(searcher, parents))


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


def test_a_cycle_is_seen_where_networkx_sees_one():
    rng = np.random.default_rng(0)
    for _ in range(300):
        start, other = (parents_in(numbered_dag(7, 9, rng)) for _ in range(2))
        patch = {j: other[j] for j in range(7) if rng.random() < 0.3}
        patched = as_dag([patch.get(j, each) for j, each in enumerate(start)])
        assert closes_cycle(start, patch) != nx.is_directed_acyclic_graph(patched)


@pytest.mark.parametrize("count", [1, 7, 500])
def test_each_variable_is_in_one_region(count):
    rng = np.random.default_rng(0)
    parents, chosen = parents_in(numbered_dag(500, 600, rng)), rng.permutation(500)[:count].tolist()
    found = regions(PlainSearcher, parents, chosen)
    assert all(found)
    assert sorted(j for region in found for j in region) == sorted(chosen)


def test_a_variable_never_lands_on_the_place_of_a_required_parent():
    searcher = searcher_of(lambda child, parents: -5.0 * len(parents), 3, Knowledge([(0, 2)]))
    order = Order(searcher.families(), [0, 0, 0b11], Random(0))
    order._places = [0.5, 0.5, 1.0]  # As when two variables have moved into the same gap.
    order.climb([2])
    assert 0 in order.family(2).parents


def test_a_required_arc_between_tied_places_does_not_point_forward():
    rules = Rules(required=((0, 1),))
    for moved in [0], [1]:
        assert rules.permit_order(moved, [0, 1])
        assert not rules.permit_order(moved, [1, 1])
