import networkx as nx
import pytest

from copulanet import InputError, read_edges
from copulanet.graphs.edge_lists import read_class
from copulanet.tables.writing import write_csv

TEXT = "source,target,kind,strength\nâge,blood level,directed,0.5\nNA,007,undirected,0.25\n"
ARCS = {("âge", "blood level"), ("NA", "007"), ("007", "NA")}


@pytest.fixture
def saved(tmp_path):
    def saved(text, encoding="utf-8"):
        (tmp_path / "edges.csv").write_bytes(text.encode(encoding))
        return tmp_path / "edges.csv"

    return saved


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TEXT, "utf-8"),
        (TEXT.replace("\n", "\r\n"), "utf-8-sig"),
        (TEXT.replace(",", ";").replace(".", ","), "cp1252"),
        (TEXT.replace(",", "\t"), "utf-16"),
        (TEXT.replace(",", " , ").replace("\n", "\n\n"), "utf-8"),
        ("My graph\n\n" + TEXT.replace("source,target", "Source,TARGET"), "utf-8"),
        ("kind,target,source\nDirected,blood level,âge\nundirected,NA,007", "utf-8"),
    ],
)
def test_an_edge_list_is_read_as_spreadsheets_save_it(saved, text, encoding):
    assert set(read_edges(saved(text, encoding)).edges) == ARCS


def test_awkward_names_survive_writing_and_reading(tmp_path):
    dag = nx.DiGraph([("=total", "a, b"), ('5" pipe', "-x"), ("1.0", "a;b")])
    write_csv(nx.to_pandas_edgelist(dag), tmp_path / "dag.csv")
    assert set(read_edges(tmp_path / "dag.csv").edges) == set(dag.edges)


def test_a_dag_stands_for_its_class_unless_its_edges_have_kinds(saved):
    assert set(read_class(saved("source,target\na,b")).edges) == {("a", "b"), ("b", "a")}
    assert set(read_class(saved("source,target,kind\na,b,directed")).edges) == {("a", "b")}
    assert not read_class(saved("source,target,kind\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("from,to\na,b", "no header"),
        ("source,target\na,b\nc", "line 3: an edge needs"),
        ("source,target\na,a", "line 2: an edge needs"),
        ("source,target,kind\na,b,both", 'line 2: the kind is "both"'),
        ("source,target,kind\na,b,directed\nb,c", 'line 3: the kind is ""'),
        ("source,target\na,b\nb,c\nweight, kg,c", "line 4: there are more cells"),
    ],
)
def test_a_faulty_row_is_refused_by_its_line(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_edges(saved(text))
