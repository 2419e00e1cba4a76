"""Every command reads a table in the same way, and gives its text back."""

import json

import numpy as np
import pandas as pd
import pytest

ROWS = 120
RNG = np.random.default_rng(0)
X, NOISE = RNG.normal(size=(2, ROWS))
FRAME = pd.DataFrame(
    {
        "=mg/l": X,
        "../y.1": X + NOISE / 3,
        "site": RNG.choice([3, 1, 2], ROWS),
        "sign": np.where(X + RNG.normal(size=ROWS) > 0, "+up", "-down"),
        "day": RNG.choice(["2024-01-05", "2024-02-05", "2023-12-05"], ROWS),
        "bad": [*range(ROWS - 1), "oops"],
    }
)
FLAGS = "--sheet", "two", "--columns", "=mg/l,../y.1,site,sign,day", "--categorical", "site"


@pytest.fixture
def workbook(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as file:
        for name in "one", "two":
            FRAME.to_excel(file, sheet_name=name, index=False)
            file.sheets[name]["A1"].data_type = "s"  # Text, though it starts as a formula does.
    return "t.xlsx"


def test_names_and_choices_go_from_a_workbook_through_every_store(command, workbook, tmp_path):
    assert command("learn", workbook, "-o", "out", *FLAGS)[0] == 0
    assert command("learn", workbook, "-o", "out", *FLAGS)[0] == 0
    record = json.loads((tmp_path / "out/run.json").read_text())
    assert (set(record["variables"]), record["computed"]) == (set(FRAME) - {"bad"}, 0)
    assert "'=mg/l" in (tmp_path / "out/dag.csv").read_text()

    fit = "fit", workbook, "-o", "model", "--dag", "out/dag.csv", "--local", "gaussian"
    assert command(*fit, *FLAGS)[0] == 0
    assert command("sample", "model", "-o", "rows.csv", "--given", "sign=-down")[0] == 0
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert list(rows) == ["'=mg/l", "../y.1", "site", "sign", "day"]
    assert (set(rows["sign"]), set(rows["day"])) == ({"'-down"}, set(FRAME["day"]))
    status, _, notes = command("score", "model", "rows.csv", "-o", "scores.csv")
    assert status == 0
    assert "lacks" not in notes
    assert command("predict", "model", workbook, "--target", "site", "-o", "p.csv", *FLAGS)[0] == 0
    assert set(pd.read_csv(tmp_path / "p.csv")) == {"site", "P(1)", "P(2)", "P(3)"}


@pytest.mark.parametrize(
    "name", ["learn", "fit", "alpha", "network", "test", "score", "predict", "impute"]
)
def test_every_command_that_reads_a_table_has_the_flags(command, name):
    usage = command(name, "--help")[1]
    assert all(flag in usage for flag in ("--columns", "--drop", "--categorical", "--sheet"))


def test_impute_spells_true_and_false_as_the_table_does(command, tmp_path):
    truth = pd.Series(X > 0).mask(np.arange(ROWS) % 10 == 0)
    frame = pd.DataFrame(
        {
            "x": X,
            "upper": truth.map({True: "TRUE", False: "FALSE"}),
            "title": NOISE > 0,
            "bit": (NOISE > 1).astype(int),
        }
    )
    frame.to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "dag.csv").write_text("source,target\nx,upper\n")
    assert command("fit", "t.csv", "-o", "model", "--dag", "dag.csv", "--local", "gaussian")[0] == 0
    assert command("impute", "model", "t.csv", "-o", "filled.csv")[0] == 0
    filled = pd.read_csv(tmp_path / "filled.csv", dtype=str)
    assert set(filled["upper"]) == {"TRUE", "FALSE"}
    assert filled["upper"][truth.notna()].tolist() == frame["upper"].dropna().tolist()
    assert filled[["title", "bit"]].equals(frame[["title", "bit"]].astype(str))


@pytest.mark.parametrize("fitted", ["t.csv", "t.parquet"])
def test_a_model_answers_alike_for_truths_and_dates_in_any_format(command, tmp_path, fitted):
    truth = pd.Series(X + NOISE > 0, dtype=object).mask(np.arange(ROWS) % 10 == 0)
    days = pd.Timestamp("2024-01-05") + pd.to_timedelta(X.round(), "D")
    frame = pd.DataFrame({"ill": truth, "day": days.where(np.arange(ROWS) % 7 > 0), "x": X})
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    (tmp_path / "dag.csv").write_text("source,target\nday,ill\n")
    flags = "--dag", "dag.csv", "--local", "gaussian", "--columns", "ill,day,x"
    assert command("fit", fitted, "-o", "model", *flags)[0] == 0

    def answer(*arguments):
        assert command(*arguments, "-o", "out.csv")[::2] == (0, "")
        return pd.read_csv(tmp_path / "out.csv", dtype=str)

    assert set(answer("sample", "model")["ill"]) == {"True", "False"}
    assert set(answer("sample", "model", "--given", "ill=true")["ill"]) == {"True"}
    predicted = answer("predict", "model", "t.csv", "--target", "ill")
    assert list(predicted)[-2:] == ["P(False)", "P(True)"]
    assert predicted.equals(answer("predict", "model", "t.parquet", "--target", "ill"))
    assert answer("impute", "model", "t.parquet").equals(answer("impute", "model", "t.csv"))
