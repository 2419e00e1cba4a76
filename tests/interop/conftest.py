import os

import networkx as nx
import pytest

import copulanet as cn

collect_ignore = [] if os.environ.get("COPULANET_TEST_ALL") else ["systems"]


@pytest.fixture(scope="session")
def frame():
    """Its class is a -> c <- b, c -> d and e -- f, and g has no edge."""
    dag = nx.DiGraph(["ac", "bc", "cd", "ef"])
    dag.add_node("g")
    return cn.simulate(dag, rows=1000, mechanism="nonlinear")


@pytest.fixture(scope="session")
def arcs():
    return {tuple(arc) for arc in ["ac", "bc", "cd", "ef", "fe"]}


@pytest.fixture(scope="session")
def learner(frame):
    return cn.PC(n_jobs=1).fit(frame)


@pytest.fixture
def awkward():
    """A graph on names that each mean something in one format or another."""
    names = ["<b>&amp;</b>", 'say "hi"', r"a\b\\n\N", "血圧 и ضغط", "it's; a, b", "a->b", "{x}"]
    names += ["=1+1", "edge", "a:b", "007", "// no", "#"]
    graph = nx.path_graph(names, nx.DiGraph)
    graph.add_edge(names[1], names[0])
    graph.add_node("all alone")
    nx.set_edge_attributes(graph, 1e-5, "strength")
    return graph
