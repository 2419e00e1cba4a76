import json
from pathlib import Path

import networkx as nx
import pytest

from copulanet import read_edges, simulate
from tests.oracles import class_arcs

DAG = nx.DiGraph(["ac", "bc", "cd", "ef"])
# Each option, with a valid value, and the methods that use it.
USERS = {
    "--score gaussian": {"order", "tabu"},
    "--max-parents 0": {"order", "tabu"},
    "--restarts 8": {"tabu"},
    "--test partial-copula": {"pc"},
    "--significance 0.01": {"pc"},
    "--max-given 0": {"pc"},
    "--copula bernstein": {"miic"},
    "--alpha 0": {"miic"},
    "--degree 5": {"miic"},
}


@pytest.fixture
def learn(command):
    simulate(DAG, 1000, "linear").to_csv("data.csv", index=False)
    return lambda options: command("learn", "data.csv", "-o", "out", *options.split())


@pytest.mark.parametrize(
    ("method", "option"),
    [
        (method, option)
        for method in ("order", "miic", "pc", "tabu")
        for option, users in USERS.items()
        if method not in users
    ],
)
def test_an_option_that_the_method_ignores_is_refused(learn, method, option):
    status, output, errors = learn(f"--method {method} {option}")
    assert (status, output) == (2, "")
    assert f"method {method} does not use {option.split()[0]}." in errors
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "options",
    [
        {"method": "pc", "test": "gaussian", "significance": 0.001, "max_given": 2},
        {"method": "tabu", "score": "gaussian", "max_parents": 3, "restarts": 2},
        {"method": "tabu", "score": "bge"},
    ],
)
def test_the_options_of_a_method_are_used_and_recorded(learn, options):
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())
    assert learn(f"{flags} --threads 1")[0] == 0
    assert set(read_edges("out/edges.csv").edges) == class_arcs(DAG)
    assert options.items() <= json.loads(Path("out/run.json").read_text())["options"].items()
    assert Path("out/separating_sets.csv").exists() == (options["method"] == "pc")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--method pc --test helinger", 'Did you mean "hellinger"'),
        ("--method pc --significance 1", "between 0 and 1"),
        ("--method pc --significance nan", "between 0 and 1"),
        ("--method pc --max-given -1", "conditioning variables"),
        ("--method pc --test hellinger --max-given 9", "from 0 to 8"),
        ("--method tabu --score bgee", 'Did you mean "bge"'),
        ("--method tabu --max-parents -1", "most parents"),
        ("--method tabu --restarts -1", "restarts"),
    ],
)
def test_a_value_that_the_method_cannot_take_is_refused(learn, options, message):
    status, output, errors = learn(options)
    assert (status, output) == (2, "")
    assert message in errors
    assert not list(Path("out").glob("*"))
