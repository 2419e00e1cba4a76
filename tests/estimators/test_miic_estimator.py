import pickle

import networkx as nx
import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import copulanet as cn
from tests.oracles import class_arcs, gaussian_information, untidy_table

DAG = nx.DiGraph(["ac", "bc", "cd", "ef"])
FRAME = cn.simulate(DAG, 3000)


@pytest.fixture(scope="module", params=["bernstein", "gaussian"])
def fitted(request):
    return cn.MIIC(request.param, n_jobs=1).fit(FRAME)


def test_every_view_shows_the_true_class(fitted):
    assert set(fitted.causal_graph_.edges) == class_arcs(DAG)
    assert class_arcs(fitted.dag_) == class_arcs(DAG)
    assert nx.utils.graphs_equal(fitted.skeleton_, nx.Graph(DAG))
    cells = fitted.adjacency_matrix_.stack()
    assert set(cells.index[cells == 1]) == class_arcs(DAG)
    assert fitted.edges_["kind"].value_counts().to_dict() == {"directed": 3, "undirected": 1}
    assert fitted.markov_blanket("a") == ["c", "b"]


def test_separating_sets_d_separate(fitted):
    assert len(fitted.separating_sets_) == 15 - 4
    for (x, y), given in fitted.separating_sets_.items():
        assert nx.is_d_separator(DAG, x, y, set(given))


def test_strength_is_the_information_given_the_other_parents():
    edges = cn.MIIC("gaussian", n_jobs=1).fit(FRAME).edges_
    correlation = np.sin(np.pi / 2 * FRAME.corr("kendall").to_numpy())
    for source, target, _, strength in edges.itertuples(index=False):
        others = set(DAG.pred[target]) - {source}
        question = FRAME.columns.get_indexer([source, target, *others])
        assert strength == pytest.approx(gaussian_information(correlation, *question))
    assert edges["strength"].is_monotonic_decreasing


def test_the_columns_of_an_array_are_numbered():
    graph = cn.MIIC(n_jobs=1).fit(FRAME[["a", "b", "c"]].to_numpy()).causal_graph_
    assert set(graph.edges) == {(0, 2), (1, 2)}


def test_scikit_learn_s_conventions(fitted):
    assert pickle.loads(pickle.dumps(fitted)).edges_.equals(fitted.edges_)
    fresh = clone(fitted).set_params(alpha=0.5)
    assert fresh.get_params() == fitted.get_params() | {"alpha": 0.5}
    with pytest.raises(NotFittedError):
        fresh.markov_blanket("a")


def test_fitting_changes_neither_the_table_nor_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = untidy_table()
    cn.MIIC(n_jobs=1).fit(frame)
    assert frame.equals(untidy_table())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda frame: cn.MIIC("gaussian").fit(frame), 'categories, as in "group"'),
        (lambda frame: cn.MIIC("gaussian", degree=4).fit(frame), "no degree"),
        (lambda frame: cn.MIIC("berstein").fit(frame), 'Did you mean "bernstein"'),
        (lambda frame: cn.MIIC(alpha=-1).fit(frame), "0 or more"),
        (lambda frame: cn.MIIC().fit("wine.csv"), "read_table"),
        (lambda frame: cn.mutual_information(frame, "a", "zero"), 'Did you mean "zeros"'),
        (lambda frame: cn.mutual_information(frame, "a", "b", ["a"]), "twice"),
        (lambda frame: cn.copula_entropy(frame.assign(a=np.nan)), "Fewer than 2 rows"),
    ],
)
def test_mistakes_are_refused(mistake, message):
    with pytest.raises(cn.InputError, match=message):
        mistake(untidy_table(50))


def test_every_public_name_exists():
    assert all(getattr(cn, name).__name__ == name for name in cn.__all__)
