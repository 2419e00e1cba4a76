"""Speed-up on two workers, the cost of coordinating, and a projection to many cores.

python -m benchmarks.clusters speedup|projection CASE ... [--table CSV]
"""

import heapq
import time
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock

import numpy as np
from dask.task_spec import Task

import copulanet as cn
import copulanet.storage.cache
from benchmarks.cases import generated
from benchmarks.timing import show
from copulanet.pipeline.learning import learn
from copulanet.pipeline.miic import MiicMethod
from copulanet.pipeline.scored import OrderMethod
from copulanet.pipeline.venue import Venue
from copulanet.tables.ranks import RankedTable
from copulanet.tables.screening import Screened, screen
from copulanet.workers.clients import local_client
from copulanet.workers.cluster import ClusterBackend
from copulanet.workers.engine import TASK_SECONDS, Finished, open_engine

# A method, its columns and rows, and its resamples.
CASES = {
    "miic": (MiicMethod(), 1200, 2000, 0),
    "order": (OrderMethod(), 1000, 2000, 0),
    "bootstrap": (OrderMethod(), 37, 2000, 300),
}
SMALL = screen(cn.simulate(cn.alarm(), 2000, "nonlinear"))


def run(case: str, table: Screened, **where: Any) -> float:
    method, *_, resamples = CASES[case]
    with TemporaryDirectory() as cache:
        return learn(table, method, Venue(cache=cache, **where), bootstrap=resamples).seconds


def speedup(case: str, table: Screened) -> list[dict[str, object]]:
    """Fresh workers, so their imports count. This process is the coordinator and the scheduler."""
    learn(SMALL, CASES[case][0], Venue())  # Kernels are compiled before the clock starts.
    rows: list[dict[str, Any]] = []
    for workers in 1, 2:
        with local_client(workers) as client:
            before = time.process_time(), sum(client.run(time.process_time).values())
            seconds = run(case, table, client=client)
            after = time.process_time(), sum(client.run(time.process_time).values())
        own, theirs = np.subtract(after, before)
        rows.append({"case": case, "workers": workers, "seconds": seconds})
        rows[-1] |= {"speed-up": rows[0]["seconds"] / seconds, "coordinating %": 100 * own / theirs}
    return rows


def cost_of_tasks() -> tuple[float, float]:
    """On a real cluster, the seconds of a round of one idle task, and of each further task."""
    with local_client(2) as client, open_engine(SMALL.table, None, client) as engine:

        def idle_round(tasks: int) -> None:
            requests, seconds = np.tile([0, 1], (tasks, 1)), np.full(tasks, TASK_SECONDS)
            engine.run_round("idle", "idle", lambda *_: None, requests, seconds, lambda *_: None)

        idle_round(50)
        start = time.perf_counter()
        for _ in range(50):
            idle_round(1)
        latency, start = (time.perf_counter() - start) / 50, time.process_time()
        idle_round(1000)
        return latency, (time.process_time() - start) / 1000


class Rehearsal:
    """A back end that cuts rounds for `cores` workers, and times their tasks one by one.

    Each of up to 64 workers has memos of its own, so what they would repeat is repeated.
    """

    dispatch_seconds = ClusterBackend.dispatch_seconds

    def __init__(self, table: RankedTable, cores: int) -> None:
        self.cores = cores
        self.rounds: list[list[float]] = []
        self._tables, self._worker = [replace(table) for _ in range(min(cores, 64))], 0

    def table(self) -> Callable[[], RankedTable]:
        return lambda: self._tables[self._worker % len(self._tables)]

    def pack(self, function: Any) -> Any:
        return function

    def threads(self) -> int:
        return self.cores

    def compute(
        self, step: object, tasks: list[Task], inputs: Sequence[Finished], receive: Any
    ) -> None:
        free, costs = [(0.0, worker) for worker in range(self.cores)], []
        for task in tasks:
            ready, self._worker = heapq.heappop(free)
            start = time.thread_time()
            value = task({each.key: each.value for each in inputs})
            costs.append(time.thread_time() - start)
            heapq.heappush(free, (ready + costs[-1], self._worker))
            receive(Finished(task.key, value))
        self.rounds.append(costs)


def projected_seconds(
    rounds: list[list[float]], cores: int, latency: float, dispatch: float
) -> float:
    """Tasks are dispatched one by one, each to the first free core. A round waits for its last."""
    total = 0.0
    for costs in rounds:
        free = [0.0] * cores
        for i, cost in enumerate(costs):
            heapq.heapreplace(free, max(free[0], i * dispatch) + cost)
        total += latency + max(free)
    return total


def projection(case: str, table: Screened) -> list[dict[str, object]]:
    costs, rows = cost_of_tasks(), []
    print(f"A round costs {1e3 * costs[0]:.1f} ms, and a task {1e3 * costs[1]:.2f} ms.")
    learn(SMALL, CASES[case][0], Venue())  # Kernels are loaded before the clock starts.
    alone: dict[int, float] = {}
    for cores in 1, 64, 512:
        backend, start = Rehearsal(table.table, cores), time.thread_time()
        with mock.patch("copulanet.workers.threads.thread_backend") as opened:
            opened.return_value = nullcontext(backend)
            run(case, table)
        work = sum(map(sum, backend.rounds))
        serial = time.thread_time() - start - work
        row = {"case": case, "cores": cores, "rounds": len(backend.rounds), "work s": work}
        rows.append(row | {"serial s": serial})
        for scale in 1, 10:  # As measured, and if every task took ten times as long.
            rounds = [[scale * cost for cost in each] for each in backend.rounds]
            seconds = serial + projected_seconds(rounds, cores, *costs)
            efficiency = alone.setdefault(scale, seconds) / seconds / cores
            rows[-1] |= {f"x{scale} s": seconds, f"x{scale} efficiency %": 100 * efficiency}
    return rows


def main() -> None:
    measures = {"speedup": speedup, "projection": projection}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("cases", nargs="+", choices=CASES)
    parser.add_argument("--table", type=Path, help="In place of each case's own.")
    options = parser.parse_args()
    for case in options.cases:
        _, columns, rows, _ = CASES[case]
        frame = (
            cn.read_table(options.table)
            if options.table
            else generated(cn.random_dag(columns), rows, "nonlinear", 0)[0]
        )
        show(f"{frame.shape}", measures[options.measure](case, screen(frame)))


if __name__ == "__main__":
    main()
