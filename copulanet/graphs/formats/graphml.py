"""GraphML, for Cytoscape, Gephi, igraph and networkx.

The standard lets a graph mix directed and undirected edges, but networkx refuses such a file, and
Cytoscape makes every edge an arrow. So among arrows, an undirected edge is written in both
directions. Other programs do mix them, which is why networkx cannot do the reading.
"""

import re
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError, parse

import networkx as nx

from copulanet.errors import InputError
from copulanet.graphs.formats.edges import Edge, graph_in_file, has_kinds, list_edges
from copulanet.tables.text_file import TextFile

SIGNATURE = re.compile(r"\s*<(\?xml|!--|!DOCTYPE|graphml)")


def read(file: TextFile) -> nx.DiGraph:
    root = _root(file)
    keys = {key.get("id"): key.get("attr.name", key.get("id")) for key in root.findall("{*}key")}

    def attributes(element: Element) -> dict[str, str]:
        found = {keys.get(data.get("key")): data.text for data in element.findall("{*}data")}
        drawn = {"label": element.findtext("{*}data//{*}NodeLabel")}  # By yEd.
        return {name: text for name, text in (drawn | found).items() if name and text}

    nodes, edges = {}, []
    for graph in root.findall(".//{*}graph"):
        for node in graph.findall("{*}node"):
            if node.find("{*}graph") is None:  # Otherwise it is a box around other nodes.
                nodes[node.get("id", "")] = attributes(node)
        default = "false" if graph.get("edgedefault") == "undirected" else "true"
        for edge in graph.findall("{*}edge"):
            ends, values = (edge.get("source", ""), edge.get("target", "")), attributes(edge)
            directed = edge.get("directed", default).lower() in ("true", "1")
            edges.append(Edge(*ends, directed and values.get("kind") != "undirected", values))
    return graph_in_file(file, nodes, edges)


def _root(file: TextFile) -> Element:
    with file.open() as text:
        try:
            root = parse(text.buffer).getroot()  # XML declares its own encoding.
        except (ParseError, LookupError, ValueError) as error:
            raise InputError(f"{file.path} is not valid XML: {error}. Export it again.") from None
    if root.tag.rpartition("}")[2] != "graphml":
        raise InputError(f"{file.path} is XML, but not GraphML. Export the graph as GraphML.")
    if len(root.findall("{*}graph")) != 1 or root.find(".//{*}hyperedge") is not None:
        raise InputError(f"{file.path} must hold one graph, in which each edge has two ends.")
    return root


def write(graph: nx.DiGraph) -> str:
    edges, kinds = list(list_edges(graph)), has_kinds(graph)
    written = nx.Graph() if edges and not any(edge.directed for edge in edges) else nx.DiGraph()
    # Cytoscape and igraph look for a name, and Gephi for a label.
    written.add_nodes_from((name, {"name": name, "label": name}) for name in graph)
    for edge in edges:
        ends = edge.source, edge.target
        attributes = {"kind": edge.kind, **edge.attributes} if kinds else edge.attributes
        written.add_edges_from([ends] if edge.directed else [ends, ends[::-1]], **attributes)
    nx.write_graphml_xml(written, stream := BytesIO(), named_key_ids=True)
    return stream.getvalue().decode()
