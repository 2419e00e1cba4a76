"""What runs on a cluster's scheduler and workers, to bring a task its function and table."""

import asyncio
import ctypes
import gc
import mmap
import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import batched
from tempfile import TemporaryFile
from threading import Lock
from types import MethodType
from typing import Any, Self

import numpy as np
from distributed import Scheduler, SchedulerPlugin, get_worker

from copulanet.arrays import Ints
from copulanet.tables.ranks import RankedTable
from copulanet.workers import RELEASE

_PIECE_CELLS = 2**20
_TIGHT_SHARE = 0.5  # Of a worker's memory limit. The next task may need the other half.

_fetching = Lock()
_held: dict[str, _Held] = {}


@dataclass(frozen=True)
class Packed:
    """A pickled function, which the scheduler passes on unread and only one release may run."""

    release: str
    pickled: bytes

    def __call__(self, *arguments: object) -> Any:
        if self.release != RELEASE:
            raise RuntimeError(f"This task needs {self.release}.")
        result = _unpack(self.pickled)(*arguments)
        _make_room()
        return result

    def __dask_tokenize__(self) -> int:
        """Dask would pickle it again for each task. Its token is not used, as keys are unique."""
        return hash(self.pickled)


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
        self.empty = replace(table, names=tuple(map(str, table.names)), levels=table.levels[:, :0])
        self.cells = table.narrow_levels().ravel()

    async def start(self, scheduler: Scheduler) -> None:
        """Let workers ask directly. A client in each would log tracebacks when the cluster ends."""
        scheduler.handlers["copulanet_outline"] = MethodType(_outline, scheduler)
        scheduler.handlers["copulanet_piece"] = MethodType(_piece, scheduler)

    def remove_worker(self, scheduler: Scheduler, worker: str, **_: Any) -> None:
        scheduler.log_event(self.name, f"Lost {worker}")

    def remove_client(self, scheduler: Scheduler, client: str) -> None:
        if client == self.client:
            scheduler.remove_plugin(self.name)


class _MappedTable(RankedTable):
    def on_rows(self, rows: Ints) -> Self:
        """Copy piece by piece, so that the whole table is never in memory beside the copy."""
        chosen = np.empty((self.width, len(rows)), self.levels.dtype)
        for piece in batched(range(self.width), _PIECE_CELLS // self.rows + 1, strict=False):
            chosen[list(piece)] = RankedTable.on_rows(self.select(piece), rows).levels
            _release_pages()
        return replace(self, levels=chosen)


@dataclass
class _Held:
    table: _MappedTable
    pages: mmap.mmap


def delivered_table(delivery: str) -> RankedTable:
    """The table, which a worker fetches when its first task needs it."""
    with _fetching:
        if delivery not in _held:
            _held[delivery] = _fetch(delivery)
        return _held[delivery].table


def forget(delivery: str) -> None:
    _held.pop(delivery, None)
    _unpack.cache_clear()


def _fetch(delivery: str) -> _Held:
    """Copy the table piece by piece to the worker's own disk, and map it."""
    worker: Any = get_worker()

    def ask(handler: Callable[..., Any], **details: int) -> Any:
        question = handler(delivery=delivery, **details)
        return asyncio.run_coroutine_threadsafe(question, worker.loop.asyncio_loop).result()

    running, pickled = ask(worker.scheduler.copulanet_outline)
    for abandoned in set(_held) - set(running):
        forget(abandoned)
    empty, cells, narrow = pickle.loads(pickled)
    with TemporaryFile(dir=worker.local_directory) as file:
        for start in range(0, cells, _PIECE_CELLS):
            piece = ask(worker.scheduler.copulanet_piece, start=start)
            file.write(np.frombuffer(piece, narrow).astype(empty.levels.dtype))
        file.flush()
        # A private map is writable. For a read-only array, numba would compile every kernel anew.
        pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    levels = np.frombuffer(pages, empty.levels.dtype).reshape(empty.width, -1)
    return _Held(_MappedTable(empty.names, levels, empty.categorical, empty.seed), pages)


def _release_pages() -> None:
    """Leave the tables to the system's file cache, which Dask does not count against a worker."""
    if hasattr(mmap, "MADV_DONTNEED"):
        for held in list(_held.values()):
            held.pages.madvise(mmap.MADV_DONTNEED)


def _make_room() -> None:
    """A worker that is short of memory forgets what its tasks worked out from the tables."""
    _release_pages()
    worker = get_worker()
    limit = worker.memory_manager.memory_limit
    if limit and worker.monitor.get_process_memory() > _TIGHT_SHARE * limit:
        for held in list(_held.values()):
            held.table = replace(held.table)  # Memos last as long as their table.
        gc.collect()
        with suppress(AttributeError, OSError):  # Only glibc has it.
            ctypes.CDLL("libc.so.6").malloc_trim(0)


def _outline(scheduler: Any, delivery: str) -> tuple[list[str], bytes]:
    """The runs that are under way; and this one's empty table, and its cells' number and type."""
    held = scheduler.plugins[delivery]
    return list(scheduler.plugins), pickle.dumps((held.empty, len(held.cells), held.cells.dtype))


def _piece(scheduler: Any, delivery: str, start: int) -> bytes:
    return scheduler.plugins[delivery].cells[start : start + _PIECE_CELLS].tobytes()
