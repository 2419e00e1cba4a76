"""Debian packages no PBS. Its commands are played by scripts that start real processes."""

import os
import shlex
import signal
from pathlib import Path

import pytest

from tests.clusters.processes import ROOT

COMMANDS = {
    "qsub": 'cp "$1" job.$$; setsid bash job.$$ &>/dev/null & touch jobs/$!; echo $!.server',
    "qdel": 'rm "jobs/$1" && kill -- "-$1"',
    "qselect": "ls jobs | sed s/$/.server/",
    "pbsdsh": "shift; trap 'kill $(jobs -p); wait' TERM; for _ in 1 2; do \"$@\" & done; wait",
}


@pytest.fixture(autouse=True)
def pbs(bench, tmp_path, monkeypatch):
    for folder in "bin", "jobs":
        Path(folder).mkdir()
    for name, script in COMMANDS.items():
        Path("bin", name).write_text(f"#!/usr/bin/env bash\n{script}\n")
        Path("bin", name).chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(tmp_path))
    yield
    for job in Path("jobs").iterdir():
        os.killpg(int(job.name), signal.SIGKILL)


def test_a_deleted_job_is_replaced(bench):
    run = bench.learn(
        *("--cluster", "pbs", "--cores", 2),
        DASK_JOBQUEUE__PBS__INTERFACE="lo",
        DASK_DISTRIBUTED__DEPLOY__LOST_WORKER_TIMEOUT="1s",
    )
    run.until_logged(" edges: ")
    bench.start("qdel", next(Path("jobs").iterdir()).name)
    bench.assert_undisturbed(run)
    assert len(list(Path().glob("job.*"))) == 2
    assert not [*Path("jobs").iterdir(), *Path().glob(".copulanet-keys-*")]


def test_the_script_runs_everything_and_leaves_nothing(bench):
    arguments = shlex.join(map(str, ["learn", *bench.case.arguments, "-o", "my results"]))
    job = bench.start("bash", ROOT / "deploy/pbs.sh", ARGUMENTS=arguments, PBS_O_WORKDIR=Path.cwd())
    assert job.wait() == 0
    bench.assert_same_graph("my results")
    assert not list(Path().glob(".copulanet-keys-*"))
