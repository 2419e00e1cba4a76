"""What holds for every conditional independence test."""

import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from copulanet import InputError, independence_test
from copulanet.measures.independence import TESTS, FDivergence, choose_test
from copulanet.tables.columns import rank_table

every_test = pytest.mark.parametrize("test", TESTS)


def chain(rows: int = 300, seed: int = 0) -> pd.DataFrame:
    """x -> z -> y, beside an unrelated w."""
    x, a, b, w = np.random.default_rng(seed).normal(size=(4, rows))
    return pd.DataFrame({"x": x, "z": x + a, "y": x + a + b, "w": w})


@every_test
def test_the_ends_of_a_chain_are_separated_by_its_middle_alone(test):
    frame = chain(500)
    assert independence_test(frame, "x", "y", test=test).p_value < 1e-3
    assert independence_test(frame, "x", "y", "w", test).p_value < 1e-3
    assert independence_test(frame, "x", "y", ["z", "w"], test).p_value > 0.01


@every_test
@pytest.mark.parametrize("given", [0, 1, 2])
def test_an_answer_does_not_depend_on_its_batch(test, given):
    frame = chain(120).assign(tied=lambda f: f.z.round(), gappy=lambda f: f.w.where(f.x < 1) + f.y)
    table = rank_table(frame.drop(columns="w"))
    requests = np.array(
        [
            (*pair, *others)
            for others in combinations(range(5), given)
            for pair in combinations(sorted(set(range(5)) - set(others)), 2)
        ]
    )
    chosen = pickle.loads(pickle.dumps(choose_test(test, table)))
    together = chosen.compute(table, requests)
    alone = np.concatenate([chosen.compute(table, request[None]) for request in requests])
    np.testing.assert_array_equal(together, alone)
    assert (chosen.seconds(table, requests) > 0).all()


@every_test
def test_only_ranks_matter_not_scales_nor_the_order_of_rows_and_names(test):
    frame = chain()
    other = frame.assign(x=np.exp(frame.x), z=frame.z**3).sample(frac=1, random_state=0)
    assert independence_test(frame, "x", "y", ["z", "w"], test) == independence_test(
        other, "y", "x", ["w", "z"], test
    )


@every_test
def test_tied_columns_in_sorted_rows_are_not_dependent(test):
    values = np.random.default_rng(1).integers(3, size=(300, 2))
    assert independence_test(values[np.lexsort(values.T)], 0, 1, test=test).p_value > 0.01


@pytest.mark.parametrize("test", ["partial-copula", "gaussian"])
def test_a_row_with_a_gap_is_left_out(test):
    frame = chain().assign(z=lambda f: f.z.where(f.w < 1))
    gappy, full = (independence_test(f, "x", "y", "z", test) for f in (frame, frame.dropna()))
    assert gappy.rows == full.rows < len(frame)
    assert gappy.p_value == pytest.approx(full.p_value, rel=0.01)


@every_test
def test_too_few_complete_rows_are_no_evidence(test):
    frame = chain().assign(w=lambda f: f.w.where(f.index < 4))
    assert independence_test(frame, "x", "z", "w", test).p_value == 1


@every_test
def test_a_constant_or_a_copy_of_what_is_given_depends_on_nothing(test):
    frame = chain().assign(constant=1.0, copy=lambda f: f.z)
    assert independence_test(frame, "constant", "y", test=test).p_value == 1
    assert independence_test(frame, "constant", "y", "z", test).p_value == 1
    assert independence_test(frame, "copy", "y", "z", test).p_value > 0.01
    assert independence_test(frame, "x", "y", ["z", "copy", "constant"], test).p_value > 0.01


@pytest.mark.parametrize("test", sorted(set(TESTS) - {"partial-copula"}))
def test_categories_are_refused_by_name(test):
    frame = chain().assign(colour=["red", "green", "blue"] * 100)
    with pytest.raises(InputError, match=f'The {test} test .*"colour"'):
        independence_test(frame, "x", "y", "colour", test)


def test_limits_and_unknown_names_are_refused():
    with pytest.raises(InputError, match="at most 5,000 rows"):
        independence_test(chain(5001), "x", "y", test="kci")
    with pytest.raises(InputError, match="at most 8 conditioning variables"):
        independence_test(np.eye(11), 0, 1, range(2, 11), "hellinger")
    with pytest.raises(InputError, match='Did you mean "hellinger"'):
        independence_test(chain(), "x", "y", test="helinger")


def test_a_users_function_gets_mid_ranks_and_is_never_cached():
    frame = pd.DataFrame({"x": [1, 1, 2, 3, 4], "y": [5, 4, 3, 2, 1], "z": [0, 1, 0, 1, 0]})

    def function(x, y, given):
        assert sorted(zip(x, y, given[:, 0], strict=True))[:2] == [(0.2, 0.7, 0.8), (0.2, 0.9, 0.3)]
        return 7.0, 0.25

    result = independence_test(frame, "x", "y", "z", function)
    assert (result.statistic, result.p_value) == (7.0, 0.25)
    assert independence_test(frame, "x", "y", test=lambda x, y, given: 0.5).p_value == 0.5
    assert choose_test(function, rank_table(frame)).identity is None


@pytest.mark.parametrize("result", [1.5, np.nan, None, "small", True, (1, 2, 0.5)])
def test_a_users_function_must_return_a_p_value(result):
    with pytest.raises(InputError, match="must return a p-value"):
        independence_test(chain(), "x", "y", test=lambda x, y, given: result)


def test_a_users_generator_is_calibrated_like_the_named_ones():
    doubled = FDivergence(lambda r: 2 * (r - 1) ** 2)
    own, named = (independence_test(chain(), "x", "y", "z", test) for test in (doubled, "chi2"))
    assert own.statistic == pytest.approx(2 * named.statistic)
    assert own.p_value == pytest.approx(named.p_value)
    assert doubled.identity is None


@pytest.mark.parametrize("generator", [np.square, np.log, lambda r: r - 1, float])
def test_a_function_that_generates_no_divergence_is_refused(generator):
    with pytest.raises(InputError, match="A generator must"):
        FDivergence(generator)
