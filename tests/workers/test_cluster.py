import os
import socket
import ssl
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from ipaddress import ip_address
from itertools import pairwise
from urllib.parse import urlparse

import dask
import numpy as np
import psutil
import pytest
from distributed import Client, SchedulerPlugin, Security
from sklearn.base import clone

from copulanet import MIIC, InputError, alarm, simulate
from copulanet.tables.columns import rank_table
from copulanet.workers import remote
from copulanet.workers.clients import local_client
from copulanet.workers.engine import TASK_SECONDS, cut, open_engine

FRAME = simulate(alarm(), 500)
STAGES = "skeleton", "orientation", "propagation"


class Record(SchedulerPlugin):
    """The worker and the dependencies of each task, as the scheduler saw them."""

    name = "record"

    def __init__(self, scheduler):
        self.scheduler, self.tasks = scheduler, {}

    def transition(self, key, start, finish, *args, **details):
        if (start, finish) == ("processing", "memory"):
            task = self.scheduler.tasks[key]
            self.tasks[key] = (
                task.prefix.name,
                details["worker"],
                {each.prefix.name for each in task.dependencies},
            )


def test_both_workers_run_tests_and_each_stage_depends_on_the_one_before(client):
    scheduler = client.cluster.scheduler
    record = Record(scheduler)
    scheduler.add_plugin(record)
    try:
        MIIC(client=client).fit(FRAME)
    finally:
        scheduler.remove_plugin(record.name)
    workers = defaultdict(set)
    for name, worker, _ in record.tasks.values():
        workers[name].add(worker)
    assert workers["skeleton_bernstein_entropy"] == set(client.nthreads())
    assert len(client.nthreads()) == 2
    assert {*STAGES, "orientation_bernstein_entropy"} <= set(workers)
    for name, _, dependencies in record.tasks.values():
        if name in STAGES[:2]:
            assert f"{name}_bernstein_entropy" in dependencies
        for before, stage in pairwise(STAGES):
            assert before in dependencies or not name.startswith(stage)


def test_a_client_whose_workers_are_threads_gives_the_same_graph():
    loopback = dict.fromkeys(["dashboard_address", "worker_dashboard_address"], "127.0.0.1:0")
    with Client(processes=False, set_as_default=False, **loopback) as client:
        assert MIIC(client=client).fit(FRAME).edges_.equals(MIIC().fit(FRAME).edges_)


def test_a_local_cluster_listens_on_loopback_only(client):
    processes = psutil.Process(), *psutil.Process().children(recursive=True)
    sockets = [each for process in processes for each in process.net_connections()]
    listening = [each.laddr for each in sockets if each.status == psutil.CONN_LISTEN]
    addresses = client.dashboard_link, client.scheduler.address, *client.nthreads()
    assert {urlparse(address).port for address in addresses} <= {port for _, port in listening}
    assert all(ip_address(host).is_loopback for host, _ in listening)
    assert client.scheduler.address.startswith("tls://")


def test_a_lost_connection_breaks_no_other_on_the_scheduler_or_a_worker(client):
    def connect(keys):
        server, visitor = socket.socketpair()
        accept = keys.get_listen_args("worker")["ssl_context"].wrap_socket
        with ThreadPoolExecutor() as pool:
            accepted = pool.submit(accept, server, server_side=True)
            visitor = keys.get_connection_args("worker")["ssl_context"].wrap_socket(visitor)
            return accepted.result(), visitor

    def lose_one(keys):
        (lost, gone), (sound, silent) = connect(keys), connect(keys)
        with lost, sound, silent:
            gone.close()
            with pytest.raises(OSError):  # noqa: PT011  (Which one depends on OpenSSL.)
                lost.send(b"?")
            sound.setblocking(False)
            with pytest.raises(ssl.SSLWantReadError):
                sound.recv(1)

    for run in client.run_on_scheduler, client.run:
        run(lose_one, Security.temporary())


def test_a_client_is_left_open_and_without_the_table(client):
    clone(MIIC(client=client)).fit(FRAME.iloc[:, :4])
    with pytest.raises(InputError):
        MIIC("clayton", client=client).fit(FRAME)
    assert list(client.run(lambda: len(remote._held)).values()) == [0, 0]
    assert not [name for name in client.cluster.scheduler.plugins if "copulanet" in name]


def test_stages_and_their_rounds_are_spans(client):
    MIIC(client=client).fit(FRAME)
    run = client.cluster.scheduler.extensions["spans"].spans_search_by_name["copulanet",][-1]
    assert [stage.name[-1] for stage in run.children] == [*STAGES, "edges"]
    *rounds, last = (part.name[-1] for part in run.children[0].children)
    assert rounds == [f"round {i + 1}" for i in range(max(len(rounds), 2))]
    assert last == "conclusion"


def test_a_task_that_kills_its_workers_is_an_error_that_names_memory():
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        local_client(1) as client,
        pytest.raises(ConnectionError, match="lack of memory"),
        open_engine(rank_table(FRAME), None, client) as engine,
    ):
        engine.conclude("skeleton", partial(os._exit, 1))


@pytest.mark.parametrize("threads", [1, 2, 7])
@pytest.mark.parametrize("requests", [1, 3, 5000])
def test_batches_hold_each_request_once_and_none_is_long(threads, requests):
    seconds = np.random.default_rng(0).exponential(0.01, requests)
    batches = cut(seconds, threads, 0.003)
    assert [i for batch in batches for i in range(requests)[batch]] == list(range(requests))
    assert max(seconds[batch].sum() for batch in batches) <= TASK_SECONDS + seconds.max()


def test_dask_starts_with_the_longest_batches():
    sizes = []

    def note(_table, requests):
        sizes.append(len(requests))

    seconds = np.full(1250, TASK_SECONDS / 100)
    with open_engine(rank_table(FRAME), 1, None) as engine:
        engine.run_round("skeleton", "note", note, np.zeros((1250, 2)), seconds, lambda *_: None)
    assert sizes == [100] * 12 + [50]


def test_no_threads_is_a_mistake():
    with pytest.raises(InputError, match="threads"):
        MIIC(n_jobs=0).fit(FRAME)
