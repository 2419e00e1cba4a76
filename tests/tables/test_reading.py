"""However a table was saved, it reads as the clean file does, or the message says why not."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from copulanet.errors import InputError
from copulanet.tables.reading import read_table
from copulanet.tables.remarks import reading_notes

CLEAN = "Größe,count,région\n1.5,3,Île de Ré\n,1200,Zürich\n-0.25,7,\n20.75,0,Zürich\n"
EXPECTED = pd.DataFrame(
    {
        "Größe": [1.5, np.nan, -0.25, 20.75],
        "count": [3, 1200, 7, 0],
        "région": pd.Categorical(["Île de Ré", "Zürich", None, "Zürich"]),
    }
)
SEMICOLONS = CLEAN.replace(",", ";")
LONG = "a,b\n" + "1.5,2\n" * 7000  # More than the layout is worked out from.


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "German thousands": SEMICOLONS.replace(".", ",").replace("1200", "1.200"),
    "English thousands": CLEAN.replace("1200", '"1,200"'),
    "Excel's separator line": "sep=;\n" + SEMICOLONS,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "title": "Survey of 2024,,\n,,\n" + CLEAN,
    "comments": "# made by hand, in May\n# second line\n" + CLEAN,
    "blank lines": CLEAN.replace("\n", "\n\n"),
    "empty rows": CLEAN + ",,\n,,\n",
    "spare separators": CLEAN.replace("\n", ",\n"),
    "padding": CLEAN.replace(",", " , "),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "NA": CLEAN.replace("\n,", "\nNA,").replace(",\n", ",?\n"),
    "whole numbers with a point": CLEAN.replace(",3,", ",3.0,"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    assert_frame_equal(read(content), EXPECTED)


def test_a_gzipped_file_reads_the_same(read):
    assert_frame_equal(read(gzip.compress(CLEAN.encode()), "table.csv.gz"), EXPECTED)


@pytest.mark.parametrize(
    "content",
    [
        "a b\n 1.5   2\n3     4\n",
        "# a b\n1.5e+00 2.0e+00\n3.0e+00 4.0e+00\n",  # numpy.savetxt
        ",a,b\n0,1.5,2\n1,3,4\n",  # pandas
        '"a" "b"\n"7" 1.5 2\n"9" 3 4\n',  # R
        "a\tb\n1\t1.5\t2\n2\t3\t4\n",  # R, without quotes
    ],
)
def test_what_programs_write_is_read(read, content):
    assert read(content).to_dict("list") == {"a": [1.5, 3], "b": [2, 4]}


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["5%", "12.5 %", "0%"], [5, 12.5, 0]),
        (["$5", "$1,200.50", "-$3"], [5, 1200.5, -3]),
        (["5 kg", "12,5 kg", "70kg"], [5, 12.5, 70]),
        (["TRUE", "false", "True"], [1, 0, 1]),
        (["None", "mild", "None"], None),
        (["1st", "2nd", "3rd"], None),
        (["1", "many", "few"], None),
        (["01/02/2024", "2024-03-04", "5 May 2024"], None),
    ],
)
def test_cells_are_numbers_or_else_stay_as_typed(read, cells, values):
    frame = read("x;y\n" + "".join(f"{cell};1\n" for cell in cells))
    assert frame["x"].tolist() == (values or cells)


WEIGHTS = "a,b\n" + "".join(f"{kilos} kg,1\n" for kilos in range(20))
FAULTS = [
    ("", "is empty"),
    ("a,b\n", "header on line 1, but no rows"),
    ("a,b\nNA,NA\n", "no values"),
    ("1.5,2\n3.5,4\n", "line 1: the table starts with numbers"),
    ("a,b,a\n1,2,3\n", 'line 1: columns 1 and 3 are both "a"'),
    ("a,,c\n1,2,3\n4,5,6\n", "line 1: column 2 has values but no name"),
    (",b,c\n1.5,2,3\n4.5,5,6\n", "line 1: column 1 has values but no name"),
    ("a,b\n10,2,3\n40,5,6\n25,8,9\n", "line 2: the number of cells is 3"),
    ("a,b\n1,2\n3\n4,5\n", "line 3: the number of cells is 1"),
    (LONG + "3\n", "line 7002: the number of cells is 1"),
    (LONG + "3,4,5\n", "line 7002: the number of cells is 3"),
    (LONG + "3,4,5\n6\n", "line 7002: the number of cells is 3"),
    ('a,b\n1,"x\n2,y\n3,z\n', "line 2: a cell has no end"),
    ("a;pH\n1;3,1\n\n2;3,2a\n3;3,3\n", 'line 4: column "pH" holds "3,2a", but its other values'),
    ('a,b\n1,"x\ny"\n2,z\noops,z\n', 'line 5: column "a" holds "oops"'),
    (LONG + "3,#DIV/0!\n", 'line 7002: column "b" holds "#DIV/0!"'),
    ("a,b\n1,2\n3,inf\n", 'line 3: column "b" holds "inf", but a number must be finite'),
    ("a,b\n1,2\n3,(4)\n", 'line 3: column "b" .* may be a negative number'),
    ("a,b\n1,5%\n2,6%\n3,0.07\n", 'line 4: column "b" .* other values are in %'),
    (WEIGHTS + "9 lb,1\n", 'line 22: column "a" holds "9 lb", but its other values are in kg'),
    ("a;b\n1,500;2\n2,250;3\n", 'line 2: column "a" .* decimals or thousands'),
    ("a;b\n1,5;2\n1.5;3\n2,5;1\n", 'line 3: column "a" .* decimal mark'),
    ("a,b\nkg,m\n1,2\n3,4\n", "(?s)line 2: .* holds units"),
    ("site,b\nx,1\ny,2\nTotal,3\n", 'line 4: the row "Total"'),
    (",site,b\n,x,1\n,y,2\n,Sum,3\n", 'line 4: the row "Sum"'),
    (b"PK\x03\x04\x14\x00\x00\x00\x08\x00" * 20, "not a text file"),
]


@pytest.mark.parametrize(("content", "message"), FAULTS, ids=[message for _, message in FAULTS])
def test_a_fault_is_named_with_its_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_category_may_be_called_total(read):
    assert len(read("loss,b\ntotal,1\npartial,2\ntotal,3\n")) == 3


def test_options_settle_what_is_ambiguous(read):
    assert read("a;b\n1,500;2\n", decimal=",")["a"].tolist() == [1.5]
    assert read("a;b\n1,500;2\n", decimal=".")["a"].tolist() == [1500]
    assert read("a:b\n1:2\n", separator=":").columns.tolist() == ["a", "b"]
    assert read("čas,b\n1,2\n".encode("cp1250"), encoding="cp1250").columns[0] == "čas"
    gappy = read("a,b\n-999.0,1\n-,2\n3,3\n", missing=["-999", "-"])
    assert gappy["a"].isna().tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", "время;рост;масса тела"),
        ("cp1253", "χρόνος;ύψος;μάζα"),
        ("cp1255", "זמן;גובה;משקל"),
        ("cp1256", "الوقت;الطول;الوزن"),
        ("cp932", "時間;身長;体重"),
        ("cp949", "시간;신장;체중"),
        ("gbk", "时间;身高;体重"),
        ("cp1252", "año;°C;µg"),
        ("cp1252", "ação;pääkäyttäjä;þýðing"),
        ("utf-8", "время;身長;é"),
        ("utf-8-sig", "время;身長;é"),
        ("utf-16", "время;身長;é"),
    ],
)
def test_a_code_page_is_found_and_reported(read, encoding, names):
    frame = read((names + "\n" + "1.5;20;3\n" * 200).encode(encoding))
    assert list(frame) == names.split(";")
    assert any("--encoding" in note for note in reading_notes(frame)) == ("utf" not in encoding)


@pytest.mark.parametrize("option", ["separator", "decimal", "encoding"])
def test_a_bad_option_is_named(read, option):
    with pytest.raises(InputError, match=f"--{option}"):
        read(CLEAN, **{option: "nonsense"})


def test_what_is_not_a_readable_file_is_refused(read, tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_table(tmp_path)
    with pytest.raises(InputError, match="cut short"):
        read(gzip.compress(CLEAN.encode())[:-12], "table.csv.gz")


WORDS = st.from_regex(r"[xyzé色]([xyzé色 ,;|\"'\n]{0,4}[xyzé色])?", fullmatch=True)


@st.composite
def frames(draw):
    """A column of whole numbers, then others of any kind, with gaps."""
    rows = draw(st.integers(2, 8))
    first, *others = draw(st.lists(WORDS, min_size=2, max_size=5, unique=True))

    def column(cells):
        return draw(st.lists(cells, min_size=rows, max_size=rows))

    columns = {first: column(st.integers(-(2**53), 2**53))}
    for name in others:
        if draw(st.booleans()):
            columns[name] = pd.Categorical([draw(WORDS), *column(st.none() | WORDS)[1:]])
        else:
            columns[name] = [0.5, *column(st.floats(allow_infinity=False))[1:]]
    return pd.DataFrame(columns)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    frame=frames(),
    style=st.sampled_from([(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ",")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_what_pandas_writes_is_read_back_exactly(
    tmp_path_factory, frame, style, encoding, line_end
):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    separator, decimal = style
    frame.to_csv(
        path,
        index=False,
        sep=separator,
        decimal=decimal,
        encoding=encoding,
        lineterminator=line_end,
    )
    assert_frame_equal(read_table(path), frame, check_exact=True)


@pytest.mark.parametrize("quote", ['"', ""])
@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(("outer", "inner"), [",;", ";,", ",|", "\t;", ";|"])
def test_a_column_of_lists_does_not_give_the_separator(tmp_path, outer, inner, place, quote):
    def line(tags, *others):
        return outer.join([*others[:place], tags, *others[place:]]) + "\n"

    lists = [inner.join("abcdef") + str(row) for row in range(30)]
    rows = [line(quote + each + quote, str(row), str(2 * row)) for row, each in enumerate(lists)]
    (path := tmp_path / "lists.csv").write_text(line("tags", "dose", "score") + "".join(rows))
    frame = read_table(path)
    assert frame["tags"].tolist() == lists
    assert frame["score"].tolist() == list(range(0, 60, 2))
