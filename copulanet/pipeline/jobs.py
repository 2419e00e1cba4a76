"""Work that is no question about the ranks: each job brings its own data, and is not cached."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from copulanet.arrays import Floats
from copulanet.pipeline.coordinator import Progress
from copulanet.tables.ranks import RankedTable
from copulanet.workers.engine import Engine


@dataclass(frozen=True)
class _Jobs:
    """What an engine needs of a `Quantity`, with jobs for requests."""

    name: str
    function: Callable[[Any], Any]

    def compute(self, _table: RankedTable, jobs: Sequence[Any]) -> list[Any]:
        return [self.function(job) for job in jobs]


def run_jobs[Job, Result](
    engine: Engine,
    stage: str,
    function: Callable[[Job], Result],
    jobs: Sequence[Job],
    seconds: Floats,
    watch: Callable[[Progress], None] | None = None,
) -> list[Result]:
    """The result of each job, from one round of tasks. `seconds` is the rough cost of each."""
    results: dict[int, Result] = {}

    def receive(batch: slice, found: Any) -> None:
        results.update(enumerate(found, batch.start))
        if watch:
            watch(Progress(stage, len(jobs) - len(results), len(results)))

    if jobs:
        receive(slice(0, 0), [])
        work: Any = _Jobs("fit", function)
        engine.run_round(stage, work, np.fromiter(jobs, object), seconds, receive)
    return [results[number] for number in range(len(jobs))]
