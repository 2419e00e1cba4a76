"""A graph as SVG."""

import networkx as nx

from copulanet.report.drawing import COLOURS, CORNER, DASHES, Drawing, draw
from copulanet.report.templates import TEMPLATES
from copulanet.report.text import FONT_SIZE


def to_svg(graph: nx.DiGraph) -> str:
    """A standalone picture of a graph in which an undirected edge is an arc in both directions.

    Edges are weighted by their attributes `strength` and `confidence`, where they have them.
    """
    return paint(draw(graph))


def for_notebook(graph: nx.DiGraph, caption: str) -> dict[str, str]:
    """The picture in each medium that a notebook, or its export to print, may ask for."""
    drawing = draw(graph)
    svg = paint(drawing)
    html = TEMPLATES.get_template("notebook.html").render(
        svg=svg,
        width=drawing.size.real,
        caption=caption,
        undirected=any(line.kind == "undirected" for line in drawing.lines),
    )
    return {"text/html": html, "image/svg+xml": svg}


def paint(drawing: Drawing) -> str:
    """Styled by attributes alone, which every reader knows and a page's style sheet overrides."""
    return TEMPLATES.get_template("graph.svg").render(
        drawing=drawing, colours=COLOURS, dashes=DASHES, corner=CORNER, font_size=FONT_SIZE
    )
