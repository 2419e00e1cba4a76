import pickle
import signal
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from copulanet import Knowledge, OrderSearch, random_dag, simulate
from copulanet.pipeline.scored import FIRST_ROWS
from tests.oracles import COLUMN_KINDS, class_arcs, obeys, true_knowledge, untidy_table

LONG = 2 * FIRST_ROWS + 1000
KILLED_RUN = """
import os, signal, sys, time
import pandas as pd
from copulanet.pipeline.learning import learn
from copulanet.pipeline.scored import OrderMethod
from copulanet.pipeline.venue import Venue
from copulanet.storage import cache
from copulanet.tables.screening import screen

def kill(progress):
    if progress.computed > int(sys.argv[3]):
        time.sleep(1)  # Another thread writes the cache.
        os.kill(os.getpid(), signal.SIGKILL)

cache.SECONDS_BETWEEN_WRITES = 0
learn(screen(pd.read_pickle(sys.argv[1])), OrderMethod(), Venue(1, cache=sys.argv[2], watch=kill))
"""


def fit(frame, **options):
    fitted = OrderSearch(**{"n_jobs": 1, **options}).fit(frame)
    assert nx.is_directed_acyclic_graph(fitted.dag_)
    assert np.isfinite(fitted.edges_["strength"].to_numpy(float)).all()
    return fitted


def edges(graph):
    return {"".join(sorted(edge)) for edge in graph.edges}


def normals(count, rows=1000, seed=0):
    return np.random.default_rng(seed).normal(size=(count, rows))


@pytest.mark.parametrize("mechanism", ["linear", "nonlinear", "interaction"])
@pytest.mark.parametrize("rows", [2000, LONG])
def test_a_network_is_recovered(mechanism, rows):
    dag = random_dag(8, 10)
    found = fit(simulate(dag, rows, mechanism)).causal_graph_
    assert set(found.edges) == class_arcs(dag)


def test_a_network_is_recovered_from_screened_candidates():
    dag = random_dag(30, 36)
    assert set(fit(simulate(dag, 2000, "linear")).causal_graph_.edges) == class_arcs(dag)


@pytest.mark.parametrize("noise", [0, 0.1, 1])
@pytest.mark.parametrize("seed", range(3))
def test_a_square_is_not_fitted_backwards(noise, seed):
    x, e = normals(2, seed=seed)
    fitted = fit(pd.DataFrame({"x": x, "y": x**2 + noise * e}))
    assert list(fitted.dag_.edges) == [("x", "y")]
    assert list(fitted.edges_["kind"]) == ["undirected"]


@pytest.mark.parametrize(("rows", "width"), [(100, 50), (2000, 50), (300, 20), (LONG, 12)])
def test_independent_columns_of_any_kind_give_almost_no_edges(rows, width):
    kinds, found = list(COLUMN_KINDS.values()), 0
    for seed in range(4):
        columns = enumerate(normals(width, rows, seed))
        found += len(fit(pd.DataFrame({j: kinds[j % len(kinds)](z) for j, z in columns})).edges_)
    assert found / 4 <= 0.5


@pytest.mark.parametrize(("rows", "width", "count"), [(300, 30, 4), (LONG, 6, 4)])
def test_false_knowledge_holds_on_wide_and_on_long_tables(rows, width, count):
    rng = np.random.default_rng(0)
    frame = simulate(random_dag(width, width), rows, "linear")
    for _ in range(count):
        knowledge = true_knowledge(random_dag(width, 2 * width, rng), rng)
        fitted = fit(frame, knowledge=knowledge)
        assert obeys(fitted.causal_graph_, knowledge)
        assert set(fitted.dag_.edges) <= set(fitted.causal_graph_.edges)


@pytest.mark.parametrize("seed", range(4))
def test_an_edge_too_weak_for_the_first_rows_is_found_on_all_of_them(seed):
    a, b, c, d = normals(4, 16 * FIRST_ROWS, seed)
    frame = pd.DataFrame({"a": a, "b": a + b, "c": c, "d": 0.05 * c + d})
    assert edges(fit(frame).dag_) == {"ab", "cd"}


@pytest.mark.parametrize("seed", range(8))
def test_a_weak_parent_is_found_beside_a_very_strong_one(seed):
    a, w, e = normals(3, 2000, seed)
    fitted = fit(pd.DataFrame({"a": a, "w": w, "y": a + 0.1 * (e + 0.22 * w)}))
    assert edges(fitted.dag_) in ({"ay", "wy"}, {"ay", "aw"})  # So close a pair is hard to orient.


@pytest.mark.parametrize("function", [np.add, np.multiply, np.maximum])
def test_an_exact_function_is_a_collider(function):
    a, b, c = normals(3, 2000)
    fitted = fit(pd.DataFrame({"a": a, "b": b, "c": c, "y": function(a, b)}))
    assert set(fitted.causal_graph_.edges) == {("a", "y"), ("b", "y")}


def test_columns_that_are_never_filled_together_share_no_edge():
    a, e, side = normals(3)
    frame = pd.DataFrame({"a": a, "x": a + e, "y": a - e})
    frame["x"], frame["y"] = frame["x"].where(side > 0), frame["y"].where(side < 0)
    assert edges(fit(frame, bootstrap=2).dag_) == {"ax", "ay"}


@pytest.fixture(scope="module", params=["wide", "long"])
def original(request):
    """A table that is screened, or one that is searched in two steps, and its result."""
    wide = untidy_table(300).join(simulate(random_dag(20, 20), 300, "nonlinear"))
    frame = wide if request.param == "wide" else untidy_table(LONG)
    return frame, fit(frame).result_


def test_one_answer_on_threads_on_a_cluster_and_from_its_cache(original, client, tmp_path):
    frame, expected = original
    threaded = fit(frame.iloc[::-1, ::-1], n_jobs=3).result_
    cold = fit(frame, n_jobs=None, client=client, cache=tmp_path).result_
    warm = fit(frame, cache=tmp_path).result_
    for result in threaded, cold, warm:
        assert result.edges.equals(expected.edges)
    assert (warm.computed, warm.cached) == (0, expected.computed)


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="The platform has no SIGKILL.")
def test_a_killed_run_resumes_to_the_same_graph(original, tmp_path):
    (frame, expected), data, cache = original, tmp_path / "frame.pkl", tmp_path / "cache.zarr"
    frame.to_pickle(data)
    arguments = data, cache, str(expected.computed // 2)
    killed = subprocess.run([sys.executable, "-c", KILLED_RUN, *arguments], timeout=300)
    assert killed.returncode == -signal.SIGKILL
    resumed = fit(frame, cache=cache).result_
    assert resumed.edges.equals(expected.edges)
    assert 0 < resumed.computed == expected.computed - resumed.cached < expected.computed / 2


@pytest.mark.parametrize("limit", [0, 1])
def test_a_limit_on_parents_holds_and_is_noted(limit):
    fitted = fit(untidy_table(), max_parents=limit)
    assert max(degree for _, degree in fitted.dag_.in_degree) == limit
    assert any(f"limit of {limit} parents" in note for note in fitted.notes_)


def test_a_clone_and_a_pickle_keep_the_parameters_and_only_the_pickle_the_graph():
    fitted = fit(untidy_table(), max_parents=3, knowledge=Knowledge([("a", "c")]), bootstrap=2)
    cloned, loaded = clone(fitted), pickle.loads(pickle.dumps(fitted))
    assert repr(cloned.get_params()) == repr(loaded.get_params()) == repr(fitted.get_params())
    assert not hasattr(cloned, "dag_")
    assert loaded.edges_.equals(fitted.edges_)
    assert loaded.markov_blanket("a") == fitted.markov_blanket("a")
