"""The drawing of a partially directed graph, as shapes that any medium can paint."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from math import inf, sqrt

import networkx as nx

from copulanet.graphs.formats.edges import Edge, list_edges
from copulanet.report.layers import HEAD, Layers, Route, lay_out
from copulanet.report.pieces import cut, outward, pack
from copulanet.report.text import label, text_width

COLOURS = {
    "text": "#1c2430",
    "box": "#f3f6fa",
    "border": "#9aa7b8",
    "directed": "#46566c",
    "undirected": "#b8620a",
}
DASHES = 6, 4
BOX_HEIGHT, CORNER = 28, 7
MOST_ROUTED = 200  # Of a piece's edges. Weaker ones are drawn straight, and move no box.
WIDEST_LAYER = 2000  # In pixels. Past it layers become columns, where names stack closer.

Pair = tuple[int, int]


@dataclass(frozen=True)
class Box:
    name: Hashable
    label: str
    centre: complex
    size: complex

    @property
    def corner(self) -> complex:
        return self.centre - self.size / 2


@dataclass(frozen=True)
class Line:
    """An edge between two boxes. If `loose`, it was not routed, and may pass behind others."""

    source: int
    target: int
    route: Route
    loose: bool
    width: float
    opacity: float

    @property
    def kind(self) -> str:
        return "undirected" if self.route.tip is None else "directed"

    @property
    def head(self) -> tuple[complex, ...]:
        """The corners of the arrowhead, if there is one."""
        tip, base = self.route.tip, self.route.curve[-1]
        if tip is None:
            return ()
        across = 1j * (tip - base) / (abs(tip - base) or 1) * (3 + self.width / 2)
        return tip, base + across, base - across


@dataclass(frozen=True)
class Drawing:
    size: complex
    boxes: tuple[Box, ...]
    lines: tuple[Line, ...]


def draw(graph: nx.DiGraph) -> Drawing:
    """Lay out a graph in which an undirected edge runs both ways.

    An edge's width shows its attribute `strength`, and its opacity its `confidence`. The drawing
    does not depend on the order in which nodes and edges were added.
    """
    names = sorted(graph, key=str)
    numbered = nx.relabel_nodes(graph, {name: j for j, name in enumerate(names)})
    labels = [label(name) for name in names]
    sizes = [complex(max(round(text_width(text)) + 18, 36), BOX_HEIGHT) for text in labels]
    skeleton = nx.empty_graph(len(names))
    skeleton.add_edges_from(sorted(numbered.edges))
    edges = _downward(list(list_edges(numbered)), skeleton)
    whole = _arrange(skeleton, edges, sizes)
    boxes = tuple(Box(name, labels[j], whole.centres[j], sizes[j]) for j, name in enumerate(names))
    return Drawing(whole.size, boxes, tuple(_lines(edges, boxes, whole.routes)))


def _downward(edges: list[Edge], skeleton: nx.Graph) -> dict[Pair, Edge]:
    """Each edge by its upper and its lower end, strongest first.

    An undirected one runs away from the hubs, but so that it closes no cycle with the arrows.
    """
    arrows = nx.empty_graph(skeleton, create_using=nx.DiGraph)
    arrows.add_edges_from(edge[:2] for edge in edges if edge.directed)
    distance = {node: k for k, node in enumerate(outward(skeleton))}
    groups = nx.condensation(arrows)
    members = {group: sorted(nodes) for group, nodes in groups.nodes(data="members")}
    order = nx.lexicographical_topological_sort(groups, lambda group: distance[members[group][0]])
    place = {node: k for k, node in enumerate(node for group in order for node in members[group])}
    ends = {e[:2] if e.directed or place[e[0]] < place[e[1]] else (e[1], e[0]): e for e in edges}
    return dict(sorted(ends.items(), key=lambda each: (-_strength(each[1]), each[0])))


def _arrange(skeleton: nx.Graph, edges: dict[Pair, Edge], sizes: list[complex]) -> Layers:
    """Lay out each piece by itself, and put them all on one sheet."""
    loners = list(nx.isolates(skeleton))
    pieces = [piece for piece in cut(skeleton) if skeleton.degree(piece[0])]
    home = {node: k for k, piece in enumerate(pieces) for node in piece}
    inside: list[list[Pair]] = [[] for _ in pieces]
    for a, b in edges:
        if home[a] == home[b]:
            inside[home[a]].append((a, b))
    sideways = any(_widest_layer(own, sizes) > WIDEST_LAYER for own in inside)
    layouts = [
        lay_out(
            {node: sizes[node] for node in piece},
            {edge: edges[edge].directed for edge in sorted(own[:MOST_ROUTED])},
            sideways,
        )
        for piece, own in zip(pieces, inside, strict=True)
    ]
    corners, size = pack([each.size for each in layouts], [sizes[node] for node in loners])
    layouts += [Layers(sizes[node], {node: sizes[node] / 2}, {}) for node in loners]
    placed = list(zip(layouts, corners, strict=True))
    return Layers(
        size,
        {node: at + corner for each, corner in placed for node, at in each.centres.items()},
        {edge: way.moved(corner) for each, corner in placed for edge, way in each.routes.items()},
    )


def _widest_layer(edges: list[Pair], sizes: list[complex]) -> float:
    """An estimate, from layers by the distance to the nodes that have no parent."""
    piece = nx.DiGraph(edges)
    layers = nx.bfs_layers(piece, [node for node, parents in piece.in_degree if not parents])
    return max((sum(sizes[node].real + 18 for node in layer) for layer in layers), default=0)


def _lines(
    edges: dict[Pair, Edge], boxes: tuple[Box, ...], routes: Mapping[Pair, Route]
) -> Iterator[Line]:
    strongest = max(map(_strength, edges.values()), default=0)
    for (a, b), edge in edges.items():
        loose = (a, b) not in routes
        route = _straight(boxes[a], boxes[b], edge.directed) if loose else routes[a, b]
        width = 1 + 3 * sqrt(_strength(edge) / strongest) if strongest else 1.5
        opacity = 0.25 + 0.75 * min(max(edge.attributes.get("confidence", 1), 0), 1)
        yield Line(a, b, route, loose, width, opacity * (0.3 if loose else 1))


def _strength(edge: Edge) -> float:
    return max(edge.attributes.get("strength", 0), 0)


def _straight(source: Box, target: Box, directed: bool) -> Route:
    way = (target.centre - source.centre) or 1j
    start, tip = _border(source, way), _border(target, -way)
    end = tip - directed * HEAD * way / abs(way)
    return Route((start, start, end, end), tip if directed else None)


def _border(box: Box, way: complex) -> complex:
    """Where a ray from the centre of a box leaves it."""
    across = box.size.real / abs(way.real) if way.real else inf
    down = box.size.imag / abs(way.imag) if way.imag else inf
    return box.centre + way * min(across, down) / 2
