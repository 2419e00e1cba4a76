"""Any `distributed.Client` as a back end."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from uuid import uuid4

from dask.task_spec import Task
from distributed import Client, WorkerPlugin, as_completed, get_worker

from copulanet.storage.tables import read_ranks, write_ranks
from copulanet.tables.ranks import RankedTable
from copulanet.workers.engine import Finished


class TableDelivery(WorkerPlugin):
    """Carries the table's Zarr store to every worker, also to those that join later.

    Scattered data would die with its worker, and a path would need a shared disk.
    """

    def __init__(self, table: RankedTable) -> None:
        self.digest = table.digest
        self.store: dict[str, Any] = {}
        write_ranks(table, self.store)

    @cached_property
    def table(self) -> RankedTable:
        return read_ranks(self.store, self.digest)


def _delivered_table(plugin: str) -> RankedTable:
    delivery = get_worker().plugins[plugin]
    assert isinstance(delivery, TableDelivery)
    return delivery.table


@dataclass(frozen=True)
class ClusterBackend:
    client: Client
    plugin: str

    def table(self) -> Callable[[], RankedTable]:
        return partial(_delivered_table, self.plugin)

    def slots(self) -> int:
        return max(sum(self.client.nthreads().values()), 1)

    def compute(
        self, tasks: list[Task], inputs: Sequence[Finished], receive: Callable[[Finished], None]
    ) -> None:
        # The scheduler still holds `inputs`, so the tasks' references to them resolve there.
        graph = {task.key: task for task in tasks}
        futures = self.client.get(graph, list(graph), sync=False)
        for future, value in as_completed(futures, loop=self.client.loop, with_results=True):
            receive(Finished(future.key, value, future))


@contextmanager
def cluster_backend(table: RankedTable, client: Client) -> Iterator[ClusterBackend]:
    plugin = f"copulanet_table-{uuid4().hex}"
    client.register_plugin(TableDelivery(table), name=plugin)
    try:
        yield ClusterBackend(client, plugin)
    finally:
        if client.status == "running":
            client.unregister_worker_plugin(plugin)
