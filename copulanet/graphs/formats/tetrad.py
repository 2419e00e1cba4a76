"""The text format of Tetrad, which causal-learn shares.

Graph Nodes:
a;b;c

Graph Edges:
1. a --> b
2. b --- c [no edge]:0.25;[edge]:0.75
"""

import re
from collections.abc import Collection, Iterator

import networkx as nx

from copulanet.graphs.formats.edges import OTHER_MARKS, Edge, graph_in_file, list_edges
from copulanet.tables.text_file import TextFile

SIGNATURE = re.compile(r"(.*\n){0,20}?\s*Graph Nodes:", re.I)

_HEADING = re.compile(r"(Graph Nodes|Graph Edges|Graph[\w ]* Attributes|\w+ [Tt]riples.*):", re.I)
_EDGE = re.compile(r"(?:\d+\.\s+)?(.+?)\s+([<o-]-[>o-]|\.\.\.)\s+(.+)")
_CONFIDENCE = re.compile(r"\[edge\]:([\d.,eE-]+)")
_BRACKETED = re.compile(r"\((.*)\)|\[(.*)\]")  # A latent variable, or one that selects the rows.


def read(file: TextFile) -> nx.DiGraph:
    nodes: dict[str, dict[str, str]] = {}
    edges: list[Edge] = []
    for section, number, line in _lines(file.read()):
        if section == "graph nodes":
            if _EDGE.fullmatch(line):
                raise file.error(number, 'the line "Graph Edges:" must come before the edges.')
            names = map(str.strip, line.split(";" if ";" in line else ","))
            nodes |= {name[1:-1] if _BRACKETED.fullmatch(name) else name: {} for name in names}
            nodes.pop("", None)
        elif section == "graph edges":
            edges += _edges(file, number, line, nodes)
    return graph_in_file(file, nodes, edges)


def _lines(text: str) -> Iterator[tuple[str, int, str]]:
    """Each line that holds anything, with its section and its number."""
    section = ""
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if heading := _HEADING.match(line):
            section, line = heading[1].lower(), line[heading.end() :].strip()
        if line:
            yield section, number, line


def _edges(file: TextFile, number: int, line: str, nodes: Collection[str]) -> Iterator[Edge]:
    if not (parts := _EDGE.fullmatch(line)):
        raise file.error(number, 'this is no edge. Write one as "1. a --> b" or "1. a --- b".')
    left, mark, right = parts.groups()
    # Tetrad adds words after the second name, and causal-learn lets a name have spaces.
    starts = [right[: word.end()] for word in re.finditer(r"\S+", right)]
    right = next((name for name in reversed(starts) if name in nodes), right)
    for name in left, right:
        if name not in nodes:
            raise file.error(number, f'"{name}" is not under "Graph Nodes:". Add it there.')
    if mark == "...":  # Some resamples had an edge here, but the graph has none.
        return
    if mark not in ("-->", "<--", "---"):
        raise file.error(number, f'"{left}" {mark} "{right}" {OTHER_MARKS}')
    ends, share = (right, left) if mark == "<--" else (left, right), _CONFIDENCE.search(line)
    yield Edge(*ends, mark != "---", {"confidence": share and share[1]})


def respell(name: str) -> str:
    """The nearest name that the format can hold."""
    name = re.sub(r"[\s,;]", "_", name)
    return f"{name}_" if _BRACKETED.fullmatch(name) or name == "Nodes:" else name


def write(graph: nx.DiGraph) -> str:
    lines = ["Graph Nodes:", ";".join(graph), "", "Graph Edges:"]
    for number, (source, target, directed, measures) in enumerate(list_edges(graph), start=1):
        line = f"{number}. {source} {'-->' if directed else '---'} {target}"
        if (share := measures.get("confidence")) is not None:
            line += f" [no edge]:{1 - share:.4f};[edge]:{share:.4f}"
        lines.append(line)
    return "\n".join(lines) + "\n"
