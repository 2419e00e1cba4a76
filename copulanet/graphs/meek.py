"""Meek's rules (1995): the edges that must point one way to avoid a cycle or a new v-structure.

Each rule says whether the undirected edge a - b must be a -> b. The first three complete a graph
of v-structures; the fourth is needed once prior knowledge has oriented other edges.
"""

from collections import deque
from itertools import combinations

import networkx as nx

from copulanet.graphs.pdag import (
    Node,
    adjacent,
    children,
    is_ancestor,
    is_arc,
    is_undirected,
    neighbours,
    parents,
)


def continues_an_arc(graph: nx.DiGraph, a: Node, b: Node) -> bool:
    """Rule 1: c -> a - b, with c and b not adjacent."""
    return any(not adjacent(graph, c, b) for c in parents(graph, a))


def shortcuts_a_chain(graph: nx.DiGraph, a: Node, b: Node) -> bool:
    """Rule 2: a -> c -> b."""
    return any(is_arc(graph, a, c) for c in parents(graph, b))


def bisects_a_v_structure(graph: nx.DiGraph, a: Node, b: Node) -> bool:
    """Rule 3: a - c -> b and a - d -> b, with c and d not adjacent."""
    sides = [c for c in parents(graph, b) if is_undirected(graph, a, c)]
    return any(not adjacent(graph, c, d) for c, d in combinations(sides, 2))


def closes_a_fan(graph: nx.DiGraph, a: Node, b: Node) -> bool:
    """Rule 4: a - d -> c -> b, with a and c adjacent but d and b not."""
    return any(
        is_undirected(graph, a, d) and not adjacent(graph, d, b)
        for c in parents(graph, b)
        if adjacent(graph, a, c)
        for d in parents(graph, c)
    )


RULES = continues_an_arc, shortcuts_a_chain, bisects_a_v_structure, closes_a_fan


def apply_meek_rules(pdag: nx.DiGraph) -> nx.DiGraph:
    """Orient edges until no rule applies. On inconsistent input, a rule never closes a cycle.

    >>> list(apply_meek_rules(nx.DiGraph(["ab", "bc", "cb"])).edges)
    [('a', 'b'), ('b', 'c')]
    """
    graph = pdag.copy()
    waiting = deque(graph.edges)
    while waiting:
        a, b = waiting.popleft()
        if (
            is_undirected(graph, a, b)
            and any(rule(graph, a, b) for rule in RULES)
            and not is_ancestor(graph, b, a)
        ):
            graph.remove_edge(b, a)
            for node in a, b, *children(graph, b):  # The new arc is in no other edge's pattern.
                for other in neighbours(graph, node):
                    waiting += (node, other), (other, node)
    return graph
