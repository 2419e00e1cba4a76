import numpy as np
import pandas as pd
import pytest

import copulanet as cn
from copulanet.model.columns import fit_column


@pytest.fixture(scope="module")
def frame():
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    return pd.DataFrame({"q0.5": x, "wait": np.round(100 + 10 * x + noise, 3)})


def test_durations_are_modelled_as_their_seconds(frame):
    timed = frame.assign(wait=pd.to_timedelta(frame["wait"], unit="s"))
    plain, model = (cn.CopulaBayesianNetwork(copula="gaussian").fit(x) for x in (frame, timed))
    assert model.score(timed) == pytest.approx(plain.score(frame))
    frame, timed = (x.assign(wait=x["wait"].mask(x.index < 5)) for x in (frame, timed))
    filled = model.impute(timed)["wait"].dt.total_seconds()
    np.testing.assert_allclose(filled, plain.impute(frame)["wait"])


def test_a_date_is_its_label():
    column = fit_column("day", pd.Series(["2024-01-05", "2024-01-05", "2024-01-06"]))
    assert column.numbers(pd.to_datetime(pd.Series(["2024-01-06"]))).tolist() == [1]


def test_a_quantile_cannot_take_the_place_of_the_target(frame):
    model = cn.CopulaBayesianNetwork(copula="gaussian").fit(frame)
    with pytest.raises(cn.InputError, match="name of a quantile"):
        model.predict(frame, "q0.5")
