"""What runs on a cluster's scheduler and workers, to bring a task its function and table."""

import mmap
import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from tempfile import TemporaryFile
from threading import Lock
from typing import Any

import numpy as np
from distributed import Scheduler, SchedulerPlugin, get_client, get_worker

import copulanet
from copulanet.tables.ranks import RankedTable

_PIECE_CELLS = 2**20

_fetching = Lock()
_fetched: dict[str, tuple[RankedTable, mmap.mmap]] = {}


@dataclass(frozen=True)
class Packed:
    """A pickled function, which the scheduler passes on unread and only one version may run."""

    version: str
    pickled: bytes

    def __call__(self, *arguments: object) -> Any:
        if self.version != copulanet.__version__:
            raise RuntimeError(f"This task needs copulanet {self.version}.")
        try:
            return _unpack(self.pickled)(*arguments)
        finally:
            _release_pages()


@lru_cache(1)  # The batches of a round share their function.
def _unpack(pickled: bytes) -> Callable[..., Any]:
    return pickle.loads(pickled)


class TableDelivery(SchedulerPlugin):
    """Holds a run's table on the scheduler, for as long as the run's client is connected.

    Scattered data would die with its worker, a path would need a shared disk, and a worker that
    got the table in one message would hold it three times over.
    """

    def __init__(self, name: str, client: str, table: RankedTable) -> None:
        self.name, self.client = name, client
        self.table = replace(table, names=tuple(map(str, table.names)))

    def remove_client(self, scheduler: Scheduler, client: str) -> None:
        if client == self.client:
            scheduler.remove_plugin(self.name)


def delivered_table(delivery: str) -> RankedTable:
    """The table, which a worker fetches when its first task needs it."""
    with _fetching:
        if delivery not in _fetched:
            _fetched[delivery] = _fetch(delivery)
        return _fetched[delivery][0]


def forget(delivery: str) -> None:
    _fetched.pop(delivery, None)
    _unpack.cache_clear()


def _fetch(delivery: str) -> tuple[RankedTable, mmap.mmap]:
    """Copy the table piece by piece to the worker's own disk, and map it."""
    ask = get_client().run_on_scheduler
    for abandoned in set(_fetched) - set(ask(_plugin_names)):
        forget(abandoned)
    empty, rows = pickle.loads(ask(_outline, delivery))
    with TemporaryFile(dir=get_worker().local_directory) as file:
        for start in range(0, empty.width * rows, _PIECE_CELLS):
            file.write(ask(_piece, delivery, start))
        file.flush()
        # A private map is writable. For a read-only array, numba would compile every kernel anew.
        pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    levels = np.frombuffer(pages, empty.levels.dtype).reshape(empty.width, rows)
    return replace(empty, levels=levels), pages


def _release_pages() -> None:
    """Leave the tables to the system's file cache, which Dask does not count against a worker."""
    if hasattr(mmap, "MADV_DONTNEED"):
        for _, pages in list(_fetched.values()):
            pages.madvise(mmap.MADV_DONTNEED)


def _plugin_names(dask_scheduler: Scheduler) -> list[str]:
    return list(dask_scheduler.plugins)


def _outline(delivery: str, dask_scheduler: Any) -> bytes:
    table = dask_scheduler.plugins[delivery].table
    return pickle.dumps((replace(table, levels=table.levels[:, :0]), table.rows))


def _piece(delivery: str, start: int, dask_scheduler: Any) -> bytes:
    return (
        dask_scheduler.plugins[delivery].table.levels.flat[start : start + _PIECE_CELLS].tobytes()
    )
