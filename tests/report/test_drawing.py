from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import copulanet as cn
from copulanet.report.drawing import draw
from copulanet.report.svg import to_svg
from tests.report.cases import AWKWARD

SVG = "{http://www.w3.org/2000/svg}"
quickly = settings(max_examples=40, deadline=None, derandomize=True)
arcs = st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8)), max_size=25)


def read_back(svg):
    """The graph that a picture shows: a line with no head runs both ways, and must be dashed."""
    root = ElementTree.fromstring(svg.encode())
    names = [node.findtext(f"{SVG}title") for node in root.iterfind(".//*[@class='node']")]
    graph = nx.empty_graph(names, nx.DiGraph)
    for edge in root.iterfind(".//*[@data-source]"):
        ends = [names[int(edge.get(f"data-{end}"))] for end in ("source", "target")]
        path, has_head = edge.find(f"{SVG}path"), edge.find(f"{SVG}polygon") is not None
        assert has_head != ("stroke-dasharray" in path.attrib)
        assert not graph.has_edge(*ends)
        look = {"width": float(path.get("stroke-width")), "opacity": edge.get("stroke-opacity")}
        graph.add_edges_from([ends] if has_head else [ends, ends[::-1]], **look)
    return graph


def outside(point, box):
    """How far a point is from a box."""
    offset = point - box.centre
    return max(abs(offset.real) - box.size.real / 2, abs(offset.imag) - box.size.imag / 2)


def assert_tidy(drawing):
    """Boxes are apart and on the sheet, and each line joins its two."""
    low = np.array([[box.corner.real, box.corner.imag] for box in drawing.boxes])
    high = low + [[box.size.real, box.size.imag] for box in drawing.boxes]
    assert (low >= 0).all()
    assert (high <= [drawing.size.real, drawing.size.imag]).all()
    assert ((low[:, None] < high) & (low < high[:, None])).all(axis=2).sum() == len(low)
    for line in drawing.lines:
        assert abs(outside(line.route.curve[0], drawing.boxes[line.source])) < 3
        assert abs(outside(line.route.tip or line.route.curve[-1], drawing.boxes[line.target])) < 3


@quickly
@given(arcs)
def test_any_graph_is_drawn_as_it_is_even_with_cycles_loops_and_isolated_nodes(arcs):
    graph = nx.empty_graph(10, nx.DiGraph)
    graph.add_edges_from(arcs)
    shown = nx.relabel_nodes(read_back(to_svg(graph)), int)
    assert (set(shown), set(shown.edges)) == (set(graph), set(graph.edges))
    assert_tidy(draw(graph))


@quickly
@given(arcs)
def test_the_order_of_nodes_and_edges_does_not_change_the_picture(arcs):
    assert to_svg(nx.DiGraph(arcs)) == to_svg(nx.DiGraph(arcs[::-1]))


@pytest.mark.parametrize("dag", [cn.alarm(), *(cn.random_dag(20, 35, seed) for seed in range(5))])
def test_every_arrow_of_a_class_points_down(dag):
    drawing = draw(cn.cpdag(dag))
    for line in drawing.lines:
        assert drawing.boxes[line.source].centre.imag < drawing.boxes[line.target].centre.imag


@pytest.mark.parametrize(
    "graph",
    [
        nx.DiGraph(nx.gnm_random_graph(1000, 1200, seed=0).edges),
        nx.star_graph(400).to_directed(),
        nx.DiGraph(combinations(range(25), 2)),
    ],
    ids=["sparse", "star", "complete"],
)
def test_a_large_or_dense_graph_keeps_every_edge(graph):
    drawing = draw(graph)
    assert_tidy(drawing)
    assert len(drawing.lines) == nx.Graph(graph).number_of_edges()
    assert len(graph) < 1000 / 2 or 1 < drawing.size.real / drawing.size.imag < 2


def test_width_follows_strength_and_opacity_confidence():
    graph = nx.DiGraph()
    graph.add_edge("a", "b", strength=0.9, confidence=0.1)
    graph.add_edge("a", "c", strength=0.2, confidence=1.0)
    graph.add_edge("a", "d", strength=float("nan"))
    b, c, d = (read_back(to_svg(graph))["a"][name] for name in "bcd")
    assert b["width"] > c["width"] > d["width"] > 0
    assert 0 < float(b["opacity"]) < float(c["opacity"]) == 1


def test_names_stay_text():
    svg = to_svg(nx.path_graph(AWKWARD, nx.DiGraph))
    root = ElementTree.fromstring(svg.encode())
    assert {text.text for text in root.iter(f"{SVG}text")} == set(AWKWARD.values())
    tags = {element.tag.removeprefix(SVG) for element in root.iter()}
    assert tags == {"svg", "g", "rect", "path", "polygon", "text", "title"}


@quickly
@given(st.lists(st.text(st.characters(categories=["C", "L", "M", "P", "S", "Z"])), max_size=4))
def test_any_name_gives_well_formed_xml(names):
    root = ElementTree.fromstring(to_svg(nx.path_graph(names, nx.DiGraph)).encode())
    assert len(root.findall(f".//{SVG}text")) == len(set(names))


def test_a_long_name_is_shortened_in_its_box_and_whole_in_its_title():
    name = "a very long name " * 20
    svg = to_svg(nx.DiGraph([(name, ("a", 1))]))
    assert set(read_back(svg)) == {name, "('a', 1)"}
    assert float(ElementTree.fromstring(svg).get("width")) < 400
