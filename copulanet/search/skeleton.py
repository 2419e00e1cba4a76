"""What a constraint-based search finds first: the edges, and why the other pairs have none."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import networkx as nx
import numpy as np

from copulanet.arrays import Bools, Ints
from copulanet.graphs.pdag import unshielded_triples


@dataclass(frozen=True, eq=False)
class Skeleton:
    """An undirected graph on the variables 0 to d - 1, with separating sets.

    Most pairs of a wide table are independent outright, so empty separating sets are not stored.
    `barred` holds the pairs that are dependent, but have no edge because knowledge forbids one.
    `capped` counts the edges that might have gone had a larger conditioning set been allowed.
    """

    adjacent: Bools
    separators: dict[tuple[int, int], tuple[int, ...]] = field(default_factory=dict)
    barred: frozenset[tuple[int, int]] = frozenset()
    capped: int = 0

    @classmethod
    def complete(cls, width: int) -> Skeleton:
        return cls(~np.eye(width, dtype=bool))

    def edges(self) -> Ints:
        """A row (x, y) for each edge, with x < y."""
        return np.argwhere(np.triu(self.adjacent))

    def testable_edges(self, required: Bools | None) -> Ints:
        """The edges that a test may remove: those that hold no required arc."""
        edges = self.edges()
        return edges if required is None else edges[~(required | required.T)[*edges.T]]

    def graph(self) -> nx.Graph:
        graph = nx.empty_graph(len(self.adjacent))
        graph.add_edges_from(self.edges().tolist())
        return graph

    def open_triples(self) -> list[tuple[int, int, int]]:
        """The unshielded triples (x, middle, y) whose ends the data separated, with x < y.

        A barred pair has no separating set, and reading that as an empty one would make a collider
        of every common neighbour.
        """
        triples = [(min(x, y), z, max(x, y)) for x, z, y in unshielded_triples(self.graph())]
        return [(x, z, y) for x, z, y in triples if (x, y) not in self.barred]

    def separating_set(self, x: int, y: int) -> tuple[int, ...]:
        """The variables given which `x` and `y`, which are not adjacent, were found independent."""
        return self.separators.get((min(x, y), max(x, y)), ())

    def without(self, independences: Ints) -> Skeleton:
        """Remove the edge of each independence (x, y, *given)."""
        adjacent, separators = self.adjacent.copy(), dict(self.separators)
        x, y = independences[:, :2].T
        adjacent[x, y] = adjacent[y, x] = False
        if independences.shape[1] > 2:
            for a, b, *given in independences.tolist():
                separators[min(a, b), max(a, b)] = tuple(given)
        return Skeleton(adjacent, separators)

    def restricted(self, allows: Callable[[int, int], bool]) -> Skeleton:
        """Bar the edges that are allowed in neither direction."""
        barred = [(x, y) for x, y in self.edges().tolist() if not (allows(x, y) or allows(y, x))]
        adjacent = self.without(np.array(barred, int).reshape(-1, 2)).adjacent
        return replace(self, adjacent=adjacent, barred=frozenset(barred))
