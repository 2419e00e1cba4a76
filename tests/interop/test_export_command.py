import json
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pandas as pd
import pytest

import copulanet as cn


@pytest.fixture
def learned(command, frame):
    frame.to_csv("data.csv", index=False)
    assert command("learn", "data.csv", "-o", "out", "--method", "pc")[0] == 0


def test_each_export_of_a_run_is_its_graph(command, learned, arcs):
    for name in "g.dot", "g.graphml", "g.txt", "g.dagitty", "g.csv":
        status, output, errors = command("export", "out", "-o", name)
        assert (status, errors) == (0, "")
        assert "Variables: 7. Edges: 4, of which 1 undirected" in output
        assert (set(cn.read_edges(name)), set(cn.read_edges(name).edges)) == ({*"abcdefg"}, arcs)
        for pair in (name, "out/edges.csv"), ("out/dag.csv", name):
            assert json.loads(command("compare", *pair, "--json")[1])["shd"] == 0
    command("export", "out", "-o", "g.svg")
    assert {*"abcdefg"} <= {
        text.strip() for text in ElementTree.parse("g.svg").getroot().itertext()
    }
    command("export", "out", "-o", "dag.dot", "--dag")
    edges = pd.read_csv("out/edges.csv", index_col=[0, 1])
    strengths = nx.get_edge_attributes(cn.read_edges("dag.dot"), "strength")
    assert strengths == pytest.approx(dict(edges["strength"]))


def test_a_model_is_fitted_to_a_drawing_and_exported(command, frame):
    frame[:200].to_csv("data.csv", index=False)
    Path("mine.txt").write_text("pdag { a -> c <- b; e -- f }")
    assert command("fit", "data.csv", "-o", "m", "--dag", "mine.txt", "--local", "gaussian")[0] == 0
    command("export", "m", "-o", "class.gv")
    command("export", "m", "-o", "dag.gv", "--dag")
    assert set(cn.read_edges("class.gv").edges) == set(cn.read_edges("mine.txt").edges)
    assert cn.read_edges("dag.gv").adj == cn.load("m").dag_.adj
    cn.write_graph(cn.load("m"), "python.gv")
    assert Path("python.gv").read_text() == Path("class.gv").read_text()


def test_a_network_keeps_its_weights_and_scores_against_any_format(command, frame):
    frame.to_csv("data.csv", index=False)
    command("network", "data.csv", "-o", "out", "--method", "relevance")
    assert command("export", "out", "-o", "g.graphml")[0] == 0
    graph, edges = cn.read_edges("g.graphml"), pd.read_csv("out/edges.csv")
    assert (len(graph), graph.number_of_edges()) == (7, 2 * len(edges))
    a, b, _, weight = edges.iloc[0]
    assert graph.edges[b, a]["strength"] == pytest.approx(weight)
    Path("truth.dot").write_text("digraph { {a b} -> c -> d }")
    Path("truth.csv").write_text("source,target\na,c\nb,c\nc,d")
    dot, csv = (command("compare", "out/ranking.csv", f"truth.{each}") for each in ("dot", "csv"))
    assert dot == csv
    assert "AUPR" in dot[1]
    assert "not causal" in command("export", "out", "-o", "g.dot", "--dag")[2]


def test_each_new_name_is_reported(command):
    Path("mine.csv").write_text("source,target\nblood level,dose")
    status, _, errors = command("export", "mine.csv", "-o", "g.txt", "--rename")
    assert (status, errors) == (0, "Note: 'blood level' is written as 'blood_level'.\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("out -o g.png", "pass --format"),
        ("out -o g.dot --format tetard", 'Did you mean "tetrad"'),
        ("absent -o g.dot", "no file or folder absent"),
        (". -o g.dot", "neither a model nor"),
        ("out -o out/edges.csv", "Choose another name"),
        ("out/edges.csv -o out/edges.csv", "Choose another name"),
        ("broken -o g.dot", "run.json is damaged"),
        ("out -o g.dot --dag", "edges.csv does not"),
    ],
)
def test_a_mistake_gets_status_2_and_changes_nothing(command, arguments, message):
    files = {
        Path("out/run.json"): '{"variables": ["a", "b"]}',
        Path("out/edges.csv"): "source,target\na,b",
        Path("out/dag.csv"): "source,target\nb,a",
        Path("broken/run.json"): '{"varia',
    }
    for path, text in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    status, output, errors = command("export", *arguments.split())
    assert (status, output) == (2, "")
    assert message in errors
    assert {path: path.read_text() for path in Path().rglob("*.*")} == files
