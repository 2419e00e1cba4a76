"""Starting a cluster on this machine, or joining one."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import dask
from distributed import Client, LocalCluster

from copulanet.errors import InputError

LOOPBACK = "127.0.0.1"
CONNECT_SECONDS = 15


@contextmanager
def local_client(workers: int) -> Iterator[Client]:
    """Start single-threaded worker processes, and stop them afterwards.

    Whoever reaches a scheduler can run code as its user, and on a shared machine others reach
    loopback too. So the cluster takes only connections that hold the TLS keys made for it.

    Dask would have its workers hand freed memory back to the system at once. Kernels reuse theirs
    thousands of times a second, and would spend a third of their time on page faults.
    """
    with (
        dask.config.set({"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host=LOOPBACK,
            security=True,
            dashboard_address=f"{LOOPBACK}:0",
            worker_dashboard_address=f"{LOOPBACK}:0",
            silence_logs=logging.CRITICAL,  # A heartbeat that crosses the shutdown logs an error.
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@contextmanager
def joined_client(address: str) -> Iterator[Client]:
    """Connect to a running scheduler, and leave it running afterwards."""
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"Cannot join a Dask scheduler at {address}: {error}. "
            "Check that it is running, and give its address as in tcp://HOST:8786."
        ) from error
    with client:
        yield client
