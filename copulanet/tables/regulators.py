"""The list of columns that may be the source of a link, such as transcription factors."""

from collections.abc import Hashable, Iterable
from itertools import chain, zip_longest
from os import PathLike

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
    """The columns that a list or a file names, and notes of the names that are not used."""
    columns, labels = {str(name): name for name in frame.columns}, set(row_names(frame))
    notes: list[str] = []
    if isinstance(regulators, str | PathLike):
        regulators, notes = _read(TextFile.at(regulators), columns.keys() | labels)
    elif isinstance(regulators, pd.DataFrame):  # Iterating over it would give its header.
        raise InputError("The regulators are a frame. Pass one of its columns, or the file's path.")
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
    matched: set[Hashable] = {columns[name] for name in names if name in columns}
    return matched, [note, *notes] if unknown else notes


def _read(file: TextFile, known: set[str]) -> tuple[list[str], list[str]]:
    """A name a line, names in one line, or a table's column: whichever has most `known` names.

    Also gives a note if the file has known names elsewhere.
    """
    lines = [tidy(line.strip().strip('"')) for line in file.read().split("\n")]
    rows = [[tidy(cell) for cell in row.cells] for row in read_rows(file)]
    readings = [lines, *zip_longest(*rows, fillvalue=""), *rows]
    best = max(readings, key=lambda names: len(known.intersection(names)))
    found = known.intersection(best)
    unread = known.intersection(chain(*rows)) - found
    is_paired = sum(len(known.intersection(row)) > 1 for row in rows) > max(len(rows) / 2, 1)
    # A column of aliases may hold a few known names. More mean that the list is laid out otherwise.
    if is_paired or len(unread) > len(found) / 4:
        raise InputError(f"{file} has names in several rows and columns. Put one on each line.")
    names = [name for name in best if name and (name in known or not name.startswith("#"))]
    note = f"Names beside the list in {file} are not read: {quoted(sorted(unread))}."
    return names, [note] if unread else []


def _case_hint(unknown: list[str], columns: Iterable[str]) -> str:
    spellings = {name.casefold(): name for name in columns}
    for name in unknown:
        if name.casefold() in spellings:
            return f' Letter case counts: "{name}" is not "{spellings[name.casefold()]}".'
    return ""
