import os
import re
import shutil
from pathlib import Path
from time import time

import networkx as nx
import pytest

from copulanet import MIIC, simulate
from copulanet.storage import cache

FRAME = simulate(nx.DiGraph(["ac", "bc", "cd"]), 120)
DAY = 86_400


def fit(frame=FRAME, **options):
    return MIIC(cache="out/cache.zarr", **options).fit(frame).result_


def age(pattern, days):
    for path in Path("out").rglob(pattern):
        os.utime(path, (time() - days * DAY,) * 2)


def test_it_lists_each_table_and_the_answers_of_each_quantity(command):
    answers = fit().computed
    status, output, _ = command("cache", "out")
    assert status == 0
    assert '120 rows of "a", "b", "c", "d"' in output
    assert re.search(rf"bernstein_entropy +{answers} ", output)
    size = sum(path.stat().st_size for path in Path("out").rglob("*") if path.is_file())
    assert f"out/cache.zarr: {size / 1000:.1f} kB" in output


def test_compacting_keeps_every_answer_and_drops_damage_and_old_drafts(command, monkeypatch):
    monkeypatch.setattr(cache, "SECONDS_BETWEEN_WRITES", 60)
    fit(), fit(degree=5), fit(degree=6)
    segment, *others = Path("out").rglob("segment-*")
    assert others
    shutil.copytree(segment, segment.with_name("segment-damaged"))
    old, fresh = (shutil.copytree(segment, segment.with_name("." + each * 32)) for each in "ab")
    age(old.name, 1)
    assert "discarded: 1" in command("cache", "out/cache.zarr", "--compact")[1]
    assert len(list(Path("out").rglob("segment-*"))) == 1
    assert (old.exists(), fresh.exists()) == (False, True)
    assert fit().computed == fit(degree=5).computed == fit(degree=6).computed == 0


def test_pruning_removes_only_what_no_run_has_used_lately(command):
    other = FRAME.iloc[:100]
    fit(), fit(copula="gaussian"), fit(other)
    Path("out/cache.zarr/v1/mine").mkdir()
    age("*", 40)
    command("cache", "out", "--compact")
    fit()
    output = command("cache", "out", "--prune", 30)[1]
    assert output.count("Table") == 1
    assert fit().computed == 0
    assert fit(copula="gaussian").cached == fit(other).cached == 0
    assert Path("out/cache.zarr/v1/mine").exists()


@pytest.mark.parametrize("folder", [".", "absent"])
def test_a_folder_without_a_cache_is_a_mistake(command, folder):
    status, _, errors = command("cache", folder, "--prune", 0)
    assert status == 2
    assert "There is no cache" in errors
