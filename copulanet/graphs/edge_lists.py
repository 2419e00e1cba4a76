"""Graphs and rankings from files, whose content tells their format."""

from itertools import islice
from os import PathLike
from types import ModuleType

import networkx as nx
import pandas as pd

from copulanet.graphs.equivalence import as_class
from copulanet.graphs.formats import dagitty, dot, graphml, listing, matrix, tetrad
from copulanet.tables.cells import tidy
from copulanet.tables.layout import read_rows
from copulanet.tables.text_file import TextFile

_SIGNATURE_CHARACTERS = 1 << 16


def read_edges(path: str | PathLike[str]) -> nx.DiGraph:
    """Read a list of edges, an adjacency matrix, DOT, GraphML, Tetrad's text or dagitty's.

    The content tells which it is. A list has the columns `source`, `target` and maybe `kind`.
    Names stay text, and an undirected edge runs both ways. The graph's attribute `kinds` says
    whether the file gives the kind of each edge.
    """
    return _format(file := TextFile.at(path)).read(file)


def read_class(path: str | PathLike[str]) -> nx.DiGraph:
    """The class in a file: as drawn if edges have a `kind`, or else that of the DAG it lists."""
    return as_class(read_edges(path))


def read_ranking(path: str | PathLike[str]) -> pd.DataFrame | None:
    """The weighted links of a file, unless it holds a graph."""
    return listing.read_ranking(file) if _format(file := TextFile.at(path)) is listing else None


def read_true_links(path: str | PathLike[str]) -> nx.DiGraph:
    """The edges of a file, less those that it lists with a `weight` of 0."""
    format = _format(file := TextFile.at(path))
    return listing.read(file, zero_is_absent=True) if format is listing else format.read(file)


def _format(file: TextFile) -> ModuleType:
    start = file.read(_SIGNATURE_CHARACTERS)
    for format in graphml, dot, tetrad, dagitty:
        if format.SIGNATURE.match(start):
            return format
    if not matrix.is_matrix(file):
        return listing
    # Numbers may be the names in a list. But a matrix has a row for each name in its header.
    rows = read_rows(file)
    for header in islice(rows, matrix.TOP_ROWS):
        if listing.ENDS.issubset(names := listing.column_names(header)):
            labels = {"", *(tidy(row.cells[0]).lower() for row in rows)}
            return matrix if labels.issuperset([*listing.ENDS, *names[1:]]) else listing
    return matrix
