import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import zarr

from copulanet import MIIC, read_table
from copulanet.pipeline.learning import learn
from copulanet.pipeline.miic import MiicMethod
from copulanet.pipeline.venue import Venue
from copulanet.storage import cache as cache_module
from copulanet.storage import segments
from copulanet.storage.cache import Cache
from copulanet.storage.index import Index
from copulanet.storage.tables import read_ranks, write_ranks
from copulanet.tables.columns import rank_table
from copulanet.tables.screening import screen
from tests.oracles import untidy_table

FRAME = untidy_table(300, categories=False)
TABLE = rank_table(FRAME)
QUANTITY = SimpleNamespace(name="square_root", identity="1")
KEYS = np.arange(100, dtype=np.uint64)
FIRST_FORMAT = Path(__file__).with_name(
    "v1"
)  # A table, and the cache that version 0.1.0 made of it.


def fit(cache, frame=FRAME, **options):
    return MIIC(n_jobs=1, cache=cache, **options).fit(frame).result_


def store(root, keys, quantity=QUANTITY):
    cache = Cache(root, TABLE)
    cache.add(quantity, keys, np.sqrt(keys))
    cache.flush()


def stored(root, quantity=QUANTITY):
    found, values = Cache(root, TABLE).load(quantity).find(KEYS)
    assert (values[found] == np.sqrt(KEYS[found])).all()
    return KEYS[found].tolist()


def truncate(path):
    path.write_bytes(path.read_bytes()[:-9])


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def remove(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink()


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    root = tmp_path_factory.mktemp("cache")
    return root, fit(root)


@pytest.fixture
def warm(original, tmp_path):
    return shutil.copytree(original[0], tmp_path / "cache.zarr")


def test_a_second_run_computes_nothing(original, warm):
    second = fit(warm)
    assert (second.computed, second.cached) == (0, original[1].computed)
    assert second.edges.equals(original[1].edges)


@pytest.mark.parametrize(
    "change",
    [
        {"frame": FRAME.assign(a=FRAME["a"].mask(FRAME.index == 150, 99))},
        {"degree": 20},
        {"copula": "gaussian"},
        {"random_state": 1},
    ],
    ids=["cell", "degree", "copula", "seed"],
)
def test_a_change_reuses_no_stale_answer(warm, change):
    result = fit(warm, **change)
    assert result.cached == 0
    assert result.edges.equals(fit(None, **change).edges)


def test_another_alpha_reuses_the_entropies(warm):
    result = fit(warm, alpha=0.02)
    assert result.cached > 0
    assert result.edges.equals(fit(None, alpha=0.02).edges)


@pytest.mark.parametrize("damage", [truncate, flip_a_bit, remove])
@pytest.mark.parametrize("part", ["keys/c/0", "values/c/0", "values/zarr.json"])
def test_a_damaged_segment_is_a_miss_and_is_mended(original, warm, damage, part):
    for segment in list(warm.rglob("segment-*")):
        damage(segment / part)
    result = fit(warm)
    assert (result.computed, result.cached) == (original[1].computed, 0)
    assert result.edges.equals(original[1].edges)
    assert "Damaged" in result.notes[-1]
    again = fit(warm)
    assert (again.computed, again.notes) == (0, original[1].notes)


def test_a_missing_segment_costs_only_its_own_answers(tmp_path):
    store(tmp_path, KEYS[:40])
    (first,) = tmp_path.rglob("segment-*")
    store(tmp_path, KEYS[40:])
    remove(first)
    assert stored(tmp_path) == list(range(40, 100))


@pytest.mark.parametrize("damage", [truncate, flip_a_bit, remove])
def test_damaged_ranks_are_written_again(original, warm, damage):
    (ranks,) = warm.rglob("ranks")
    damage(ranks / "c/0/0")
    assert fit(warm).edges.equals(original[1].edges)
    assert read_ranks(ranks, ranks.parent.name).rows == len(FRAME)


@pytest.mark.parametrize("damage", [truncate, remove])
def test_a_cache_whose_groups_are_damaged_still_takes_answers(tmp_path, damage):
    store(tmp_path, KEYS[:40])
    for path in [*tmp_path.glob("zarr.json"), *tmp_path.glob("*/*/*/zarr.json")]:
        damage(path)
    store(tmp_path, KEYS[40:])
    assert stored(tmp_path) == list(range(100))


def test_a_segment_moved_to_another_quantity_is_not_believed(tmp_path):
    other = SimpleNamespace(name="square_root", identity="2")
    store(tmp_path, KEYS[:40])
    (segment,) = tmp_path.rglob("segment-*")
    store(tmp_path, KEYS[40:], other)
    (shelf,) = set(tmp_path.rglob("square_root-*")) - {segment.parent}
    shutil.copytree(segment, shelf / segment.name)
    assert stored(tmp_path, other) == list(range(40, 100))


def test_a_quantity_without_an_identity_is_not_kept(tmp_path):
    store(tmp_path, KEYS, SimpleNamespace(name="function", identity=None))
    assert not list(tmp_path.rglob("segment-*"))


def test_two_runs_that_share_a_cache_lose_nothing(tmp_path):
    runs = Cache(tmp_path, TABLE), Cache(tmp_path, TABLE), Cache(tmp_path, TABLE)
    for cache, keys in zip(runs, (KEYS[:60], KEYS[:60], KEYS[40:]), strict=True):
        cache.add(QUANTITY, keys, np.sqrt(keys))
    for cache in runs:
        cache.flush()
        assert cache.notes == []
    assert stored(tmp_path) == list(range(100))


def test_compaction_keeps_every_answer(tmp_path, monkeypatch):
    monkeypatch.setattr(cache_module, "MAX_SEGMENTS", 3)
    for keys in np.split(KEYS, 5):
        store(tmp_path, keys)
    assert len(list(tmp_path.rglob("segment-*"))) < 3
    assert stored(tmp_path) == list(range(100))


def test_a_run_misses_nothing_that_another_compacts_while_it_reads(tmp_path, monkeypatch):
    for keys in np.split(KEYS, 4):
        store(tmp_path, keys)

    def read_after_compaction(path):
        monkeypatch.undo()
        segments.compact(path.parent, segments.Reader())
        return segments.read_segment(path)

    monkeypatch.setattr(segments, "read_segment", read_after_compaction)
    assert stored(tmp_path) == list(range(100))


def test_a_cache_of_the_first_format_opens_whole(tmp_path):
    root = shutil.copytree(FIRST_FORMAT / "cache.zarr", tmp_path / "cache.zarr")
    result = fit(root, read_table(FIRST_FORMAT / "table.csv"))
    assert (result.computed, result.cached) == (0, 15)
    assert not [note for note in result.notes if "cache" in note]


def test_an_interrupted_run_resumes(original, tmp_path):
    def interrupt(progress):
        if progress.computed:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        learn(screen(FRAME), MiicMethod(), Venue(1, cache=tmp_path, watch=interrupt))
    result = fit(tmp_path)
    assert 0 < result.cached == original[1].computed - result.computed
    assert result.edges.equals(original[1].edges)


def test_a_cache_that_cannot_be_written_is_a_note(original, tmp_path):
    (tmp_path / "file").touch()
    result = fit(tmp_path / "file" / "cache.zarr")
    assert result.edges.equals(original[1].edges)
    assert "Could not write the cache" in result.notes[-1]


def test_the_cache_is_a_plain_zarr_hierarchy(original):
    arrays = dict(zarr.open_group(original[0], mode="r").members(max_depth=None))
    values = [array for name, array in arrays.items() if name.endswith("/values")]
    assert sum(array.shape[0] for array in values) == original[1].computed


def test_a_stored_table_is_read_back_whole_or_refused(tmp_path):
    table = rank_table(untidy_table(), seed=3)
    write_ranks(table, tmp_path)
    copy = read_ranks(tmp_path, table.digest)
    assert (copy.names, copy.categorical, copy.seed) == (table.names, table.categorical, 3)
    assert (copy.levels == table.levels).all()
    (tmp_path / "c/0/0").unlink()
    with pytest.raises(ValueError, match="hash"):
        read_ranks(tmp_path, table.digest)


def test_the_index_behaves_as_a_dictionary():
    rng, index, known = np.random.default_rng(0), Index(), set()
    for _ in range(40):
        keys = rng.choice(KEYS, rng.integers(1, 8))
        index.add(keys, np.column_stack([keys, keys / 2]))
        known.update(keys.tolist())
        found, rows = index.find(KEYS)
        assert rows[found].tolist() == [[key, key / 2] for key in sorted(known)]
