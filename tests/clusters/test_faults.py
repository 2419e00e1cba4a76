"""Faults of workers, schedulers and coordinators, each of them a process of its own."""

import os
import shutil
import signal
import stat
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from distributed import Client, Security

from copulanet import MIIC, __version__, read_table
from copulanet.workers import health
from copulanet.workers.clients import joined_client, read_address
from copulanet.workers.keys import new_keys
from tests.clusters.processes import PATIENCE, ROOT, until

JOIN = "--scheduler", "keys/scheduler.json", "--tls", "keys"
LOOPBACK = next(name for name in psutil.net_if_addrs() if name.startswith("lo"))


class Cluster:
    """A scheduler, with a client through which the test follows the resamples' tasks."""

    def __init__(self, bench, scheduler, client):
        self.bench, self.scheduler, self.client = bench, scheduler, client
        client.get_task_stream()  # It records from the first call on.

    def worker(self, name, *options, **environment):
        arguments = "worker", "keys", "--no-nanny", "--name", name, *options
        return self.bench.python("-m", "copulanet.workers", *arguments, **environment)

    def finished(self):
        return [task for task in self.client.get_task_stream() if "resample" in task["key"][0]]

    def freeze_mid_round(self, *workers, after=2):
        until(lambda: len(self.finished()) >= after)
        for worker in workers:
            worker.signal_group(signal.SIGSTOP)
        assert any(self.client.processing().values())


@contextmanager
def started(bench, **environment):
    arguments = "-m", "copulanet.workers", "scheduler", "keys", "--interface", LOOPBACK
    scheduler = bench.python(*arguments, **environment)
    read_address(Path("keys/scheduler.json"), PATIENCE)
    with joined_client("keys/scheduler.json", Path("keys")) as client:
        yield Cluster(bench, scheduler, client)


@pytest.fixture
def cluster(bench):
    with started(bench) as cluster:
        yield cluster


def test_a_worker_that_joins_mid_round_takes_a_share(bench, cluster):
    first, run = cluster.worker("first"), bench.learn(*JOIN)
    cluster.freeze_mid_round(first)
    cluster.worker("late")
    cluster.client.wait_for_workers(2, PATIENCE)
    first.signal_group(signal.SIGCONT)
    bench.assert_undisturbed(run)
    assert len({task["worker"] for task in cluster.finished()}) == 2


@pytest.mark.parametrize("killed", [1, 2], ids=["one", "all"])
def test_when_workers_are_killed_mid_round_only_what_is_left_is_done(bench, cluster, killed):
    workers = [cluster.worker(name) for name in "ab"]
    cluster.client.wait_for_workers(2, PATIENCE)
    run = bench.learn(*JOIN)
    cluster.freeze_mid_round(*workers[:killed], after=4)
    for worker in workers[:killed]:
        worker.kill()
    if killed == len(workers):
        cluster.worker("new")
    bench.assert_undisturbed(run)
    keys = [task["key"] for task in cluster.finished()]
    assert len(keys) - len(set(keys)) <= killed  # Each may have died with one undelivered.


def test_a_killed_coordinator_loses_no_answer_that_is_a_few_seconds_old(bench, cluster):
    worker, run = cluster.worker("only"), bench.learn(*JOIN)
    cluster.freeze_mid_round(worker)
    until(lambda: any(Path("out").glob("cache.zarr/*/*/resample-*/segment-*")))
    run.kill()
    plugins = lambda dask_scheduler: str([*dask_scheduler.plugins])  # noqa: E731
    until(lambda: "copulanet" not in cluster.client.run_on_scheduler(plugins))
    worker.signal_group(signal.SIGCONT)
    record = bench.assert_undisturbed(bench.learn(*JOIN))
    assert record["computed"] + record["cached"] == bench.case.answers
    assert 0 < record["computed"] < bench.case.resamples


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM], ids=lambda each: each.name)
def test_a_scheduler_that_dies_is_an_error_and_the_run_resumes(bench, cluster, ending):
    worker, run = cluster.worker("only"), bench.learn(*JOIN)
    cluster.freeze_mid_round(worker)
    cluster.client.close()
    cluster.scheduler.signal_group(ending)
    assert run.wait() == 2
    assert "Error: The Dask scheduler has stopped" in run.log
    assert "resume from out/cache.zarr" in run.log
    assert "Traceback" not in run.log
    assert bench.assert_undisturbed(bench.learn())["computed"] < bench.case.resamples


def test_without_a_worker_a_run_gives_up_and_keys_guard_the_scheduler(bench, cluster, command):
    status, _, errors = command("learn", *bench.case.arguments, "-o", "out", *JOIN, "--wait", 1)
    assert status == 2
    assert "No worker after 1 s" in errors

    assert not cluster.scheduler.listens_beyond_loopback()
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in Path().glob("keys/*.pem")}
    assert modes == {"key.pem": 0o600, "cert.pem": 0o600}
    assert stat.S_IMODE(Path("keys").stat().st_mode) == 0o700

    address = cluster.client.scheduler.address
    with new_keys(Path("others")) as others:
        # This one trusts the scheduler, so only the scheduler can refuse.
        own = {"tls_client_key": others.tls_client_key, "tls_client_cert": others.tls_client_cert}
        stranger = Security(tls_ca_file="keys/cert.pem", **own)
        for place, security in (address.replace("tls", "tcp"), None), (address, stranger):
            with pytest.raises(OSError):  # noqa: PT011  (How the socket closes is a race.)
                Client(place, security=security, timeout=1)

    cluster.client.close()
    cluster.scheduler.signal_group(signal.SIGHUP)  # Which it takes as SIGTERM.
    assert cluster.scheduler.wait() == 0
    assert not Path("keys").exists()


def test_a_scheduler_that_hangs_is_an_error(bench, cluster, monkeypatch):
    monkeypatch.setattr(health, "REPLY_SECONDS", 1)
    cluster.scheduler.signal_group(signal.SIGSTOP)
    with pytest.raises(ConnectionError, match="does not answer"):
        MIIC(client=cluster.client).fit(read_table(bench.case.arguments[0]))
    cluster.scheduler.signal_group(signal.SIGCONT)


def test_a_worker_of_another_version_is_refused_by_name_early_or_late(bench, cluster, command):
    source = shutil.copytree(ROOT / "copulanet", "old/copulanet") / Path("__init__.py")
    source.write_text(source.read_text().replace(__version__, "0.0.1"))
    refusal = 'Error: Worker "relic" on 127.0.0.1 has copulanet 0.0.1 on Python 3.'
    run = bench.learn(*JOIN)
    until(lambda: cluster.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
    cluster.worker("relic", PYTHONPATH=os.path.abspath("old"))  # noqa: PTH100
    assert run.wait() == 2
    assert refusal in run.log
    assert refusal in command("learn", *bench.case.arguments, "-o", "out", *JOIN)[2]
    assert not list(Path("out").rglob("segment-*"))
