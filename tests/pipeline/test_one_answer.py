"""The same table and options give the same graph, in any layout and on any back end."""

import json
import os
import subprocess
import sys
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest

from copulanet import MIIC, PC, Knowledge, OrderSearch, TabuSearch, random_dag, simulate
from copulanet.workers import engine
from tests.oracles import untidy_table

# Each makes an estimator from the parameters that all learners share.
LEARNERS = [
    partial(MIIC, copula="bernstein"),
    partial(MIIC, copula="gaussian"),
    partial(OrderSearch),
    partial(PC),
    partial(TabuSearch, score="gaussian"),
]
KNOWLEDGE = Knowledge([("a", "levels")], [("X1", "X2")], [["a", "b", "X3"], ["c", "X4", "X5"]])


@pytest.fixture(
    params=LEARNERS,
    ids=lambda make: "-".join(map(str, [make.func.__name__, *make.keywords.values()])),
)
def learner(request):
    return request.param


@cache
def table(learner):
    """Ties, gaps and few enough rows for close calls. A Gaussian method gets no categories."""
    categories = {"gaussian", "bge"}.isdisjoint(learner.keywords.values())
    network = simulate(random_dag(6, 10), 400, "linear").round(2)
    return untidy_table(400, categories=categories).join(network)


def answer(estimator):
    """All that a user is told, to the last bit of each strength."""
    separations = {str(sorted(pair)): given for pair, given in estimator.separating_sets_.items()}
    return {
        "class": sorted(estimator.causal_graph_.edges),
        "dag": sorted(estimator.dag_.edges),
        "edges": estimator.edges_.to_numpy().tolist(),
        "separations": separations,
        "notes": estimator.notes_,
    }


@cache
def expected(learner):
    result = answer(learner(n_jobs=1).fit(table(learner)))
    assert len(result["dag"]) >= 8
    return result


def answers_with_knowledge():
    fits = (make(knowledge=KNOWLEDGE, n_jobs=1).fit(table(make)) for make in LEARNERS)
    return json.dumps([answer(each) for each in fits])


@pytest.mark.parametrize("threads", [2, 5])
def test_on_any_number_of_threads(learner, threads):
    assert answer(learner(n_jobs=threads).fit(table(learner))) == expected(learner)


def test_on_a_cluster(learner, client):
    assert answer(learner(client=client).fit(table(learner))) == expected(learner)


def test_in_batches_of_any_size(learner, monkeypatch):
    monkeypatch.setattr(engine, "TASK_SECONDS", 1e-4)
    assert answer(learner(n_jobs=1).fit(table(learner))) == expected(learner)


def test_from_a_cold_or_a_warm_cache(learner, tmp_path, client):
    cold = learner(n_jobs=1, cache=tmp_path).fit(table(learner))
    warm = learner(client=client, cache=tmp_path).fit(table(learner).iloc[::-1, ::-1])
    assert answer(cold) == answer(warm) == expected(learner)
    assert (cold.result_.cached, warm.result_.computed) == (0, 0)
    assert warm.result_.cached == cold.result_.computed > 0


def test_under_any_hash_seed():
    script = f"import {__name__} as tests; print(tests.answers_with_knowledge())"
    for seed in "1", "2":
        printed = subprocess.check_output(
            [sys.executable, "-c", script],
            cwd=Path(__file__).parents[2],
            env=os.environ | {"PYTHONHASHSEED": seed},
            text=True,
        )
        assert printed.strip() == answers_with_knowledge()


@pytest.mark.parametrize("axis", ["index", "columns"])
@pytest.mark.parametrize("seed", range(2))
def test_in_any_order_of_rows_and_columns(learner, axis, seed):
    shuffled = table(learner).sample(frac=1, axis=axis, random_state=seed)
    assert answer(learner(n_jobs=1).fit(shuffled)) == expected(learner)


def test_under_increasing_transforms_and_new_labels(learner):
    frame = table(learner).copy()
    for name in frame.select_dtypes("number"):
        frame[name] = np.exp(frame[name]) - 7
    if "group" in frame:
        frame["group"] = frame["group"].map(dict(zip("abcde", "zvxwy", strict=True)))
    assert answer(learner(n_jobs=1).fit(frame)) == expected(learner)


@pytest.mark.parametrize(
    ("transform", "reason"), [(np.exp, "same ranks"), (np.negative, "reversed ranks")]
)
def test_beside_a_twin_of_a_column(learner, transform, reason):
    frame = table(learner)
    result = answer(learner(n_jobs=1).fit(frame.assign(twin=transform(frame["c"]))))
    note = result["notes"].pop(0)
    assert '"twin" is set aside' in note
    assert reason in note
    assert result == expected(learner)
