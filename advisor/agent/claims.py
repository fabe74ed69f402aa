"""Splits a passage into claims: each figure, with the stretch of text that speaks about it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from typing import Protocol, TypeVar

from advisor.agent.document import Passage
from advisor.language.currencies import SYMBOLS, find_currencies
from advisor.language.figures import Figure, Reading, find_figures
from advisor.language.periods import Span, find_spans
from advisor.language.text import fold, words
from advisor.models.fact import PERCENT, POINTS, TIMES

_NOT_A_FIGURE = re.compile(
    r"\d+(?:\.?º|[oa]\b|st\b|nd\b|rd\b|th\b)|\b\d\d?(?:h\d*|:\d\d)\b|\bdias? \d\d?\b(?![.,]\d)"
    r"|\b\d+(?:(?:,| e| a| ou) \d+)* (?:primeir.s |ultim.s )?(?:preg(?:ao|oes)|dias?|sess(?:ao|oes)"
    r"|semanas?|mes|meses|anos?|periodos|cotacoes|(?:trading )?days)\b"
    r"|\b(?:n?[oa]s) \d+ (?:seguintes|anteriores|posteriores|antes|depois)"
    r"|^\(?\d\d?[.)](?!\d)|(?<= )\(\d\)|\b[dt] ?[+-] ?\d+\b|covid-?19|\bg-?(?:7|10|20)\b|base 100\b"
)
_METHOD_TALK = words(
    r"[se]ma\d*|mm[se]?\d*|rsi\d*|ifr\d*|macd|bollinger|medias?|desvios?\S*|raiz|anualiz\w+"
)
_MULTIPLES = {
    words(r"dobr(?:ou|aram|ar|ando|ado|o)|duplic\w+|doubled"): (2, TIMES),
    words(r"triplic\w+|triplo|tripled"): (3, TIMES),
    words(r"quadruplic\w+|quadruplo"): (4, TIMES),
    words(r"quintuplic\w+|quintuplo"): (5, TIMES),
    words(r"(?:pela|a) metade(?! d[oa] (?:ano|mes|periodo|semana|janela)| de)|halved"): (
        0.5,
        TIMES,
    ),
    words(r"metade d[eo] (?:seu )?valor"): (50, PERCENT),
    words(r"um terco(?! d[oa] (?:ano|mes|periodo))"): (33, PERCENT),
    words(r"um quarto(?= d[eo])"): (25, PERCENT),
    words(r"um quinto(?= d[eo])"): (20, PERCENT),
}
_CLAUSE_BREAK = re.compile(
    r"[;:—]| [–-] |\b(?:e|mas|enquanto|porem|ja|contra|ante|frente|versus|vs|para|apos|depois de"
    r"|antes de(?= \w+r\b)|ate(?= \W*$)|a(?= \W*$)|and|but|while|to)\b|\(\W*$"
)


class Located(Protocol):
    @property
    def start(self) -> int: ...


L = TypeVar("L", bound=Located)


@dataclass(frozen=True)
class Claim:
    figure: Figure
    text: str
    """The folded passage. A cell's begins with its header and row."""
    start: int
    end: int
    """The stretch of `text` that belongs to this figure."""
    spans: list[Span]
    position: int
    count: int
    """This is figure `position` of the passage's `count`."""
    in_table: bool

    @property
    def lead(self) -> str:
        return self.text[self.start : self.figure.start]

    @property
    def trail(self) -> str:
        return self.text[self.figure.end : self.end]

    def own(self, mentions: Sequence[L]) -> list[L]:
        """Those of the passage's mentions that speak of this figure."""
        if "respectivamente" in self.text:
            return [mentions[self.position]] if len(mentions) == self.count else list(mentions)
        return [mention for mention in mentions if self.start <= mention.start < self.end]


def find_claims(passage: Passage, today: date, parameters: set[float]) -> list[Claim]:
    """`parameters` are the whole numbers of the methods, such as the 14 of RSI(14)."""
    context = ""
    if passage.header or passage.row:
        context = fold(f"{passage.row} | {passage.header} | ")
        for figure in _figures(context, find_spans(context, today), parameters):
            blank = " " * (figure.end - figure.start)
            context = context[: figure.start] + blank + context[figure.end :]
    text = context + fold(passage.text)
    spans = find_spans(text, today)
    # The words of a header must not make a cell's value pass for a parameter.
    figures = _figures(text, spans, set() if context and passage.text.isdigit() else parameters)
    figures = [figure for figure in figures if figure.start >= len(context)]
    if context:
        unit = _heading_unit(fold(passage.header)) or _heading_unit(context[: len(passage.row)])
        figures = [replace(figure, unit=figure.unit or unit) for figure in figures]
    cuts = [0, *(_cut(text, left, right, spans) for left, right in pairwise(figures)), len(text)]
    return [
        Claim(figure, text, cuts[n], cuts[n + 1], spans, n, len(figures), bool(context))
        for n, figure in enumerate(figures)
    ]


def _figures(text: str, spans: list[Span], parameters: set[float]) -> list[Figure]:
    exempt = [(s.start, s.end) for s in spans] + [m.span() for m in _NOT_A_FIGURE.finditer(text)]

    def is_figure(figure: Figure) -> bool:
        if figure.unit not in (None, TIMES):
            return True
        if any(
            start < figure.end <= end or (start <= figure.start < end - 1 and figure.unit)
            for start, end in exempt
        ):
            return False
        if figure.in_words and re.match(r"uma vez", text[figure.start :]):
            return False
        is_parameter = text[figure.start : figure.end].isdigit() and any(
            reading.value in parameters for reading in figure.readings
        )
        return not (is_parameter and _METHOD_TALK.search(text))

    found = [figure for figure in find_figures(text) if is_figure(figure)]
    for pattern, (value, unit) in _MULTIPLES.items():
        reading = Reading(value, 1 if value >= 1 else 0.1)
        found += [
            Figure(*m.span(), (reading,), unit, in_words=True) for m in pattern.finditer(text)
        ]
    return sorted(found, key=lambda figure: figure.start)


def _heading_unit(heading: str) -> str | None:
    if "p.p" in heading:
        return POINTS
    if "%" in heading:
        return PERCENT
    for word in re.findall(r"[a-z]*[$€£¥]|(?<=\()[a-z]{3}(?=\))", heading):
        if word in SYMBOLS:
            return SYMBOLS[word]
    named = [m for m in find_currencies(heading) if heading[: m.start].endswith("em ")]
    return named[0].code if named else None


def _cut(text: str, left: Figure, right: Figure, spans: list[Span]) -> int:
    """Where the words about one figure end and those about the next begin."""
    between = text[left.end : right.start]
    for match in _CLAUSE_BREAK.finditer(between):
        at = left.end + match.start()
        continues = match[0] == "apos" and not re.match(
            r"apos (?:ter |uma? |\w+r |alta|queda)", text[at:]
        )
        continues |= match[0] == "depois de" and not re.match(r"depois de \w+r\b", text[at:])
        if not continues and not any(span.start <= at < span.end for span in spans):
            return at
    commas = [left.end + match.start() for match in re.finditer(",", between)]
    if len(commas) > 1 and any(0 < span.start - commas[0] < 10 for span in spans):
        return commas[1]
    return commas[0] if commas else left.end
