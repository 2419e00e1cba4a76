"""The layered layout of one piece of a graph, by Graphviz's dot (Gansner et al. 1993).

A point or a size is a complex number, in pixels to the right and downward. Graphviz sees numbered
boxes only, so no name of a user's has to be quoted for it.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from pygraphviz import AGraph

HEAD = 9  # The length of an arrowhead.

_INCH = 72
_THOROUGH_EDGES = 100  # Past these, dot makes fewer passes.


@dataclass(frozen=True)
class Route:
    """The control points of cubic Bézier curves, and the tip of an arrowhead beyond their end."""

    curve: tuple[complex, ...]
    tip: complex | None

    def moved(self, step: complex) -> Route:
        tip = None if self.tip is None else self.tip + step
        return Route(tuple(point + step for point in self.curve), tip)


@dataclass(frozen=True)
class Layers:
    size: complex
    centres: dict[int, complex]
    routes: dict[tuple[int, int], Route]


def lay_out(
    boxes: Mapping[int, complex], edges: Mapping[tuple[int, int], bool], sideways: bool
) -> Layers:
    """Place boxes of these sizes so that `edges` run down, or across. True marks an arrow."""
    effort = {"mclimit": 4} if len(edges) <= _THOROUGH_EDGES else {"mclimit": 0.2, "nslimit": 1}
    fan = max(Counter(source for source, _ in edges).values(), default=0)
    across = {"rankdir": "LR", "nodesep": 0.12, "ranksep": max(0.7, fan / 25)}  # Room to fan out.
    spacing = across if sideways else {"ranksep": 0.45}
    graph = AGraph(directed=True, **spacing, **effort)
    graph.node_attr.update(shape="box", label="", fixedsize=True)
    graph.edge_attr.update(arrowsize=HEAD / 10)
    for node, size in boxes.items():
        graph.add_node(node, width=size.real / _INCH, height=size.imag / _INCH)
    for edge, directed in edges.items():
        graph.add_edge(*edge, dir="forward" if directed else "none")
    graph.layout("dot")

    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))
    corner = complex(left, -top)
    centres = {int(node): _point(node.attr["pos"]) - corner for node in graph.nodes()}
    routes = {
        (int(edge[0]), int(edge[1])): _route(edge.attr["pos"]).moved(-corner)
        for edge in graph.edges()
        if edge.attr["pos"]
    }
    return Layers(complex(right - left, top - bottom), centres, routes)


def _route(spline: str) -> Route:
    """Read Graphviz's splineType, in which an arrow's tip comes first, as `e,x,y`."""
    points = spline.split()
    tip = _point(points.pop(0)[2:]) if spline.startswith("e,") else None
    return Route(tuple(map(_point, points)), tip)


def _point(text: str) -> complex:
    x, y = map(float, text.split(","))
    return complex(x, -y)
