"""The list of columns that may be the source of a link, such as transcription factors."""

from collections.abc import Hashable, Iterable
from itertools import chain, zip_longest
from os import PathLike
from pathlib import Path

import pandas as pd

from copulanet.errors import InputError, quoted
from copulanet.tables.cells import tidy
from copulanet.tables.layout import read_rows
from copulanet.tables.text_file import TextFile
from copulanet.tables.transposition import ADVICE, row_names

Regulators = str | PathLike[str] | Iterable[Hashable]


def match_regulators(
    regulators: Regulators, frame: pd.DataFrame
) -> tuple[set[Hashable], list[str]]:
    """The columns that a list or a file names, and a note of the names that match none."""
    columns, labels = {str(name): name for name in frame.columns}, set(row_names(frame))
    if isinstance(regulators, str | PathLike):
        regulators = _read(Path(regulators).expanduser(), columns.keys() | labels)
    names = list(dict.fromkeys(map(str, regulators)))
    if not names:
        raise InputError("The list of regulators is empty.")
    unknown = [name for name in names if name not in columns]
    if sum(name in labels for name in unknown) > len(names) - len(unknown):
        raise InputError(f"The regulators name rows, so the table looks transposed. {ADVICE}")
    note = (
        f"Regulators that match no column: {len(unknown):,} of {len(names):,}, "
        f"{quoted(unknown, most=len(unknown) if len(unknown) < len(names) else 5)}."
        f"{_case_hint(unknown, columns)}"
    )
    if len(unknown) == len(names):
        raise InputError(f"{note} The columns are {quoted(columns, most=5)}.")
    return {columns[name] for name in names if name in columns}, [note] if unknown else []


def _read(path: Path, known: set[str]) -> list[str]:
    """A name a line, names in one line, or a table's column: whichever has most `known` names."""
    file = TextFile.at(path)
    with file.open() as text:
        lines = [tidy(line.strip().strip('"')) for line in text]
    rows = [[tidy(cell) for cell in row.cells] for row in read_rows(file)]
    readings = [lines, *zip_longest(*rows, fillvalue=""), *rows]
    best = max(readings, key=lambda names: len(known.intersection(names)))
    # A column of aliases may hold a few known names. More mean that the list is laid out otherwise.
    if len(known.intersection(chain(*rows)) - set(best)) > len(known.intersection(best)) / 4:
        raise InputError(f"{path} has names in several rows and columns. Put one on each line.")
    return [name for name in best if name and (name in known or not name.startswith("#"))]


def _case_hint(unknown: list[str], columns: Iterable[str]) -> str:
    spellings = {name.casefold(): name for name in columns}
    for name in unknown:
        if name.casefold() in spellings:
            return f' Letter case counts: "{name}" is not "{spellings[name.casefold()]}".'
    return ""
