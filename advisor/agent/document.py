"""Markdown as a reader sees it: sentences, table cells and links."""

import re
import unicodedata
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# Let even a `javascript:` link parse as a link, so that the gate sees it.
_PARSER.validateLink = lambda url: True  # type: ignore[method-assign]
_SENTENCE_END = re.compile(r"(?:(?<=[.!?…])|(?<=[.!?…][\"”]))\s+(?=[\"“(]?[A-ZÀ-Ý])|\n")
_BREAKS = {"softbreak": " ", "hardbreak": "\n"}
_LINE_END = re.compile(r"\r\n?|\n")
_SPACES = re.compile(r"[^\S\n]+")
# The parser drops what is nested deeper than its limit.
_MAX_DEPTH = _PARSER.options["maxNesting"] - 2
# A row's labels come first; reading every cell against all the others would be quadratic.
_LABEL_CELLS = 6


@dataclass(frozen=True)
class Passage:
    """A sentence, or a table's cell."""

    text: str
    header: str = ""
    """A cell's column header."""
    row: str = ""
    """The other cells of its row."""
    is_heading: bool = False


@dataclass
class Document:
    passages: list[Passage] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    has_markup: bool = False
    """Holds HTML, an image or deep nesting, which could show what the text doesn't."""


def parse(markdown: str) -> Document:
    document, lines = Document(), _LINE_END.split(markdown)
    header: list[str] = []
    row: list[str] | None = None
    line = previous = ""
    for token in _PARSER.parse(markdown):
        _note_markup(token, document)
        if token.type == "tr_open" and token.map:
            row, line = [], lines[token.map[0]]
        elif token.type == "tr_close" and row is not None:
            document.passages += _cells(row, header) + _overflow(line, len(row))
            header, row = header or row, None
        elif token.type == "table_close":
            header = []
        elif token.type == "inline" and row is not None:
            row.append(_text(token))
        elif token.type in ("inline", "fence", "code_block"):
            sentences = filter(None, map(str.strip, _SENTENCE_END.split(_text(token))))
            is_heading = previous == "heading_open"
            document.passages += [Passage(text, is_heading=is_heading) for text in sentences]
        previous = token.type
    return document


def _note_markup(block: Token, document: Document) -> None:
    document.has_markup |= block.level > _MAX_DEPTH
    for token in [block, *(block.children or [])]:
        document.has_markup |= token.type in ("html_block", "html_inline", "image")
        if token.type == "link_open":
            document.links.append(str(token.attrs["href"]))
            document.has_markup |= "title" in token.attrs


def _cells(row: list[str], header: list[str]) -> list[Passage]:
    if not header:
        return [Passage(text) for text in row if text]
    labels = row[:_LABEL_CELLS]
    return [
        Passage(text, title, " | ".join(labels[:column] + labels[column + 1 :]))
        for column, (text, title) in enumerate(zip(row, header, strict=False))
        if text
    ]


def _overflow(line: str, columns: int) -> list[Passage]:
    """Cells past the header's width, which a page drops but plain text shows."""
    extra = escapedSplit(line.strip(" >").removeprefix("|"))[columns:]
    return [Passage(text.strip()) for text in extra if text.strip()]


def _text(token: Token) -> str:
    parts = (_BREAKS.get(leaf.type, leaf.content) for leaf in token.children or [token])
    text = unicodedata.normalize("NFC", f"{token.info}\n{''.join(parts)}".lstrip())
    # Invisible characters could split a word or a number without the reader seeing it.
    visible = "".join(c for c in text if unicodedata.category(c) not in ("Cf", "Mn"))
    return _SPACES.sub(" ", visible)
