"""One answer wherever and however a network is computed, and never all pairs at once."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.sparse import csr_array

import copulanet as cn
from benchmarks.networks.genes import expression, regulatory_network
from copulanet.pipeline.network import blocks
from copulanet.pipeline.network.inference import infer
from copulanet.pipeline.network.methods import METHODS, choose_method
from copulanet.pipeline.venue import Venue
from copulanet.tables.expression import prepare

QUICK = {"genie3": {"trees": 3}, "tigress": {"resamples": 5}, "bayes": {"chains": 3}}
CASES = [(name, QUICK.get(name, {})) for name in METHODS]
CASES += [("clr", {"estimator": name}) for name in ("bins", "knn")]


@pytest.fixture(scope="module")
def genes():
    frame = expression(regulatory_network(14), 300, zeros=0.2).round(2)
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.01)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK_CELLS", 900)
    monkeypatch.setattr(blocks, "_LEAST_QUOTA", 2)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize(("method", "settings"), CASES)
def test_neither_the_layout_nor_the_back_end_matters(genes, client, method, settings):
    regulators = list(genes)[:9]
    expected = cn.infer_network(genes, method, regulators, n_jobs=1, **settings)
    assert len(expected)
    assert set(expected.source) <= set(regulators)
    assert expected.weight.is_monotonic_decreasing
    shuffled = genes.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    for where in {"n_jobs": 3}, {"client": client}:
        found = cn.infer_network(shuffled, method, regulators[::-1], **where, **settings)
        assert_frame_equal(found, expected, check_exact=True)


@pytest.mark.parametrize("method", ["bayes", "clr", "lasso"])
def test_increasing_transforms_change_nothing(genes, method):
    assert_frame_equal(cn.infer_network(np.exp(genes), method), cn.infer_network(genes, method))


@pytest.mark.parametrize(("method", "settings"), CASES)
def test_a_second_run_computes_nothing(genes, tmp_path, method, settings):
    chosen = choose_method(method, settings)
    ready = prepare(genes, with_values=chosen.needs_values)
    cold, warm = (infer(ready, chosen, 50, Venue(cache=tmp_path)) for _ in range(2))
    assert (warm.computed, warm.cached) == (0, cold.computed)
    assert_frame_equal(warm.ranking, cold.ranking, check_exact=True)


def test_the_cache_tells_apart_values_that_have_the_same_ranks(genes, tmp_path):
    cn.infer_network(genes, "genie3", trees=2, cache=tmp_path)
    found = cn.infer_network(genes**3, "genie3", trees=2, cache=tmp_path)
    assert_frame_equal(found, cn.infer_network(genes**3, "genie3", trees=2))


@pytest.mark.parametrize("method", ["relevance", "clr", "precision", "tigress"])
def test_blocks_and_a_short_ranking_lose_nothing(genes, request, method):
    whole = cn.infer_network(genes, method, **QUICK.get(method, {}))
    edges = cn.infer_network(genes, method, edges=True, **QUICK.get(method, {}))
    request.getfixturevalue("small_blocks")
    short = cn.infer_network(genes, method, max_links=3, **QUICK.get(method, {}))
    assert_frame_equal(short, whole[:3])
    assert any("3 strongest" in note for note in short.attrs["notes"])
    found = cn.infer_network(genes, method, edges=True, max_links=1, **QUICK.get(method, {}))
    assert len(edges) > 2
    assert_frame_equal(found, edges)


def test_only_a_few_times_the_ranking_is_ever_sent(monkeypatch):
    sizes, compute = [], blocks.StrongestLinks.compute

    def counted(*arguments):
        sizes.append((answers := compute(*arguments)).size // 3)
        return answers

    monkeypatch.setattr(blocks.StrongestLinks, "compute", counted)
    table = np.random.default_rng(0).random((20, 2000))
    assert len(cn.infer_network(table, "precision", max_links=1000)) == 1000
    assert sum(sizes) < 10_000  # Of two million pairs.


def test_edges_stop_at_their_limit_with_a_note(genes, monkeypatch):
    monkeypatch.setattr(blocks, "MAX_EDGES", 7)
    edges = cn.infer_network(genes, "relevance", edges=True, threshold=0, max_links=2)
    assert len(edges) == 7
    assert any("More than 7 links" in note for note in edges.attrs["notes"])


@pytest.mark.parametrize(("method", "settings"), CASES)
def test_the_smallest_table_and_a_single_regulator(method, settings):
    frame = pd.DataFrame({"a": np.arange(10.0), "b": [0, 0, 0, 0, 1, 0, 1, 1, 1, 1]})
    for regulators in None, ["a"]:
        ranking = cn.infer_network(frame, method, regulators, **settings)
        assert np.isfinite(ranking.weight).all()
        assert (ranking.source != ranking.target).all()


@pytest.mark.parametrize("method", ["bayes", "genie3"])
def test_a_sparse_matrix_gives_what_its_array_does(genes, method):
    array = genes.fillna(0).to_numpy()
    found, expected = (
        cn.infer_network(each, method, [0, 3, 5], **QUICK[method])
        for each in (csr_array(array), array)
    )
    assert_frame_equal(found, expected)
