"""Where the schedulers and workers that copulanet starts depart from Dask's defaults."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import dask
import distributed  # noqa: F401  (It brings its defaults.)
from dask.utils import parse_bytes

from copulanet.errors import InputError
from copulanet.workers import sockets

LOOPBACK = "127.0.0.1"
ANY_LOOPBACK_PORT = f"{LOOPBACK}:0"

_SETTINGS = {
    # Kernels reuse their memory thousands of times a second. If it went back to the system at
    # once, they would spend a third of their time on page faults.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    # A worker's memory is not in results that it could spill, so one that paused
    # would never go on.
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
    # A task counts as failed on each worker that a queue takes away under it.
    "distributed.scheduler.allowed-failures": 10,
    # A short round goes whole to the worker that concluded the last stage, until others steal it.
    "distributed.scheduler.work-stealing-interval": "250ms",
    # Watching itself a hundred times a second would be most of what a scheduler does.
    "distributed.worker.profile.enabled": False,
    "distributed.worker.profile.interval": "100ms",  # At 10 ms it takes 2% of a worker's core.
    "distributed.worker.memory.monitor-interval": "500ms",
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "2s",
    "distributed.client.scheduler-info-interval": "1 minute",
}
# The scheduler and the workers share that setting, and the dashboard shows the workers' profile.
FOR_WORKERS = {"distributed.worker.profile.enabled": True}


@contextmanager
def tuned() -> Iterator[None]:
    sockets.dask_setup()
    ours = {key: value for key, value in _SETTINGS.items() if not is_configured(key)}
    with dask.config.set(ours):
        yield


def worker_preloads() -> list[str]:
    """Naming any to a worker drops those of the user's configuration, so they are named too."""
    theirs = dask.config.get("distributed.worker.preload")
    return [sockets.__name__, *([theirs] if isinstance(theirs, str) else theirs)]


def is_configured(key: str) -> bool:
    defaults = dask.config.merge(*dask.config.defaults)
    return dask.config.get(key, None) != dask.config.get(key, None, config=defaults)


def check_memory(size: str) -> None:
    with suppress(ValueError):
        if parse_bytes(size) >= 10**8:
            return
    raise InputError(f'Give the memory with its unit, as in 4GB, and at least 100MB: not "{size}".')
