"""The syntax that DOT and dagitty share: blocks of nodes, chains of edges, and attributes.

pydot reads only DOT, and takes seconds for a thousand edges. An LALR parser does not backtrack.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken

from copulanet.tables.text_file import TextFile

_GRAMMAR = r"""
start: HEADER [name] block
block: "{" (statement | setting)* "}"
setting: name "=" name
statement: end (ARROW end)* attributes
?end: nodes | subgraph
nodes: node ("," node)*
node: name (":" name)*
attributes: ("[" (attribute ","?)* "]")*
attribute: name ["=" name]
quoted: STRING ("+" STRING)*

// Typographic quotes, dashes and arrows are mistakes, and so is a hyphen inside a bare name.
BARE: /(?<![\w.])-?([\d.]+[eE][-+]\d+|([\w.]|[^\x00-\x7f\s\u2010-\u201f\u2190-\u21ff])+)/
%ignore /[\s;]+/
%ignore /(\/\/|#)[^\n]*/
%ignore /\/\*[\s\S]*?\*\//
"""
COMMENTS = r"(?:\s|(?://|#).*|/\*[\s\S]*?\*/)*+"


class Link(NamedTuple):
    """An edge as it is written."""

    left: str
    arrow: str
    right: str
    attributes: dict[str, str]
    line: int


@dataclass(frozen=True)
class Document:
    header: str
    nodes: dict[str, dict[str, str]] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)


@dataclass(frozen=True)
class Dialect:
    """`grammar` defines HEADER, ARROW, STRING, name and subgraph. `escape` is what strings drop."""

    title: str
    grammar: str
    escape: str
    keywords: tuple[str, ...]  # Bare names that set the defaults of their kind, and are no node.

    def parse(self, file: TextFile, text: str) -> Document:
        try:
            header, _, block = _parser(self).parse(text).children
        except UnexpectedInput as error:
            if isinstance(error, UnexpectedToken) and error.token.type == "$END":
                raise file.error(error.line, 'the graph has no closing "}".') from None
            rest = text[error.pos_in_stream :].partition("\n")[0]
            raise file.error(
                error.line,
                f"this is not {self.title} from {rest[:30]!r} on. Put each name in straight "
                "double quotes, and check the arrows and brackets.",
            ) from None
        document = Document(str(header).lower())
        list(_run(block, {}, document, self))  # type: ignore[arg-type]
        return document


class _Statement(NamedTuple):
    """Each end is a list of names, or a block: a tuple of statements."""

    ends: list[Any]
    arrows: list[Token]
    attributes: dict[str, str]


def _run(
    block: tuple[_Statement, ...], defaults: dict[str, str], document: Document, dialect: Dialect
) -> Iterator[str]:
    """Add a block to the document, and give its nodes. Edges' `defaults` last until it ends."""
    for ends, arrows, attributes in block:
        first = ends[0][0] if ends[0] and not arrows else None
        if isinstance(first, Token) and first.lower() in dialect.keywords:
            defaults = defaults | attributes if first.lower() == "edge" else defaults
            continue
        groups = []
        for end in ends:
            names = _run(end, defaults, document, dialect) if isinstance(end, tuple) else end
            groups.append(list(dict.fromkeys(map(str, names))))
            for name in groups[-1]:
                document.nodes.setdefault(name, {}).update({} if arrows else attributes)
                yield name
        for left, arrow, right in zip(groups, arrows, groups[1:], strict=False):
            document.links.extend(
                Link(a, str(arrow), b, defaults | attributes, arrow.line or 1)
                for a, b in product(left, right)
            )


class _Builder(Transformer[Token, Any]):
    def __init__(self, dialect: Dialect) -> None:
        self._escape = re.compile(dialect.escape)

    def block(self, parts: list[_Statement | None]) -> tuple[_Statement, ...]:
        return tuple(filter(None, parts))

    def setting(self, _: list[str]) -> None:
        return None

    def statement(self, parts: list[Any]) -> _Statement:
        return _Statement(parts[:-1:2], parts[1:-1:2], parts[-1])

    def subgraph(self, parts: list[Any]) -> tuple[_Statement, ...]:
        return parts[-1]

    def node(self, name_and_ports: list[str]) -> str:
        return name_and_ports[0]

    def quoted(self, strings: list[str]) -> str:
        return "".join(self._escape.sub(r"\1", string[1:-1]) for string in strings)

    def html(self, strings: list[str]) -> str:
        return strings[0][1:-1]

    def attributes(self, pairs: list[list[str]]) -> dict[str, str]:
        return {str(name): str(value or "") for name, value in pairs}

    nodes = attribute = list


@cache
def _parser(dialect: Dialect) -> Lark:
    return Lark(_GRAMMAR + dialect.grammar, parser="lalr", transformer=_Builder(dialect))


def attribute_list(attributes: Mapping[str, object]) -> str:
    """As both languages write it. Without quotes, neither takes 1e-05 for one number."""
    pairs = ", ".join(f'{name}="{value}"' for name, value in attributes.items())
    return f" [{pairs}]" if pairs else ""


def in_quotes(name: str) -> str:
    """Only a quote is escaped. In both languages, two backslashes stay two."""
    return '"' + name.replace('"', r"\"") + '"'
