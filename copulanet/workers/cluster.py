"""Any `distributed.Client` as a back end."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, ClassVar
from uuid import uuid4

import cloudpickle  # type: ignore[import-untyped]
from dask.task_spec import Task
from distributed import Client, Future, span

from copulanet.tables.ranks import RankedTable
from copulanet.workers import RELEASE
from copulanet.workers.engine import Finished
from copulanet.workers.health import Vigil, ask, explaining_faults, refuse_other_versions
from copulanet.workers.remote import Packed, TableDelivery, delivered_table, forget

_QUIET_SECONDS = 2  # After this long without a result, the cluster's health is checked.


class ClusterBackend:
    dispatch_seconds: ClassVar[float] = 0.003

    def __init__(self, client: Client, delivery: str, stage_span: ExitStack) -> None:
        self._client, self._delivery, self._stage_span = client, delivery, stage_span
        self._stage = ""
        self._received: list[Finished] = []

    def table(self) -> Callable[[], RankedTable]:
        return partial(delivered_table, self._delivery)

    def pack[T](self, function: Callable[..., T]) -> Callable[..., T]:
        return Packed(RELEASE, cloudpickle.dumps(function))

    def threads(self) -> int:
        return max(sum(ask(self._client, self._client.nthreads).values()), 1)

    def compute(
        self,
        step: tuple[str, str],
        tasks: list[Task],
        inputs: Sequence[Finished],
        receive: Callable[[Finished], None],
    ) -> None:
        arrivals: SimpleQueue[Finished | Exception] = SimpleQueue()
        self._submit(step, tasks, arrivals)
        self.release_received()  # Only now: a message holds back the next one for 10 ms.
        for _ in tasks:
            self._received.append(finished := self._wait(arrivals))
            receive(finished)

    def release_received(self, _event: object = None) -> None:
        """Results are held only to fill the dashboard's bar, and not worth computing again."""
        self._received.clear()

    def _submit(
        self, step: tuple[str, str], tasks: list[Task], arrivals: SimpleQueue[Finished | Exception]
    ) -> None:
        async def collect(future: Future[Any]) -> None:
            try:
                arrivals.put(Finished(future.key, await future, future))
            except Exception as error:
                arrivals.put(error)

        stage, part = step
        if stage != self._stage:
            self._stage = stage
            self._stage_span.close()
            self._stage_span.enter_context(span(stage))
        # The scheduler still holds the inputs, so the tasks' references to them resolve there.
        graph = {task.key: task for task in tasks}
        assert self._client.loop
        with span(part):
            for future in self._client.get(graph, list(graph), sync=False):
                self._client.loop.add_callback(collect, future)

    def _wait(self, arrivals: SimpleQueue[Finished | Exception]) -> Finished:
        vigil = Vigil(self._client)
        while True:
            try:
                arrival = arrivals.get(timeout=_QUIET_SECONDS)
            except Empty:
                vigil.check()
            else:
                if isinstance(arrival, Exception):
                    raise arrival
                return arrival


@contextmanager
def cluster_backend(table: RankedTable, client: Client) -> Iterator[ClusterBackend]:
    delivery = f"copulanet_table-{uuid4().hex}"
    with explaining_faults(client), span("copulanet"), ExitStack() as stage_span:
        refuse_other_versions(client)
        client.register_plugin(TableDelivery(delivery, client.id, table))
        backend = ClusterBackend(client, delivery, stage_span)
        client.subscribe_topic(delivery, backend.release_received)  # A worker was lost.
        try:
            yield backend
        finally:
            backend.release_received()
            with suppress(Exception):  # No fault at the last step may cost the result.
                client.unsubscribe_topic(delivery)
                ask(client, client.unregister_scheduler_plugin, delivery, seconds=2)
                ask(client, client.run, forget, delivery, seconds=2)
