from functools import cache
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from copulanet import InputError, Knowledge, OrderSearch, simulate
from copulanet.pipeline.resampling import Resamples, confidences
from copulanet.tables.screening import screen
from tests.pipeline.test_one_answer import learner, table  # noqa: F401  (A fixture.)

# ruff: noqa: F811

SHARES = ["confidence", "direction_confidence"]
COUNT = 4


def narrow_table(learner):
    return table(learner).iloc[:, :8]


@cache
def expected(learner):
    return learner(bootstrap=COUNT, n_jobs=1).fit(narrow_table(learner)).edges_


def test_a_bootstrap_adds_two_shares_and_changes_nothing_else(learner):
    edges, plain = expected(learner), learner(n_jobs=1).fit(narrow_table(learner)).edges_
    assert list(edges) == [*plain, *SHARES]
    assert edges[list(plain)].equals(plain)
    present = edges["confidence"] * COUNT
    for counts in present, present * edges["direction_confidence"]:
        assert counts.round(9).isin(range(COUNT + 1)).all()


def test_on_threads_and_in_any_layout(learner):
    fitted = learner(bootstrap=COUNT, n_jobs=3).fit(narrow_table(learner).iloc[::-1, ::-1])
    assert fitted.edges_.equals(expected(learner))


def test_on_a_cluster_and_from_its_cache(learner, client, tmp_path):
    def fit(count, **where):
        return learner(bootstrap=count, cache=tmp_path, **where).fit(narrow_table(learner))

    assert fit(COUNT, client=client).edges_.equals(expected(learner))
    warm = fit(COUNT, n_jobs=1)
    assert warm.edges_.equals(expected(learner))
    assert warm.result_.computed == 0
    assert fit(COUNT + 1, n_jobs=1).result_.computed == 1


def test_a_clear_graph_is_certain(learner):
    frame = simulate(nx.DiGraph(["ac", "bc", "de"]), 2000, "linear")
    edges = learner(bootstrap=COUNT, n_jobs=1).fit(frame).edges_
    assert sorted(edges["kind"]) == ["directed", "directed", "undirected"]
    assert (edges[SHARES] == 1).all(axis=None)


def test_a_required_arc_is_certain_even_where_it_is_false(learner):
    frame = simulate(nx.empty_graph("abc", nx.DiGraph), 300)
    fitted = learner(knowledge=Knowledge([("c", "a")]), bootstrap=COUNT, n_jobs=1).fit(frame)
    assert fitted.edges_[["source", "target", *SHARES]].to_numpy().tolist() == [["c", "a", 1, 1]]


def test_a_graph_without_edges_has_the_columns_all_the_same(learner):
    frame = simulate(nx.empty_graph("ab", nx.DiGraph), 300)
    edges = learner(bootstrap=COUNT, n_jobs=1).fit(frame).edges_
    assert edges.empty
    assert list(edges)[-2:] == SHARES


@pytest.mark.parametrize("others", ["a", "abc"])
def test_a_column_may_be_constant_or_empty_in_a_half(learner, others):
    frame = simulate(nx.DiGraph(["ab", "bc"]), 300)[list(others)]
    frame["rare"] = 1 * (frame.index == 0)
    frame["sparse"] = frame["a"].where(frame.index < 12) ** 2 + (frame.index % 2)
    knowledge = Knowledge([("a", "rare")])
    edges = learner(knowledge=knowledge, bootstrap=12, n_jobs=1).fit(frame).edges_
    shares = edges.set_index(["source", "target"])[SHARES]
    assert shares.notna().all(axis=None)
    assert 0 < shares.loc[("a", "rare"), "confidence"] < 1


def test_each_resample_is_another_half_with_no_row_repeated():
    halves = []

    def run(coordinator, knowledge, values):
        halves.append(frozenset(values[0]))
        assert (values.argsort() == coordinator.table.levels.argsort()).all()
        return SimpleNamespace(structure=SimpleNamespace(cpdag=nx.DiGraph()))

    screened = screen(simulate(nx.DiGraph(["ab"]), 101))
    resamples = Resamples(SimpleNamespace(run=run), Knowledge(), screened.values(), ((0, 1),))
    resamples.compute(screened.table, np.arange(20)[:, None])
    assert [len(half) for half in set(halves)] == [50] * 20


def test_a_direction_is_counted_among_the_resamples_that_have_the_edge():
    # Down: resamples. 0 is no edge, 1 this direction, 2 the other, and 3 an undirected edge.
    marks = np.array([[1, 3, 0], [1, 3, 0], [2, 3, 0], [3, 1, 0], [0, 2, 0]])
    resamples = SimpleNamespace(arcs=((0, 1), (2, 3), (4, 5)))
    cpdag = nx.DiGraph([*resamples.arcs, (3, 2)])
    shares = confidences(SimpleNamespace(answer=lambda *_: marks), resamples, cpdag, 5)
    assert shares == {(0, 1): (4 / 5, 2 / 4), (2, 3): (1, 3 / 5), (4, 5): (0, 0)}


@pytest.mark.parametrize("count", [-1, 2.5, 10**9])
def test_a_count_that_makes_no_sense_is_refused(count):
    with pytest.raises(InputError, match="number of resamples"):
        OrderSearch(bootstrap=count).fit(simulate(nx.DiGraph(["ab"]), 50))


@pytest.mark.parametrize("method", ["order", "tabu", "pc", "miic"])
def test_the_command_writes_the_shares(command, method):
    simulate(nx.DiGraph(["ac", "bc"]), 1000, "linear").to_csv("data.csv", index=False)
    assert command("learn", "data.csv", "-o", "out", "--method", method, "--bootstrap", 3)[0] == 0
    assert pd.read_csv("out/edges.csv")[SHARES].to_numpy().tolist() == [[1, 1], [1, 1]]
