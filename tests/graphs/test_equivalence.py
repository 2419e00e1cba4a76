from collections import defaultdict
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest

from copulanet.graphs import meek
from copulanet.graphs.equivalence import cpdag, extend_to_dag
from copulanet.graphs.knowledge import Knowledge
from copulanet.graphs.pdag import markov_blanket, moral_graph, v_structures
from tests.oracles import class_arcs, colliders, independences, obeys, random_dags, true_knowledge


def test_the_cpdag_unites_the_dags_that_have_the_same_d_separations():
    classes = defaultdict(list)
    pairs = list(combinations(range(4), 2))
    for steps in product([0, 1, -1], repeat=len(pairs)):
        dag = nx.empty_graph(4, create_using=nx.DiGraph)
        dag.add_edges_from(pair[::step] for pair, step in zip(pairs, steps, strict=True) if step)
        if nx.is_directed_acyclic_graph(dag):
            classes[frozenset(independences(dag))].append(dag)
    assert len(classes) == 185  # Gillispie and Perlman (2001).
    for members in classes.values():
        union = {arc for dag in members for arc in dag.edges}
        assert all(set(cpdag(dag).edges) == union for dag in members)


def test_the_cpdag_and_its_extension_match_the_enumerated_class():
    for dag in random_dags(2000, max_nodes=7):
        found = cpdag(dag)
        assert set(found.edges) == class_arcs(dag)
        member = extend_to_dag(found)
        assert nx.is_directed_acyclic_graph(member)
        assert nx.utils.graphs_equal(nx.Graph(member), nx.Graph(dag))
        assert colliders(member) == colliders(dag)


def test_knowledge_leaves_the_members_that_obey_it():
    rng = np.random.default_rng(1)
    for dag in random_dags(2000, seed=1):
        knowledge = true_knowledge(dag, rng)
        found = cpdag(dag, knowledge)
        assert set(found.edges) == class_arcs(dag, knowledge)
        member = extend_to_dag(found)
        assert obeys(member, knowledge)
        assert colliders(member) == colliders(dag)


def test_an_extension_has_the_d_separations_of_the_original():
    for dag in random_dags(200, max_nodes=5, seed=2):
        assert independences(extend_to_dag(cpdag(dag))) == independences(dag)


@pytest.mark.parametrize(
    ("rule", "arcs", "undirected"),
    [
        (meek.continues_an_arc, ["ca"], ["ab"]),
        (meek.shortcuts_a_chain, ["ac", "cb"], ["ab"]),
        (meek.bisects_a_v_structure, ["cb", "db"], ["ab", "ac", "ad"]),
        (meek.closes_a_fan, ["dc", "cb"], ["ab", "ac", "ad"]),
    ],
)
def test_each_meek_rule_is_needed(rule, arcs, undirected):
    graph = nx.DiGraph([*arcs, *undirected, *(edge[::-1] for edge in undirected)])
    assert [each for each in meek.RULES if each(graph, "a", "b")] == [rule]
    assert set(graph.edges) - set(meek.apply_meek_rules(graph).edges) == {("b", "a")}


def test_knowledge_calls_on_the_fourth_rule():
    dag, knowledge = nx.DiGraph(["dc", "cb", "ab", "ac", "ad"]), Knowledge([("d", "c")])
    assert set(cpdag(dag, knowledge).edges) == class_arcs(dag, knowledge)
    assert cpdag(dag).has_edge("b", "a")
    assert not cpdag(dag, knowledge).has_edge("b", "a")


def test_a_ring_without_a_chord_is_extended_with_one_v_structure():
    dag = extend_to_dag(nx.cycle_graph(5).to_directed())
    assert nx.is_directed_acyclic_graph(dag)
    assert (dag.number_of_edges(), len(colliders(dag))) == (5, 1)


def test_a_cycle_of_arcs_has_no_extension():
    with pytest.raises(ValueError, match="cycle"):
        extend_to_dag(nx.DiGraph(["ab", "bc", "ca"]))


def test_v_structures_and_moral_graph_match_networkx_for_a_dag_and_its_class():
    for dag in random_dags(500, max_nodes=8, seed=3):
        for graph in dag, cpdag(dag):
            assert {(frozenset((x, y)), z) for x, z, y in v_structures(graph)} == colliders(dag)
            assert nx.utils.graphs_equal(moral_graph(graph), nx.moral_graph(dag))


def test_the_markov_blanket_is_what_the_other_nodes_cannot_separate():
    for dag in random_dags(1000, max_nodes=8, seed=4):
        others = set(dag) - {0}
        expected = {y for y in others if not nx.is_d_separator(dag, 0, y, others - {y})}
        assert markov_blanket(dag, 0) == markov_blanket(cpdag(dag), 0) == expected
