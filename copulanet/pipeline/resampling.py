"""Confidence in each edge, from learning again on halves of the table.

A half drawn without replacement varies about as much as a bootstrap sample does, but repeats no
row. Repeated rows would look like dependence to a non-parametric estimate.
"""

from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

import networkx as nx
import numpy as np

from copulanet import __version__
from copulanet.arrays import Floats, Ints
from copulanet.graphs.knowledge import Knowledge
from copulanet.graphs.pdag import Arc
from copulanet.pipeline.coordinator import Coordinator
from copulanet.pipeline.stages import Method
from copulanet.tables.ranks import RankedTable
from copulanet.workers.engine import TASK_SECONDS

MAX_RESAMPLES = 100_000


@dataclass(frozen=True, eq=False)
class Resamples:
    """For the resample with each number, how each of `arcs` is drawn there: see `_mark`."""

    method: Method
    knowledge: Knowledge
    values: Floats | None
    arcs: tuple[Arc, ...]

    name = "resample"

    @cached_property
    def identity(self) -> str | None:
        if self.method.identity is None:
            return None
        content = blake2b(repr((self.knowledge, self.arcs)).encode())
        content.update(b"" if self.values is None else self.values.tobytes())
        return f"{__version__} {self.method.identity} {content.hexdigest()}"

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.full(len(requests), min(3e-6 * table.rows * table.width, TASK_SECONDS))

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        graphs = (self._learn(table, number) for (number,) in requests.tolist())
        return np.array([[_mark(graph, arc) for arc in self.arcs] for graph in graphs], dtype=float)

    def _learn(self, table: RankedTable, number: int) -> nx.DiGraph:
        rng = np.random.default_rng([table.seed, number])
        rows = np.sort(rng.choice(table.rows, table.rows // 2, replace=False))
        half = table.on_rows(rows)
        varying = np.flatnonzero(half.levels.max(axis=1) > 0).tolist()
        if len(varying) < 2:
            return nx.DiGraph()
        half = half.select(varying)
        values = None if self.values is None else self.values[varying][:, rows]
        outcome = self.method.run(Coordinator(half), self.knowledge.among(varying), values)
        return nx.relabel_nodes(outcome.structure.cpdag, dict(enumerate(varying)))


def confidences(
    coordinator: Coordinator, resamples: Resamples, cpdag: nx.DiGraph, count: int
) -> dict[Arc, tuple[float, float]]:
    """For each arc, the share of resamples that have its edge, and of those, that draw it alike."""
    if not resamples.arcs:
        return {}
    marks = coordinator.answer(resamples, np.arange(count)[:, None])
    present = np.count_nonzero(marks, axis=0)
    alike = (marks == [_mark(cpdag, arc) for arc in resamples.arcs]).sum(axis=0)
    shares = zip((present / count).tolist(), (alike / np.maximum(present, 1)).tolist(), strict=True)
    return dict(zip(resamples.arcs, shares, strict=True))


def _mark(graph: nx.DiGraph, arc: Arc) -> int:
    """0 for no edge, 1 for this direction, 2 for the other, and 3 for an undirected edge."""
    return graph.has_edge(*arc) + 2 * graph.has_edge(*reversed(arc))
