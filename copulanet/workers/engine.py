"""One engine for every back end: it cuts requests into tasks and chains the stages' graphs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from math import sqrt
from typing import TYPE_CHECKING, Any, ClassVar, Protocol
from uuid import uuid4

import numpy as np
from dask.task_spec import Task, TaskRef
from dask.typing import Key
from threadpoolctl import threadpool_limits

from copulanet.arrays import Floats, Ints
from copulanet.tables.ranks import RankedTable

if TYPE_CHECKING:
    from distributed import Client

TASK_SECONDS = 1.0  # The most, so that little is lost with a worker or a run.

type Compute = Callable[[RankedTable, Ints], Any]  # An answer to each request.


class ClusterError(ConnectionError):
    """A cluster cannot finish the run. The message says why, and what to do."""


@dataclass(frozen=True, eq=False)
class Finished:
    """A task that later ones can depend on. On a cluster, `future` keeps its result there."""

    key: Key
    value: Any
    future: object = None


class Backend(Protocol):
    """Something that computes Dask graphs and holds the table."""

    dispatch_seconds: ClassVar[float]  # What a task costs beyond its work.

    def table(self) -> Callable[[], RankedTable]:
        """A function by which a task gets the table, wherever it runs."""

    def pack[T](self, function: Callable[..., T]) -> Callable[..., T]:
        """The function, in the form in which it travels to a task."""

    def threads(self) -> int:
        """How many tasks it runs at once."""

    def compute(
        self,
        step: tuple[str, str],
        tasks: list[Task],
        inputs: Sequence[Finished],
        receive: Callable[[Finished], None],
    ) -> None:
        """Run tasks that depend on `inputs`, passing each to `receive` in this thread when done.

        `step` names their stage, and their part of it.
        """


class Engine:
    """Runs a chain of stages. A stage is rounds of batches, then one task that concludes it.

    Batches depend on the conclusion of the stage before, and a conclusion on that and on the batch
    that finished last. No other batch is kept, or a lost worker would set the scheduler to
    recompute them all, though the coordinator has their answers.
    """

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._conclusion: list[Finished] = []
        self._last_batch: list[Finished] = []
        self._rounds = 0

    def run_round(
        self,
        stage: str,
        name: str,
        compute: Compute,
        requests: Ints,
        seconds: Floats,
        receive: Callable[[slice, Floats], None],
    ) -> None:
        """Answer requests in batches, passing each batch's place and answers to `receive`."""
        name, backend = _unique(f"{stage}_{name}"), self._backend
        pieces = cut(seconds, backend.threads(), backend.dispatch_seconds)
        # Of tasks that are otherwise alike, Dask starts with the one whose key reads highest.
        batches: dict[Key, slice] = {(name, 10**9 - 1 - i): each for i, each in enumerate(pieces)}
        answer = backend.pack(partial(_answer_batch, backend.table(), compute))
        after = [TaskRef(each.key) for each in self._conclusion]
        tasks = [Task(key, answer, requests[batch], *after) for key, batch in batches.items()]

        def collect(task: Finished) -> None:
            self._last_batch = [task]
            receive(batches[task.key], task.value)

        self._rounds += 1
        backend.compute((stage, f"round {self._rounds}"), tasks, self._conclusion, collect)

    def conclude[T](self, stage: str, function: Callable[..., T]) -> T:
        """End a stage with a task that calls `function` on the previous conclusion, if any."""
        inputs = [*self._conclusion, *self._last_batch]
        conclude = self._backend.pack(partial(_conclude, function, len(self._conclusion)))
        task = Task(_unique(stage), conclude, *(TaskRef(each.key) for each in inputs))
        self._conclusion, self._last_batch, self._rounds = [], [], 0
        self._backend.compute((stage, "conclusion"), [task], inputs, self._conclusion.append)
        return self._conclusion[0].value


class InlineEngine:
    """Runs the same stages inside one task, for a search that is sent out whole."""

    def __init__(self, table: RankedTable) -> None:
        self._table = table
        self._conclusion: list[Any] = []

    def run_round(
        self,
        stage: str,
        name: str,
        compute: Compute,
        requests: Ints,
        seconds: Floats,
        receive: Callable[[slice, Floats], None],
    ) -> None:
        receive(slice(0, len(requests)), compute(self._table, requests))

    def conclude[T](self, stage: str, function: Callable[..., T]) -> T:
        self._conclusion = [function(*self._conclusion)]
        return self._conclusion[0]


@contextmanager
def open_engine(table: RankedTable, threads: int | None, client: Client | None) -> Iterator[Engine]:
    """An engine on `client`, which is left open, or else on threads: by default, one per core."""
    # Each module is imported only if it is used: `distributed` takes half a second.
    if client is None:
        from copulanet.workers.threads import thread_backend

        backend: AbstractContextManager[Backend] = thread_backend(table, threads)
    else:
        from copulanet.workers.cluster import cluster_backend

        backend = cluster_backend(table, client)
    # Dask supplies the threads. More from BLAS would compete, and change the rounding of its sums.
    with threadpool_limits(1), backend as opened:
        yield Engine(opened)


def cut(seconds: Floats, threads: int, dispatch_seconds: float) -> list[slice]:
    """Cut requests into ever shorter runs, so that few tasks keep every thread busy to the end.

    This is guided self-scheduling (Polychronopoulos and Kuck 1987). Tasks are dispatched one after
    another, so n of them take n * dispatch + total / n, which sets the shortest.

    >>> [run.stop - run.start for run in cut(np.full(81, 0.01), 2, dispatch_seconds=0.01)]
    [27, 18, 12, 9, 9, 6]
    """
    marks, total = [0.0], float(seconds.sum())
    shortest = sqrt(total * dispatch_seconds)
    while (left := total - marks[-1]) > 0:
        marks.append(marks[-1] + min(max(left / (2 * threads - 1), shortest), TASK_SECONDS))
    ends = np.searchsorted(np.cumsum(seconds) - seconds / 2, marks)
    return [slice(start, end) for start, end in pairwise(np.unique(ends).tolist())]


def _unique(name: str) -> str:
    return f"{name}-{uuid4().hex}"  # The dashboard groups tasks by what precedes the hyphen.


def _answer_batch(
    table: Callable[[], RankedTable], compute: Compute, requests: Ints, *_after: object
) -> Any:
    return compute(table(), requests)


def _conclude[T](function: Callable[..., T], arguments: int, *inputs: object) -> T:
    return function(*inputs[:arguments])
