"""Cuts a question into tokens. Every word ends up in one, so nothing is dropped unnoticed."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from typing import Any

from advisor.language.currencies import PAIR, find_currencies
from advisor.language.figures import COUNT, count_value, find_figures
from advisor.language.periods import find_spans
from advisor.language.text import fold, words

_VOCABULARY = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))
_FILLER = frozenset(_VOCABULARY.pop("filler").split())
_PHRASES = [
    (kind, name, words(pattern))
    for kind, entries in _VOCABULARY.items()
    for name, patterns in entries.items()
    for pattern in patterns
]
_QUOTES = (
    r"preg(?:ao|oes)|sess(?:ao|oes)|dias? ut(?:il|eis)|fechamentos|cotacoes|trading days?|sessions?"
)
_SIDE = r"antes|depois|apos|seguintes?|anterior(?:es)?|posteriores|before|after"
_LAST_QUOTES = words(
    rf"(?:ultim[oa]s|last|past) (?P<count>{COUNT}) (?:{_QUOTES})",
    rf"(?P<count2>{COUNT}) ultim[oa]s (?:{_QUOTES})",
)
_WINDOW = words(
    rf"(?:em )?(?P<count>{COUNT}) (?:primeir[oa]s )?(?:{_QUOTES}|dias?(?= (?:{_SIDE}))|days?(?= (?:{_SIDE}))|(?={_SIDE})\w+)",
    r"(?:pregao|dia|sessao)(?: util)? (?:seguinte|anterior|depois|apos)|primeiro pregao|next (?:trading )?day|day after",
    r"(?P<week>(?:na|uma) semana (?:seguinte|anterior|antes|depois|apos))",
)


@dataclass(eq=False)
class Token:
    kind: str
    value: Any
    start: int
    end: int
    text: str = ""
    used: bool = False


def scan(question: str, today: date) -> list[Token]:
    """Tokens in order. Where readings overlap the longest wins, then the first found."""
    text = fold(question)
    taken = [False] * len(text)
    tokens = []
    for token in sorted(_candidates(text, today), key=lambda token: token.start - token.end):
        if not any(taken[token.start : token.end]):
            taken[token.start : token.end] = [True] * (token.end - token.start)
            token.text = question[token.start : token.end].strip()
            tokens.append(token)
    return sorted((token for token in tokens if token.kind != "filler"), key=lambda t: t.start)


def _candidates(text: str, today: date) -> Iterator[Token]:
    for match in PAIR.finditer(text):
        yield Token("pair", f"{match['base']}/{match['quote']}".upper(), *match.span())
    for match in _LAST_QUOTES.finditer(text):
        yield Token("last_quotes", count_value(match["count"] or match["count2"]), *match.span())
    for match in _WINDOW.finditer(text):
        length = count_value(match["count"]) if match["count"] else 5 if match["week"] else 1
        yield Token("window", length, *match.span())
    for span in find_spans(text, today):
        yield Token("span", span, span.start, span.end)
    for match in re.finditer(r"\b\d\d?(?:/\d\d?/\d{2,4}| de \w+ de \d{4})\b", text):
        yield Token("bad_date", None, *match.span())
    for kind, name, pattern in _PHRASES:
        for match in pattern.finditer(text):
            yield Token(kind, name, *match.span())
    for mention in find_currencies(text):
        yield Token("currency", mention, mention.start, mention.end)
    for figure in find_figures(text):
        yield Token("figure", figure, figure.start, figure.end)
    for match in re.finditer(r"[,;?!\n]|\.(?= )|\b(?:e|and)\b", text):
        yield Token("break", None, *match.span())
    for match in re.finditer(r"\w+", text):
        yield Token("filler" if match[0] in _FILLER else "word", match[0], *match.span())
