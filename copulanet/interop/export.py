"""Writing a result's graph in another tool's format."""

import re
import unicodedata
from collections.abc import Callable, Hashable
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import networkx as nx

from copulanet.errors import InputError, quoted, unknown_name
from copulanet.estimators.results import Result, as_graph
from copulanet.graphs.formats import dagitty, dot, graphml, matrix, tetrad
from copulanet.report.text import CONTROL
from copulanet.tables.writing import replacing

# No text format is sure to keep these, and none has a name of no letters.
_UNPRINTABLE = re.compile(rf"{CONTROL}|\A\Z")


class Format(NamedTuple):
    """`spell` gets a graph whose names are text, and which `respell` leaves as they are."""

    suffixes: tuple[str, ...]
    spell: Callable[[nx.DiGraph], str] | None  # A matrix is too large to hold as one text.
    respell: Callable[[str], str] = str


def _picture(graph: nx.DiGraph) -> str:
    from copulanet.report.svg import to_svg  # It loads Graphviz.

    return to_svg(graph)


FORMATS = {
    "dot": Format((".dot", ".gv"), dot.write, dot.respell),
    "graphml": Format((".graphml",), graphml.write),
    "tetrad": Format((".txt", ".tetrad"), tetrad.write, tetrad.respell),
    "dagitty": Format((".dagitty",), dagitty.write, dagitty.respell),
    "matrix": Format((".csv", ".tsv"), None, matrix.respell),
    "svg": Format((".svg",), _picture),
}


def write_graph(
    graph: Result,
    path: str | PathLike[str],
    format: str | None = None,
    *,
    dag: bool = False,
    rename: bool = False,
) -> dict[Hashable, str]:
    """Write a graph for another tool, with its isolated nodes and undirected edges.

    Parameters
    ----------
    graph
        A fitted estimator, a networkx graph, a table of edges, or a path as for `read_graph`.
    path
        The file, which is written whole or not at all.
    format
        dot, graphml, tetrad, dagitty, matrix or svg. By default, the suffix of `path` says.
    dag
        Whether to write one DAG of the class: for a learner or a model, its `dag_`.
    rename
        Whether a name that the format cannot hold gets underscores. Otherwise it is an error.

    Returns
    -------
    The new name of each variable that was renamed.
    """
    path = Path(path).expanduser()
    format, graph = choose_format(path, format), as_graph(graph, dag=dag)
    if not graph:
        raise InputError("The graph has no variables, so there is nothing to write.")
    names = {node: FORMATS[format].respell(_UNPRINTABLE.sub("_", str(node))) for node in graph}
    renamed = {node: name for node, name in names.items() if name != str(node)}
    if renamed and not rename:
        raise InputError(
            f"The {format} format cannot hold the name {quoted(renamed, most=3)}. Pass --rename "
            f"(rename=True in Python) to write {quoted(renamed.values(), most=3)}, or choose "
            "another format."
        )
    _check_distinct(names)
    graph = nx.relabel_nodes(graph, names)
    with replacing(path) as draft:
        if spell := FORMATS[format].spell:
            draft.write_bytes(spell(graph).encode())
        else:
            matrix.write(graph, draft)
    return renamed


def choose_format(path: Path, format: str | None) -> str:
    """The format that was asked for, or else the one that the file's suffix stands for."""
    if format is None:
        for name, each in FORMATS.items():
            if path.suffix.lower() in each.suffixes:
                return name
        suffixes = ", ".join(each.suffixes[0] for each in FORMATS.values())
        raise InputError(
            f"The name {path.name} does not say which format to write. End it in one of "
            f"{suffixes}, or pass --format."
        )
    if format.lower() not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    return format.lower()


def _check_distinct(names: dict[Hashable, str]) -> None:
    owners: dict[str, Hashable] = {}
    for node, name in names.items():
        if (owner := owners.setdefault(unicodedata.normalize("NFC", name), node)) != node:
            raise InputError(f'{owner!r} and {node!r} would both be written "{name}". Rename one.')
