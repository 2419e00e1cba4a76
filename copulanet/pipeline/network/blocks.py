"""Finding the strongest links a block of targets at a time, so that nobody holds all pairs."""

from dataclasses import dataclass
from math import comb

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.measures.pairwise.estimators import Weigher
from copulanet.pipeline.coordinator import Coordinator
from copulanet.tables.ranks import RankedTable
from copulanet.undirected.links import Links

VERSION = 5  # Raise it whenever a change alters a weight.
MAX_EDGES = 1_000_000  # Unless more links than that are ranked.

_BLOCK_SECONDS = 0.25
_BLOCK_CELLS = 2**20
_LEAST_QUOTA = 256


def cut_blocks(targets: range, sources: int, rows: int, seconds: float) -> Ints:
    """The start and stop of each block, given the cost of a target.

    Blocks follow from the table alone. BLAS rounds by the shape of a matrix, so a block that
    followed the number of workers would make the weights do so too.
    """
    size = max(min(int(_BLOCK_SECONDS / seconds), _BLOCK_CELLS // max(sources, rows)), 1)
    starts = np.array(targets[::size])
    return np.column_stack([starts, np.minimum(starts + size, targets.stop)])


class Versioned:
    """A quantity whose answers are stored under its `repr`."""

    @property
    def identity(self) -> str:
        return f"{VERSION} {self}"


@dataclass(frozen=True)
class StrongestLinks(Versioned):
    """For a block (start, stop), the sources, targets and weights of its `quota` best links."""

    weigher: Weigher
    sources: int
    symmetric: bool
    quota: int

    name = "links"

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.diff(requests)[:, 0] * self.weigher.seconds(table.rows, self.sources)

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        return np.array([self._strongest(table, range(*block)) for block in requests.tolist()])

    def _strongest(self, table: RankedTable, targets: range) -> Floats:
        weights = self.weigher.weigh(table, self.sources, targets)
        if self.symmetric:
            weights = np.tril(weights, targets.start - 1)
        flat, answer = weights.ravel(), np.zeros((3, self.quota))
        least = np.partition(flat, -self.quota)[-self.quota] if len(flat) > self.quota else 0
        places = np.flatnonzero((flat >= least) & (flat > 0))
        places = places[np.argsort(-flat[places], kind="stable")[: self.quota]]
        rows, sources = np.divmod(places, self.sources)
        answer[:, : len(places)] = sources, targets.start + rows, flat[places]
        return answer.ravel()


@dataclass(frozen=True)
class Survey:
    """The links from the first `sources` variables to `targets`, and how many of them to rank."""

    coordinator: Coordinator
    sources: int
    targets: range
    max_links: int

    @property
    def table(self) -> RankedTable:
        return self.coordinator.table

    @property
    def pairs(self) -> int:
        """The unordered pairs of variables of which at least one is a source."""
        return comb(self.table.width, 2) - comb(self.table.width - self.sources, 2)

    @property
    def most(self) -> int:
        """The most links that are ever gathered."""
        return max(self.max_links, MAX_EDGES)

    def blocks(self, weigher: Weigher) -> Ints:
        rows = self.table.rows
        return cut_blocks(self.targets, self.sources, rows, weigher.seconds(rows, self.sources))

    def strongest(self, weigher: Weigher, threshold: float, *, symmetric: bool) -> Links:
        """The `max_links` strongest links and any others above `threshold`, strongest first.

        Each block gives a few times its share. One that may have held some back is asked for more.
        """
        blocks = self.blocks(weigher)
        whole = int(np.diff(blocks).max()) * self.sources
        quota = max(4 * self.max_links // len(blocks), _LEAST_QUOTA)
        found: dict[int, Floats] = {}
        while True:
            quantity = StrongestLinks(weigher, self.sources, symmetric, min(quota, whole))
            answers = self.coordinator.answer(quantity, blocks).reshape(len(blocks), 3, -1)
            found.update(zip(blocks[:, 0].tolist(), answers, strict=True))
            sources, targets, weights = np.hstack(list(found.values()))
            links = Links(sources.astype(int), targets.astype(int), weights).above(0).ranked()
            wanted = max(self.max_links, min(len(links.above(threshold)), self.most))
            # The weakest weight that a link needs to be wanted, had it been sent.
            bar = min(_weight(links, self.max_links), max(threshold, _weight(links, self.most)))
            blocks = blocks[answers[:, 2, -1] > bar]
            if quota >= whole or not len(blocks):
                return links[:wanted]
            quota *= 4


def _weight(ranked: Links, place: int) -> float:
    return ranked.weights[place - 1] if place <= len(ranked) else 0.0
