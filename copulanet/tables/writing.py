"""Writing files whole or not at all, and tables that are safe to open in a spreadsheet."""

import bz2
import gzip
import lzma
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any
from uuid import uuid4

import msgspec
import numpy as np
import pandas as pd

from copulanet.errors import InputError

# A spreadsheet runs neither a lone sign nor a signed number. Text that already looks escaped is
# escaped again, so that reading undoes exactly what writing did. Where the decimal mark is a comma,
# a spreadsheet starts a new cell at each semicolon, and East Asian ones take full-width signs too.
_FORMULA = r"(?='*\s*(?![+-][\d.]*\Z)[=+\-@\uff1d\uff0b\uff0d\uff20])"
_CELL_START = r"(?<![^;])"
_UNESCAPED, _ESCAPE = re.compile(_CELL_START + _FORMULA), re.compile(f"{_CELL_START}'{_FORMULA}")
_OPENERS = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_NOT_TEXT = ".parquet", ".xls", ".xlsx", ".zarr", ".zip", ".tar", ".zst"
_NUMBERS = {np.dtype(code): code for code in "bhilqd"}  # Whole, or of double precision.
_CELLS = 2**17  # That are written at once.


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
    if path.suffix.lower() in _NOT_TEXT:
        raise InputError(f"The output is text: name it .csv, .tsv or .csv.gz, not {path.suffix}.")
    separator = "\t" if ".tsv" in path.suffixes else ","
    opener: Any = _OPENERS.get(path.suffix.lower(), open)
    with replacing(path) as draft, opener(draft, "wt", encoding="utf-8", newline="") as file:
        for number, frame in enumerate(frames):
            if not number:
                file.write(_joined([[_text(name, separator)] for name in frame], separator))
            step = _CELLS // max(frame.shape[1], 1) + 1
            for start in range(0, len(frame), step):
                file.write(_joined(_parts(frame.iloc[start : start + step], separator), separator))


def with_whole_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """With integers in each column that holds floats only because it has, or had, empty cells."""
    floats = frame.select_dtypes("float").items()
    whole = [name for name, x in floats if (x.isna() | (x % 1 == 0) & (x.abs() < 2**53)).all()]
    return frame.astype(dict.fromkeys(whole, "Int64"))


def _joined(parts: Iterable[list[str]], separator: str) -> str:
    """Readers skip a blank line, so a lone empty cell is quoted."""
    return "".join([(separator.join(row) or '""') + "\n" for row in zip(*parts, strict=True)])


def _parts(frame: pd.DataFrame, separator: str) -> Iterator[list[str]]:
    """Each row's text in each run of columns of plain numbers, and in each other column."""
    end = 0
    for kind, run in groupby(frame.dtypes, _NUMBERS.get):
        start, end = end, end + len(list(run))
        columns = frame.iloc[:, start:end]
        if kind and not np.isinf(numbers := columns.to_numpy()).any():
            # JSON has the fewest digits that read back the same, ten times as fast as `repr`.
            text = msgspec.json.encode(numbers.tolist()).decode().replace("null", "")
            yield text[2:-2].replace(",", separator).split(f"]{separator}[")
            continue
        for _, column in columns.items():
            if column.dtype.kind in "OU":
                cells = [_text(cell, separator) for cell in column.tolist()]
            else:
                cells = column.astype(str).tolist()
            yield np.where(column.isna(), "", np.array(cells, object)).tolist()


def _text(cell: object, separator: str) -> str:
    text = _escaped(cell) if isinstance(cell, str) else str(cell)
    is_plain = not (separator in text or '"' in text or "\n" in text)
    return text if is_plain else '"' + text.replace('"', '""') + '"'


@lru_cache(4096)
def _escaped(text: str) -> str:
    return _UNESCAPED.sub("'", with_newlines(text))  # A lone carriage return would start a row.


def with_newlines(text: str) -> str:
    """A text with each kind of line end as a newline."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def unescape_formula(cell: str) -> str:
    """The text that `write_csv` was given for a cell or a name.

    >>> unescape_formula("'=total"), unescape_formula("'tis")
    ('=total', "'tis")
    """
    return _ESCAPE.sub("", cell) if "'" in cell else cell
