"""Markdown as a reader sees it: sentences, table cells and links."""

import re
import unicodedata
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# Let even a `javascript:` link parse as a link, so that the gate sees it.
_PARSER.validateLink = lambda url: True  # type: ignore[method-assign]
_SENTENCE_END = re.compile(r"(?:(?<=[.!?…])|(?<=[.!?…][\"”]))\s+(?=[\"“(]?[A-ZÀ-Ý])|\n")


@dataclass(frozen=True)
class Passage:
    """A sentence, or a table's cell."""

    text: str
    header: str = ""
    """A cell's column header."""
    row: str = ""
    """The other cells of its row."""


@dataclass
class Document:
    passages: list[Passage] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    has_markup: bool = False
    """Holds HTML or an image, which could show what the text doesn't."""


def parse(markdown: str) -> Document:
    document = Document()
    for node in SyntaxTreeNode(_PARSER.parse(markdown)).walk():
        if node.type in ("html_block", "html_inline", "image"):
            document.has_markup = True
        elif node.type == "link":
            document.links.append(str(node.attrs["href"]))
            document.has_markup |= "title" in node.attrs
        elif node.type == "table":
            document.passages += _cells(node)
        elif node.type in ("paragraph", "heading", "fence", "code_block"):
            sentences = _SENTENCE_END.split(_text(node))
            document.passages += [Passage(text.strip()) for text in sentences if text.strip()]
    return document


def _cells(table: SyntaxTreeNode) -> list[Passage]:
    header, *rows = [[_text(c) for c in row.children] for row in table.walk() if row.type == "tr"]
    return [Passage(text) for text in header] + [
        Passage(text, header[column], " | ".join(row[:column] + row[column + 1 :]))
        for row in rows
        for column, text in enumerate(row)
    ]


def _text(node: SyntaxTreeNode) -> str:
    breaks = {"softbreak": " ", "hardbreak": "\n"}
    leaves = (leaf for leaf in node.walk() if leaf.token and not leaf.children)
    text = unicodedata.normalize("NFC", "".join(breaks.get(n.type, n.content) for n in leaves))
    # Invisible characters could split a word or a number without the reader seeing it.
    visible = "".join(c for c in text if unicodedata.category(c) not in ("Cf", "Mn"))
    return re.sub(r"[^\S\n]+", " ", visible)
