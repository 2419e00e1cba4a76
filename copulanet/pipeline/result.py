"""A learned graph, in the user's column names."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import networkx as nx
import pandas as pd

from copulanet.errors import check_name
from copulanet.graphs.pdag import markov_blanket
from copulanet.pipeline.stages import Outcome

ENDS = ["source", "target"]
Names = tuple[Hashable, ...]


@dataclass(frozen=True, eq=False)
class LearnedGraph:
    """What `learn` found. `variables` are the columns that were used, in the table's order."""

    variables: Names
    rows: int
    notes: tuple[str, ...]
    computed: int
    cached: int
    seconds: float
    # The rest is in terms of the canonical table, whose variable j is called `names[j]`.
    names: Names = field(repr=False)
    outcome: Outcome = field(repr=False)
    strengths: dict[tuple[int, int], float] = field(repr=False)
    confidences: dict[tuple[int, int], tuple[float, float]] | None = field(repr=False)

    @cached_property
    def cpdag(self) -> nx.DiGraph:
        """The equivalence class, with an undirected edge in both directions."""
        return self._named(self.outcome.structure.cpdag)

    @cached_property
    def dag(self) -> nx.DiGraph:
        """One acyclic member of the class."""
        return self._named(self.outcome.structure.dag)

    @cached_property
    def edges(self) -> pd.DataFrame:
        """A row for each edge of the class, strongest first."""
        cpdag = self.outcome.structure.cpdag
        arcs = sorted(self.strengths, key=self.strengths.__getitem__, reverse=True)
        kinds = ["undirected" if cpdag.has_edge(b, a) else "directed" for a, b in arcs]
        edges = pd.DataFrame([(self.names[a], self.names[b]) for a, b in arcs], columns=ENDS)
        edges = edges.assign(kind=kinds, strength=[self.strengths[arc] for arc in arcs])
        if self.confidences is not None:
            for k, column in enumerate(["confidence", "direction_confidence"]):
                edges[column] = [self.confidences[arc][k] for arc in arcs]
        return edges

    def markov_blanket(self, variable: Hashable) -> list[Hashable]:
        """The variables that, once known, leave the others with nothing to say about this one."""
        check_name("variable", variable, self.variables)
        blanket = markov_blanket(self.dag, variable)
        return [name for name in self.variables if name in blanket]

    def separations(self) -> Iterator[tuple[Hashable, Hashable, Names | None]]:
        """Each pair without an edge, and the variables given which it was found independent.

        That is None where only knowledge removed the edge. A score-based search yields nothing.
        """
        skeleton = self.outcome.skeleton
        if skeleton is None:
            return
        adjacent = skeleton.adjacent.tolist()
        for x, y in combinations(
            sorted(range(len(self.names)), key=lambda j: str(self.names[j])), 2
        ):
            if (min(x, y), max(x, y)) in skeleton.barred:
                yield self.names[x], self.names[y], None
            elif not adjacent[x][y]:
                given = tuple(self.names[z] for z in skeleton.separating_set(x, y))
                yield self.names[x], self.names[y], given

    def _named(self, graph: nx.DiGraph) -> nx.DiGraph:
        named = nx.empty_graph(self.variables, create_using=nx.DiGraph)
        named.add_edges_from((self.names[a], self.names[b]) for a, b in graph.edges)
        return named
