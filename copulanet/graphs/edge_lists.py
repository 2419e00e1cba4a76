"""Graphs from files: CSV with a row for each edge, or else one of the other tools' formats."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice, zip_longest
from math import isfinite
from os import PathLike
from pathlib import Path

import networkx as nx
import pandas as pd

from copulanet.errors import InputError
from copulanet.graphs.equivalence import cpdag
from copulanet.graphs.formats import dagitty, dot, graphml, matrix, tetrad
from copulanet.graphs.formats.edges import Edge, as_number, join_edges
from copulanet.tables.cells import tidy
from copulanet.tables.layout import Row, read_rows
from copulanet.tables.text_file import TextFile

_ENDS = {"source", "target"}
_SIGNATURE_CHARACTERS = 1 << 16


def arc_table(dag: nx.DiGraph) -> pd.DataFrame:
    return pd.DataFrame(list(dag.edges), columns=["source", "target"])


def read_edges(path: str | PathLike[str]) -> nx.DiGraph:
    """Read a list of edges, an adjacency matrix, DOT, GraphML, Tetrad's text or dagitty's.

    The content tells which it is. A list has the columns `source`, `target` and maybe `kind`.
    Names stay text, and an undirected edge runs both ways. The graph's attribute `kinds` says
    whether the file gives the kind of each edge.
    """
    file = TextFile.at(Path(path).expanduser())
    return (_other_reader(file) or _read_list)(file)


def _other_reader(file: TextFile) -> Callable[[TextFile], nx.DiGraph] | None:
    """The function that reads a file, unless that is a list of edges."""
    with file.open() as text:
        start = text.read(_SIGNATURE_CHARACTERS)
    for module in graphml, dot, tetrad, dagitty:
        if module.SIGNATURE.match(start):
            return module.read
    if not matrix.is_matrix(file):
        return None
    # Numbers may be the names in a list. But a matrix has a row for each name in its header.
    rows = read_rows(file)
    for header in islice(rows, matrix.TOP_ROWS):
        if _ENDS.issubset(names := _names(header)):
            labels = {"", *(tidy(row.cells[0]).lower() for row in rows)}
            return matrix.read if labels.issuperset([*_ENDS, *names[1:]]) else None
    return matrix.read


def _read_list(file: TextFile) -> nx.DiGraph:
    names, rows = _find_header(file)
    edges = []
    for line, cells in _edges(file, names, rows):
        kind = cells.get("kind", "directed").lower()
        if kind not in ("directed", "undirected"):
            raise file.error(line, f'the kind is "{kind}". Write directed or undirected.')
        edges.append(Edge(cells["source"], cells["target"], kind == "directed", cells))
    return join_edges([], edges, kinds="kind" in names)


def read_ranking(path: str | PathLike[str]) -> pd.DataFrame | None:
    """The links of a file that has the column `weight` and no `kind`. Other files are graphs."""
    file = TextFile.at(Path(path).expanduser())
    if _other_reader(file):
        return None
    names, rows = _find_header(file)
    if "weight" not in names or "kind" in names:
        return None
    links: dict[tuple[str, str], float] = {}
    for line, cells in _edges(file, names, rows):
        ends, weight = (cells["source"], cells["target"]), as_number(cells["weight"])
        if not isfinite(weight):
            raise file.error(line, f'the weight is "{cells["weight"]}". Write a number, as 0.25.')
        if ends in links:
            raise file.error(line, "this link is listed twice. Keep one.")
        links[ends] = weight
    return pd.DataFrame(list(links), columns=["source", "target"]).assign(weight=[*links.values()])


def read_true_links(path: str | PathLike[str]) -> nx.DiGraph:
    """The edges of a file, less those of `weight` 0: DREAM's gold standards list absent links."""
    graph, file = read_edges(path), TextFile.at(Path(path).expanduser())
    if _other_reader(file):
        return graph
    for _, cells in _edges(file, *_find_header(file)):
        if as_number(cells.get("weight", "")) == 0:
            ends = cells["source"], cells["target"]
            is_undirected = cells.get("kind", "").lower() == "undirected"
            graph.remove_edges_from([ends, ends[::-1]] if is_undirected else [ends])
    return graph


def _names(header: Row) -> list[str]:
    return [tidy(cell).lower() for cell in header.cells]


def _find_header(file: TextFile) -> tuple[list[str], Iterator[Row]]:
    """The names of the columns, and the rows below them."""
    rows = read_rows(file)
    for header in rows:
        if _ENDS.issubset(names := _names(header)):
            return names, rows
    raise InputError(
        f'{file.path} has no header with the columns "source" and "target". Nor is it a matrix '
        'with names, or a graph in DOT, GraphML, dagitty ("dag {") or Tetrad ("Graph Nodes:").'
    )


def _edges(
    file: TextFile, names: list[str], rows: Iterable[Row]
) -> Iterator[tuple[int, dict[str, str]]]:
    """The line of each edge, and its cells by name."""
    for row in rows:
        if any(row.cells[len(names) :]):
            raise file.error(
                row.line, "there are more cells than the header has. Put each name in quotes."
            )
        cells = dict(zip_longest(names, map(tidy, row.cells), fillvalue=""))
        if not cells["source"] or not cells["target"] or cells["source"] == cells["target"]:
            raise file.error(row.line, "an edge needs a source and a different target.")
        yield row.line, cells


def read_class(path: str | PathLike[str]) -> nx.DiGraph:
    """The class in a file: as drawn if edges have a `kind`, or else that of the DAG it lists."""
    graph = read_edges(path)
    is_dag = not graph.graph["kinds"] and nx.is_directed_acyclic_graph(graph)
    return cpdag(graph) if is_dag else graph


def spelled_alike(one: Collection[str], other: Collection[str]) -> list[tuple[str, str]]:
    """Pairs of names, one from each graph alone, that differ only in case, spaces or punctuation.

    >>> spelled_alike(nx.DiGraph([("pH", "fixed acid")]), nx.DiGraph([("pH", "Fixed_acid")]))
    [('fixed acid', 'Fixed_acid')]
    """
    spellings = {_plain(name): name for name in other if name not in one}
    lone = (name for name in one if name not in other)
    return [(name, spellings[_plain(name)]) for name in lone if _plain(name) in spellings]


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold())) or name
