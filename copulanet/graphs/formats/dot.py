"""Graphviz's DOT. An undirected edge has `dir=none`."""

import re

import networkx as nx

from copulanet.graphs.formats.edges import OTHER_MARKS, Edge, graph_in_file, has_kinds, list_edges
from copulanet.graphs.formats.statements import COMMENTS, Dialect, Link, attribute_list, in_quotes
from copulanet.tables.text_file import TextFile

SIGNATURE = re.compile(rf'{COMMENTS}(strict\s+)?(di)?graph\b\s*("[^"]*"|\w+)?{COMMENTS}{{', re.I)

# A quoted name cannot have an odd run of backslashes before a quote or the end of a line. Such a
# name goes in angle brackets, so it cannot have those too.
_LONE_BACKSLASH = r'(?<!\\)(\\\\)*\\("|\n|\Z)'

_DOT = Dialect(
    "DOT",
    r"""
HEADER: /(strict\s+)?(di)?graph\b/i
ARROW: "->" | "--"
STRING: /"([^"\\]|\\[\s\S])*"/
HTML: /<([^<>]|<[^<>]*>)*>/
SUBGRAPH.2: /subgraph\b/i
?name: BARE | quoted | HTML -> html
subgraph: (SUBGRAPH name?)? block
""",
    escape=r'(\\\\)|\\\n|\\(?=")',
    keywords=("graph", "node", "edge"),
)


def read(file: TextFile) -> nx.DiGraph:
    document = _DOT.parse(file, file.read())
    # Invisible edges only steer the layout.
    drawn = (link for link in document.links if "invis" not in link.attributes.get("style", ""))
    return graph_in_file(file, document.nodes, [_edge(file, link) for link in drawn])


def _edge(file: TextFile, link: Link) -> Edge:
    """An edge is what Graphviz would draw. Tetrad and causal-learn say it all in the marks."""
    left, arrow, right, attributes, line = link
    direction = attributes.get("dir") or ("forward" if arrow == "->" else "none")
    head, tail = (
        (attributes.get(end) or "normal") if direction in (towards, "both") else "none"
        for end, towards in (("arrowhead", "forward"), ("arrowtail", "back"))
    )
    if direction not in ("forward", "back", "both", "none"):
        raise file.error(line, f'dir is "{direction}". Write forward, back or none.')
    if "none" not in (head, tail) or "odot" in (head, tail):
        raise file.error(line, f'the edge of "{left}" and "{right}" {OTHER_MARKS}')
    ends = (left, right) if tail == "none" else (right, left)
    return Edge(*ends, head != tail, attributes)


def respell(name: str) -> str:
    """The nearest name that the format can hold."""
    return re.sub("[<>]", "_", name) if re.search(_LONE_BACKSLASH, name) else name


def write(graph: nx.DiGraph) -> str:
    names = {name: _identifier(name) for name in graph}
    lines = [names[name] + attribute_list(_label(name)) for name in graph]
    kinds = has_kinds(graph)
    for edge in list_edges(graph):
        attributes: dict[str, object] = {} if edge.directed else {"dir": "none"}
        attributes |= {"kind": edge.kind} if kinds else {}
        attributes |= edge.attributes
        lines.append(f"{names[edge.source]} -> {names[edge.target]}{attribute_list(attributes)}")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _identifier(name: str) -> str:
    return f"<{name}>" if re.search(_LONE_BACKSLASH, name) else in_quotes(name)


def _label(name: str) -> dict[str, object]:
    """Left to draw a name, Graphviz would act on its backslashes and entities, and a leading %."""
    if not re.search(r"[\\&]|^%", name):
        return {}
    return {"label": name.translate(str.maketrans({"\\": r"\\", '"': r"\"", "&": "&amp;"}))}
