"""A real SLURM of one node, on loopback."""

import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from tests.clusters.processes import ROOT, until

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES
"""
JOBQUEUE = """
jobqueue:
  slurm: {cores: 2, memory: 2GB, interface: lo, shared-temp-directory: $HOME/shared}
distributed:
  deploy: {lost-worker-timeout: 1s}
"""


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()


def jobs(states="all"):
    return slurm("squeue", "--noheader", "--format=%i", f"--states={states}")


def live_jobs():
    return jobs("pending,running,completing")


def keys_left():
    return list(Path().rglob(".copulanet-keys-*"))


@pytest.fixture(autouse=True)
def queue(bench, tmp_path, monkeypatch):
    folder = tmp_path / "slurm"
    folder.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        ports = a.getsockname()[1], b.getsockname()[1]
    host = socket.gethostname().partition(".")[0]
    (folder / "slurm.conf").write_text(CONFIGURATION.format(host=host, ports=ports, folder=folder))
    (folder / "munge.key").write_bytes(os.urandom(128))
    Path("jobqueue.yaml").write_text(JOBQUEUE)
    monkeypatch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
    monkeypatch.setenv("DASK_CONFIG", str(tmp_path / "jobqueue.yaml"))
    monkeypatch.setenv("HOME", str(tmp_path))
    files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]
    munge = bench.start("munged", "-F", "--force", f"--socket={folder}/munge.socket", *files)
    munge.until((folder / "munge.socket").exists)
    bench.start("slurmctld", "-D")
    bench.start("slurmd", "-D").until(lambda: slurm("sinfo", "-h", "--format=%T") == ["idle"])
    yield
    slurm("scancel", "--partition=main")
    until(lambda: not live_jobs())


def test_a_job_that_is_cancelled_waiting_or_working_is_replaced(bench):
    slurm("scontrol", "update", "PartitionName=main", "State=DOWN")
    run = bench.learn("--cluster", "slurm", SSH_CONNECTION="yes")
    run.until(lambda: jobs("pending"))
    assert not run.listens_beyond_loopback()
    assert len(keys_left()) == 1
    slurm("scancel", *jobs("pending"))
    slurm("scontrol", "update", "PartitionName=main", "State=UP")
    run.until_logged(" edges: ")
    slurm("scancel", *jobs("running"))
    bench.assert_undisturbed(run)
    assert len(jobs()) == 3
    assert re.search(rf"ssh -L (\d+):127.0.0.1:\1 {socket.gethostname()}\n", run.log)
    until(lambda: not live_jobs())
    assert not keys_left()


def test_a_stopped_run_leaves_no_job(bench):
    run = bench.learn("--cluster", "slurm", "--jobs", 3)
    run.until_logged(" edges: ")
    assert jobs("running")
    assert jobs("pending")
    os.kill(run.pid, signal.SIGTERM)
    assert run.wait() == 128 + signal.SIGTERM
    assert not jobs("pending,running")
    assert not keys_left()
    assert bench.assert_undisturbed(bench.learn())["cached"]


def test_a_job_that_the_queue_refuses_is_an_error(bench):
    run = bench.learn("--cluster", "slurm", "--queue", "absent")
    assert run.wait() == 2
    assert "invalid partition specified: absent" in run.log
    assert "Traceback" not in run.log
    assert not keys_left()


def test_the_sbatch_script_saves_at_its_time_limit_and_resumes_despite_a_lost_worker(bench):
    def submit(log):
        Path(log).touch()
        arguments = map(str, [ROOT / "deploy/slurm.sbatch", "learn", *bench.case.arguments])
        job = slurm(
            "sbatch", "--parsable", "--ntasks=2", f"--output={log}", *arguments, "-o", "out"
        )
        until(lambda: " edges: " in Path(log).read_text() or not live_jobs())
        return job[0]

    slurm("scancel", "--batch", "--signal=TERM", submit("first.txt"))
    until(lambda: not live_jobs())
    assert "Stopped by SIGTERM" in Path("first.txt").read_text()
    assert not keys_left()

    job = submit("second.txt")
    listed = slurm("scontrol", "listpids", f"{job}.0")
    os.kill(int(listed[5]), signal.SIGKILL)  # After five headings comes the first task.
    until(lambda: not live_jobs())
    assert "Killed" in Path("second.txt").read_text()
    assert jobs("completed") == [job]
    assert bench.assert_same_graph()["cached"]
    assert not keys_left()
