"""Writing files whole or not at all, and tables that are safe to open in a spreadsheet."""

import re
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import numpy as np
import pandas as pd

# A spreadsheet runs neither a lone sign nor a signed number. Text that already looks escaped is
# escaped again, so that reading undoes exactly what writing did. Where the decimal mark is a comma,
# a spreadsheet starts a new cell at each semicolon, and East Asian ones take full-width signs too.
_FORMULA = r"(?='*\s*(?![+-][\d.]*\Z)[=+\-@\uff1d\uff0b\uff0d\uff20])"
_CELL_START = r"(?<![^;])"
_UNESCAPED, _ESCAPE = re.compile(_CELL_START + _FORMULA), re.compile(f"{_CELL_START}'{_FORMULA}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write, which takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write a table as UTF-8 CSV or TSV, in which a spreadsheet takes no text for a formula."""
    write_csv_chunks([frame], path)


def write_csv_chunks(frames: Iterable[pd.DataFrame], path: Path) -> None:
    """As `write_csv`, for a table that comes some rows at a time."""
    separator = "\t" if ".tsv" in path.suffixes else ","
    with replacing(path) as draft:
        for number, frame in enumerate(frames):
            _escaped(frame).to_csv(draft, sep=separator, index=False, header=not number, mode="a")


def with_whole_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """With integers in each column that holds floats only because it has, or had, empty cells."""
    floats = frame.select_dtypes("float").items()
    whole = [name for name, x in floats if (x.isna() | (x % 1 == 0) & (x.abs() < 2**53)).all()]
    return frame.astype(dict.fromkeys(whole, "Int64"))


def _escaped(frame: pd.DataFrame) -> pd.DataFrame:
    safe = frame.rename(columns=_escape_formula)
    for j, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OU":
            cells = [_escape_formula(cell) for cell in frame.iloc[:, j].tolist()]
            safe.isetitem(j, np.fromiter(cells, dtype=object))
    return safe


def _escape_formula(cell: Hashable) -> Hashable:
    if not isinstance(cell, str):
        return cell
    # A lone carriage return may be left unquoted, and would then start a row.
    return _UNESCAPED.sub("'", with_newlines(cell))


def with_newlines(text: str) -> str:
    """A text with each kind of line end as a newline."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def unescape_formula(cell: str) -> str:
    """The text that `write_csv` was given for a cell or a name.

    >>> unescape_formula("'=total"), unescape_formula("'tis")
    ('=total', "'tis")
    """
    return _ESCAPE.sub("", cell) if "'" in cell else cell
