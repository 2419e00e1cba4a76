from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from copulanet import InputError, StudentCopula, alarm, mutual_information, random_dag, simulate
from copulanet.simulation.mechanisms import MECHANISMS

PAIR = nx.DiGraph(["ab"])


# Of the 543 DAGs on four nodes, 152 have three arcs and 108 have five.
@pytest.mark.parametrize(("nodes", "arcs", "dags"), [(3, 2, 12), (4, 3, 152), (4, 5, 108)])
def test_random_dags_are_uniform(nodes, arcs, dags):
    rng = np.random.default_rng(0)
    counts = Counter(frozenset(random_dag(nodes, arcs, rng).edges) for _ in range(1500))
    assert len(counts) == dags
    assert stats.chisquare(list(counts.values())).pvalue > 0.01


@pytest.mark.parametrize(("nodes", "arcs"), [(2, 0), (2, 1), (6, 15), (300, 400)])
def test_a_random_dag_has_the_size_that_is_asked_and_follows_its_seed(nodes, arcs):
    dag = random_dag(nodes, arcs, 7)
    assert nx.is_directed_acyclic_graph(dag)
    assert (len(dag), dag.number_of_edges()) == (nodes, arcs)
    assert list(dag.edges) == list(random_dag(nodes, arcs, 7).edges)


def test_alarm_has_its_published_shape():
    dag = alarm()
    assert nx.is_directed_acyclic_graph(dag)
    assert (len(dag), dag.number_of_edges(), max(dict(dag.in_degree).values())) == (37, 46, 4)
    assert round(2 * nx.moral_graph(dag).number_of_edges() / 37, 2) == 3.51  # Mean Markov blanket.


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_a_table_is_in_the_unit_cube_and_follows_its_seed(mechanism):
    frame = simulate(alarm(), 100, mechanism, 3)
    assert list(frame) == list(alarm())
    assert ((frame >= 0) & (frame <= 1)).all(axis=None)
    assert frame.equals(simulate(alarm(), 100, mechanism, 3))
    assert not frame.equals(simulate(alarm(), 100, mechanism, 4))


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_a_chain_has_uniform_margins_and_only_its_own_dependences(mechanism):
    frame = simulate(nx.DiGraph(["ab", "bc"]), 10_000, mechanism)
    assert stats.kstest(frame, "uniform").pvalue.min() > 0.001
    direct = min(mutual_information(frame, *pair) for pair in ("ab", "bc"))
    assert mutual_information(frame, "a", "c", "b") < direct / 3


def test_the_elliptical_mechanisms_have_the_parameters_of_the_thesis():
    gaussian, student = (
        StudentCopula.fit(simulate(PAIR, 10_000, name)) for name in ("gaussian", "student")
    )
    assert [gaussian.correlation[0, 1], student.correlation[0, 1]] == pytest.approx([0.8] * 2, 0.02)
    assert gaussian.df > 30
    assert student.df == pytest.approx(5, abs=1)


def test_the_dirichlet_mechanism_has_the_parameters_of_the_thesis():
    shares = np.random.default_rng(0).dirichlet([1 / 3, 2 / 3, 1], 20_000)[:, :2]
    rho = stats.spearmanr(simulate(PAIR, 20_000, "dirichlet")).statistic
    assert rho == pytest.approx(stats.spearmanr(shares).statistic, abs=0.03)


def test_an_interaction_is_hidden_from_correlation():
    frame = simulate(PAIR, 5000, "interaction")
    assert abs(stats.spearmanr(frame).statistic) < 0.05 < mutual_information(frame, "a", "b")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: simulate(nx.DiGraph(["ab", "ba"]), 10), "cycle"),
        (lambda: simulate(PAIR, 0), "cells"),
        (lambda: simulate(PAIR, 10, "gausian"), 'Did you mean "gaussian"'),
        (lambda: random_dag(1), "from 2"),
        (lambda: random_dag(4, 7), "from 0 to 6 arcs"),
    ],
)
def test_mistakes_are_refused(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
