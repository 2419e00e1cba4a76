"""Choosing columns, and overriding what they are taken for."""

import numpy as np
import pandas as pd
import pytest

from copulanet.errors import InputError
from copulanet.tables.columns import rank_table
from copulanet.tables.reading import read_table
from copulanet.tables.screening import screen

ROWS = 40
RNG = np.random.default_rng(0)
ORDER = RNG.permutation(ROWS)
DAYS = pd.Timestamp("2023-12-20") + pd.to_timedelta(ORDER * 25, "h")
FRAME = pd.DataFrame(
    {
        "id": RNG.permutation(ROWS),
        "name": [f"P{i}" for i in range(ROWS)],
        "day": DAYS,
        "x, in m": RNG.normal(size=ROWS),
        "y": RNG.normal(size=ROWS),
        "site": np.resize([3, 1, 2], ROWS),
        "same": 1,
    }
)


@pytest.fixture
def read(tmp_path):
    def read(frame=FRAME, **options):
        frame.to_csv(tmp_path / "t.csv", index=False)
        return read_table(tmp_path / "t.csv", **options)

    return read


def test_choosing_columns_is_like_a_file_without_the_others(read):
    expected = screen(read(FRAME[["x, in m", "y", "site"]])).table.digest
    assert screen(read(columns=["site, y", "x, in m"])).table.digest == expected
    assert screen(read(drop="id,name,day,same")).table.digest == expected


def test_columns_brings_back_what_can_be_a_variable(read):
    assert list(screen(read()).set_aside) == ["id", "name", "day", "same"]
    frame = read(columns=list(FRAME))
    assert list(screen(frame).set_aside) == ["name", "same"]
    assert screen(frame.head(30)[["id", "y"]]).set_aside == {}


FORMATS = ["%Y-%m-%dT%H:%MZ", "%d/%m/%Y", "%m/%d/%Y %H:%M", "%d.%m.%Y", "%d-%b-%y", "%b %d, %Y"]
FORMATS += ["%Y/%m/%d", "%d/%m/%y", "%m/%d/%y", "%d.%m.%y"]


@pytest.mark.parametrize("form", FORMATS)
def test_dates_that_are_asked_for_are_in_order_and_keep_their_spelling(read, form):
    days = read(FRAME.assign(day=DAYS.strftime(form)), columns="day,y")["day"]
    assert days.tolist() == DAYS.strftime(form).tolist()
    assert rank_table(days.to_frame()).levels[0].tolist() == ORDER.tolist()
    assert rank_table(days.to_frame()).categorical == (False,)


def test_times_of_day_and_typed_dates_are_in_order_too(read, tmp_path):
    times = read(pd.DataFrame({"t": ["10:00:00", "9:30:00"], "y": 1}), columns="t")["t"]
    assert times.cat.codes.tolist() == [1, 0]
    FRAME.to_parquet(tmp_path / "t.parquet")
    days = read_table(tmp_path / "t.parquet", columns="day")["day"]
    assert days.cat.codes.tolist() == ORDER.tolist()


@pytest.mark.parametrize(
    ("days", "message"),
    [
        (["01/02/2024", "02/01/2024"], "whether the day or the month comes first"),
        (["2024-01-02", "2024-01-03", "soon"], 'holds "soon"'),
    ],
)
def test_dates_without_a_clear_order_are_refused(read, days, message):
    with pytest.raises(InputError, match=message):
        read(pd.DataFrame({"day": days, "y": 1}), columns="day,y")


def test_categorical_takes_codes_and_dates_as_they_are_written(read):
    frame = pd.DataFrame(
        {
            "rooms": np.resize(["01", "2", "1,500", "4+"], ROWS),
            "batch": np.resize(["2024-01-05", "2024-02-05", "2024-03-05"], ROWS),
        }
    )
    with pytest.raises(InputError, match=r'(?s)"4\+".*--categorical'):
        read(frame, decimal=".")
    labelled = read(frame, categorical="rooms,batch")
    assert labelled.to_dict("list") == frame.to_dict("list")
    assert screen(labelled).table.categorical == (True, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": "Site"}, 'no column "Site". Did you mean "site"'),
        ({"columns": "y,site", "drop": "y"}, '--columns names "y", but --drop names it'),
        ({"columns": "y", "categorical": "site"}, "but --columns leaves it out"),
        ({"drop": list(FRAME)}, "every column"),
    ],
)
def test_a_choice_that_cannot_hold_is_refused(read, options, message):
    with pytest.raises(InputError, match=message):
        read(**options)
