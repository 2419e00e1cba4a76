"""Signals, and faults of the cache, in runs on one machine."""

import os
import signal
from pathlib import Path

import pytest

from tests.clusters.processes import until


@pytest.mark.parametrize(
    ("options", "ending", "send"),
    [
        ("--threads 1", signal.SIGTERM, os.kill),
        ("--workers 2", signal.SIGTERM, os.kill),
        ("--workers 1", signal.SIGINT, os.killpg),  # As a terminal sends Ctrl-C.
    ],
)
def test_a_signal_saves_the_answers_and_leaves_no_process(bench, command, options, ending, send):
    run = bench.learn(*options.split())
    run.until_logged(" edges: ")
    send(run.pid, ending)
    assert run.wait() == 128 + ending
    assert run.log.endswith(
        f"Stopped by {ending.name}. Run the same command again to resume from out/cache.zarr.\n"
    )
    assert "Traceback" not in run.log
    until(lambda: not run.family())
    assert command("learn", *bench.case.arguments, "-o", "out")[0] == 0
    record = bench.assert_same_graph()
    assert record["cached"] > bench.case.answers / 2
    assert record["computed"] > 0


def test_two_runs_write_one_cache_at_once(bench, command):
    runs = {name: bench.learn("--cache", "both", "--threads", 1, output=name) for name in "ab"}
    for name, run in runs.items():
        assert not [
            note for note in bench.assert_undisturbed(run, name)["notes"] if "cache" in note
        ]
    command("learn", *bench.case.arguments, "-o", "out", "--cache", "both")
    assert bench.assert_same_graph()["computed"] == 0


def test_a_run_whose_cache_exceeds_a_quota_finishes_and_says_so(bench):
    run = bench.learn(within=["sh", "-c", 'ulimit -f 100 && exec "$@"', "sh"])
    assert "Could not write the cache" in bench.assert_undisturbed(run)["notes"][-1]
    assert "Could not write out/report.html" in run.log
    assert not list(Path("out").glob("*report*"))
