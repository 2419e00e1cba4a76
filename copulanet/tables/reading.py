"""The one way in for files: each format has a reader, and all give the same kind of frame."""

from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path

import pandas as pd

from copulanet.errors import InputError
from copulanet.tables.anndata import read_h5ad
from copulanet.tables.cells import MISSING, tidy
from copulanet.tables.delimited import read_delimited
from copulanet.tables.options import Choice, Options
from copulanet.tables.text_file import TextFile
from copulanet.tables.zarr_table import is_zarr, read_zarr

SEPARATOR_NAMES = {"tab": "\t", r"\t": "\t", "space": " "}

_WORKBOOKS, _PARQUET = (".xlsx", ".xlsm"), (".parquet", ".pq")


def read_table(
    path: str | PathLike[str],
    *,
    columns: Iterable[str] = (),
    drop: Iterable[str] = (),
    categorical: Iterable[str] = (),
    missing: Iterable[str] = (),
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    transpose: bool = False,
    numeric: Collection[str] | None = None,
    keep_empty_rows: bool = False,
) -> pd.DataFrame:
    """Read a table as a spreadsheet, a program or a person saved it.

    Parameters
    ----------
    path
        An Excel workbook (*.xlsx), Parquet (*.parquet), Zarr or AnnData (*.h5ad). Any other file is
        delimited text, gzipped or not. A header may come after titles and comments.
    columns
        If given, the only columns to read. Learners use them even if they look like identifiers
        or row numbers, and dates among them are put in order.
    drop
        Columns to leave out. Their cells are not checked.
    categorical
        Columns whose values are categories, even if they are numbers or dates.
    missing
        Spellings of a missing value, besides the usual ones such as an empty cell, NA and ?.
    sheet
        The name of a workbook's sheet. Needed only if several hold a table.
    separator
        One character, or "tab", or "space" for runs of spaces. Found from the file by default.
    decimal
        "." or ",". Found from the file by default.
    encoding
        Needed only for text that is not Unicode, and whose code page is mistaken.
    transpose
        Whether each variable is a row of numbers, with its name in the first column.
    numeric
        If given, the only columns that may be read as numbers. The others stay as they are written.
    keep_empty_rows
        Whether a row of empty cells stays, if a row with a value follows. A blank line never does.

    Returns
    -------
    A frame of integers, floats and categoricals. True and false are 1 and 0, and dates stay text,
    except in formats that have types of their own. A first column with no name is the index.

    Raises
    ------
    InputError
        If the file is faulty, ambiguous or too large. The message gives the line, and the remedy.
    """
    path = Path(path).expanduser()
    if decimal not in (None, ".", ","):
        raise InputError(f'--decimal takes "." or ",", not "{decimal}".')
    choice = Choice(_texts(columns), _texts(drop), _texts(categorical))
    gaps = MISSING | set(map(tidy, _texts(missing)))
    options = Options(choice, gaps, decimal, transpose, numeric, keep_empty_rows)
    suffix = ".zarr" if is_zarr(path) else path.suffix.lower()
    if sheet is not None and suffix not in _WORKBOOKS:
        raise InputError(f"--sheet is for Excel workbooks, and {path} is none. Leave it out.")
    if suffix not in (*_WORKBOOKS, *_PARQUET, ".zarr", ".h5ad"):
        return read_delimited(TextFile.at(path, encoding), _separator(separator), options)
    if separator or encoding:
        raise InputError("--separator and --encoding are for text files. Leave them out.")
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    if suffix in _WORKBOOKS:
        from copulanet.tables.workbook import read_workbook  # It loads calamine.

        return read_workbook(path, sheet, options)
    if suffix in _PARQUET:
        from copulanet.tables.parquet import read_parquet  # It needs an extra.

        return read_parquet(path, options)
    return (read_zarr if suffix == ".zarr" else read_h5ad)(path, options)


def _texts(values: Iterable[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(map(str, values))


def _separator(name: str | None) -> str | None:
    separator = SEPARATOR_NAMES.get(name or "", name)
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise InputError(f'--separator takes one character, "tab" or "space", not {separator!r}.')
    return separator
