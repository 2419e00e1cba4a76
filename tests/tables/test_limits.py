"""A table that is too large is refused before it is loaded."""

import gzip
import tracemalloc
import zipfile
from io import BytesIO

import numpy as np
import openpyxl
import pandas as pd
import pytest
import zarr
from scipy.sparse import coo_array

from copulanet.errors import InputError
from copulanet.tables import limits
from copulanet.tables.reading import read_table
from copulanet.tables.remarks import reading_notes
from copulanet.tables.screening import screen


@pytest.fixture(scope="module", autouse=True)
def _load_the_models_of_encodings(tmp_path_factory):
    """Or they would count as the memory of whichever test is the first to read text."""
    (path := tmp_path_factory.mktemp("first") / "t.csv").write_bytes("é,b\n1,2\n".encode("cp1252"))
    read_table(path)


def assert_refused_cheaply(path, message, megabytes=20):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            read_table(path)
        assert tracemalloc.get_traced_memory()[1] < megabytes * 1e6
    finally:
        tracemalloc.stop()


def write_gzip(path, head, block, times):
    """A gzip file may have many members, so a huge one takes no time to make."""
    path.write_bytes(gzip.compress(head) + gzip.compress(block) * times)
    return path


def test_a_gzip_file_that_expands_hugely(tmp_path):
    row = b"1," + b"x" * 9997 + b"\n"
    path = write_gzip(tmp_path / "t.csv.gz", b"a,b\n", row * 100, 300)
    assert_refused_cheaply(path, "unpacks to more than 300 times its size")


@pytest.mark.parametrize("head", [b"", b"a,b\n" + b"1.5,2\n" * 7000])
def test_a_line_without_end(tmp_path, head):
    path = write_gzip(tmp_path / "t.csv.gz", head, b"x" * 10**6, 1000)
    assert_refused_cheaply(path, "a line past the limit", megabytes=100)


def test_too_many_columns(tmp_path):
    (path := tmp_path / "t.csv").write_text("a," * limits.MAX_COLUMNS + "a\n1,2\n")
    assert_refused_cheaply(path, "limit of 1,000,000 columns")


def test_short_rows_that_would_be_padded_to_too_many_cells(tmp_path):
    header = ",".join(f"c{j}" for j in range(1000)) + "\n"
    (path := tmp_path / "t.csv").write_text(header + ("1," * 999 + "2\n") * 20 + "1\n" * 2_000_000)
    assert_refused_cheaply(path, "limit of 2,000,000,000 cells")


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_the_limit_on_rows_is_exact(tmp_path, monkeypatch, name):
    frame, path = pd.DataFrame({"a": range(20), "b": 1.5}), tmp_path / name
    (frame.to_csv if name == "t.csv" else frame.to_parquet)(path, index=False)
    monkeypatch.setattr(limits, "MAX_ROWS", 20)
    assert len(read_table(path)) == 20
    monkeypatch.setattr(limits, "MAX_ROWS", 19)
    with pytest.raises(InputError, match=f"{name} is past the limit of 19 rows"):
        read_table(path)


def test_a_workbook_that_expands_hugely(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SAFE_BYTES", 10**6)
    with zipfile.ZipFile(path := tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 10**7)
    assert_refused_cheaply(path, "unpacks to more than", megabytes=5)


def test_a_sheet_with_a_cell_in_its_far_corner(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1048576"] = 1
    workbook.save(tmp_path / "t.xlsx")
    assert_refused_cheaply(tmp_path / "t.xlsx", "limit exceeded")


@pytest.mark.parametrize(
    ("shape", "chunks", "unit"),
    [
        ((10**9, 2), (1000, 2), "rows"),
        ((10**6, 10**5), (100, 100), "cells"),
        ((20, 2), (10**6, 10**6), "cells"),
    ],
)
def test_a_zarr_array_that_claims_a_huge_size(tmp_path, shape, chunks, unit):
    zarr.create_array(tmp_path / "t.zarr", shape=shape, chunks=chunks, dtype=float)
    assert_refused_cheaply(tmp_path / "t.zarr", f"past the limit of [0-9,]+ {unit}")


def test_a_sparse_matrix_with_too_many_cells_to_rank():
    with pytest.raises(InputError, match="limit of 20,000,000,000 cells"):
        screen(coo_array((10**6, 10**5)))


def test_too_many_variables_for_a_causal_graph():
    with pytest.raises(InputError, match=r"50,001 columns.*copulanet network"):
        screen(np.zeros((10, limits.MAX_VARIABLES + 1)))


def test_a_column_with_too_many_categories_is_set_aside():
    rows = 3 * limits.MAX_CATEGORIES
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 2)))
    for name, count in ("most", limits.MAX_CATEGORIES), ("more", limits.MAX_CATEGORIES + 1):
        frame[name] = pd.Categorical(np.arange(rows) % count)
    assert screen(frame).set_aside == {
        "more": "it has 10,001 categories, and the limit is 10,000 (merge some)"
    }


def write_shared_text(path, text, times):
    """A column of one text, which is stored once as Excel does. openpyxl would repeat it."""
    pd.DataFrame({"a": [0] * times}).to_excel(plain := BytesIO(), index=False, engine="openpyxl")
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b't="n"', b't="s"'))
        copy.writestr("xl/sharedStrings.xml", f"<sst><si><t>{text}</t></si></sst>")


def write_dictionary(path, text, times):
    pd.DataFrame({"a": [text] * times}).to_parquet(path)


def write_delta(path, text, times):
    encoding = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    pd.DataFrame({"a": [text] * times}).to_parquet(path, **encoding)


@pytest.mark.parametrize(
    ("name", "write"),
    [("t.xlsx", write_shared_text), ("t.parquet", write_dictionary), ("t.parquet", write_delta)],
)
def test_a_long_text_counts_for_each_cell_that_repeats_it(tmp_path, monkeypatch, name, write):
    monkeypatch.setattr(limits, "SAFE_BYTES", 10**7)
    path, text = tmp_path / name, "x" * 30_000
    write(path, text, 300)
    assert read_table(path)["a"].tolist() == [text] * 300
    write(path, text, 400)
    assert_refused_cheaply(path, "unpacks to more than", megabytes=5)


def test_lists_in_parquet_are_left_packed(tmp_path):
    frame = pd.DataFrame({"a": [1, 2], "tags": [["x"], []], "place": [{"town": "y"}, None]})
    frame.to_parquet(tmp_path / "t.parquet")
    read = read_table(tmp_path / "t.parquet")
    assert read.to_dict("list") == {"a": [1, 2]}
    assert reading_notes(read) == ['Lists and records are not read: "tags", "place".']
