"""The manual's pages, read as Markdown."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [
    path.relative_to(ROOT).as_posix()
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
]


@dataclass(frozen=True)
class Block:
    language: str
    code: str
    line: int  # Of its opening fence.


def blocks(page):
    return [
        Block(token.info, token.content, token.map[0] + 1)
        for token in _tokens(page)
        if token.type == "fence" and token.info
    ]


def links(page):
    """The addresses of its links and pictures."""
    inline = [child for token in _tokens(page) for child in token.children or ()]
    return [address for each in inline if (address := each.attrGet("href") or each.attrGet("src"))]


def anchors(page):
    """Those that GitHub gives its headings."""
    tokens = _tokens(page)
    titles = [tokens[i + 1].content for i, each in enumerate(tokens) if each.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def _tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text(encoding="utf-8"))
