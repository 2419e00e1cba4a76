import networkx as nx
import pytest

from copulanet.graphs.edge_lists import read_edges
from copulanet.graphs.metrics import Comparison, compare, compare_exactly
from tests.oracles import class_arcs, equivalent_dags, random_dags


def test_a_worked_example():
    result = compare(nx.DiGraph(["ab", "bc", "ce"]), nx.DiGraph(["ab", "cb", "cd", "de"]))
    assert result == Comparison(2 / 3, 2 / 4, 4 / 7, shd=5, missing=2, extra=1, misoriented=2)


def test_equivalent_dags_are_at_no_distance():
    for dag in random_dags(100, max_nodes=4):
        for member in equivalent_dags(dag):
            assert compare(member, dag) == Comparison(1, 1, 1, 0, 0, 0, 0)


def test_the_distance_counts_the_pairs_on_which_the_classes_differ():
    for one, other in zip(random_dags(300, seed=1), random_dags(300, seed=2), strict=True):
        result = compare(one, other)
        assert result.shd == len({frozenset(arc) for arc in class_arcs(one) ^ class_arcs(other)})
        assert result.shd == result.missing + result.extra + result.misoriented
        assert result.precision == compare(other, one).recall


def test_an_exact_comparison_tells_equivalent_dags_apart():
    assert compare_exactly(nx.DiGraph(["ab"]), nx.DiGraph(["ba"])).misoriented == 1


@pytest.mark.parametrize(("truth", "f_score"), [([], 1), (["ab"], 0)])
def test_an_empty_graph_can_be_scored(truth, f_score):
    assert compare(nx.DiGraph(), nx.DiGraph(truth)).f_score == f_score


def test_arrows_that_a_file_calls_directed_stay_so(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target,kind\na,b,directed\n")
    assert compare(read_edges(tmp_path / "edges.csv"), nx.DiGraph(["ab"])).misoriented == 1
