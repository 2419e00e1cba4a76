"""From a DAG to its equivalence class, and back."""

from collections import deque
from itertools import combinations

import networkx as nx

from copulanet.graphs.knowledge import Knowledge
from copulanet.graphs.meek import apply_meek_rules
from copulanet.graphs.pdag import (
    Node,
    adjacent,
    children,
    is_arc,
    neighbours,
    parents,
    refuse_cycle,
    v_structures,
)


def cpdag(dag: nx.DiGraph, knowledge: Knowledge | None = None) -> nx.DiGraph:
    """The arcs shared by every DAG that has the independences of `dag` and obeys `knowledge`.

    The other edges are undirected.

    >>> sorted(cpdag(nx.DiGraph(["ab"])).edges), sorted(cpdag(nx.DiGraph(["ac", "bc"])).edges)
    ([('a', 'b'), ('b', 'a')], [('a', 'c'), ('b', 'c')])
    """
    return apply_meek_rules(pattern(dag, knowledge))


def as_class(graph: nx.DiGraph) -> nx.DiGraph:
    """The class of a DAG. A graph that has a cycle, or `kinds` on its edges, is meant as drawn."""
    is_dag = not graph.graph.get("kinds") and nx.is_directed_acyclic_graph(graph)
    return cpdag(graph) if is_dag else graph


def pattern(dag: nx.DiGraph, knowledge: Knowledge | None = None) -> nx.DiGraph:
    """The skeleton of a DAG, oriented only in its v-structures and where knowledge decides."""
    fixed = {(end, collider) for x, collider, y in v_structures(dag) for end in (x, y)}
    allows = (knowledge or Knowledge()).allows
    graph = nx.DiGraph(dag)
    graph.add_edges_from((b, a) for a, b in dag.edges if (a, b) not in fixed and allows(b, a))
    return graph


def extend_to_dag(pdag: nx.DiGraph) -> nx.DiGraph:
    """Orient the undirected edges of a graph whose arcs have no cycle (Dor and Tarsi 1992).

    Nodes are peeled off as sinks. If an extension without a new v-structure exists, this is one.
    Otherwise, each time that no sink is free of them, the sink that adds the fewest is taken.
    """
    refuse_cycle((e for e in pdag.edges if e[0] == e[1] or is_arc(pdag, *e)), "The graph's arcs")
    dag, rest = pdag.copy(), pdag.copy()
    waiting = deque(reversed(list(rest)))
    while rest:
        if waiting:
            sink = waiting.popleft()
            if sink not in rest or children(rest, sink) or _new_v_structures(rest, sink):
                continue
        else:
            sinks = [node for node in rest if not children(rest, node)]
            sink = min(sinks, key=lambda node: _new_v_structures(rest, node))
        dag.remove_edges_from((sink, other) for other in neighbours(rest, sink))
        waiting += rest.predecessors(sink)
        rest.remove_node(sink)
    return dag


def _new_v_structures(graph: nx.DiGraph, sink: Node) -> int:
    """How many v-structures appear if every edge of `sink` is turned towards it."""
    old = set(parents(graph, sink))
    pairs = combinations(graph.predecessors(sink), 2)
    return sum(not adjacent(graph, x, y) for x, y in pairs if not {x, y} <= old)
