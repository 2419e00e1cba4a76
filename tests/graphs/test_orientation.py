from itertools import combinations

import networkx as nx
import numpy as np

from copulanet.graphs.knowledge import Knowledge
from copulanet.graphs.orientation import Triple, orient_triples
from copulanet.graphs.propagation import propagate
from tests.oracles import class_arcs, obeys, random_dags, true_knowledge


def open_paths(skeleton):
    pairs = ((x, z, y) for z in skeleton for x, y in combinations(skeleton[z], 2))
    return [(x, z, y) for x, z, y in pairs if not skeleton.has_edge(x, y)]


def true_verdicts(dag):
    """A middle is a collider if it is not in a set that d-separates the ends."""
    return [
        Triple(x, z, y, z not in nx.find_minimal_d_separator(dag, x, y))
        for x, z, y in open_paths(nx.Graph(dag))
    ]


def test_verdicts_from_d_separation_give_the_class_with_and_without_knowledge():
    rng = np.random.default_rng(0)
    for dag in random_dags(1000, seed=5):
        triples = true_verdicts(dag)
        rng.shuffle(triples)
        for knowledge in None, true_knowledge(dag, rng):
            structure = propagate(orient_triples(nx.Graph(dag), triples, knowledge), knowledge)
            assert set(structure.cpdag.edges) == class_arcs(dag, knowledge)
            assert structure.conflicts == ()


def test_any_verdicts_give_a_dag_and_its_class_that_obey_knowledge():
    rng = np.random.default_rng(1)
    for dag in random_dags(1000, seed=6):
        skeleton, knowledge = nx.Graph(dag), true_knowledge(dag, rng)
        triples = [Triple(*path, rng.random() < 0.5) for path in open_paths(skeleton)]
        structure = propagate(orient_triples(skeleton, triples, knowledge), knowledge)
        assert nx.is_directed_acyclic_graph(structure.dag)
        assert nx.utils.graphs_equal(nx.Graph(structure.dag), skeleton)
        assert obeys(structure.cpdag, knowledge)
        assert set(structure.cpdag.edges) == class_arcs(structure.dag, knowledge)


def test_the_weaker_of_two_clashing_colliders_is_dropped_and_reported():
    triples = [Triple(0, 1, 2, collider=True), Triple(1, 2, 3, collider=True)]
    orientation = orient_triples(nx.path_graph(4), triples)
    assert set(orientation.pdag.edges) == {(0, 1), (2, 1), (2, 3), (3, 2)}
    (conflict,) = orientation.conflicts
    assert '"b" -> "c" <- "d"' in conflict.describe("abcd")


def test_knowledge_overrules_a_collider():
    orientation = orient_triples(nx.path_graph(3), [Triple(0, 1, 2, True)], Knowledge([(1, 2)]))
    assert set(orientation.pdag.edges) == {(0, 1), (1, 0), (1, 2)}
    assert len(orientation.conflicts) == 1


def test_an_edge_that_knowledge_would_turn_into_a_cycle_is_dropped_and_reported():
    knowledge = Knowledge(required=[(0, 1), (1, 2)], forbidden=[(0, 2)])
    orientation = orient_triples(nx.complete_graph(3), [], knowledge)
    assert set(orientation.pdag.edges) == {(0, 1), (1, 2)}
    assert "dropped" in orientation.conflicts[0].describe("abc")


def test_a_collider_that_no_dag_avoids_is_reported():
    ring = nx.cycle_graph(4)
    structure = propagate(orient_triples(ring, [Triple(*p, False) for p in open_paths(ring)]))
    (conflict,) = structure.conflicts
    x, middle, y = conflict.nodes
    assert set(structure.dag.pred[middle]) == {x, y}
