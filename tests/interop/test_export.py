import re

import networkx as nx
import pandas as pd
import pydot
import pytest
from causallearn.utils.TXT2GeneralGraph import txt2generalgraph
from hypothesis import given, settings
from hypothesis import strategies as st

import copulanet as cn
from copulanet.graphs.edge_lists import read_class

FORMATS = ["dot", "graphml", "tetrad", "dagitty", "matrix"]
PIECES = [*"ab01 \"'\\<>&;,|:=-#%{}[]()/*\t\n\r\x01é中", "node", "graph", "source", "target", "-->"]


@st.composite
def graphs(draw):
    name = st.lists(st.sampled_from(PIECES), max_size=3).map("".join)
    nodes = draw(st.lists(name, min_size=1, max_size=5, unique=True))
    graph = nx.empty_graph(nodes, nx.DiGraph)
    graph.add_edges_from(pair for pair in nx.complement(graph).edges if draw(st.booleans()))
    return graph


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(graphs())
def test_any_graph_is_read_back_as_it_was_written(tmp_path_factory, format, graph):
    path = tmp_path_factory.getbasetemp() / "graph"
    try:
        renamed = cn.write_graph(graph, path, format, rename=True)
    except cn.InputError as error:
        if re.search("would both be written|what separates the cells", str(error)):
            return
        raise
    expected, read = nx.relabel_nodes(graph, renamed), cn.read_edges(path)
    assert (list(read), set(read.edges)) == (list(expected), set(expected.edges))


@pytest.mark.parametrize("format", ["dot", "graphml", "dagitty", "matrix"])
def test_markup_and_other_scripts_need_no_renaming(tmp_path, awkward, format):
    assert cn.write_graph(awkward, tmp_path / "graph", format) == {}
    assert cn.read_edges(tmp_path / "graph").adj.keys() == awkward.adj.keys()


@pytest.mark.parametrize(
    ("format", "name", "written"),
    [
        ("tetrad", "fixed acidity", "fixed_acidity"),
        ("tetrad", "(hidden)", "(hidden)_"),
        ("dagitty", "node", "node_"),
        ("dagitty", "C:\\", "C:_"),
        ("dot", "<C:\\", "_C:\\"),
        ("graphml", "bell\a", "bell_"),
        ("matrix", " padded", "_padded"),
    ],
)
def test_a_name_that_a_format_cannot_hold_is_changed_only_if_asked(tmp_path, format, name, written):
    graph, path = nx.DiGraph([(name, "b")]), tmp_path / "graph"
    with pytest.raises(cn.InputError, match="--rename"):
        cn.write_graph(graph, path, format)
    assert not list(tmp_path.iterdir())
    assert cn.write_graph(graph, path, format, rename=True) == {name: written}
    assert list(cn.read_edges(path).edges) == [(written, "b")]


@pytest.mark.parametrize(
    ("format", "kept"),
    [
        *((name, {"strength": 1e-7, "confidence": 0.75}) for name in ("dot", "graphml", "dagitty")),
        ("tetrad", {"confidence": 0.75}),
    ],
)
def test_edges_keep_the_measures_that_a_format_has_room_for(tmp_path, format, kept):
    edge = {
        "source": "a",
        "target": "b",
        "kind": "undirected",
        "strength": 1e-7,
        "confidence": 0.75,
    }
    cn.write_graph(pd.DataFrame([edge]), tmp_path / "graph", format)
    assert dict(cn.read_edges(tmp_path / "graph").edges) == {("a", "b"): kept, ("b", "a"): kept}


@pytest.mark.parametrize("format", ["dot", "graphml", "dagitty"])
def test_an_arrow_that_knowledge_decided_is_not_taken_for_its_class(tmp_path, format):
    edges, path = pd.DataFrame({"source": ["a"], "target": ["b"]}), tmp_path / "graph"
    cn.write_graph(edges.assign(kind="directed"), path, format)
    assert set(read_class(path).edges) == {("a", "b")}
    cn.write_graph(edges, path, format)
    assert set(read_class(path).edges) == {("a", "b"), ("b", "a")}


def test_networkx_reads_graphml(tmp_path, awkward):
    cn.write_graph(awkward, tmp_path / "g.graphml")
    read = nx.read_graphml(tmp_path / "g.graphml")
    assert dict(read.nodes(data="label")) == {name: name for name in awkward}
    assert set(read.edges(data="strength")) == set(awkward.edges(data="strength"))
    assert [kind for *_, kind in read.edges(data="kind")].count("undirected") == 2


def test_a_network_is_an_undirected_graph_in_graphml(tmp_path):
    cn.write_graph(nx.Graph(["ab", "bc"]), tmp_path / "g.graphml")
    read = nx.read_graphml(tmp_path / "g.graphml")
    assert (read.is_directed(), read.number_of_edges()) == (False, 2)


@pytest.mark.filterwarnings("ignore::DeprecationWarning:pydot")
def test_pydot_reads_dot(tmp_path, learner):
    cn.write_graph(learner, tmp_path / "g.dot")
    [read] = pydot.graph_from_dot_file(tmp_path / "g.dot")
    drawn = nx.nx_pydot.from_pydot(read)
    assert set(drawn) == set("abcdefg")
    marks = {a + b: mark for a, b, mark in drawn.edges(data="dir", default="")}
    assert marks == {"ac": "", "bc": "", "cd": "", "ef": '"none"'}


def test_causal_learn_reads_tetrad_text(tmp_path, learner):
    graph = learner.causal_graph_.copy()
    nx.set_edge_attributes(graph, 0.5, "confidence")
    cn.write_graph(graph, tmp_path / "g.txt")
    read = txt2generalgraph(tmp_path / "g.txt")
    assert set(read.get_node_names()) == set("abcdefg")
    assert set(map(str, read.get_graph_edges())) == {"a --> c", "b --> c", "c --> d", "e --- f"}


def test_pandas_reads_the_matrix(tmp_path, learner):
    cn.write_graph(learner, tmp_path / "g.tsv")
    read = pd.read_csv(tmp_path / "g.tsv", sep="\t", index_col=0)
    pd.testing.assert_frame_equal(read, learner.adjacency_matrix_)


def test_a_matrix_of_many_chunks_has_no_formula(tmp_path):
    graph = nx.path_graph([f"={j}+1" for j in range(510)], nx.DiGraph)
    cn.write_graph(graph, tmp_path / "g.csv")
    read = pd.read_csv(tmp_path / "g.csv", index_col=0)
    assert list(read.index) == list(read.columns) == [f"'{name}" for name in graph]
    assert set(cn.read_edges(tmp_path / "g.csv").edges) == set(graph.edges)


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (cn.PC(), {}, "after its fit"),
        (nx.DiGraph(), {}, "no variables"),
        (nx.DiGraph(["aa"]), {}, "to itself"),
        (nx.DiGraph([(1, "1")]), {}, "would both be written"),
        (nx.DiGraph([("a b", "a_b")]), {"format": "tetrad", "rename": True}, "would both"),
        (nx.DiGraph(["ab", "bc", "ca"]), {"dag": True}, "cycle"),
        (nx.empty_graph([";"], nx.DiGraph), {"format": "matrix"}, "what separates the cells"),
        (pd.DataFrame({"a": [0]}), {}, '"source" and "target"'),
    ],
)
def test_a_mistake_leaves_the_earlier_file(tmp_path, graph, options, message):
    (path := tmp_path / "g.dot").write_text("earlier")
    with pytest.raises(cn.InputError, match=message):
        cn.write_graph(graph, path, **options)
    assert path.read_text() == "earlier"
