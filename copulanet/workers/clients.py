"""Starting a cluster on this machine, or joining one."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic, sleep
from typing import Any

import dask
from distributed import Client, LocalCluster

from copulanet.errors import InputError
from copulanet.workers import sockets
from copulanet.workers.keys import read_keys
from copulanet.workers.settings import (
    ANY_LOOPBACK_PORT,
    FOR_WORKERS,
    LOOPBACK,
    tuned,
    worker_preloads,
)

CONNECT_SECONDS = 15
QUIET = logging.CRITICAL  # A heartbeat that crosses the shutdown logs an error.

_CLOSE_SECONDS = 20
# A terminal sends Ctrl-C to the workers too. They are stopped once the answers are saved.
_IGNORE_CTRL_C = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"


@contextmanager
def local_client(workers: int, memory: str | None = None) -> Iterator[Client]:
    """Start single-threaded worker processes, each limited to `memory`, and stop them afterwards.

    On a shared machine others reach loopback too. So the cluster takes only connections that hold
    the TLS keys made for it.
    """
    # A cluster would give up a worker that is slow to come back after it was killed for memory.
    with tuned(), dask.config.set({"distributed.deploy.lost-worker-timeout": "1 week"}):
        cluster = LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=memory or "auto",
            host=LOOPBACK,
            security=True,
            dashboard_address=ANY_LOOPBACK_PORT,
            silence_logs=QUIET,
            scheduler_sync_interval=60,
            config=FOR_WORKERS,
            preload=[_IGNORE_CTRL_C, *worker_preloads()],
        )
        with owning(cluster) as client:
            yield client


@contextmanager
def owning(cluster: Any) -> Iterator[Client]:
    """A client of a cluster that ends with the block."""
    with _closing(cluster), _closing(Client(cluster, set_as_default=False)) as client:
        yield client


@contextmanager
def joined_client(scheduler: str, keys: Path | None = None) -> Iterator[Client]:
    """Connect to a scheduler by its address or its file, and leave it running afterwards."""
    is_file = "://" not in scheduler and (scheduler.endswith(".json") or Path(scheduler).is_file())
    address = read_address(Path(scheduler), CONNECT_SECONDS) if is_file else scheduler
    security = read_keys(keys) if keys else None
    sockets.dask_setup()
    if keys and "://" not in address:
        address = f"tls://{address}"
    try:
        client = Client(address, timeout=CONNECT_SECONDS, security=security, set_as_default=False)
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        if isinstance(error, TypeError) and address.startswith("tls://") and not keys:
            raise InputError(f"{address} needs keys. Name their folder with --tls.") from error
        advice = (
            "Check that it is running, at a tls:// address, and that --tls names its keys."
            if keys or address.startswith("tls://")
            else "Check that it is running, and give its address as in tcp://HOST:8786."
        )
        raise InputError(f"Cannot join a Dask scheduler at {address}: {error}. {advice}") from error
    with _silenced("distributed.client"), _closing(client):
        yield client


def read_address(file: Path, seconds: float) -> str:
    """The address in a scheduler file, which a scheduler that is starting may not have written."""
    deadline = monotonic() + seconds
    while monotonic() < deadline:
        with suppress(FileNotFoundError, KeyError, TypeError, ValueError):
            return str(json.loads(file.read_bytes())["address"])
        sleep(0.1)
    raise InputError(f"No Dask scheduler has written its address to {file}. Check that one runs.")


@contextmanager
def _silenced(name: str) -> Iterator[None]:
    """A client logs a traceback when its scheduler is gone, which the run reports in one line."""
    logger = logging.getLogger(name)
    level = logger.level
    logger.setLevel(QUIET)
    try:
        yield
    finally:
        logger.setLevel(level)


@contextmanager
def _closing(opened: Any) -> Iterator[Any]:
    try:
        yield opened
    finally:
        with suppress(Exception):  # No fault at the last step may cost the result.
            opened.close(timeout=_CLOSE_SECONDS)
