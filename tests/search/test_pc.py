from functools import cache
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from copulanet import PC, InputError, Knowledge, simulate
from copulanet.graphs.orientation import Triple
from copulanet.measures.requests import unpadded
from copulanet.pipeline.pc import PcMethod
from copulanet.search.pc import conditioning_sets, find_skeleton, vote_on_triples
from copulanet.search.skeleton import Skeleton
from tests.oracles import class_arcs, random_dags, true_knowledge

DIAMOND = nx.DiGraph(["ab", "ac", "bd", "cd"])  # Only b and c together separate a from d.


def batch_test(is_independent):
    def test(questions):
        verdicts = [is_independent(x, y, frozenset(given)) for x, y, *given in unpadded(questions)]
        return np.array([(1.0 - each, float(each)) for each in verdicts]).reshape(-1, 2)

    return test


def d_separation(dag):
    return batch_test(cache(lambda x, y, given: nx.is_d_separator(dag, x, y, set(given))))


class Oracle:
    """Stands for the coordinator and its table, so that PC runs whole without data."""

    def __init__(self, dag):
        self.table, self.width, self.compute, self.stages = self, len(dag), d_separation(dag), []

    def answer(self, test, questions):
        return self.compute(questions)

    def count_edges(self, edges):
        pass

    def conclude(self, function):
        self.stages.append(function(*self.stages[-1:]))
        return self.stages[-1]


def pc(dag, knowledge=None, max_given=10):
    oracle = Oracle(dag)
    return PcMethod(fisher_z, max_given=max_given).run(oracle, knowledge or Knowledge(), None)


def fisher_z(x, y, given):
    correlation = np.corrcoef(stats.norm.ppf([x, y, *given.T]))
    precision = np.linalg.inv(correlation)
    partial = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    z = np.arctanh(partial) * np.sqrt(len(x) - given.shape[1] - 3)
    return z, 2 * stats.norm.sf(abs(z))


def test_the_class_is_recovered_from_an_oracle():
    for dag in random_dags(1500):
        outcome = pc(dag)
        assert set(outcome.structure.cpdag.edges) == class_arcs(dag)
        assert not outcome.structure.conflicts
        assert not outcome.notes
        for x, y in nx.non_edges(dag.to_undirected()):
            assert nx.is_d_separator(dag, x, y, set(outcome.skeleton.separating_set(x, y)))


def test_true_knowledge_narrows_the_class_to_the_dags_that_obey_it():
    rng = np.random.default_rng(0)
    for dag in random_dags(1000, seed=1):
        knowledge = true_knowledge(dag, rng)
        structure = pc(dag, knowledge).structure
        assert set(structure.cpdag.edges) == class_arcs(dag, knowledge)
        assert not structure.conflicts


def test_a_forbidden_edge_makes_no_false_v_structure():
    rng = np.random.default_rng(0)
    for dag in filter(nx.number_of_edges, random_dags(300, seed=2)):
        edge = list(dag.edges)[rng.integers(len(dag.edges))]
        structure = pc(dag, Knowledge(forbidden=permutations(edge))).structure
        assert set(map(frozenset, structure.dag.edges)) == {
            frozenset(arc) for arc in dag.edges if arc != edge
        }
        # Without its chord a cycle may have no DAG free of new v-structures. That must be said.
        unexplained = [
            (x, middle, y)
            for x, middle, y in nx.dag.v_structures(structure.dag)
            if not (dag.has_edge(x, middle) and dag.has_edge(y, middle))
        ]
        reported = [{*conflict.nodes} for conflict in structure.conflicts]
        assert all({*triple} in reported for triple in unexplained)


@pytest.mark.parametrize(
    ("separators", "collider"),
    [
        ([(), (1,), (1, 3)], False),  # The set that removed the edge is outvoted.
        ([(1,), (3,), (4,)], True),
        ([(), (1,)], False),  # A tie is no evidence.
    ],
)
def test_the_majority_of_separating_sets_decides_a_triple(separators, collider):
    graph = nx.Graph([(0, 1), (1, 2), (0, 3), (0, 4)])
    skeleton = Skeleton(nx.to_numpy_array(graph, range(5), dtype=bool), {(0, 2): separators[0]})
    test = batch_test(lambda x, y, given: (x, y) == (0, 2) and tuple(sorted(given)) in separators)
    assert Triple(0, 1, 2, collider) in vote_on_triples(skeleton, test, 0.01, 3)


def test_the_skeleton_ignores_the_order_of_variables_even_when_the_test_errs():
    def edges(names, seed):
        def is_independent(x, y, given):
            question = [seed, *sorted(names[[x, y]]), *sorted(names[list(given)]), 1]
            return np.random.default_rng(question).random() < 0.2

        skeleton = find_skeleton(len(names), batch_test(is_independent), 0.01, 3)
        return set(map(frozenset, names[skeleton.edges()]))

    for seed in range(50):
        assert edges(np.random.default_rng(seed).permutation(7), seed) == edges(np.arange(7), seed)


def test_each_conditioning_set_comes_once():
    sets = list(conditioning_sets([5, 2, 3], [3, 2, 7], 2))
    assert sorted(sets) == [(2, 3), (2, 5), (2, 7), (3, 5), (3, 7)]


@pytest.mark.parametrize("limit", range(3))
def test_no_question_has_more_conditioning_variables_than_the_limit(limit):
    sizes = set()

    def recording(x, y, given):
        sizes.add(given.shape[1])
        return fisher_z(x, y, given)

    frame = simulate(nx.DiGraph([*DIAMOND.edges, "de", "ef"]), 2000, "linear")
    PC(recording, max_given=limit, n_jobs=1).fit(frame)
    assert sizes == set(range(limit + 1))


def test_an_edge_that_reaches_the_limit_is_kept_and_noted():
    dag = nx.convert_node_labels_to_integers(DIAMOND, ordering="sorted")
    capped, free = pc(dag, max_given=1), pc(dag, max_given=2)
    assert capped.skeleton.adjacent[0, 3]
    assert "limit of 1 conditioning variables: 5." in capped.notes[0]  # Each touches a or d.
    assert not free.skeleton.adjacent[0, 3]
    assert not free.notes
    fitted = PC("gaussian", max_given=1, n_jobs=1).fit(simulate(DIAMOND, 2000))
    assert any("limit of 1 conditioning" in note for note in fitted.notes_)


@pytest.mark.parametrize("function", [fisher_z, lambda *ranks: fisher_z(*ranks)[1]])
def test_a_function_serves_as_the_test(function):
    frame = simulate(DIAMOND, 2000, "linear")
    fitted = PC(function, n_jobs=1).fit(frame)
    assert set(fitted.causal_graph_.edges) == class_arcs(DIAMOND)
    assert fitted.separating_sets_ == PC("gaussian", n_jobs=1).fit(frame).separating_sets_


def test_the_answers_of_one_function_are_never_served_for_another(tmp_path):
    frame = simulate(DIAMOND, 100)
    for p_value, edges in (0.0, 6), (1.0, 0):
        fitted = PC(lambda *ranks, p=p_value: p, n_jobs=1, cache=tmp_path).fit(frame)
        assert len(fitted.edges_) == edges


def test_a_function_that_returns_a_verdict_is_refused():
    with pytest.raises(InputError, match="must return a p-value"):
        PC(lambda *ranks: True, n_jobs=1).fit(simulate(DIAMOND, 100))
