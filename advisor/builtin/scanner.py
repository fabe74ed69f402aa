"""Cuts a question into tokens. Every word ends up in one, so nothing is dropped unnoticed."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from typing import Any, NamedTuple

from advisor.language.currencies import CODES, PAIR, find_currencies
from advisor.language.figures import COUNT, count_value, find_figures
from advisor.language.periods import MONTHS, UNIT, find_spans
from advisor.language.text import fold, words

_VOCABULARY = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))
_FILLER = frozenset(_VOCABULARY.pop("filler").split())
CUES = {name: words(*patterns) for name, patterns in _VOCABULARY.pop("cue").items()}
_PHRASES = [
    (kind, name, words(pattern))
    for kind, entries in _VOCABULARY.items()
    for name, patterns in entries.items()
    for pattern in patterns
]
_QUOTES = (
    r"preg(?:ao|oes)|sess(?:ao|oes)|dias? ut(?:il|eis)|fechamentos|cotacoes|periodos"
    r"|(?:trading|business) days?|sessions?"
)
_SIDE = r"antes|depois|apos|seguintes|anteriores|posteriores|before|after"
_LAST_QUOTES = [
    words(rf"(?:ultim[oa]s|last|past) (?P<count>{COUNT}) (?:{_QUOTES})"),
    words(rf"(?P<count>{COUNT}) ultim[oa]s (?:{_QUOTES})"),
]
_LENGTH = words(rf"(?P<count>{COUNT})[ -]?(?:primeir[oa]s )?(?:{_QUOTES}|{UNIT}|(?={_SIDE})\w+)")
_NEXT = words(
    r"(?:pregao|dia|sessao|(?P<unit>semana|mes))(?: util)? (?:seguinte|anterior|depois|apos)",
    r"primeiro pregao|next (?:trading )?day|day after",
)
# "Médias 5/10" is no date.
_TWO_AVERAGES = re.compile(
    r"(?:medias|simples|moveis|[se]mas?|cruzamento) (?:de )?(\d+ ?[/x×] ?\d+)\b"
)
_LENGTH_FOLLOWS = re.compile(
    r"(?:medias|simples|move(?:l|is)|[se]mas?|mm[se]?|rsi|ifr|cruzamento) "
    r"(?:de )?(?:\d+ ?[e/x] ?)?$"
)
_BACK_REFERENCE = re.compile(r"[nd](?:[oa]|ess[ea]) (?:ano|mes|trimestre|semestre)")
_DATE_SHAPE = words(rf"\d\d?(?:/\d\d?/\d{{2,4}}| de (?:{'|'.join(MONTHS)})(?: de \d{{4}})?)")
_CODE = "|".join(CODES).lower()
_UNKNOWN_PAIR = words(rf"(?:{_CODE})/[a-z]{{3}}|[a-z]{{3}}/(?:{_CODE})")


class Length(NamedTuple):
    size: int
    unit: str | None
    """None for quotes."""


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
    known = sorted(_phrases(text, today), key=lambda token: token.start - token.end)
    taken = [False] * len(text)
    tokens = []
    for token in [*known, *_leftovers(text)]:
        if not any(taken[token.start : token.end]):
            taken[token.start : token.end] = [True] * (token.end - token.start)
            token.text = question[token.start : token.end].strip()
            tokens.append(token)
    return sorted(tokens, key=lambda token: token.start)


def _phrases(text: str, today: date) -> Iterator[Token]:
    for match in PAIR.finditer(text):
        yield Token("pair", f"{match['base']}/{match['quote']}".upper(), *match.span())
    for match in _UNKNOWN_PAIR.finditer(text):
        yield Token("refusal", "unknown_asset", *match.span())
    for match in _TWO_AVERAGES.finditer(text):
        yield Token("lengths", [int(n) for n in re.findall(r"\d+", match[1])], *match.span(1))
    spans = find_spans(text, today)
    for index, span in enumerate(spans):
        # In "o euro em 2022: a variação no ano", the year is 2022.
        refers_back = _BACK_REFERENCE.fullmatch(text, span.start, span.end) and any(
            earlier.grain == "calendar" and not earlier.is_relative for earlier in spans[:index]
        )
        yield Token("remark" if refers_back else "span", span, span.start, span.end)
    yield from _counts(text)
    for match in _DATE_SHAPE.finditer(text):
        yield Token("bad_date", None, *match.span())
    for kind, name, pattern in _PHRASES:
        for match in pattern.finditer(text):
            yield Token(kind, name, *match.span())
    for mention in find_currencies(text):
        yield Token("currency", mention, mention.start, mention.end)
    for figure in find_figures(text):
        # The 25 of "1T25 euro" is no amount.
        if any(span.start < figure.start < span.end for span in spans):
            continue
        # In "SMA 50 dólar" the number is a length, not an amount.
        digits = re.match(r"\d+(?= [a-z])", text[figure.start : figure.end])
        if digits and figure.unit in CODES and _LENGTH_FOLLOWS.search(text, 0, figure.start):
            yield Token("lengths", [int(digits[0])], figure.start, figure.start + digits.end())
            continue
        is_usable = figure.readings and not (figure.sign < 0 and figure.unit in CODES)
        yield Token("figure" if is_usable else "bad_number", figure, figure.start, figure.end)


def _counts(text: str) -> Iterator[Token]:
    for pattern in (*_LAST_QUOTES, _LENGTH):
        for match in pattern.finditer(text):
            with suppress(ValueError):
                length = Length(count_value(match["count"]), match.groupdict().get("unit"))
                yield Token("length" if pattern is _LENGTH else "latest", length, *match.span())
    for match in _NEXT.finditer(text):
        yield Token("next", Length(1, match["unit"]), *match.span())


def _leftovers(text: str) -> Iterator[Token]:
    for match in re.finditer(r"[,;?!\n]|\.(?= )|\b(?:e|and)\b", text):
        yield Token("break", None, *match.span())
    for match in re.finditer(r"[^\W\d_]+", text):
        if match[0] not in _FILLER:
            yield Token("word", match[0], *match.span())
