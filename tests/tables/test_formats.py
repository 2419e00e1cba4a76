"""A table means the same in every format, and a faulty file gets a plain answer."""

import sys
from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
import zarr
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.stats import rankdata

from copulanet.errors import InputError
from copulanet.tables.columns import rank_table
from copulanet.tables.reading import read_table
from copulanet.tables.remarks import reading_notes
from copulanet.tables.screening import screen

TABLE = [["a", "b"], *([i + 0.5, i % 5] for i in range(12))]
COLUMNS = {"a": [row[0] for row in TABLE[1:]], "b": [row[1] for row in TABLE[1:]]}


def write_workbook(path, **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def write_zarr(frame, path, **options):
    group = zarr.open_group(path, mode="w", attributes={"columns": list(frame)}, **options)
    for name, column in frame.items():
        if column.dtype.kind == "O":
            group.create_array(name, shape=len(column), dtype=str)[:] = column.fillna("").tolist()
        else:
            group.create_array(name, data=column.to_numpy())


WRITERS = {
    "t.csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "t.xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "t.parquet": lambda frame, path: frame.to_parquet(path),
    "t.zarr": write_zarr,
}
NAMES = st.lists(
    st.sampled_from(["mg/l", "x.1", "a.b/c", "é 色", 'say "a"', "a,b", "<b>", "two\nlines"]),
    min_size=2,
    max_size=4,
    unique=True,
)
WORDS = st.sampled_from(["low", "high, very", "Zürich", "a;b", "色"])


@st.composite
def frames(draw):
    """A column of whole numbers, then others of any kind, with gaps below the first row."""
    rows, (first, *others) = draw(st.integers(3, 8)), draw(NAMES)

    def column(cells, gap):
        return [draw(cells), *draw(st.lists(cells | gap, min_size=rows - 1, max_size=rows - 1))]

    kinds = [
        (WORDS, st.none()),
        (st.booleans(), st.nothing()),
        (st.integers(-(10**7), 10**7).map(lambda n: n / 1000), st.just(np.nan)),
    ]
    columns = {name: column(*draw(st.sampled_from(kinds))) for name in others}
    return pd.DataFrame({first: column(st.integers(-999, 9999), st.nothing()), **columns})


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=15, derandomize=True, deadline=None)
@given(frame=frames())
def test_any_format_gives_the_names_values_and_ranks_of_the_frame(tmp_path_factory, name, frame):
    path = tmp_path_factory.mktemp("formats") / name
    WRITERS[name](frame, path)
    read = read_table(path)
    assert list(read) == list(frame)
    for column in frame:
        assert read[column].dropna().to_dict() == frame[column].dropna().to_dict()
    assert rank_table(read).digest == rank_table(frame).digest


@pytest.mark.parametrize("name", ["t.csv", *WRITERS])
@settings(max_examples=25, derandomize=True, deadline=None)
@given(place=st.floats(0, 1), cut=st.integers(0, 50), noise=st.binary(max_size=8))
def test_a_damaged_file_is_read_or_refused_plainly(tmp_path_factory, name, place, cut, noise):
    path = tmp_path_factory.mktemp("damaged") / name
    WRITERS.get(name, WRITERS["t.csv.gz"])(pd.DataFrame(COLUMNS), path)
    files = sorted(part for part in path.rglob("*") if part.is_file()) or [path]
    file = files[cut % len(files)]
    content = file.read_bytes()
    at = int(place * len(content))
    file.write_bytes(content[:at] + noise + content[at + cut :])
    try:
        assert isinstance(read_table(path), pd.DataFrame)
    except InputError as error:
        assert name in str(error)  # noqa: PT017  # Either outcome is allowed.


@pytest.mark.parametrize("name", WRITERS)
def test_options_mean_the_same_in_any_format(tmp_path, name):
    frame = pd.DataFrame({"x": [1.5, -999, 3], "code ": [7, 8, 7], "bad": ["1", "oops", "3"]})
    WRITERS[name](frame, path := tmp_path / name)
    with pytest.raises(InputError, match=r'(line 3|row 5|row 2): column "bad" holds "oops"'):
        read_table(path)
    read = read_table(path, drop="bad", categorical="code", missing="-999")
    assert rank_table(read).levels.tolist() == [[0, -1, 1], [0, 1, 0]]
    assert rank_table(read).categorical == (False, True)
    assert list(read_table(path, columns="code,x")) == ["x", "code"]


@pytest.mark.parametrize("name", WRITERS)
def test_any_format_can_be_transposed(tmp_path, name):
    frame = pd.DataFrame({"gene": ["p53", "myc"], "s1": [1.5, 2], "s2": [3, 4], "s3": [5, 6]})
    WRITERS[name](frame, path := tmp_path / name)
    assert read_table(path, transpose=True, drop="myc").to_dict("list") == {"p53": [1.5, 3, 5]}


def test_the_sheet_that_holds_a_table_is_read(tmp_path):
    path = write_workbook(tmp_path / "t.xlsx", about=[["Notes"]], data=TABLE, hidden=TABLE, no=[])
    assert read_table(path).to_dict("list") == COLUMNS
    assert 'only "data" is read' in reading_notes(read_table(path))[0]


def test_several_tables_need_a_choice(tmp_path):
    path = write_workbook(tmp_path / "t.xlsx", May=TABLE, June=[["c", "d"], *TABLE[1:]])
    assert list(read_table(path, sheet="June")) == ["c", "d"]
    with pytest.raises(InputError, match=r'"May", "June"\. Choose one with --sheet'):
        read_table(path)
    with pytest.raises(InputError, match='Did you mean "June"'):
        read_table(path, sheet="Jun")
    with pytest.raises(InputError, match="--sheet is for Excel"):
        read_table(tmp_path / "t.csv", sheet="June")


def test_a_sheets_fault_is_named_by_its_row(tmp_path):
    rows = [["Title\non two lines"], [], *TABLE, ["#N/A", "#DIV/0!"]]
    with pytest.raises(InputError, match='sheet "s", row 16: column "b" holds "#DIV/0!"'):
        read_table(write_workbook(tmp_path / "t.xlsx", s=rows))


def test_a_sheets_numbers_are_not_misread_for_those_typed_as_text(tmp_path):
    path = write_workbook(tmp_path / "t.xlsx", s=[["a", "b"], [1.234, "2,5"], [2.125, "3,5"]])
    with pytest.raises(InputError, match='--decimal ","'):
        read_table(path)
    assert read_table(path, decimal=",").to_dict("list") == {"a": [1.234, 2.125], "b": [2.5, 3.5]}


DAYS = [date(2024, 1, 5) + timedelta(3 * i) for i in range(12)]
KINDS = {
    **COLUMNS,
    "day": DAYS,
    "wait": [timedelta(hours=i % 4) for i in range(12)],
    "price": [Decimal(i % 7) for i in range(12)],
    "ok": [None, *(i % 3 == 0 for i in range(11))],
    "town": [None, *"xyzxyzxyzxx"],
}


@pytest.mark.parametrize("form", ["t.xlsx", "t.parquet", "polars"])
def test_typed_columns_have_the_kinds_of_a_pandas_frame(tmp_path, form):
    if form == "polars":
        frame = pl.DataFrame(KINDS)
    else:
        WRITERS[form](pd.DataFrame(KINDS), tmp_path / form)
        frame = read_table(tmp_path / form)
    assert screen(frame).set_aside == {"day": "it holds dates or times"}
    assert screen(frame).table.digest == screen(pd.DataFrame(KINDS)).table.digest


def test_a_polars_enum_has_an_order_and_a_categorical_none():
    sizes = ["L", "S", None, "M"]
    frame = pl.DataFrame(
        {"e": sizes, "c": ["2", "1", None, "2"]},
        {"e": pl.Enum(["S", "M", "L"]), "c": pl.Categorical},
    )
    assert rank_table(frame).levels.tolist() == [[2, 0, -1, 1], [1, 0, -1, 1]]
    assert rank_table(frame).categorical == (False, True)
    with pytest.raises(InputError, match="collect"):
        rank_table(frame.lazy())
    with pytest.raises(InputError, match='"v" holds lists'):
        rank_table(pl.DataFrame({"v": [[1], [2]]}))


def test_parquet_keeps_an_index_and_an_order_and_may_be_in_parts(tmp_path):
    size = pd.Categorical([*"LSM"], [*"SML"], ordered=True)
    frame = pd.DataFrame({"size": size, "site": [*"aab"]}, pd.Index([*"xyz"], name="who"))
    frame.to_parquet(tmp_path / "t.parquet")
    read = read_table(tmp_path / "t.parquet", columns="size")
    assert (list(read.index), rank_table(read).levels.tolist()) == ([*"xyz"], [[2, 0, 1]])
    frame.to_parquet(tmp_path / "parts.parquet", partition_cols=["site"])
    assert read_table(tmp_path / "parts.parquet")["site"].tolist() == [*"aab"]


def test_parquet_names_its_extra(tmp_path, monkeypatch):
    pd.DataFrame(COLUMNS).to_parquet(tmp_path / "t.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "copulanet.tables.parquet", raising=False)
    with pytest.raises(InputError, match="pip install --upgrade pyarrow"):
        read_table(tmp_path / "t.parquet")


@pytest.mark.parametrize("version", [2, 3])
def test_a_zarr_matrix(tmp_path, version):
    values = np.random.default_rng(0).normal(size=(20, 2))
    array = zarr.create_array(tmp_path / "m", data=values, zarr_format=version)
    assert list(read_table(tmp_path / "m")) == ["0", "1"]
    array.attrs["columns"] = ["mg/l", ".."]
    table = rank_table(read_table(tmp_path / "m"))
    assert table.names == ("mg/l", "..")
    assert np.array_equal(table.levels.T, rankdata(values, axis=0) - 1)
    array.attrs["columns"] = ["one"]
    with pytest.raises(InputError, match="a list of 2 names"):
        read_table(tmp_path / "m")


def test_a_zarr_group_as_xarray_lays_it_out(tmp_path):
    group = zarr.create_group(path := tmp_path / "t.zarr")
    for name, values in {"time": [5, 6, 8], "x": [1, 2, 3]}.items():
        group.create_array(name, data=np.array(values), dimension_names=["time"])
    assert read_table(path).to_dict() == {"x": {5: 1, 6: 2, 8: 3}}
    group.create_array("grid", data=np.ones((3, 2)))
    with pytest.raises(InputError, match="1-D arrays of one length"):
        read_table(path)
    group["x"].attrs["scale_factor"] = 0.1
    with pytest.raises(InputError, match='"x" is packed'):
        read_table(path, columns="x")


def test_anndata_in_zarr(tmp_path):
    root = zarr.create_group(tmp_path / "t.zarr", attributes={"encoding-type": "anndata"})
    counts = csr_array(np.array([[0, 2], [3, 0], [0, 0]]))
    about = {"encoding-type": "csr_matrix", "shape": [3, 2]}
    matrix = root.create_group("X", attributes=about)
    for part in "data", "indices", "indptr":
        matrix.create_array(part, data=getattr(counts, part))
    for axis, names in ("obs", [*"abc"]), ("var", ["Myc", "Fos"]):
        frame = root.create_group(axis, attributes={"_index": "names"})
        frame.create_array("names", shape=len(names), dtype=str)[:] = names
    assert read_table(tmp_path / "t.zarr").to_dict("list") == {"Myc": [0, 3, 0], "Fos": [2, 0, 0]}


def test_a_zarr_group_keeps_the_names_that_it_lists_though_its_paths_differ(tmp_path):
    names = ["z", "back\\slash", "per/", "a"]
    group = zarr.create_group(tmp_path / "t.zarr", attributes={"columns": names})
    for j, name in enumerate(names):
        group.create_array(name, data=np.array([j]))
    assert list(read_table(tmp_path / "t.zarr").iloc[0].items()) == [
        *zip(names, range(4), strict=True)
    ]


def test_durations_are_seconds_in_parquet_as_in_a_workbook(tmp_path):
    pd.DataFrame({"t": pd.to_timedelta([1.5, None, 60], "s")}).to_parquet(tmp_path / "t.parquet")
    np.testing.assert_array_equal(read_table(tmp_path / "t.parquet")["t"], [1.5, np.nan, 60])
