"""Graphs as other programs and people write them. Each holds a -> b <- c, b -- d, and e alone."""

import gzip

import pytest

from copulanet import InputError, read_edges

ARCS = {("a", "b"), ("c", "b"), ("b", "d"), ("d", "b")}


def graphml(body, default="directed"):
    return (
        '<?xml version="1.0"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="y">'
        '<key id="k" for="node" attr.name="name"/><key id="t" for="edge" attr.name="kind"/>'
        f'<graph edgedefault="{default}">{body}</graph></graphml>'
    )


def each(template, items):
    return "".join(template.format(*item) for item in items)


NUMBERED = list(enumerate("abcde"))
LINKS = each('<edge source="n{}" target="n{}"/>', ["01", "21", "13", "31"])
FILES = {
    "DOT by hand": """// A model
        strict DiGraph "my model" { rankdir=LR; node [shape=box]  /* not -> an edge */
          subgraph cluster_causes { label="Causes"; a [label=<<b>Age</b>>]; c }
          a, c -> b:port:n
          b -> d [dir=none] [color=red]; e -> a [style=invis]
        }""",
    "DOT with defaults": "digraph{{edge[dir=none] b->d} a->b; edge[dir=back] b->c; e}",
    "DOT undirected": 'graph { {a c} -- b [dir=forward]; "b" -- "" + "d"; "\\\ne" }',
    "DOT with both arcs": "digraph { a -> b -> d -> b; c -> b; e }",
    "DOT with numbers and marks": "digraph {"
    + each("{} [label={}];", NUMBERED)
    + each(
        "{} -> {} [dir=both, arrowtail={}, arrowhead={}];",
        [(0, 1, "none", "normal"), (1, 2, "normal", "none"), (1, 3, "none", "none")],
    )
    + "}",
    "dagitty from the web": """dag {
        bb="-3.1,-0.5,2,1.2"
        a [exposure,pos="-2.2,1.5"]
        e [latent]
        a -> b [pos="0.1,-0.2"]
        b -- d
        b <- c
        }""",
    "dagitty by hand": "pdag{ {a c}->b--d; e }",
    "Tetrad": "Graph Nodes:\na;b;c;d;(e)\n\nGraph Edges:\n1. a --> b dd nl\n2. b <-- c\n"
    "3. b --- d\n4. a ... e [no edge]:0.9;[edge]:0.1\n\nGraph Attributes:\nScore: -1.5\n\n"
    "Ambiguous triples (i.e. list of triples for which there is ambiguous data):\n<a, b, d>\n",
    "Tetrad by hand": "My graph\nGraph Nodes:\na, b, c, d, e\nGraph Edges:\n"
    "a --> b\n\nc --> b\nd --- b",
    "GraphML mixed": graphml(
        each('<node id="{}"/>', "abcde")
        + each('<edge source="{}" target="b" directed="true"/>', "ac")
        + '<edge source="b" target="d"/>',
        "undirected",
    ),
    "GraphML with kinds": graphml(
        each('<node id="{}"/>', "abcde")
        + each('<edge source="{}" target="b"/>', "ac")
        + '<edge source="b" target="d"><data key="t">undirected</data></edge>'
    ),
    "GraphML with numbers": graphml(
        each('<node id="n{}"><data key="k">{}</data></node>', NUMBERED) + LINKS
    ),
    "GraphML from yEd": graphml(
        '<node id="box"><graph edgedefault="directed">'
        + each(
            '<node id="n{}"><data key="d"><y:S><y:NodeLabel>{}</y:NodeLabel></y:S></data></node>',
            NUMBERED,
        )
        + f"</graph></node>{LINKS}"
    ),
    "matrix without a corner": '"a" "b" "c" "d" "e"\n"a" 0 1 0 0 0\n"b" 0 0 0 1 0\n'
    '"c" 0 1 0 0 0\n"d" 0 1 0 0 0\n"e" 0 0 0 0 0',
    "matrix without row names": "a,b,c,d,e\n0,1,0,0,0\n0,0,0,1,0\n0,1,0,0,0\n0,1,0,0,0\n0,0,0,0,0",
    "matrix from a spreadsheet": "Arcs;;;;;;\n;from\\to;a;b;c;d;e\n;e;;;;;\n;d;;TRUE;;;\n"
    ";c;;-0,5;;;\n;b;;;;1;FALSE\n;a;;2;;;",
    "matrix from causal-learn": ",a,b,c,d,e\n0,0,-1,0,0,0\n1,1,0,1,-1,0\n2,0,-1,0,0,0\n"
    "3,0,-1,0,0,0\n4,0,0,0,0,0",
}


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "graph").write_text(text, "utf-8")
        return read_edges(tmp_path / "graph")

    return read


@pytest.mark.parametrize("name", FILES)
def test_a_graph_is_read_however_it_is_written_and_saved(tmp_path, read, name):
    windows = FILES[name].replace("\n", "\r\n").encode("utf-16")
    (tmp_path / "graph.gz").write_bytes(gzip.compress(windows))
    for graph in read(FILES[name]), read_edges(tmp_path / "graph.gz"):
        assert (set(graph), set(graph.edges)) == (set("abcde"), ARCS)


@pytest.mark.parametrize(
    ("text", "arc"),
    [
        ('"blood level" <- âge', ("âge", "blood level")),
        ("Graph Nodes:\nx y;x;z\nGraph Edges:\n1. z --> x y", ("z", "x y")),
        ('digraph { bp [label="Pressure"]; a [label="Age"]; a -> bp }', ("a", "bp")),
        ("digraph { 0 [label=same]; 1 [label=same]; 0 -> 1 }", ("0", "1")),
        ('digraph { "a\u0302ge" -> "node" }', ("âge", "node")),
        ("Dose -> response\nsource,target\n1,0", ("1", "0")),
        ("source,target\ntarget,1", ("target", "1")),
        (",source,target\nsource,0,0\ntarget,1,0", ("target", "source")),
    ],
)
def test_names_are_told_from_what_surrounds_them(read, text, arc):
    assert list(read(text).edges) == [arc]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("digraph {\n a -> b\n blood-level -> c }", "line 3: this is not DOT from '-level"),
        ("digraph { “a b” -> c }", "straight double quotes"),
        ("digraph { a -> b", "no closing"),
        ("digraph { a -> a }", "to itself"),
        ("digraph {\n a -> b [dir=both] }", "line 2: .* hidden causes"),
        ("digraph { a -> b [arrowhead=odot] }", "hidden causes"),
        ("digraph { a -> b [dir=no] }", 'dir is "no"'),
        ("dag {\n\n a <-> b }", "line 3: .* hidden causes"),
        ("pag { a @-> b }", "hidden causes"),
        ("blood level -> dose", '"blood" is in no edge'),
        ("Graph Nodes:\na;b\n\nGraph Edges:\n1. a o-> b", "line 5: .* hidden causes"),
        ("Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> c", 'line 5: "c" is not under'),
        ("Graph Nodes:\na;b\n\nGraph Edges:\n1. a -> b", "line 5: this is no edge"),
        ("Graph Nodes:\na;b\n\n1. a --> b", "line 4: .* must come before"),
        (FILES["GraphML mixed"][:-20], "not valid XML"),
        ('<?xml version="1.0"?><gexf/>', "not GraphML"),
        (graphml("<hyperedge/>"), "two ends"),
        (graphml('<node id="a"/><edge source="a" target="b"/>'), '"b", which is not a node'),
        (",a,b\na,0,2\nb,3,0", "2 from .* and 3 back"),
        (",a,b,c\na,0,1,-1\nb,1,0,0\nc,1,0,0", "hidden causes"),
        (",a,b\na,1,0\nb,0,0", "to itself"),
        (",a,b\na,0,1\nb,yes,0", 'line 3: a cell holds "yes"'),
        (",a,b\na,NA,1\nb,0,0", 'line 2: a cell holds "NA"'),
        (",a,b\na,0,1\nb,0", "line 3: a row of this matrix"),
        (",a,b\na,0,1\nc,0,0", 'a column "b", but no such row'),
        (",a,b,c\na,0,1,0\nb,0,0,0", "a matrix of 2 rows"),
        ("0,1,0\n1,0,0\n0,0,0", "a header of as many different names"),
    ],
)
def test_what_cannot_be_read_as_it_was_meant_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
