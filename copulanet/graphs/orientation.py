"""Orienting a skeleton from verdicts on its unshielded triples (thesis, algorithm 5).

Finite data, or a hidden common cause, can give verdicts that no DAG satisfies. The rule is then:
knowledge first, and stronger evidence before weaker. A verdict that would reverse an arc or close a
cycle is dropped whole, and reported.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from typing import NamedTuple

import networkx as nx

from copulanet.graphs.knowledge import Knowledge
from copulanet.graphs.pdag import Arc, Node, is_ancestor, is_arc, is_undirected


class Triple(NamedTuple):
    """A path x - middle - y whose ends are not adjacent, and whether it is x -> middle <- y."""

    x: Node
    middle: Node
    y: Node
    collider: bool


@dataclass(frozen=True)
class Conflict:
    """A place where the graph departs from the evidence. `text` has a slot for each node."""

    text: str
    nodes: tuple[Node, ...]

    def describe(self, names: Sequence[Hashable]) -> str:
        return self.text.format(*(f'"{names[node]}"' for node in self.nodes))


_DROPPED_COLLIDER = (
    "Orientation conflict: the data suggest {} -> {} <- {}, but stronger evidence or prior "
    "knowledge says otherwise. A hidden common cause can do this."
)
_DROPPED_EDGE = (
    "The edge between {} and {} is dropped: the one direction that knowledge allows closes a cycle."
)


@dataclass(frozen=True)
class Orientation:
    """A partially directed graph whose arcs have no cycle."""

    pdag: nx.DiGraph
    conflicts: tuple[Conflict, ...] = ()


def orient_triples(
    skeleton: nx.Graph, triples: Sequence[Triple], knowledge: Knowledge | None = None
) -> Orientation:
    """Apply the strongest verdict that can be applied, again and again. `triples` start with it.

    A collider can be applied at once. Any other triple waits for an arc into its middle, and then
    carries that arc onward.
    """
    pdag = skeleton.to_directed()
    conflicts = _apply_knowledge(pdag, knowledge or Knowledge())
    ready: list[int] = []
    waiting: defaultdict[Arc, list[int]] = defaultdict(list)
    for rank, (x, middle, y, collider) in enumerate(triples):
        if collider or is_arc(pdag, x, middle) or is_arc(pdag, y, middle):
            ready.append(rank)
        else:
            waiting[x, middle].append(rank)
            waiting[y, middle].append(rank)
    while ready:
        x, middle, y, collider = triples[heappop(ready)]
        arcs = [(end, middle) if collider else (middle, end) for end in (x, y)]
        if collider and any(is_ancestor(pdag, middle, end) for end in (x, y)):
            conflicts.append(Conflict(_DROPPED_COLLIDER, (x, middle, y)))
            continue
        for a, b in arcs:
            if is_undirected(pdag, a, b) and not is_ancestor(pdag, b, a):
                pdag.remove_edge(b, a)
                for rank in waiting[a, b]:
                    heappush(ready, rank)
    return Orientation(pdag, tuple(conflicts))


def _apply_knowledge(pdag: nx.DiGraph, knowledge: Knowledge) -> list[Conflict]:
    """Orient each edge that is allowed in one direction only. Required arcs have no cycle."""
    pdag.remove_edges_from((b, a) for a, b in knowledge.required)
    conflicts = []
    for a, b in list(pdag.edges):
        if is_undirected(pdag, a, b) and not knowledge.allows(b, a):
            if is_ancestor(pdag, b, a):
                pdag.remove_edge(a, b)
                conflicts.append(Conflict(_DROPPED_EDGE, (a, b)))
            pdag.remove_edge(b, a)
    return conflicts
