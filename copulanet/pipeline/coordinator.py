"""The coordinator: the one road from a request to its answer, and from one stage to the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from copulanet.arrays import Floats, Hashes, Ints
from copulanet.measures.requests import Quantity, request_keys
from copulanet.storage.index import Index
from copulanet.tables.ranks import RankedTable
from copulanet.workers.engine import Engine, InlineEngine

# Workers import this module too, and would pay 60 MB each for pandas and Zarr.
if TYPE_CHECKING:
    from copulanet.storage.cache import Cache

STAGES = ("skeleton", "orientation", "propagation", "edges")


@dataclass(frozen=True)
class Progress:
    """How far a run has come. Each distinct answer is counted once."""

    stage: str
    pending: int = 0
    computed: int = 0
    cached: int = 0
    round: int = 0  # Of those in this stage that had anything to compute.
    edges: int | None = None


type Watch = Callable[[Progress], None]


def unwatched(_: Progress) -> None:
    pass


class Coordinator:
    """Answers a learner's requests, as tasks of the current stage.

    Without an `engine` they are computed inline, for a search that is one task as a whole.
    """

    def __init__(
        self,
        table: RankedTable,
        engine: Engine | None = None,
        cache: Cache | None = None,
        watch: Watch = unwatched,
        stages: Sequence[str] = STAGES,
    ) -> None:
        self.table = table
        self.progress = Progress(stages[0])
        self._later_stages = iter(stages[1:])
        self._engine, self._cache, self._watch = engine or InlineEngine(table), cache, watch
        self._known: dict[tuple[str, str | None], tuple[Index, Index]] = {}

    @property
    def notes(self) -> list[str]:
        """What went wrong with the cache. Read them once the run has ended."""
        return self._cache.notes if self._cache else []

    def answer(self, quantity: Quantity, requests: Ints) -> Floats:
        """Remove duplicates, take what this run or an earlier one found, and send the rest out."""
        from pandas import factorize

        # Factorizing keeps the order of asking, which puts requests that share work in one batch.
        inverse, keys = factorize(request_keys(requests))
        distinct = np.empty((len(keys), requests.shape[1]), dtype=np.int32)
        distinct[inverse] = requests

        answered, stored = self._indexes(quantity)
        new = np.flatnonzero(~answered.find(keys)[0])
        found, values = stored.find(keys[new])
        if found.any():
            answered.add(keys[new[found]], values[found])
            self._report(cached=self.progress.cached + int(found.sum()))
        if len(missing := new[~found]):
            values = self._compute(quantity, distinct[missing], keys[missing])
            answered.add(keys[missing], values)
            if len(missing) == len(keys):  # As in the first round, which is by far the largest.
                return values[inverse].astype(float, copy=False)
        return answered.find(keys)[1][inverse]

    def conclude[T](self, function: Callable[..., T]) -> T:
        """End the stage with a task: `function`, given what the stage before concluded, if any."""
        conclusion = self._engine.conclude(self.progress.stage, function)
        self._report(stage=next(self._later_stages, self.progress.stage), round=0)
        return conclusion

    def afresh(self) -> Coordinator:
        """A coordinator for another run within the same task, which shares this one's answers."""
        other = Coordinator(self.table)
        other._known = self._known
        return other

    def count_edges(self, edges: int) -> None:
        """Tell whoever watches how many edges the graph has for now."""
        self._report(edges=edges)

    def _indexes(self, quantity: Quantity) -> tuple[Index, Index]:
        """The answers that this run has used, and those that the cache held when it began."""
        key = quantity.name, quantity.identity
        if key not in self._known:
            self._known[key] = Index(), self._cache.load(quantity) if self._cache else Index()
        return self._known[key]

    def _compute(self, quantity: Quantity, requests: Ints, keys: Hashes) -> Floats:
        batches: dict[int, Floats] = {}

        def receive(batch: slice, values: Floats) -> None:
            batches[batch.start] = values
            if self._cache:
                self._cache.add(quantity, keys[batch], values)
            now = self.progress
            self._report(pending=now.pending - len(values), computed=now.computed + len(values))

        self._report(pending=len(requests), round=self.progress.round + 1)
        seconds = quantity.seconds(self.table, requests)
        work = self.progress.stage, quantity.name, quantity.compute
        self._engine.run_round(*work, requests, seconds, receive)
        return np.concatenate([batches[start] for start in sorted(batches)])

    def _report(self, **changes: Any) -> None:
        self.progress = replace(self.progress, **changes)
        self._watch(self.progress)
