import importlib
import sys

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.search.ConstraintBased.PC import pc
from causallearn.utils.cit import CIT, register_ci_test
from causallearn.utils.DAG2CPDAG import dag2cpdag
from pgmpy.base import DAG
from pgmpy.causal_discovery import PC, HillClimbSearch
from pgmpy.structure_score import BaseStructureScore, LogLikelihoodGauss
from scipy.stats import norm
from sklearn.base import clone
from threadpoolctl import threadpool_info

import copulanet as cn
from copulanet.interop import causal_learn
from copulanet.interop.pgmpy import CopulaScore, CopulaTest, to_pgmpy

register_ci_test("copula", causal_learn.CopulaTest)


def test_pgmpy_finds_the_same_class_for_our_dag(learner):
    ours, theirs = to_pgmpy(learner), to_pgmpy(learner, dag=True).to_pdag()
    assert set(ours) == set(theirs) == set("abcdefg")
    assert ours.directed_edges == theirs.directed_edges == {("a", "c"), ("b", "c"), ("c", "d")}
    assert ours.has_undirected_edge("e", "f")
    source, target, _, strength = learner.edges_.iloc[0]
    assert ours.edges[source, target]["strength"] == strength


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pgmpy_reads_a_dag_in_the_format_of_dagitty(tmp_path, learner):
    cn.write_graph(learner, tmp_path / "g.dagitty", dag=True)
    read = DAG.from_dagitty(filename=tmp_path / "g.dagitty")
    assert (set(read), set(read.edges)) == (set("abcdefg"), set(learner.dag_.edges))


@pytest.mark.parametrize("options", [{"n_jobs": 2}, {"variant": "stable", "orient_rule": "pvalue"}])
def test_the_pc_of_pgmpy_finds_the_class_with_our_test(frame, arcs, options):
    search = clone(PC(ci_test=CopulaTest(frame), show_progress=False, **options))
    assert set(search.fit(frame).causal_graph_.edges) == arcs


def test_a_question_is_answered_once_in_whatever_order_it_comes(frame):
    asked = []
    test = CopulaTest(frame, lambda *columns: asked.append(columns) or 0.25)
    assert test("a", "b", ["c", "d"], significance_level=0.2, data=frame)
    assert not test("b", "a", ("d", "c"), significance_level=0.3)
    assert len(asked) == 1


def test_blas_has_one_thread_during_a_question_and_its_own_number_afterwards(frame):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    before, during = threads(), set()
    test = CopulaTest(frame, lambda *_: during.update(threads()) or 1.0)
    PC(ci_test=test, n_jobs=3, show_progress=False).fit(frame)
    assert (during, threads()) == ({1}, before)


def test_a_column_that_cannot_be_used_is_refused_with_the_reason(frame):
    test = CopulaTest(frame.assign(flat=1))
    for question, message in (("a", "flat", []), "constant"), (("a", "b", ["a"]), "twice"):
        with pytest.raises(cn.InputError, match=message):
            test(*question)


def test_the_hill_climb_of_pgmpy_finds_the_class_with_our_score(frame, arcs):
    score = CopulaScore(frame)
    assert isinstance(score, BaseStructureScore)
    search = clone(HillClimbSearch(scoring_method=score, return_type="dag", show_progress=False))
    assert set(cn.cpdag(nx.DiGraph(search.fit(frame).causal_graph_)).edges) == arcs


def test_the_gaussian_score_is_the_likelihood_of_pgmpy_on_normal_scores_less_bic():
    frame = cn.simulate(cn.random_dag(60, 200, np.random.default_rng(0)), rows=200)
    child, *parents = frame.columns[[59, 3, 55]]
    ours = CopulaScore(frame, "gaussian")
    theirs = LogLikelihoodGauss(frame.rank().sub(0.5).div(200).transform(norm.ppf))
    gain = theirs.local_score(child, tuple(parents)) - theirs.local_score(child, ())
    assert ours.local_score(child, tuple(parents)) == pytest.approx(gain - np.log(200))


@pytest.mark.parametrize("method", ["gaussian", "bge"])
def test_equivalent_dags_score_alike(frame, method):
    score = CopulaScore(frame, method).score
    chain, fork, collider = (
        score(nx.DiGraph(e)) for e in (["ac", "cd"], ["ca", "cd"], ["ac", "dc"])
    )
    assert chain == pytest.approx(fork)
    assert chain != pytest.approx(collider)


def test_causal_learn_finds_the_same_class_for_our_dag(learner):
    ours, dag = (causal_learn.to_causal_learn(learner, dag=each) for each in (False, True))
    assert ours.get_node_names() == list(learner.causal_graph_)
    assert np.array_equal(ours.graph, dag2cpdag(dag).graph)
    assert "e --- f" in str(ours)


def test_causal_learn_knows_every_ancestor():
    graph = causal_learn.to_causal_learn(cn.alarm())
    found = {
        (a.name, b.name) for a in graph.nodes for b in graph.nodes if graph.is_ancestor_of(a, b)
    }
    assert found == set(nx.transitive_closure(cn.alarm(), reflexive=True).edges)


def test_the_searches_of_causal_learn_take_our_test(frame, learner):
    expected = causal_learn.to_causal_learn(learner).graph
    found = pc(frame.to_numpy(), 0.01, "copula", show_progress=False)
    assert np.array_equal(found.G.graph, expected)
    partial, _ = fci(frame.to_numpy(), "copula", 0.01, show_progress=False)
    assert np.array_equal(partial.graph != 0, expected != 0)


def test_the_gaussian_test_is_fisher_z_on_normal_scores(frame):
    scores = frame.rank().sub(0.5).div(len(frame)).transform(norm.ppf).to_numpy()
    ours, theirs = CIT(frame.to_numpy(), "copula", test="gaussian"), CIT(scores, "fisherz")
    for question in (0, 6, None), (np.int64(1), 5, np.array([2, 3])):
        assert ours(*question) == pytest.approx(theirs(*question))


def test_the_codes_of_a_category_do_not_matter(frame):
    groups = (frame["c"].rank().to_numpy() % 5).astype(int)
    tables = (np.c_[frame, codes[groups]] for codes in (np.arange(5), np.array([3, 0, 4, 1, 2])))
    one, other = (CIT(table, "copula", categorical=[7])(0, 7, [1]) for table in tables)
    assert one == other


def test_dowhy_gets_the_learned_dag_and_a_warning_of_each_open_direction(learner):
    with pytest.warns(cn.AnswerWarning, match='of "(e -> f|f -> e)" open'):
        dag = cn.to_dowhy(learner)
    assert (set(dag), set(dag.edges)) == (set("abcdefg"), set(learner.dag_.edges))


@pytest.mark.parametrize(
    ("module", "needed", "extra"),
    [("pgmpy", "pgmpy.base", "pgmpy"), ("causal_learn", "causallearn.graph.Edge", "causal-learn")],
)
def test_a_missing_library_names_its_extra(monkeypatch, module, needed, extra):
    monkeypatch.delitem(sys.modules, f"copulanet.interop.{module}")
    monkeypatch.setitem(sys.modules, needed, None)
    with pytest.raises(ImportError, match=f"pip install --upgrade {extra}"):
        importlib.import_module(f"copulanet.interop.{module}")


def test_pgmpys_score_takes_a_polars_frame():
    columns = dict(zip("ab", np.random.default_rng(0).normal(size=(2, 50)), strict=True))
    scores = [
        CopulaScore(each.DataFrame(columns), "bge").local_score("a", ("b",)) for each in (pd, pl)
    ]
    assert scores[0] == scores[1]
