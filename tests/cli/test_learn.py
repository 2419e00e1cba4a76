import html
import json
import re
import shlex
import socket
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from distributed import LocalCluster

from copulanet import __version__, read_edges, simulate
from copulanet.workers import clients
from tests.oracles import class_arcs
from tests.report.cases import embedded

DAG = nx.DiGraph(["ac", "bc", "cd", "ef"])


@pytest.fixture
def learn(command):
    frame = simulate(DAG, 1500).assign(constant=1, coin=["heads", "tails"] * 750)
    frame.to_csv("data.csv", index=False)
    return lambda *options, data="data.csv": command(
        "learn", data, "-o", "out", "--method", "miic", *options
    )


def record():
    return json.loads(Path("out/run.json").read_text())


def test_the_true_class_is_printed_and_written(learn):
    status, output, errors = learn("--target", "a")
    assert status == 0
    assert set(read_edges("out/edges.csv").edges) == class_arcs(DAG)
    assert list(pd.read_csv("out/edges.csv")) == ["source", "target", "kind", "strength"]
    assert list(pd.read_csv("out/dag.csv")) == ["source", "target"]
    assert class_arcs(read_edges("out/dag.csv")) == class_arcs(DAG)
    separations = pd.read_csv("out/separating_sets.csv", index_col=["source", "target"])
    assert json.loads(separations["given"]["a", "d"]) == ["c"]
    for text in "a -> c", "Markov blanket of a: c, b", '"constant" is set aside':
        assert text in output
    assert "skeleton" in errors

    run = record()
    assert (run["version"], run["rows"], run["options"]["method"]) == (__version__, 1500, "miic")
    assert run["variables"] == [*DAG, "coin"]
    assert '"constant" is set aside' in run["notes"][0]
    assert run["computed"] > 0 == run["cached"] < run["seconds"]


def test_the_same_command_computes_nothing_and_writes_the_same_files(learn):
    learn()
    first = {path: path.read_bytes() for path in Path("out").glob("*.csv")}
    learn()
    assert record()["computed"] == 0
    assert {path: path.read_bytes() for path in Path("out").glob("*.csv")} == first


def test_the_report_shows_the_result_and_its_command_makes_it_again(learn, command):
    assert "report.html" in learn("--target", "a", "--missing", "it's <none>")[1]
    page = Path("out/report.html").read_text("utf-8")
    data = embedded(page)
    edges = pd.DataFrame(data["edges"])
    edges[["source", "target"]] = edges[["source", "target"]].map(data["names"].__getitem__)
    pd.testing.assert_frame_equal(edges, pd.read_csv("out/edges.csv"))
    assert data["names"][data["target"]] == "a"
    assert record()["notes"][0] in html.unescape(page)

    Path("out").rename("first")
    command(*shlex.split(html.unescape(re.search('id="command">(.*)</pre>', page)[1]))[1:])
    assert Path("out/report.html").read_text("utf-8") == page


def test_the_rows_or_the_whole_report_can_be_left_out(learn):
    learn("--report-rows", 0)
    assert not any(embedded(Path("out/report.html").read_text("utf-8"))["columns"])
    assert "report.html" not in learn("--no-report")[1]
    assert not Path("out/report.html").exists()


def test_if_a_table_cannot_be_written_nothing_else_is(learn):
    Path("out/separating_sets.csv").mkdir(parents=True)
    assert learn()[0] == 2
    assert {path.name for path in Path("out").iterdir()} == {"separating_sets.csv", "cache.zarr"}


def test_a_damaged_cache_is_reported_on_the_terminal_and_in_the_record(learn):
    learn("--cache", "kept.zarr")
    next(Path("kept.zarr").rglob("values/c/0")).unlink()
    assert "Damaged" in learn("--cache", "kept.zarr")[1]
    assert "Damaged" in record()["notes"][-1]


def test_a_knowledge_file_is_obeyed(learn):
    Path("known.toml").write_text('tiers = [["f"], ["e"]]\nforbidden = [["c", "d"], ["d", "c"]]')
    assert learn("--knowledge", "known.toml")[0] == 0
    edges = set(map("".join, read_edges("out/edges.csv").edges))
    assert edges & {"fe", "ef", "cd", "dc"} == {"fe"}
    assert "c,d,[],forbidden" in Path("out/separating_sets.csv").read_text()


def test_workers_show_a_dashboard_on_loopback_and_save_a_report(learn, monkeypatch):
    monkeypatch.setenv("SLURM_SUBMIT_HOST", "login")
    status, _, errors = learn("--workers", 1, "--performance-report", "dask.html")
    assert status == 0
    assert "skeleton_bernstein_entropy" in Path("dask.html").read_text()
    assert re.search(rf"ssh -L (\d+):127.0.0.1:\1 -J login {socket.gethostname()}", errors)
    assert re.search(r"Dashboard: http://127\.0\.0\.1:\d+", errors)
    assert set(read_edges("out/edges.csv").edges) == class_arcs(DAG)


def test_a_scheduler_is_joined_and_left_running(learn):
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as cluster:
        assert learn("--scheduler", cluster.scheduler_address)[0] == 0
        assert cluster.scheduler.n_tasks > 0
        assert len(cluster.scheduler.workers) == 1
    assert set(read_edges("out/edges.csv").edges) == class_arcs(DAG)


def test_a_scheduler_that_is_not_running_is_a_mistake(learn, monkeypatch):
    monkeypatch.setattr(clients, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        status, _, errors = learn("--scheduler", f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert status == 2
    assert "Cannot join" in errors


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target coins", 'Did you mean "coin"'),
        ("--target constant", "it is constant"),
        ("--copula gaussian", '"coin"'),
        ("--copula gaussian --degree 5", "no degree"),
        ("--copula student", 'no copula "student"'),
        ("--degree 1", "from 2 to"),
        ("--alpha -1", "0 or more"),
        ("--alpha nan", "0 or more"),
        ("--alpha much", "--alpha"),
        ("--threads 0", "--threads"),
        ("--threads 1 --workers 2", "Pass one"),
        ("--method mic", 'Did you mean "miic"'),
        ("--knowledge absent.toml", "no file absent.toml"),
        ("--knowledge data.csv", "line 1"),
        ("--report-rows -1", "--report-rows"),
        ("--report-rows 0 --no-report", "Leave one out"),
        ("--cache data.csv", "is a file"),
    ],
)
def test_a_mistake_in_the_options_gets_status_2_and_writes_nothing(learn, options, message):
    status, output, errors = learn(*options.split())
    assert (status, output) == (2, "")
    assert message in errors
    assert not list(Path("out").glob("*"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("x,y\n1,2\n3,4\n", "10 rows"),
        ("x,y\n" + "1,2\n3,5\n" * 10 + "4,3.2a\n", 'line 22: column "y"'),
    ],
)
def test_a_mistake_in_the_table_leaves_earlier_results_alone(learn, text, message):
    Path("out").mkdir()
    Path("out/edges.csv").write_text("earlier")
    Path("faulty.csv").write_text(text)
    status, _, errors = learn(data="faulty.csv")
    assert status == 2
    assert message in errors
    assert Path("out/edges.csv").read_text() == "earlier"
