"""Reading a table from a file of delimited text."""

import csv
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from copulanet.errors import InputError

MISSING = ("", "NA", "NaN", "nan", "null", "#N/A", "?", "*")


def read_table(
    path: str | Path,
    *,
    missing: Iterable[str] = (),
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV or TSV file, with text columns as categories."""
    try:
        with Path(path).open(encoding=encoding) as file:
            separator = separator or csv.Sniffer().sniff(file.readline(), ",;\t|").delimiter
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    frame = pd.read_csv(
        path,
        sep=separator,
        decimal=decimal or ".",
        encoding=encoding,
        na_values=[*MISSING, *missing],
        keep_default_na=False,
    )
    words = frame.select_dtypes(exclude=["number", "bool"])
    return frame.astype(dict.fromkeys(words, "category"))
