from functools import cache
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from copulanet import InputError, Knowledge, TabuSearch, simulate
from copulanet.measures.scores.gaussian import Bge, CopulaBic, correlation
from copulanet.search.candidates import all_candidates
from copulanet.search.families import pack
from copulanet.search.rules import TOLERANCE
from copulanet.tables.screening import screen
from tests.oracles import linear_correlation, obeys, random_dags, true_knowledge

pytestmark = pytest.mark.parametrize("score", ["gaussian", "bge"])


def random_tables(count, seed):
    """Five columns each, from 50 to 2,000 rows, with the DAG behind them."""
    rng = np.random.default_rng(seed)
    dags = (dag for dag in random_dags(100 * count, 5, seed) if len(dag) == 5)
    for _, dag in zip(range(count), dags, strict=False):
        rows = rng.choice([50, 300, 2000])
        yield (
            dag,
            pd.DataFrame(rng.multivariate_normal([0] * 5, linear_correlation(dag, rng), rows)),
        )


def family_scores(score, frame):
    screened, candidates = screen(frame), all_candidates(5, Knowledge())
    chosen = CopulaBic() if score == "gaussian" else Bge(*correlation(screened.values()))
    fit, place = chosen.prepare(screened.table, candidates), screened.table.names.index
    return lambda child, parents: fit(
        place(child), pack(list(map(place, parents)), candidates[place(child)])
    )[0]


def optimum(family, knowledge, max_parents):
    """The best score of any DAG: that of the best order, in which each child picks freely."""

    @cache
    def best(child, earlier):
        required = {a for a, b in knowledge.required if b == child}
        allowed = [j for j in earlier if knowledge.allows(j, child)]
        sets = (each for size in range(max_parents + 1) for each in combinations(allowed, size))
        return max((family(child, each) for each in sets if required <= {*each}), default=-np.inf)

    return max(
        sum(best(child, frozenset(order[:i])) for i, child in enumerate(order))
        for order in permutations(range(5))
    )


def fit_optimally(score, frame, knowledge=None, max_parents=4, **options):
    knowledge, family = knowledge or Knowledge(), family_scores(score, frame)
    fitted = TabuSearch(score, max_parents, knowledge=knowledge, n_jobs=1, **options).fit(frame)
    assert nx.is_directed_acyclic_graph(fitted.dag_)
    found = sum(family(child, fitted.dag_.pred[child]) for child in frame)
    assert found == pytest.approx(optimum(family, knowledge, max_parents), abs=TOLERANCE)
    return fitted


def test_the_exhaustive_optimum_is_found_on_five_nodes(score):
    for _, frame in random_tables(100, seed=0):
        fit_optimally(score, frame)


@pytest.mark.parametrize("limit", range(3))
def test_the_optimum_under_a_limit_on_parents_is_found_and_the_limit_is_noted(score, limit):
    # A full family blocks reversals, and then the default restarts miss about 1 optimum in 100.
    for _, frame in random_tables(15, seed=1):
        fitted = fit_optimally(score, frame, max_parents=limit, restarts=24)
        most = max(degree for _, degree in fitted.dag_.in_degree)
        assert most <= limit
        assert any(f"limit of {limit} parents" in note for note in fitted.notes_) == (most == limit)


def test_the_optimum_under_knowledge_is_found_even_where_it_is_false(score):
    rng = np.random.default_rng(0)
    for dag, frame in random_tables(40, seed=2):
        other = nx.relabel_nodes(dag, dict(enumerate(rng.permutation(5).tolist())))
        knowledge = true_knowledge(other, rng)
        assert obeys(fit_optimally(score, frame, knowledge).causal_graph_, knowledge)


def test_more_required_parents_than_the_limit_are_refused(score):
    dag = nx.DiGraph(["ac", "bc"])
    with pytest.raises(InputError, match="requires 2 parents"):
        TabuSearch(score, 1, knowledge=Knowledge(dag.edges), n_jobs=1).fit(simulate(dag, 100))
