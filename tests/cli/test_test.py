import json

import numpy as np
import pandas as pd
import pytest

from copulanet import independence_test


@pytest.fixture
def frame():
    a, b, z, w = np.random.default_rng(0).normal(size=(4, 200))
    return pd.DataFrame({"x": z + a, "y": z + b, "z": z, "w": w})


@pytest.fixture
def ask(frame, command):
    frame.to_csv("data.csv", index=False)
    return lambda arguments: command("test", "data.csv", *arguments.split())


@pytest.mark.parametrize("given", ["--given z w", "--given z --given w"])
@pytest.mark.parametrize("test", ["partial-copula", "hellinger"])
def test_json_holds_what_the_function_returns(ask, frame, given, test):
    status, out, _ = ask(f"x y {given} --test {test} --seed 3 --json")
    expected, printed = independence_test(frame, "x", "y", ["z", "w"], test, 3), json.loads(out)
    assert not status
    assert (printed["statistic"], printed["p_value"]) == (expected.statistic, expected.p_value)
    assert printed["given"] == ["z", "w"]


def test_plain_output_names_the_question_and_its_rows(ask):
    assert '"x" and "y" given "z", on 200 of 200 rows' in ask("x y --given z")[1]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("x Y", 'Did you mean "y"?'),
        ("x y --test gausian", 'Did you mean "gaussian"?'),
        ("x y --given x", "appears twice"),
        ("x y z", "put --given first"),
    ],
)
def test_a_mistake_ends_in_advice_and_status_2(ask, arguments, advice):
    status, out, error = ask(arguments)
    assert (status, out) == (2, "")
    assert advice in error
