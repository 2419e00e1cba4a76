"""Partially directed graphs: a `networkx.DiGraph` in which an undirected edge runs both ways."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations
from typing import Any

import networkx as nx

from copulanet.errors import InputError

Node = Any
Arc = tuple[Node, Node]


def adjacent(graph: nx.DiGraph, a: Node, b: Node) -> bool:
    return graph.has_edge(a, b) or graph.has_edge(b, a)


def is_arc(graph: nx.DiGraph, a: Node, b: Node) -> bool:
    return graph.has_edge(a, b) and not graph.has_edge(b, a)


def is_undirected(graph: nx.DiGraph, a: Node, b: Node) -> bool:
    return graph.has_edge(a, b) and graph.has_edge(b, a)


def parents(graph: nx.DiGraph, node: Node) -> list[Node]:
    return [other for other in graph.predecessors(node) if not graph.has_edge(node, other)]


def children(graph: nx.DiGraph, node: Node) -> list[Node]:
    return [other for other in graph.successors(node) if not graph.has_edge(other, node)]


def neighbours(graph: nx.DiGraph, node: Node) -> list[Node]:
    """The nodes joined to `node` by an undirected edge."""
    return [other for other in graph.successors(node) if graph.has_edge(other, node)]


def is_ancestor(graph: nx.DiGraph, ancestor: Node, node: Node) -> bool:
    """Whether arcs alone lead from `ancestor` to `node`."""
    seen, frontier = {node}, [node]
    while frontier and ancestor not in seen:
        new = [parent for parent in parents(graph, frontier.pop()) if parent not in seen]
        seen.update(new)
        frontier += new
    return ancestor in seen


def refuse_cycle(arcs: Iterable[Arc], subject: str) -> None:
    if not nx.is_directed_acyclic_graph(graph := nx.DiGraph(list(arcs))):
        cycle = [f'"{cause}"' for cause, _ in nx.find_cycle(graph)]
        path = " -> ".join([*cycle, cycle[0]])
        raise InputError(f"{subject} form a cycle: {path}. Remove or reverse one of them.")


def unshielded_triples(graph: nx.Graph) -> Iterator[tuple[Node, Node, Node]]:
    """Each path (x, middle, y) whose ends are not adjacent, whatever its directions."""
    for middle in graph:
        for x, y in combinations(dict.fromkeys(nx.all_neighbors(graph, middle)), 2):
            if not adjacent(graph, x, y):
                yield x, middle, y


def v_structures(graph: nx.DiGraph) -> Iterator[tuple[Node, Node, Node]]:
    """Each x -> collider <- y whose ends are not adjacent.

    >>> list(v_structures(nx.DiGraph(["ac", "bc", "cd"])))
    [('a', 'c', 'b')]
    """
    for collider in graph:
        for x, y in combinations(parents(graph, collider), 2):
            if not adjacent(graph, x, y):
                yield x, collider, y


def moral_graph(graph: nx.DiGraph) -> nx.Graph:
    """The skeleton with the parents of each node joined. A DAG and its CPDAG share it."""
    moral = nx.Graph(graph)
    moral.add_edges_from((x, y) for x, _, y in v_structures(graph))
    return moral


def markov_blanket(graph: nx.DiGraph, node: Node) -> set[Hashable]:
    """A node's neighbours in the moral graph. Given them, it is independent of all the rest.

    >>> sorted(markov_blanket(nx.DiGraph(["ac", "bc", "cd"]), "a"))
    ['b', 'c']
    """
    spouses = {spouse for child in children(graph, node) for spouse in parents(graph, child)}
    return {*nx.all_neighbors(graph, node), *spouses} - {node}
