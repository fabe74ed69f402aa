"""Reads a draft into blocks of references and commentary.

Nothing of a draft is delivered as it came: `rendering.py` writes the blocks out anew, escaped. So
no Markdown parser can see in an answer what the gates did not.
"""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

_REFERENCE = re.compile(r"\{\{ ?(\w+\.\w+) ?\}\}")
_HEADING = re.compile(r"#{1,6} |(?=\*\*[^*{]+\*\*:?$)")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,2}[.)]) ")
_EMPHASIS = re.compile(r"[*_`]")

Kind = Literal["paragraph", "heading", "item"]


@dataclass(frozen=True)
class Reference:
    id: str


@dataclass(frozen=True)
class Block:
    kind: Kind
    pieces: list[Reference | str]
    """A string is commentary, as plain text."""


def read_blocks(draft: str) -> list[Block]:
    found: list[tuple[Kind, list[str]]] = []
    is_open = False
    for spaced in unicodedata.normalize("NFC", draft).splitlines():
        line = " ".join(spaced.split())
        if mark := _HEADING.match(line) or _ITEM.match(line):
            found.append(("heading" if mark.re is _HEADING else "item", [line[mark.end() :]]))
        elif line and is_open:
            found[-1][1].append(line)
        elif line:
            found.append(("paragraph", [line]))
        is_open = bool(line) and found[-1][0] != "heading"
    blocks = (Block(kind, _pieces(" ".join(lines))) for kind, lines in found)
    return [block for block in blocks if block.pieces]


def commentary(blocks: list[Block]) -> list[str]:
    return [piece for block in blocks for piece in block.pieces if isinstance(piece, str)]


def without_commentary(blocks: list[Block]) -> list[Block]:
    return [Block(b.kind, [p for p in b.pieces if isinstance(p, Reference)]) for b in blocks]


def _pieces(text: str) -> list[Reference | str]:
    pieces: list[Reference | str] = []
    for place, part in enumerate(_REFERENCE.split(text)):
        if place % 2:
            pieces.append(Reference(part))
            continue
        words = " ".join(_EMPHASIS.sub("", part).split())
        # A statement brings its own full stop, and a leading dash would open a list.
        words = words.removeprefix(".").strip() if place else words.lstrip("-–— ")
        pieces += [words] * bool(words)
    return pieces
