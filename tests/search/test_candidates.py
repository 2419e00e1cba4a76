from functools import partial

import numpy as np
import pytest

from copulanet import Knowledge
from copulanet.measures.requests import unpadded
from copulanet.measures.scores.associations import Associations
from copulanet.measures.scores.flexible.features import table_features
from copulanet.measures.thinning import thinned
from copulanet.search.candidates import screen_candidates
from copulanet.tables.columns import rank_table


def asking(values, rows):
    return partial(Associations().compute, thinned(rank_table(values), rows))


def test_a_parent_too_weak_for_a_few_rows_is_listed_from_all_of_them():
    values = np.random.default_rng(0).normal(size=(40_000, 60))
    values[:, :5] += 0.04 * values[:, 5:10]
    thorough, quick = asking(values, 40_000), asking(values, 500)

    def listed(strongest):
        candidates = screen_candidates(60, strongest, quick, Knowledge())
        return all(child + 5 in candidates[child] for child in range(5))

    assert listed(thorough)
    assert not listed(quick)


def test_a_variable_with_nothing_left_to_explain_asks_nothing_new():
    values = np.random.default_rng(0).normal(size=(1000, 60))
    values[:, 0] += values[:, 1]
    asked = set()

    def strongest(questions):
        asked.update(map(tuple, unpadded(questions)))
        return asking(values, 1000)(questions)

    screen_candidates(60, strongest, strongest, Knowledge())
    assert {(0, 1), (1, 0)} < asked
    assert len(asked) < 60 * 1.3  # Chance gives one variable in ten a second question.


def test_strengths_are_squared_correlations_and_the_same_in_any_batch():
    values = np.random.default_rng(0).normal(size=(3000, 400))
    values[:, 0] += values[:, 1] + values[:, 2] ** 2
    ask, low = asking(values, 3000), table_features(rank_table(values)).low.astype(float)
    together = ask(np.arange(400)[:, None])
    assert (together[[0, 399]] == [ask(np.array([[j]]))[0] for j in (0, 399)]).all()
    listed, strengths = np.split(together[0], 2)
    exact = (np.einsum("ai,jbi->jab", low[0], low) ** 2).sum(axis=(1, 2)) / 3000
    assert set(listed[:2]) == {1, 2}
    assert np.sqrt(strengths) == pytest.approx(np.sqrt(exact[listed.astype(int)]), abs=0.05)


def test_rounding_ties_no_column_to_what_a_weak_parent_leaves_of_a_zero_inflated_child():
    strengths = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        x, other = rng.normal(size=(2, 50_000))
        child = (rng.random(50_000) < rng.uniform(0.02, 0.3) * np.exp(x / 20)) * rng.random(50_000)
        answer = asking(np.column_stack([child, x, x + other / 2]), 50_000)(np.array([[0, 1]]))
        strengths.append(np.split(answer[0], 2)[1][0])
    assert np.mean(strengths) < 9  # The mean for independent columns, before any regression.
