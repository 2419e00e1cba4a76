"""Where a run takes place. Every command and estimator starts its work through this."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from copulanet.arrays import Floats
from copulanet.pipeline.coordinator import STAGES, Coordinator, Progress, Watch, unwatched
from copulanet.tables.ranks import RankedTable
from copulanet.workers.engine import Engine, open_engine

if TYPE_CHECKING:
    from distributed import Client

# An alias is looked up on demand, so a signature with it can be inspected without `distributed`.
type DaskClient = Client


@dataclass(frozen=True)
class Venue:
    """Tasks run on `client` or else on threads, and `watch` is told of each step."""

    threads: int | None = None
    client: DaskClient | None = None
    cache: str | PathLike[str] | None = None
    watch: Watch = unwatched

    @contextmanager
    def coordinator(
        self, table: RankedTable, stages: Sequence[str] = STAGES
    ) -> Iterator[Coordinator]:
        """It starts in the first of `stages`, and each conclusion moves it to the next, if any."""
        store = None
        if self.cache is not None:
            from copulanet.storage.cache import Cache  # Workers would pay 60 MB each for Zarr.

            store = Cache(Path(self.cache), table)
        with open_engine(table, self.threads, self.client) as engine:
            try:
                yield Coordinator(table, engine, store, self.watch, stages)
            finally:  # An interrupted run keeps what it found.
                if store:
                    store.flush()

    def run_jobs[Job, Result](
        self,
        engine: Engine,
        stage: str,
        function: Callable[[Job], Result],
        jobs: Sequence[Job],
        seconds: Floats,
    ) -> list[Result]:
        """Work that is no question about the ranks: each job brings its data, and is not cached."""
        results: dict[int, Result] = {}

        def receive(batch: slice, found: Any) -> None:
            results.update(enumerate(found, batch.start))
            self.watch(Progress(stage, len(jobs) - len(results), len(results)))

        if jobs:
            self.watch(Progress(stage, len(jobs)))
            work = partial(_run_each, function)
            engine.run_round(stage, "fit", work, np.fromiter(jobs, object), seconds, receive)
        return [results[number] for number in range(len(jobs))]


def _run_each(function: Callable[[Any], Any], _table: RankedTable, jobs: Any) -> list[Any]:
    return [function(job) for job in jobs]
