"""The model code of dagitty, on the web and in R. A class is a `pdag`, with `--` if undirected."""

import re

import networkx as nx

from copulanet.errors import InputError
from copulanet.graphs.formats.edges import OTHER_MARKS, Edge, graph_in_file, has_kinds, list_edges
from copulanet.graphs.formats.statements import COMMENTS, Dialect, Link, attribute_list, in_quotes
from copulanet.tables.text_file import TextFile

_OPENING = re.compile(rf"{COMMENTS}(p?dag|mag|pag)\b\s*\w*\s*{{", re.I)
# dagitty also takes edges with nothing around them. The title of an edge list may look like one.
_BARE_EDGE = rf'(?![\s\S]*\bsource\b){COMMENTS}("[^"]*"|[\w. ]+)\s*(->|<-|--)'
SIGNATURE = re.compile(f"{_OPENING.pattern}|{_BARE_EDGE}", re.I)

_DAGITTY = Dialect(
    "dagitty's syntax",
    r"""
HEADER: /(p?dag|mag|pag)\b/i
ARROW: /<->|[<@]-@|@-[->]|--@|->|<-|--/
STRING: /"([\\]"|[^"\n])*+"/
?name: BARE | quoted
subgraph: block
""",
    escape=r'()\\(?=")',
    keywords=("graph",),
)


def read(file: TextFile) -> nx.DiGraph:
    text = file.read()
    is_enclosed = _OPENING.match(text)
    document = _DAGITTY.parse(file, text if is_enclosed else f"dag {{{text}\n}}")
    edges = [_edge(file, link) for link in document.links]
    graph = graph_in_file(file, document.nodes, edges, kinds=document.header != "dag")
    if not is_enclosed and (stray := next(nx.isolates(graph), None)):
        raise InputError(
            f'{file.path}: "{stray}" is in no edge. If it is part of a name, put that in double '
            'quotes. If not, put the whole graph inside "dag { }".'
        )
    return graph


def _edge(file: TextFile, link: Link) -> Edge:
    left, arrow, right, attributes, line = link
    if arrow not in ("->", "<-", "--"):
        raise file.error(line, f'"{left}" {arrow} "{right}" {OTHER_MARKS}')
    ends = (right, left) if arrow == "<-" else (left, right)
    return Edge(*ends, arrow != "--", attributes)


def respell(name: str) -> str:
    """The nearest name that the format can hold."""
    return f"{name}_" if name in ("graph", "node") else re.sub(r"[\t\n\x7f]|\\\Z", "_", name)


def write(graph: nx.DiGraph) -> str:
    is_class = has_kinds(graph)
    lines = ["pdag {" if is_class else "dag {", *map(_identifier, graph)]
    for source, target, directed, measures in list_edges(graph):
        edge = f"{_identifier(source)} {'->' if directed else '--'} {_identifier(target)}"
        # pgmpy reads a `dag` too, but not if its edges have attributes.
        lines.append(edge + attribute_list(measures if is_class else {}))
    return "\n".join([*lines, "}\n"])


def _identifier(name: str) -> str:
    is_plain = re.fullmatch(r"[\w.]+", name, re.ASCII) and name.lower() != "graph"
    return name if is_plain else in_quotes(name)
