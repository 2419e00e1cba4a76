from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import multigammaln

from copulanet import Knowledge
from copulanet.measures.scores.gaussian import Bge, CopulaBic, correlation
from copulanet.search.candidates import all_candidates
from copulanet.search.families import pack
from copulanet.tables.screening import screen
from tests.oracles import equivalent_dags, random_dags

WIDTH = 6
CANDIDATES = all_candidates(WIDTH, Knowledge())
FAMILIES = [
    (child, list(parents))
    for child, others in enumerate(CANDIDATES)
    for size in range(WIDTH)
    for parents in combinations(others, size)
]


def table(rows=200, gaps=0.0):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, WIDTH)) @ (np.eye(WIDTH) + rng.normal(0, 0.4, (WIDTH, WIDTH)))
    values = np.exp(values / 3) * 10.0 ** np.arange(WIDTH)
    return screen(pd.DataFrame(np.where(rng.random(values.shape) < gaps, np.nan, values)))


def scorer(name, screened):
    """From a child and its parents, to their score and their prospects."""
    score = CopulaBic() if name == "gaussian" else Bge(*correlation(screened.values()))
    fit = score.prepare(screened.table, CANDIDATES)
    return lambda child, parents: fit(child, pack(list(parents), CANDIDATES[child]))


def log_evidence(data, subset):
    """Kuipers, Moffa and Heckerman (2014), equation 2, for data whose mean is the prior's."""
    (rows, width), size = data.shape, len(subset)
    if not size:
        return 0.0
    freedom, prior = (width + 2) - width + size, np.eye(size) / 2
    posterior = prior + data[:, subset].T @ data[:, subset]
    return (
        size / 2 * np.log(1 / (rows + 1))
        - size * rows / 2 * np.log(np.pi)
        + multigammaln((rows + freedom) / 2, size)
        - multigammaln(freedom / 2, size)
        + freedom / 2 * np.linalg.slogdet(prior)[1]
        - (rows + freedom) / 2 * np.linalg.slogdet(posterior)[1]
    )


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("name", ["gaussian", "bge"])
def test_equivalent_dags_have_equal_scores(name, gaps):
    score = scorer(name, table(gaps=gaps))
    for dag in random_dags(100, WIDTH):
        totals = [sum(score(j, each.pred[j])[0] for j in each) for each in equivalent_dags(dag)]
        assert totals == pytest.approx([totals[0]] * len(totals), abs=1e-8)


@pytest.mark.parametrize("name", ["gaussian", "bge"])
def test_a_chain_and_a_collider_have_different_scores(name):
    score = scorer(name, table())
    chain, collider = nx.DiGraph([(0, 1), (1, 2)]), nx.DiGraph([(0, 1), (2, 1)])
    totals = [sum(score(j, dag.pred[j])[0] for j in dag) for dag in (chain, collider)]
    assert totals[0] != pytest.approx(totals[1], abs=0.01)


@pytest.mark.parametrize("rows", [12, 200, 5000])
def test_bge_is_a_ratio_of_normal_wishart_evidences(rows):
    screened = table(rows)
    score = scorer("bge", screened)
    data = stats.zscore(screened.frame[list(screened.table.names)].to_numpy())
    for child, parents in FAMILIES:
        expected = log_evidence(data, [child, *parents]) - log_evidence(data, parents)
        assert score(child, parents)[0] == pytest.approx(expected, abs=1e-6)


def test_cbic_is_the_bic_of_a_regression_on_normal_scores():
    screened, rows = table(), 200
    score = scorer("gaussian", screened)
    ranks = screened.frame[list(screened.table.names)].rank().to_numpy()
    data = stats.zscore(stats.norm.ppf((ranks - 0.5) / rows))
    for child, parents in FAMILIES:
        slopes = np.linalg.lstsq(data[:, parents], data[:, child])[0]
        variance = np.var(data[:, child] - data[:, parents] @ slopes)
        expected = -rows / 2 * np.log(variance) - len(parents) * np.log(rows) / 2
        assert score(child, parents)[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("name", ["gaussian", "bge"])
def test_prospects_are_the_gains_of_adding_or_dropping_a_parent(name, gaps):
    score = scorer(name, table(gaps=gaps))
    for child, parents in FAMILIES:
        now, prospects = score(child, parents)
        for other, prospect in zip(CANDIDATES[child], prospects, strict=True):
            toggled = sorted({*parents} ^ {other})
            assert prospect == pytest.approx(score(child, toggled)[0] - now, abs=1e-8)


def test_with_gaps_each_pair_uses_the_rows_that_it_has():
    values = table(5000, gaps=0.3).values()
    matrix, rows = correlation(values)
    assert matrix == pytest.approx(pd.DataFrame(values.T).corr().to_numpy(), abs=2e-3)
    assert rows == pytest.approx(5000 * 0.7**2, rel=0.02)


def test_gaps_that_make_the_pairs_disagree_still_give_a_correlation_matrix():
    z, gap = np.random.default_rng(0).normal(size=50), np.full(50, np.nan)
    matrix, _ = correlation(np.block([[z, gap, z], [z, z, gap], [gap, z, -z]]))
    assert np.linalg.eigvalsh(matrix).min() > 0
    assert np.diag(matrix) == pytest.approx(1)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_units_do_not_matter(scale):
    values = table().values()
    assert correlation(values * scale)[0] == pytest.approx(np.corrcoef(values))
