from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from copulanet import InputError, kendall_tau, spearman_rho, tail_dependence
from copulanet.copulas.correlation import correlation_from_taus, kendall_taus
from copulanet.tables.columns import rank_table
from tests.oracles import untidy_table

FRAME = untidy_table(categories=False)


def test_tau_and_rho_match_scipy_with_ties_and_gaps():
    pairs = np.array(list(combinations(range(FRAME.shape[1]), 2)))
    for pair, compiled in zip(pairs, kendall_taus(rank_table(FRAME).levels, pairs), strict=True):
        x, y = FRAME.to_numpy().T[pair]
        tau = stats.kendalltau(x, y, nan_policy="omit").statistic
        assert (compiled, kendall_tau(x, y)) == pytest.approx((tau, tau))
        rho = stats.spearmanr(x, y, nan_policy="omit").statistic
        assert spearman_rho(x, y) == pytest.approx(rho)


def test_tau_does_not_overflow_on_long_ties():
    x, y = (np.random.default_rng(0).normal(size=(2, 200_000)).cumsum(axis=0) > 0).astype(np.int32)
    tau = kendall_taus(np.array([x, y]), np.array([[0, 1]]))[0]
    assert tau == pytest.approx(stats.kendalltau(x, y).statistic)


def test_impossible_correlations_are_repaired():
    correlation = correlation_from_taus(np.array([0.9, 0.9, -0.9]), 3)
    assert np.linalg.eigvalsh(correlation)[0] > 0
    assert correlation.diagonal() == pytest.approx(1)
    assert np.sign(correlation[np.triu_indices(3, 1)]).tolist() == [1, 1, -1]


def test_a_clayton_copula_is_dependent_in_its_lower_tail_only():
    rng, share = np.random.default_rng(0), 0.01
    u = (1 + rng.exponential(size=(2, 200_000)) / rng.exponential(size=200_000)) ** -1
    lower, upper = tail_dependence(*u, share=share)
    assert lower == pytest.approx(1 / (2 - share), abs=0.03)
    assert upper == pytest.approx(2 * share / (1 + share), abs=0.01)


def test_a_share_out_of_range_is_refused():
    with pytest.raises(InputError, match="between 0 and 1"):
        tail_dependence(FRAME["a"], FRAME["b"], share=5)


@pytest.mark.parametrize("measure", [kendall_tau, spearman_rho, tail_dependence])
def test_columns_of_different_lengths_are_refused(measure):
    with pytest.raises(InputError, match="same length"):
        measure([1, 2, 3], [1, 2])
