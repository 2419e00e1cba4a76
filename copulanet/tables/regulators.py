"""The list of columns that may be the source of a link, such as transcription factors."""

from collections.abc import Collection, Hashable, Iterable
from itertools import zip_longest
from os import PathLike
from pathlib import Path

import pandas as pd

from copulanet.errors import InputError, quoted
from copulanet.tables.cells import tidy
from copulanet.tables.layout import read_rows
from copulanet.tables.text_file import TextFile

Regulators = str | PathLike[str] | Iterable[Hashable]


def match_regulators(
    regulators: Regulators, frame: pd.DataFrame
) -> tuple[set[Hashable], list[str]]:
    """The columns that a list or a file names, and a note of the names that match none."""
    columns, labels = {str(name): name for name in frame.columns}, set()
    if not pd.api.types.is_numeric_dtype(frame.index) or len(frame.index) > len(columns):
        labels = set(map(str, frame.index))
    if isinstance(regulators, str | PathLike):
        regulators = _read(Path(regulators).expanduser(), columns.keys() | labels)
    names = list(dict.fromkeys(map(str, regulators)))
    if not names:
        raise InputError("The list of regulators is empty.")
    unknown = [name for name in names if name not in columns]
    if sum(name in labels for name in unknown) > len(names) - len(unknown):
        raise InputError(
            "The regulators name rows of the table, not columns, so it looks transposed. "
            "Pass --transpose, or in Python the transposed frame."
        )
    note = (
        f"Regulators that match no column: {len(unknown):,} of {len(names):,}, "
        f"{quoted(unknown, most=len(unknown) if len(unknown) < len(names) else 5)}."
        f"{_case_hint(unknown, columns)}"
    )
    if len(unknown) == len(names):
        raise InputError(f"{note} The columns are {quoted(columns, most=5)}.")
    return {columns[name] for name in names if name in columns}, [note] if unknown else []


def _read(path: Path, known: Collection[str]) -> list[str]:
    """A name a line, names in one line, or a table's column: whichever has most `known` names."""
    file = TextFile.at(path)
    with file.open() as text:
        lines = [tidy(line.strip().strip('"')) for line in text]
    rows = [[tidy(cell) for cell in row.cells] for row in read_rows(file)]
    readings = [lines, *zip_longest(*rows, fillvalue=""), *rows]
    best = max(readings, key=lambda names: sum(name in known for name in names))
    return [name for name in best if name and (name in known or not name.startswith("#"))]


def _case_hint(unknown: list[str], columns: Iterable[str]) -> str:
    spellings = {name.casefold(): name for name in columns}
    for name in unknown:
        if name.casefold() in spellings:
            return f' Letter case counts: "{name}" is not "{spellings[name.casefold()]}".'
    return ""
