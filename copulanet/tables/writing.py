"""Writing files whole or not at all, and tables that are safe to open in a spreadsheet."""

import bz2
import gzip
import lzma
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd

# A spreadsheet runs neither a lone sign nor a signed number. Text that already looks escaped is
# escaped again, so that reading undoes exactly what writing did. Where the decimal mark is a comma,
# a spreadsheet starts a new cell at each semicolon, and East Asian ones take full-width signs too.
_FORMULA = r"(?='*\s*(?![+-][\d.]*\Z)[=+\-@\uff1d\uff0b\uff0d\uff20])"
_CELL_START = r"(?<![^;])"
_UNESCAPED, _ESCAPE = re.compile(_CELL_START + _FORMULA), re.compile(f"{_CELL_START}'{_FORMULA}")
_OPENERS = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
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
    separator = "\t" if ".tsv" in path.suffixes else ","
    opener: Any = _OPENERS.get(path.suffix.lower(), open)
    with replacing(path) as draft, opener(draft, "wt", encoding="utf-8", newline="") as file:
        for number, frame in enumerate(frames):
            if not number:
                file.write(_joined([[_text(name, separator)] for name in frame], separator))
            step = _CELLS // max(frame.shape[1], 1) + 1
            for start in range(0, len(frame), step):
                parts = _parts(frame.iloc[start : start + step], separator, frame.size > _CELLS)
                file.write(_joined(parts, separator))


def with_whole_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """With integers in each column that holds floats only because it has, or had, empty cells."""
    floats = frame.select_dtypes("float").items()
    whole = [name for name, x in floats if (x.isna() | (x % 1 == 0) & (x.abs() < 2**53)).all()]
    return frame.astype(dict.fromkeys(whole, "Int64"))


def _joined(parts: Iterable[list[str]], separator: str) -> str:
    """Readers skip a blank line, so a lone empty cell is quoted."""
    return "".join([(separator.join(row) or '""') + "\n" for row in zip(*parts, strict=True)])


def _parts(frame: pd.DataFrame, separator: str, is_large: bool) -> Iterator[list[str]]:
    """Each row's text in each column or, in a large table, in each run of columns of floats."""
    in_runs = [is_large and dtype == np.float64 for dtype in frame.dtypes]
    for is_run, places in groupby(range(frame.shape[1]), in_runs.__getitem__):
        columns = frame.iloc[:, list(places)]
        if is_run:
            from copulanet.tables.digits import as_lines  # Importing numba must pay for itself.

            yield as_lines(columns.to_numpy(), separator)
            continue
        for _, column in columns.items():
            if column.dtype.kind in "OU":
                cells = [_text(cell, separator) for cell in column.tolist()]
            else:
                cells = column.astype(str).tolist()
            yield np.where(column.isna(), "", np.array(cells, object)).tolist()


def _text(cell: object, separator: str) -> str:
    # A lone carriage return would start a row.
    text = _UNESCAPED.sub("'", with_newlines(cell)) if isinstance(cell, str) else str(cell)
    is_plain = not (separator in text or '"' in text or "\n" in text)
    return text if is_plain else '"' + text.replace('"', '""') + '"'


def with_newlines(text: str) -> str:
    """A text with each kind of line end as a newline."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def unescape_formula(cell: str) -> str:
    """The text that `write_csv` was given for a cell or a name.

    >>> unescape_formula("'=total"), unescape_formula("'tis")
    ('=total', "'tis")
    """
    return _ESCAPE.sub("", cell) if "'" in cell else cell
