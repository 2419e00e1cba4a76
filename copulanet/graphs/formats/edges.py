"""Between a list of edges, which every format is, and a graph whose undirected edges run both ways.

A graph's attribute `kinds` says that each edge is meant as it is drawn. Without it, a DAG stands
for its equivalence class.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from math import isfinite, nan
from typing import Any, NamedTuple

import networkx as nx
import pandas as pd

from copulanet.errors import InputError
from copulanet.graphs.pdag import Node
from copulanet.tables.text_file import TextFile

MEASURES = ("strength", "confidence", "direction_confidence")
OTHER_MARKS = (
    "is neither an arrow nor an undirected edge. Graphs with hidden causes (PAG, MAG) cannot be "
    "read. Remove the edge, or give it one of those two kinds."
)

Attributes = Mapping[str, Any]

_COUNTER = re.compile(r"n?\d+(::n\d+)*")  # yEd numbers the nodes of a group as n3::n0.


class Edge(NamedTuple):
    source: Node
    target: Node
    directed: bool
    attributes: Attributes

    @property
    def kind(self) -> str:
        return "directed" if self.directed else "undirected"


def list_edges(graph: nx.DiGraph) -> Iterator[Edge]:
    """Each edge once, with its measures.

    >>> [(edge.source, edge.kind) for edge in list_edges(nx.DiGraph(["ab", "ba", "bc"]))]
    [('a', 'undirected'), ('b', 'directed')]
    """
    place = {node: j for j, node in enumerate(graph)}
    for a, b, attributes in graph.edges(data=True):
        directed = a == b or not graph.has_edge(b, a)
        if directed or place[a] < place[b]:
            yield Edge(a, b, directed, _measures(attributes))


def join_edges(nodes: Iterable[Node], edges: Iterable[Edge], kinds: bool = False) -> nx.DiGraph:
    """The graph of these edges, which keep their measures and no other attribute."""
    graph = nx.DiGraph(kinds=kinds)
    graph.add_nodes_from(nodes)
    for source, target, directed, attributes in edges:
        measures = _measures(attributes)
        graph.add_edge(source, target, **measures)
        if not directed:
            graph.add_edge(target, source, **measures)
    return graph


def graph_of_table(table: pd.DataFrame, nodes: Iterable[Node] = ()) -> nx.DiGraph:
    """The graph of a table like edges.csv."""
    if not {"source", "target"} <= set(table.columns):
        raise InputError(
            'A table of edges has the columns "source" and "target". For a matrix, pass '
            "networkx.from_pandas_adjacency(matrix, networkx.DiGraph)."
        )
    rows = table.rename(columns=str).to_dict("records")
    edges = (Edge(r["source"], r["target"], r.get("kind") != "undirected", r) for r in rows)  # type: ignore[arg-type]
    return join_edges(nodes, edges, kinds="kind" in table.columns)


def has_kinds(graph: nx.DiGraph) -> bool:
    """Whether a file should say that it holds a class, rather than a DAG that stands for one."""
    return graph.graph.get("kinds", False) or any(graph.has_edge(b, a) for a, b in graph.edges)


def graph_in_file(
    file: TextFile, nodes: Mapping[str, Attributes], edges: list[Edge], kinds: bool = False
) -> nx.DiGraph:
    """The graph that a file describes. `nodes` has the attributes of each identifier."""
    names = {key: unicodedata.normalize("NFC", name) for key, name in _names(nodes).items()}
    for source, target, _, _ in edges:
        for end in source, target:
            if end not in names:
                raise InputError(f'{file.path}: an edge ends at "{end}", which is not a node.')
        if names[source] == names[target]:
            raise InputError(
                f'{file.path}: an edge leads from "{names[source]}" to itself. Remove it.'
            )
    named = (edge._replace(source=names[edge.source], target=names[edge.target]) for edge in edges)
    kinds = kinds or any(edge.attributes.get("kind") == edge.kind for edge in edges)
    return join_edges(names.values(), named, kinds)


def as_number(value: Any) -> float:
    """A number, or text that spells one with either decimal mark. Anything else is NaN."""
    try:
        return float(value.replace(",", ".") if isinstance(value, str) else value)
    except TypeError, ValueError:
        return nan


def _measures(attributes: Attributes) -> dict[str, float]:
    # A gene network calls its strengths weights. To DOT and Gephi, that word means something else.
    known = {"strength": attributes.get("weight"), **attributes}
    numbers = {name: as_number(known[name]) for name in MEASURES if known.get(name) is not None}
    return {name: number for name, number in numbers.items() if isfinite(number)}


def _names(nodes: Mapping[str, Attributes]) -> dict[str, str]:
    """Identifiers are names, unless they only count the nodes, as most programs' do."""
    if all(map(_COUNTER.fullmatch, nodes)):
        for key in "name", "label":
            names = {node: each[key] for node, each in nodes.items() if each.get(key)}
            if len(set(names.values())) == len(nodes):
                return names
    return {node: node for node in nodes}
