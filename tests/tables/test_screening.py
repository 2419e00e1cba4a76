import numpy as np
import pandas as pd
import pytest

from copulanet.errors import InputError
from copulanet.tables.screening import screen

ROWS = 40
X, Y, Z = np.random.default_rng(0).normal(size=(3, ROWS))
BASE = pd.DataFrame({"x": X, "y": Y, "group": np.resize(["a", "b", "c"], ROWS)})
DAYS = pd.Series(pd.date_range("2024-01-05 09:30", periods=4, freq="25h").repeat(ROWS // 4))
DATE_FORMATS = ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y", "%m/%d/%y %H:%M", "%d.%m.%Y"]
DATE_FORMATS += ["%Y/%m/%d", "%d-%b-%y", "%d %B %Y", "%b %d, %Y", "%H:%M", "%H:%M:%S"]
ROW_LABELS = ["id", "ID", "index", "Row", "row_number", "No.", "#", "counter", "Unnamed: 0"]
ROW_LABELS += ["patient_id", "PassengerId", "timestamp"]


@pytest.mark.parametrize(
    ("name", "column", "reason"),
    [
        ("extra", 5.0, "constant"),
        ("extra", np.nan, "empty"),
        ("extra", np.where(np.arange(ROWS) < 3, Z, np.nan), "only 3 values"),
        ("extra", [f"P{i}" for i in range(ROWS)], "identifier"),
        ("extra", np.exp(X), 'the same ranks as "x"'),
        ("extra", -X, 'the reversed ranks of "x"'),
        ("group_code", np.resize([7, 1, 4], ROWS), 'the same groups of rows as "group"'),
        ("extra", DAYS, "dates"),
        ("extra", DAYS.dt.date, "dates"),
        ("extra", DAYS.dt.tz_localize("UTC"), "dates"),
        *[("extra", DAYS.dt.strftime(form).astype("category"), "dates") for form in DATE_FORMATS],
        *[(name, np.arange(1, ROWS + 1), "row number") for name in ROW_LABELS],
    ],
)
def test_an_unusable_column_is_reported_and_changes_nothing_else(name, column, reason):
    screened = screen(BASE.assign(**{name: column}))
    assert list(screened.set_aside) == [name]
    assert reason in screened.set_aside[name]
    assert f'"{name}" is set aside' in screened.notes[0]
    assert tuple(screened.frame.columns) == (*BASE.columns, name)
    assert screened.table.digest == screen(BASE).table.digest


@pytest.mark.parametrize(
    ("name", "column"),
    [
        *[(name, Z) for name in ["refractive index", "acid", "LIPID", "time", "NO", "no2"]],
        ("rank", np.arange(ROWS)),
        ("site_id", np.arange(ROWS) % 4),
        ("ages", np.resize(["10-19", "20-29"], ROWS)),
        ("dilution", np.resize(["1:10", "1:20"], ROWS)),
        ("month", np.resize(["May", "June"], ROWS)),
    ],
)
def test_a_measurement_is_kept(name, column):
    assert screen(BASE.assign(**{name: column})).notes == []


def test_the_twin_that_is_kept_does_not_depend_on_the_order_of_columns():
    frame = BASE.assign(w=2 * X)
    assert screen(frame).set_aside == screen(frame.iloc[:, ::-1]).set_aside != {}


def test_gaps_and_repeated_rows_are_counted():
    gappy = BASE.assign(x=np.where(np.arange(ROWS) < 4, np.nan, X))
    gaps, repeats = screen(pd.concat([gappy, gappy.tail(3)])).notes
    assert gaps.startswith('Empty cells: 4, in "x".')
    assert repeats.startswith("Rows that repeat another: 3 of 43.")


def test_categories_that_are_spelled_almost_alike_are_reported():
    (note,) = screen(BASE.assign(smoker=np.resize(["yes", "no", "Yes", "yes."], ROWS))).notes
    assert '"smoker"' in note
    assert '"Yes", "yes", "yes."' in note


def test_dates_saved_as_numbers_are_used_with_a_note():
    screened = screen(BASE.assign(visit_date=45_000 + np.arange(ROWS)))
    assert screened.set_aside == {}
    assert screened.notes[0].startswith('Column "visit_date" is used as a measurement.')


def test_long_columns_are_twins_only_if_they_agree_to_the_end():
    x = np.random.default_rng(0).normal(size=5000)
    swapped = np.concatenate([x[:-2], x[:-3:-1]])
    frame = pd.DataFrame({"x": x, "swapped": swapped, "minus": -x, "up": x > 0})
    assert screen(frame.assign(sign=np.where(x > 0, "p", "n"))).twins == {
        "minus": "x",
        "sign": "up",
    }


def test_too_small_a_table_is_refused():
    with pytest.raises(InputError, match="10 rows are needed, and the table has 9"):
        screen(BASE.head(9))
    with pytest.raises(InputError, match=r'2 usable columns .* "c": it is constant'):
        screen({"x": X, "c": np.ones(ROWS)})


def test_a_required_column_must_be_usable():
    screened = screen(BASE.assign(c=1))
    screened.require("x")
    with pytest.raises(InputError, match='"c" cannot be used: it is constant'):
        screened.require("c")
    with pytest.raises(InputError, match='Did you mean "group"'):
        screened.require("Group")
