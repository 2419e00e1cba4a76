"""Each export in the program that it is for. docs/ecosystem.md lists what these need."""

import json
import os
import pickle
import subprocess
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import copulanet as cn

DAGITTY = """
graph <- dagitty::dagitty(readChar("ours.dagitty", 1e6))
cat(graph, file = "theirs.dagitty")
cat(jsonlite::toJSON(list(nodes = names(graph), edges = dagitty::edges(graph))))
"""
DOWHY = """
import pickle, pandas, dowhy, dowhy.gcm as gcm
frame, graph = pandas.read_csv("data.csv"), pickle.load(open("graph.pickle", "rb"))
model = dowhy.CausalModel(frame, "x", "y", graph=graph)
gcm.StructuralCausalModel(graph)
print(model.estimate_effect(model.identify_effect(), "backdoor.linear_regression").value)
"""


@pytest.fixture
def run(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    return lambda *command: subprocess.check_output(command, encoding="utf-8")


def is_read_back(path, graph):
    read = cn.read_edges(path)
    return set(read) == set(graph) and all(read.adj[node] == graph.adj[node] for node in graph)


def test_graphviz_reads_and_rewrites_dot(run, awkward):
    awkward.add_edges_from([("C:\\", 'a\\"b'), ("C:\\", "two\nlines")])
    cn.write_graph(awkward, "ours.dot")
    read = json.loads(run("dot", "-Tjson", "ours.dot"))
    names = [node["name"] for node in read["objects"]]
    arcs = {(names[e["tail"]], names[e["head"]]) for e in read["edges"]}
    arcs |= {(names[e["head"]], names[e["tail"]]) for e in read["edges"] if e.get("dir") == "none"}
    assert (names, arcs) == (list(awkward), set(awkward.edges))
    run("dot", "-Tdot", "-otheirs.dot", "ours.dot")
    assert is_read_back("theirs.dot", awkward)


def test_graphviz_draws_each_name_as_it_is(run, awkward):
    awkward.add_edges_from([("C:\\", 'a\\"b'), ("% fat", "C:\\"), ("% fat", "#")])
    cn.write_graph(awkward, "ours.dot")
    drawing = ElementTree.fromstring(run("dot", "-Tsvg", "ours.dot"))
    assert sorted(text.text for text in drawing.findall(".//{*}text")) == sorted(awkward)


def test_dagitty_reads_and_rewrites_its_format(run, awkward):
    awkward.add_edge("007", 'a\\"b')
    cn.write_graph(awkward, "ours.dagitty")
    read = json.loads(run("Rscript", "-e", DAGITTY.strip()))
    arcs = {(e["v"], e["w"]) for e in read["edges"]}
    arcs |= {(e["w"], e["v"]) for e in read["edges"] if e["e"] == "--"}
    assert (set(read["nodes"]), arcs) == (set(awkward), set(awkward.edges))
    assert is_read_back("theirs.dagitty", awkward)


def test_dowhy_adjusts_for_the_common_cause(run, tmp_path):
    z, a, b, lone = np.random.default_rng(0).normal(size=(4, 5000))
    frame = pd.DataFrame({"z": z, "x": z + a, "y": 2 * (z + a) + 3 * z + b, "lone": lone})
    frame.to_csv("data.csv", index=False)
    knowledge = cn.Knowledge(tiers=[["z"], ["x"], ["y"]])
    graph = cn.to_dowhy(cn.PC(knowledge=knowledge).fit(frame))
    assert type(graph) is nx.DiGraph
    (tmp_path / "graph.pickle").write_bytes(pickle.dumps(graph))
    effect = run(os.environ.get("DOWHY_PYTHON", "python"), "-c", DOWHY)
    assert float(effect) == pytest.approx(2, abs=0.05)
