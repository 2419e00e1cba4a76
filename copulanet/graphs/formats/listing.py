"""CSV with a row for each edge: `source`, `target`, and maybe `kind` or a ranking's `weight`."""

from collections.abc import Iterator
from itertools import zip_longest
from math import isfinite

import networkx as nx
import pandas as pd

from copulanet.errors import InputError
from copulanet.graphs.formats.edges import Edge, as_number, join_edges
from copulanet.tables.cells import tidy
from copulanet.tables.layout import Row, read_rows
from copulanet.tables.text_file import TextFile

ENDS = {"source", "target"}


def read(file: TextFile, zero_is_absent: bool = False) -> nx.DiGraph:
    """DREAM's gold standards also list the links that are absent, with a `weight` of 0."""
    names, rows = _find_header(file)
    nodes, edges = list[str](), []
    for line, cells in _edges(file, names, rows):
        kind = cells.get("kind", "directed").lower()
        if kind not in ("directed", "undirected"):
            raise file.error(line, f'the kind is "{kind}". Write directed or undirected.')
        nodes += (ends := (cells["source"], cells["target"]))
        if not (zero_is_absent and as_number(cells.get("weight")) == 0):
            edges.append(Edge(*ends, kind == "directed", cells))
    return join_edges(nodes, edges, kinds="kind" in names)


def read_ranking(file: TextFile) -> pd.DataFrame | None:
    """The links of a list that has the column `weight` and no `kind`. Other lists are graphs."""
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


def column_names(header: Row) -> list[str]:
    return [tidy(cell).lower() for cell in header.cells]


def _find_header(file: TextFile) -> tuple[list[str], Iterator[Row]]:
    """The names of the columns, and the rows below them."""
    rows = read_rows(file)
    for header in rows:
        if ENDS.issubset(names := column_names(header)):
            return names, rows
    raise InputError(
        f'{file.path} has no header with the columns "source" and "target". Nor is it a matrix '
        'with names, or a graph in DOT, GraphML, dagitty ("dag {") or Tetrad ("Graph Nodes:").'
    )


def _edges(
    file: TextFile, names: list[str], rows: Iterator[Row]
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
