import shutil
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csc_array, random_array

from copulanet import InputError, read_table
from copulanet.tables.columns import as_frame, rank_table
from copulanet.tables.expression import prepare
from copulanet.tables.regulators import match_regulators

# Written by anndata 0.12, from COUNTS as a CSR matrix.
H5AD = Path(__file__).with_name("counts.h5ad")
COUNTS = np.arange(12)[:, None] * [1, 2, 3, 5] % 7 * (np.arange(12)[:, None] % 3 > 0)
GENES = ["TP53", "Myc", "β-cat", "0123"]


@pytest.fixture
def write(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "file.txt").write_bytes(text.encode(encoding))
        return tmp_path / "file.txt"

    return write


@pytest.fixture
def h5py():
    return pytest.importorskip("h5py")


def test_an_h5ad_file_stays_sparse(h5py):
    frame = read_table(H5AD)
    assert (list(frame), frame.index[1]) == (GENES, "cell1")
    assert frame.sparse.density == np.count_nonzero(COUNTS) / COUNTS.size
    assert np.array_equal(frame, COUNTS)
    assert np.array_equal(read_table(H5AD, transpose=True).loc[GENES], COUNTS.T)


@pytest.mark.parametrize("layout", ["dense", "csc"])
def test_other_layouts_of_an_h5ad_matrix(h5py, tmp_path, layout):
    with h5py.File(path := shutil.copy(H5AD, tmp_path), "a") as file:
        if layout == "dense":
            del file["X"]
            file["X"] = COUNTS
        else:
            file["X"].attrs["encoding-type"] = "csc_matrix"
            for part in "data", "indices", "indptr":
                del file["X"][part]
                file["X"][part] = getattr(csc_array(COUNTS), part)
    assert np.array_equal(read_table(path), COUNTS)


def test_a_faulty_h5ad_file_or_a_missing_extra_is_refused(h5py, tmp_path, monkeypatch):
    (cut := tmp_path / "cut.h5ad").write_bytes(H5AD.read_bytes()[:5000])
    with h5py.File(wild := shutil.copy(H5AD, tmp_path), "a") as file:
        file["X/indices"][0] = 10**6
    for path in cut, wild:
        with pytest.raises(InputError, match="damaged"):
            read_table(path)
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(InputError, match=r"extra \[anndata\]"):
        read_table(H5AD)


def test_an_anndata_in_memory():
    class AnnData:
        X, obs_names, var_names = csc_array(COUNTS), pd.RangeIndex(12), pd.Index(GENES)
        isbacked = False

    assert as_frame(AnnData())["Myc"].tolist() == COUNTS[:, 1].tolist()


def test_a_sparse_matrix_takes_less_memory_than_its_array_would():
    matrix = random_array((40_000, 100), density=0.01, random_state=0)
    tracemalloc.start()
    prepare(matrix)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.7 * matrix.toarray().nbytes


def test_narrow_levels_are_the_same_levels():
    for rows in 100, 40_000:
        table = np.random.default_rng(0).random((rows, 2))
        assert rank_table(table, narrow=True).digest == rank_table(table).digest


@pytest.mark.parametrize("header", ["gene,a,b,c", ",a,b,c", "a,b,c"])
def test_transposing_keeps_names_as_they_are_written(write, header):
    text = f"{header}\n1007_s_at,1,2.5,3\n0123,4,NA,6\nnan,7,8,9\n1000_at,0,0,1\n"
    frame = read_table(write(text), transpose=True)
    assert list(frame) == ["1007_s_at", "0123", "nan", "1000_at"]
    assert frame["1007_s_at"].to_dict() == {"a": 1, "b": 2.5, "c": 3}
    assert frame["0123"].isna().tolist() == [False, True, False]


def test_transposing_skips_descriptions_and_empty_rows(write):
    text = "id;about;a;a\n7157;tumour protein;1,5;2\n;;;\n4609;oncogene;3;4,5\n"
    frame = read_table(write(text), transpose=True)
    assert frame.to_dict("list") == {"7157": [1.5, 2], "4609": [3, 4.5]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,a,b\nx,1,2\ny,3,4\nx,5,6\n", 'line 4: "x" names an earlier row'),
        ("gene,a,b\nx,1,2\n,3,4\nz,5,6\n", "line 3: the row has no name"),
        ("gene,a,b\nx,1,2\ny,3,oops\nz,5,6\n", 'line 3: column "b" holds "oops"'),
        ("gene,a,b\nx,1,2\ny,3,4\nTotal,4,6\n", "line 4: the row .Total."),
        ("a,b\n0.5,1\n1.5,2\n", "no names in its first column"),
        ("gene,about\nx,one\ny,two\n", "no numbers"),
    ],
)
def test_a_faulty_transposed_file_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read_table(write(text), transpose=True)


@pytest.mark.parametrize(
    "text",
    [
        "TP53\nbeta cat\n",
        "\ufeff# factors\r\n\r\n TP53 \r\nbeta cat\r\nTP53",
        '"TP53"\n"beta cat"\n',
        "TP53,beta cat\n",
        "1\tTP53\tp53\n2\tbeta cat\tarmadillo\n",
    ],
)
def test_a_list_of_regulators_as_people_write_it(write, text):
    frame = pd.DataFrame(columns=["Myc", "TP53", "beta cat"])
    assert match_regulators(write(text), frame) == ({"TP53", "beta cat"}, [])


def test_regulators_in_a_grid_are_refused(write):
    with pytest.raises(InputError, match="one on each line"):
        match_regulators(write("a,b\nc,d\n"), pd.DataFrame(columns=[*"abcd"]))


def test_regulators_outside_the_line_that_is_read_are_reported(write):
    matched, [note] = match_regulators(write("a,b,c,d\ne\n"), pd.DataFrame(columns=[*"abcde"]))
    assert matched == {*"abcd"}
    assert note.endswith('"e".')


def test_a_table_of_links_is_no_list_of_regulators(write):
    links = "factor,target\n" + "".join(f"a,{target}\n" for target in "bcdef")
    with pytest.raises(InputError, match="one on each line"):
        match_regulators(write(links), pd.DataFrame(columns=[*"abcdef"]))


def test_a_frame_is_no_list_of_regulators(write):
    with pytest.raises(InputError, match="one of its columns"):
        match_regulators(pd.read_csv(write("a\nb\nc\n")), pd.DataFrame(columns=[*"abcd"]))


def test_a_regulator_that_is_set_aside_gets_a_warning():
    frame = pd.DataFrame(COUNTS, columns=GENES).assign(A=COUNTS[:, 0])
    [warning] = prepare(frame, ["TP53", "Myc"]).warnings
    assert 'set aside: 1 of 2, "TP53"' in warning


def test_regulators_that_match_nothing_are_reported():
    frame = pd.DataFrame(COUNTS, columns=GENES)
    matched, [note] = match_regulators(["TP53", "MYC", "SOX2"], frame)
    assert matched == {"TP53"}
    assert '2 of 3, "MYC", "SOX2"' in note
    assert '"MYC" is not "Myc"' in note
    for names, table, message in [
        (["SOX2"], frame, "match no column"),
        ([], frame, "empty"),
        (["TP53"], frame.T, "--transpose"),
        (["TP53"], frame.T.reset_index(), "--transpose"),
    ]:
        with pytest.raises(InputError, match=message):
            match_regulators(names, table)


def test_a_transposed_table_is_pointed_out():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.lognormal(rng.normal(size=40), 0.5, (15, 40)))
    frame = frame.add_prefix("Hox").add_prefix("liver", axis=0)
    assert not prepare(frame).warnings
    assert "looks transposed" in prepare(frame.T).warnings[0]
    assert prepare(frame.T.reset_index()).warnings
    assert prepare(pd.DataFrame(rng.random((12, 4)), index=[*"abcdefghijkl"])).warnings


@pytest.mark.parametrize("heading", ["GeneID", "gene_id", "ENTREZID", "Gene Symbol", "ID_REF"])
def test_genes_in_rows_are_told_by_the_heading_of_their_numbers(heading):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 12))).add_prefix("liver")
    frame.insert(0, heading, np.arange(7157, 7197))
    for table in frame, frame.set_index(heading):
        assert "looks transposed" in prepare(table).warnings[0]
        with pytest.raises(InputError, match="looks transposed"):
            prepare(table, ["7157", "7160"])
    assert not prepare(frame.assign(**{heading: [1, 2] * 20})).warnings  # The gene knocked out.


def test_columns_that_share_gaps_are_not_tied_together():
    table = np.random.default_rng(0).exponential(size=(2000, 2))
    table[:1000] = np.nan
    screened = prepare(table).screened
    x, y = np.abs(screened.table.levels - 500.0)
    assert abs(np.corrcoef(x, y)[0, 1]) < 0.07
    assert "Empty cells: 2,000" in screened.notes[0]


def test_a_column_of_many_categories_is_set_aside():
    frame = pd.DataFrame(COUNTS, columns=GENES).assign(kind=[*"abc"] * 4, sex=[*"fm"] * 6)
    assert list(prepare(frame).screened.set_aside) == ["kind"]
