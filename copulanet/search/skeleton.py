"""What a constraint-based search finds first: the edges, and why the other pairs have none."""

from dataclasses import dataclass, field

import networkx as nx
import numpy as np

from copulanet.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Skeleton:
    """An undirected graph on the variables 0 to d - 1, with separating sets.

    Most pairs of a wide table are independent outright, so empty separating sets are not stored.
    `capped` counts the edges that might have gone had a larger conditioning set been allowed.
    """

    adjacent: Bools
    separators: dict[tuple[int, int], tuple[int, ...]] = field(default_factory=dict)
    capped: int = 0

    @classmethod
    def complete(cls, width: int) -> "Skeleton":
        return cls(~np.eye(width, dtype=bool))

    def edges(self) -> Ints:
        """A row (x, y) for each edge, with x < y."""
        return np.argwhere(np.triu(self.adjacent))

    def graph(self) -> nx.Graph:
        graph = nx.empty_graph(len(self.adjacent))
        graph.add_edges_from(self.edges().tolist())
        return graph

    def separating_set(self, x: int, y: int) -> tuple[int, ...]:
        """The variables given which `x` and `y`, which are not adjacent, were found independent."""
        return self.separators.get((min(x, y), max(x, y)), ())

    def without(self, independences: Ints) -> "Skeleton":
        """Remove the edge of each independence (x, y, *given)."""
        adjacent, separators = self.adjacent.copy(), dict(self.separators)
        x, y = independences[:, :2].T
        adjacent[x, y] = adjacent[y, x] = False
        if independences.shape[1] > 2:
            for a, b, *given in independences.tolist():
                separators[min(a, b), max(a, b)] = tuple(given)
        return Skeleton(adjacent, separators)
