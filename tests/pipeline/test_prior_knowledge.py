from itertools import permutations

import networkx as nx
import numpy as np
import pytest

from copulanet import InputError, Knowledge, random_dag, simulate
from tests.oracles import colliders, obeys, true_knowledge
from tests.pipeline.test_one_answer import learner  # noqa: F401  (A fixture.)

# ruff: noqa: F811


def test_knowledge_holds_even_where_it_is_false(learner):
    rng = np.random.default_rng(0)
    frame = simulate(random_dag(7, 11), 400, "linear")
    for _ in range(25):
        knowledge = true_knowledge(random_dag(7, 12, rng), rng)
        fitted = learner(knowledge=knowledge, n_jobs=1).fit(frame)
        assert obeys(fitted.causal_graph_, knowledge)
        assert nx.is_directed_acyclic_graph(fitted.dag_)
        assert set(fitted.dag_.edges) <= set(fitted.causal_graph_.edges)


def test_a_required_arc_orients_the_chain_that_follows_it(learner):
    frame = simulate(nx.DiGraph(["ab", "bc", "cd"]), 2000, "linear")
    fitted = learner(knowledge=Knowledge(required=[("b", "c")]), n_jobs=1).fit(frame)
    assert set(map("".join, fitted.causal_graph_.edges)) == {"ab", "ba", "bc", "cd"}


@pytest.mark.parametrize("mechanism", ["gaussian", "linear"])
@pytest.mark.parametrize("seed", [0, 2, 3])  # With 1, linear effects cancel and hide a -> b.
def test_a_forbidden_edge_makes_no_false_v_structure(learner, mechanism, seed):
    frame = simulate(nx.DiGraph(["ab", "ac", "bc"]), 3000, mechanism, seed)
    knowledge = Knowledge(forbidden=permutations("ac"))
    fitted = learner(knowledge=knowledge, n_jobs=1).fit(frame)
    assert set(map("".join, fitted.causal_graph_.edges)) == {"ab", "ba", "bc", "cb"}
    assert not colliders(fitted.dag_)
    assert frozenset("ac") not in fitted.separating_sets_


def test_forbidding_an_absent_edge_keeps_a_true_v_structure(learner):
    frame = simulate(nx.DiGraph(["ab", "cb"]), 2000)
    fitted = learner(knowledge=Knowledge(forbidden=permutations("ac")), n_jobs=1).fit(frame)
    assert set(map("".join, fitted.causal_graph_.edges)) == {"ab", "cb"}


def test_an_unknown_name_is_refused_before_anything_is_computed(learner, tmp_path):
    frame = simulate(nx.DiGraph([("dose", "response")]), 50)
    with pytest.raises(InputError, match='Did you mean "dose"'):
        learner(knowledge=Knowledge(tiers=[["Dose"]]), cache=tmp_path).fit(frame)
    assert not list(tmp_path.iterdir())
