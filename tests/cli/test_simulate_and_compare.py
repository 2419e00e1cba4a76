import json
from pathlib import Path

import pytest

from copulanet import alarm, read_edges, read_table


def test_alarm_is_the_default_network(command):
    assert command("simulate", "-o", "new/alarm.csv", "-n", 50)[0] == 0
    assert read_table("new/alarm.csv").shape == (50, 37)
    assert set(read_edges("new/alarm.truth.csv").edges) == set(alarm().edges)


def test_the_seed_decides_the_network_and_the_table(command):
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        command("simulate", "-o", f"{name}.csv", "--nodes", 9, "--arcs", 12, "--seed", seed)
    assert read_edges("a.truth.csv").number_of_edges() == 12
    for suffix in ".csv", ".truth.csv":
        a, b, c = (Path(name + suffix).read_text() for name in "abc")
        assert a == b != c


def test_simulate_then_learn_then_compare(command):
    command("simulate", "-o", "data.csv", "--nodes", 6, "--arcs", 4, "--mechanism", "nonlinear")
    command("learn", "data.csv", "-o", "out", "--method", "miic")
    for learned in "out/edges.csv", "out/dag.csv":
        result = json.loads(command("compare", learned, "data.truth.csv", "--json")[1])
        assert (result["f_score"], result["shd"]) == (1, 0)


def test_compare_prints_a_worked_example(command):
    Path("found.csv").write_text("source,target\na,b\nb,c\nc,e\n")
    Path("true.csv").write_text("source,target\na,b\nc,b\nc,d\nd,e\n")
    status, output, errors = command("compare", "found.csv", "true.csv")
    assert (status, errors) == (0, "")
    for text in "0.667", "0.500", "0.571", "5 (2 missing, 1 extra, 2 misoriented)":
        assert text in output


@pytest.mark.parametrize("spelling", ["Blood level", "blood\xa0level", "blood_level"])
def test_compare_points_out_names_that_are_spelled_almost_alike(command, spelling):
    Path("found.csv").write_text("source,target\ndose,blood level\n")
    Path("true.csv").write_text(f"source,target\ndose,{spelling}\n", "utf-8")
    _, output, errors = command("compare", "found.csv", "true.csv", "--json")
    assert json.loads(output)["shd"] == 2
    assert repr(spelling) in errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("simulate -o data.csv --arcs 4", "--nodes"),
        ("simulate -o data.csv --nodes 3 --arcs 4", "0 to 3 arcs"),
        ("simulate -o data.csv --mechanism studnet", 'Did you mean "student"'),
        ("simulate -o data.csv -n 0", "--rows"),
        ("simulate -o .", "directory"),
        ("compare absent.csv absent.csv", "no file absent.csv"),
        ("compare . .", "folder"),
    ],
)
def test_a_mistake_gets_status_2_and_writes_nothing(command, arguments, message):
    status, output, errors = command(*arguments.split())
    assert (status, output) == (2, "")
    assert message in errors
    assert not list(Path().iterdir())


def test_compare_points_out_graphs_that_share_no_name(command):
    Path("found.dot").write_text("digraph { X1 -> X2 }")
    Path("true.csv").write_text("source,target\ndose,level\n")
    assert "no variable in common" in command("compare", "found.dot", "true.csv")[2]
