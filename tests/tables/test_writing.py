import csv
import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from copulanet.errors import InputError
from copulanet.tables.reading import read_table
from copulanet.tables.writing import replacing, write_csv

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "'=quoted"]


def cells(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_no_text_is_written_as_a_formula(tmp_path, dtype):
    write_csv(pd.DataFrame({"=name": FORMULAS}, dtype=dtype), tmp_path / "out.csv")
    assert cells(tmp_path / "out.csv") == [[f"'{text}"] for text in ["=name", *FORMULAS]]


def test_numbers_and_lone_signs_are_written_as_they_are(tmp_path):
    write_csv(pd.DataFrame({"é": [-1.5, 2], "b": ["-", "-3"]}), tmp_path / "out.csv")
    assert cells(tmp_path / "out.csv") == [["é", "b"], ["-1.5", "-"], ["2.0", "-3"]]


def test_reading_undoes_the_escapes_and_the_frame_is_left_alone(tmp_path):
    columns = {"=name": [*FORMULAS, "'tis", 'a "b", c'], "n": list(range(7))}
    frame = pd.DataFrame(columns)
    write_csv(frame, tmp_path / "new" / "out.csv")
    assert read_table(tmp_path / "new" / "out.csv").to_dict("list") == columns
    assert frame.to_dict("list") == columns


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text("=+-@\uff1d';, \t\"x", max_size=6).map(lambda text: f"{text}x".strip()))
@example(";;;x")  # Semicolons split every line alike, and into more cells than commas do.
@example(";;;;;;x")
@example(";x;x;x")
def test_no_spreadsheet_finds_a_formula_and_we_find_the_text(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "escaped.csv"
    columns = {"n": [1, 2], text: [text, text], "m": [3, 4]}
    write_csv(pd.DataFrame(columns), path)
    written = [cell for row in cells(path) for cell in row]
    written += [cell for line in path.read_text("utf-8").splitlines() for cell in line.split(";")]
    assert not any(cell.lstrip().startswith(tuple("=+-@\uff1d")) for cell in written)
    assert read_table(path).to_dict("list") == columns


def test_a_carriage_return_starts_no_row(tmp_path):
    write_csv(pd.DataFrame({"a": ["x\r=1+1"]}), tmp_path / "out.csv")
    assert cells(tmp_path / "out.csv") == [["a"], ["x\n=1+1"]]


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")

    def fail_halfway():
        with replacing(path) as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail_halfway()
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("odd", [[], [np.inf, -np.inf]])
def test_numbers_read_back_bit_for_bit(tmp_path, odd):
    rng = np.random.default_rng(0)
    any_bits = rng.integers(-(2**63), 2**63, 2000).view(float)
    usual = rng.normal(size=2000) * 10.0 ** rng.integers(-8, 23, 2000)
    powers = np.concatenate([2.0 ** np.arange(-20, 60), 10.0 ** np.arange(-6, 18)])
    edges = [
        powers,
        np.nextafter(powers, 0),
        np.nextafter(powers, np.inf),
        [0, -0.0, np.nan, 5e-324],
    ]
    numbers = np.concatenate([any_bits, usual, usual.round(3), *edges, odd])
    write_csv(pd.DataFrame({"a": numbers, "b": -numbers}), tmp_path / "out.csv")
    read = [[float(cell or "nan").hex() for cell in row] for row in cells(tmp_path / "out.csv")[1:]]
    assert read == [[x.hex(), (-x).hex()] for x in numbers.tolist()]


@pytest.mark.parametrize(("name", "rows"), [("a.csv", 1), ("a.csv", 50), ("a.tsv.gz", 50)])
def test_every_kind_of_column_is_written_as_pandas_writes_it(tmp_path, monkeypatch, name, rows):
    monkeypatch.setattr("copulanet.tables.writing._CELLS", 200)
    rng = np.random.default_rng(0)
    x, n = rng.normal(size=(3, rows)), rng.integers(-5, 5, rows)
    text = rng.choice(["a,b", 'say "c"', "d\te", "f\ng", "é"], rows)
    columns = [x[0], x[1] * 1e4, text, pd.Categorical(text), x[2], x[2].astype("f"), n > 0]
    columns += [pd.array(n), pd.Categorical(n), pd.to_datetime(n, unit="D")]
    frame = pd.DataFrame(dict(enumerate(columns)))
    frame = frame.mask(rng.random(frame.shape) < 0.1).assign(
        whole=n, huge=n * 2**60, sign=np.int8(n)
    )
    write_csv(frame, tmp_path / name)
    with (gzip.open if name.endswith("gz") else open)(tmp_path / name, "rb") as file:
        expected = frame.to_csv(sep=",\t"["tsv" in name], index=False, lineterminator="\n")
        assert file.read() == expected.encode()


@pytest.mark.parametrize("name", ["a.parquet", "a.csv.zip", "a.csv.zst"])
def test_text_is_not_written_under_the_name_of_another_format(tmp_path, name):
    with pytest.raises(InputError, match="The output is text"):
        write_csv(pd.DataFrame({"a": [1]}), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_lone_empty_cell_is_not_a_blank_line(tmp_path):
    write_csv(pd.DataFrame({"a": [1.5, None]}), tmp_path / "out.csv")
    assert cells(tmp_path / "out.csv") == [["a"], ["1.5"], [""]]
