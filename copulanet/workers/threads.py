"""Dask's threaded scheduler: no ports, no start-up cost, no need for a `__main__` guard."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import ClassVar

import dask.threaded
from dask.system import CPU_COUNT
from dask.task_spec import DataNode, Task

from copulanet.errors import InputError
from copulanet.tables.ranks import RankedTable
from copulanet.workers.engine import Finished


@dataclass(frozen=True)
class ThreadBackend:
    ranks: RankedTable
    pool: ThreadPoolExecutor
    size: int

    dispatch_seconds: ClassVar[float] = 5e-4

    def table(self) -> Callable[[], RankedTable]:
        return lambda: self.ranks

    def pack[T](self, function: Callable[..., T]) -> Callable[..., T]:
        return function

    def threads(self) -> int:
        return self.size

    def compute(
        self,
        step: tuple[str, str],
        tasks: list[Task],
        inputs: Sequence[Finished],
        receive: Callable[[Finished], None],
    ) -> None:
        nodes = [*(DataNode(each.key, each.value) for each in inputs), *tasks]
        # Callbacks are (start, start_state, pretask, posttask, finish).
        callbacks = (None, None, None, lambda key, value, *_: receive(Finished(key, value)), None)
        dask.threaded.get(
            {node.key: node for node in nodes},
            [task.key for task in tasks],
            pool=self.pool,
            callbacks=[callbacks],
        )


@contextmanager
def thread_backend(table: RankedTable, threads: int | None) -> Iterator[ThreadBackend]:
    """`None` means a thread per usable core. As in scikit-learn, so does -1; -2 is one fewer."""
    if threads == 0:
        raise InputError("The number of threads cannot be 0.")
    if threads is None or threads < 0:
        threads = max(CPU_COUNT + 1 + (threads or -1), 1)
    pool = ThreadPoolExecutor(threads, thread_name_prefix="copulanet")
    try:
        yield ThreadBackend(table, pool, threads)
    finally:  # An interrupted run does not wait for the tasks that have begun.
        pool.shutdown(wait=False, cancel_futures=True)
