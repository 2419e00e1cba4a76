"""An adjacency matrix in CSV: 1 where the row's variable has an arc to the column's."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise
from math import isfinite
from pathlib import Path
from unicodedata import normalize

import networkx as nx
import pandas as pd

from copulanet.errors import InputError
from copulanet.graphs.formats.edges import OTHER_MARKS, Edge, as_number, graph_in_file
from copulanet.tables.cells import tidy
from copulanet.tables.layout import SEPARATORS, Row, read_rows
from copulanet.tables.text_file import TextFile
from copulanet.tables.writing import write_csv_chunks

TOP_ROWS = 30  # Enough for any titles, the header and a row.

_WORDS = {"": 0.0, "false": 0.0, "true": 1.0}
_ROWS_AT_ONCE = 500

Entries = dict[tuple[str, str], float]


def read(file: TextFile) -> nx.DiGraph:
    header, rows = _find_header(file)
    names, entries = _entries(file, header, rows)
    # causal-learn marks both ends of every edge: -1 for a tail, and 1 for a head.
    has_marks = -1 in entries.values() and all(pair[::-1] in entries for pair in entries)
    edges = []
    for (a, b), value in entries.items():
        back = entries.get((b, a), value)
        if has_marks and (value, back) not in ((-1, 1), (1, -1), (-1, -1)):
            raise InputError(f'{file.path}: the edge of "{a}" and "{b}" {OTHER_MARKS}')
        if not has_marks and back != value:
            raise InputError(
                f'{file.path} has {value:g} from "{a}" to "{b}", and {back:g} back. Write 1 for '
                "an arrow, 1 both ways for an undirected edge, and 0 elsewhere."
            )
        if not has_marks or value == -1:
            edges.append(Edge(a, b, True, {}))
    return graph_in_file(file, {name: {} for name in names}, edges)


def is_matrix(file: TextFile) -> bool:
    """Whether a table starts as a matrix does. Only `read` finds out if it is square."""
    return bool(_find_header(file)[0].cells)


def _find_header(file: TextFile) -> tuple[Row, Iterator[Row]]:
    """The line above the first row of numbers, and the rows from that one on."""
    rows = read_rows(file)
    for above, row in pairwise(islice(rows, TOP_ROWS)):
        margin = min(above.filled[0], row.filled[0])  # Empty columns, as in a spreadsheet.
        cells = row.cells[margin + 1 :]
        # A title fills one cell, and a row of zeros may be left blank.
        is_header = len(above.filled) >= (len(row.filled) - 1 if any(cells) else 2)
        filled = [_value(cell) for cell in cells if cell]
        if cells and is_header and 2 * sum(map(isfinite, filled)) >= len(filled):
            table = (replace(each, cells=each.cells[margin:]) for each in chain([above, row], rows))
            return next(table), table
    return Row(0, 0, []), rows


def _entries(file: TextFile, header: Row, rows: Iterator[Row]) -> tuple[list[str], Entries]:
    """The names, and the cells that are not 0. Rows are named, numbered or neither."""
    names = [tidy(cell) for cell in header.cells[: header.filled[-1] + 1]]
    body = [(row.line, row.cells[0], _nonzero(row), len(row.cells)) for row in rows]
    size = len(body)
    is_labelled = len(names) == size + 1 or body[0][3] > len(header.cells)
    if len(names) == size + 1 and not isfinite(as_number(names[0])):
        del names[0]  # The corner.
    if len(names) != size or len({*names} - {""}) != size:
        raise file.error(
            header.line,
            f"a matrix of {size:,} rows needs a header of as many different names. A list of edges "
            'needs one with the columns "source" and "target".',
        )
    labels = [tidy(label) for _, label, _, _ in body]
    sources = _sources(file, names, labels) if is_labelled else names
    entries = {}
    for source, (line, _, cells, width) in zip(sources, body, strict=True):
        if width < size + is_labelled or max(cells, default=0) >= size + is_labelled:
            raise file.error(line, f"a row of this matrix must have {size:,} numbers.")
        for column, cell in cells.items():
            if column >= is_labelled and not isfinite(_value(cell)):
                raise file.error(line, f'a cell holds "{cell}". Write 0 or 1.')
            if column >= is_labelled:
                entries[source, names[column - is_labelled]] = _value(cell)
    return names, entries


def _sources(file: TextFile, names: list[str], labels: list[str]) -> list[str]:
    """The variable of each row."""
    if set(labels) == set(names):
        return labels
    if any(labels == [str(first + j) for j in range(len(labels))] for first in (0, 1)):
        return names
    lacking = next(name for name in names if name not in labels)
    raise InputError(f'{file.path} has a column "{lacking}", but no such row. Name both alike.')


def _nonzero(row: Row) -> dict[int, str]:
    """All that is kept of a row, as a matrix of thousands of variables is nearly empty."""
    return {j: cell for j, cell in enumerate(row.cells) if cell != "0" and _value(cell)}


def _value(cell: str) -> float:
    return _WORDS[cell.lower()] if cell.lower() in _WORDS else as_number(cell)


def respell(name: str) -> str:
    """The nearest name that the format can hold. Readers of CSV take off padding."""
    return re.sub(r"\A\s|\s\Z", "_", name)


def write(graph: nx.DiGraph, path: Path) -> None:
    names = list(graph)
    arcs = nx.to_scipy_sparse_array(graph, weight=None, dtype="int8")

    def chunks() -> Iterator[pd.DataFrame]:
        for start in range(0, len(names), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            cells = pd.DataFrame(arcs[rows].toarray(), columns=names)
            yield pd.concat([pd.Series(names[rows], name=""), cells], axis=1)

    write_csv_chunks(chunks(), path)
    # In a small matrix, the punctuation in names can outnumber the true separators.
    if not {*SEPARATORS.strip(" "), "#"}.isdisjoint("".join(names)) and not _holds(path, names):
        raise InputError(
            "With these names it would be unclear what separates the cells of a matrix. "
            "Choose another format, such as graphml."
        )


def _holds(path: Path, names: list[str]) -> bool:
    try:
        file = TextFile.at(path, "utf-8")
        return is_matrix(file) and list(read(file)) == [normalize("NFC", name) for name in names]
    except InputError:
        return False
