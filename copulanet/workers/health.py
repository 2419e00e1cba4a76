"""Noticing that a cluster cannot finish a run, and saying why."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, contextmanager
from pkgutil import resolve_name
from time import monotonic
from typing import Any

import dask
from dask.utils import parse_timedelta
from distributed import Client, KilledWorker

from copulanet.errors import InputError
from copulanet.workers import RELEASE
from copulanet.workers.engine import ClusterError

REPLY_SECONDS = 60
WAIT_SETTING = "copulanet.wait"  # In Dask's configuration: how long a run may be without a worker.

_NOTICE_SECONDS = 5
_LOST = "The Dask scheduler has stopped, or does not answer."

logger = logging.getLogger(__name__)


def ask(client: Client, method: Callable[..., Any], *arguments: Any, seconds: float = 0) -> Any:
    """Call a method of the client, which on its own would wait for ever."""
    if client.status != "running":
        raise ClusterError(_LOST)
    try:
        return client.sync(method, *arguments, callback_timeout=seconds or REPLY_SECONDS)
    except OSError as error:
        raise ClusterError(_LOST) from error


def waiting_for_workers(seconds: float) -> AbstractContextManager[object]:
    """Within the block, a run gives up after this long without a worker."""
    return dask.config.set({WAIT_SETTING: seconds})


def announce_memory_kills(client: Client) -> None:
    def announce(_event: object) -> None:
        logger.warning("A worker exceeded its memory limit, and starts again. Give workers more.")

    client.subscribe_topic("worker-restart-memory", announce)


class Vigil:
    """Watches a cluster while no result comes. A long task is no fault, but no worker is."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._last_worker = monotonic()
        self._announced = False

    def check(self) -> None:
        states = [worker["status"] for worker in _workers(self._client).values()]
        if "running" in states:
            self._last_worker = monotonic()
            return
        waited, wait = monotonic() - self._last_worker, dask.config.get(WAIT_SETTING, 3600)
        lack = "Every worker is paused for lack of memory" if "paused" in states else "No worker"
        if waited > (seconds := parse_timedelta(wait)):
            raise ClusterError(
                f"{lack} after {seconds:,.0f} s. Look at the workers' logs, or raise --wait."
            )
        if waited > _NOTICE_SECONDS and not self._announced:
            self._announced = True
            logger.warning(f"{lack} at present. The run waits up to {seconds:,.0f} s for one.")


@contextmanager
def explaining_faults(client: Client) -> Iterator[None]:
    """Replace Dask's errors by one that says what to do."""
    try:
        yield
    except InputError, ClusterError:
        raise
    except KilledWorker as error:
        raise ClusterError(
            f"{error.allowed_failures + 1} workers died on one task, most likely for lack of "
            "memory. Look at their logs, and give each worker more."
        ) from error
    except CancelledError as error:
        raise ClusterError("The Dask scheduler has stopped, or cancelled the run.") from error
    except Exception:
        refuse_other_versions(client)  # One that joined late fails its first task.
        raise


def refuse_other_versions(client: Client) -> None:
    # A function of the standard library travels by name, so it runs on any Python.
    question = resolve_name, "copulanet.workers:RELEASE"
    try:
        found = {"The scheduler": ask(client, client.run_on_scheduler, *question)}
    except (ImportError, AttributeError) as error:
        found = {"The scheduler": error}
    answers = ask(client, lambda: client.run(*question, on_error="return"))
    for address, worker in _workers(client).items():
        found[f'Worker "{worker["name"]}" on {worker["host"]}'] = answers.get(address)
    for name, other in found.items():
        if isinstance(other, ImportError | AttributeError):
            other = f"no copulanet that it can use ({other})"
        if isinstance(other, str) and other != RELEASE:  # One that came or went gave no answer.
            raise ClusterError(
                f"{name} has {other}, and this run has {RELEASE}. Install the same everywhere."
            )


def _workers(client: Any) -> dict[str, dict[str, Any]]:
    # `Client.scheduler_info` cannot be given a time limit.
    return ask(client, lambda: client.scheduler.identity(n_workers=-1))["workers"]
