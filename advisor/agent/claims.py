"""Splits a passage into claims: each figure, with the stretch of text that speaks about it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Protocol, TypeVar

from advisor.agent.document import Passage
from advisor.language.currencies import SYMBOLS, find_currencies
from advisor.language.figures import Figure, Reading, find_figures, scale_in
from advisor.language.idioms import find_idioms
from advisor.language.periods import find_spans
from advisor.language.text import fold, words
from advisor.models.fact import PERCENT, POINTS, TIMES
from advisor.models.query import Span

_ORDINAL = r"\d+(?:\.?º|[oa]\b|st\b|nd\b|rd\b|th\b)"
_TIME_OR_DAY = r"\b\d\d?(?:h\d*|:\d\d)\b|\bdias? \d\d?\b(?![.,]\d)"
_LENGTH = (
    r"\b\d+(?:(?:,| e| a| ou) \d+){0,5} (?:primeir.s |ultim.s )?(?:preg(?:ao|oes)|dias?|semanas?"
    r"|sess(?:ao|oes)|mes|meses|anos?|periodos|cotacoes|observacoes|retornos|(?:trading )?days)\b"
    r"|\b(?:n?[oa]s) \d+ (?:seguintes|anteriores|posteriores|antes|depois)"
)
_LIST_NUMBER = r"^\(?\d\d?[.)](?!\d)|(?<= )\(\d\)|(?<=[;:] )\d\)"
_NAME = r"\b[dt] ?[+-] ?\d+\b|covid-?19|\bg-?(?:7|10|20)\b|base 100\b|s&p ?500|\{\{[^}]{0,80}"
_NOT_A_FIGURE = re.compile("|".join([_ORDINAL, _TIME_OR_DAY, _LENGTH, _LIST_NUMBER, _NAME]))
# A count looks like a length, but is a finding: "subiu em 160 pregões", "a maior em 22 anos".
_COUNT = re.compile(
    r"\b(?:em|por|durante) (\d+) (?:pregoes|sessoes)"
    r"|\b(\d+) \w+ (?:seguid|consecutiv|de alta|de queda)"
    r"|\b(?:maior|menor|pior|melhor) [\w ]{0,25}?\bem (\d+) (?:anos|meses|semanas)"
)
_METHOD_TALK = words(
    r"[se]ma\d*|mm[se]?\d*|rsi\d*|ifr\d*|macd|bollinger|medias?|desvios?\S*|raiz|anualiz\w+"
)
_IS_WORTH = re.compile(r" ?(?:=|(?:val|equival|cust|compr|correspond|era|estava|saia|passou a)\w*)")
_PER = re.compile(r"\b(?:cada|por) $")
_CONJUNCTION = r"e|mas|enquanto|porem|ja|contra|ante|frente|versus|vs|para|and|but|while|to"
# "Após cair" opens a clause; "após a eleição" goes on with one.
_SEQUENCE = r"apos(?= (?:uma?|\w+r|alta|queda)\b)|(?:depois|antes) de(?= \w+r\b)"
_CLAUSE_BREAK = re.compile(rf"[;:—]| [–-] |\b(?:{_CONJUNCTION}|{_SEQUENCE})\b|^\)")
# Weaker than a comma: "de X a Y" breaks there, "X, fechando 2024 a Y" does not.
_LAST_WORD_BREAK = re.compile(r"(?:\b(?:ate|a) |\()\W*$")
_NEGATION = re.compile(
    r"\b(?:nao|nem|sem|nunca|em vez de|ao inves de|longe de|not)"
    r"(?: (?!so |apenas |como |mas |e )\w+){0,2} $"
)
_UNIT_IN_HEADING = re.compile(r"[a-z]*[$€£¥]|(?<=\()[a-z]{3}(?=\))")


class Located(Protocol):
    @property
    def start(self) -> int: ...


L = TypeVar("L", bound=Located)


class Found(NamedTuple):
    start: int
    end: int
    name: str


@dataclass(frozen=True)
class Claim:
    figure: Figure
    text: str
    """The folded passage. A cell's begins with its row and header."""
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

    @property
    def is_respective(self) -> bool:
        return "respectivamente" in self.text or "nessa ordem" in self.text

    def own(self, mentions: Sequence[L]) -> list[L]:
        """Those of the passage's mentions that speak of this figure."""
        if self.is_respective:
            return [mentions[self.position]] if len(mentions) == self.count else list(mentions)
        return [mention for mention in mentions if self.start <= mention.start < self.end]


def preceded_by(pattern: re.Pattern[str], text: str, position: int) -> re.Match[str] | None:
    """Searches just the few words before `position`; the pattern ends in `$`."""
    return pattern.search(text, max(position - 70, 0), position)


@lru_cache(maxsize=64)
def affirmed(pattern: re.Pattern[str], text: str) -> tuple[Found, ...]:
    """The matches that are not negated, each named after its group."""
    return tuple(
        Found(*match.span(), match.lastgroup or "")
        for match in pattern.finditer(text)
        if not preceded_by(_NEGATION, text, match.start())
    )


def find_claims(passage: Passage, today: date, parameters: set[float]) -> list[Claim]:
    """`parameters` are the whole numbers of the methods, such as the 14 of RSI(14)."""
    context = _cell_context(passage, today, parameters)
    text = context + fold(passage.text)
    spans = find_spans(text, today)
    # The words of a header must not make a cell's value pass for a parameter.
    figures = _figures(text, spans, set() if context and passage.text.isdigit() else parameters)
    figures = [figure for figure in figures if figure.start >= len(context)]
    if not figures:
        return []
    if context:
        unit = _heading_unit(fold(passage.header)) or _heading_unit(context[: len(passage.row)])
        scale = scale_in(fold(passage.header)) if unit else 1
        figures = [figure if figure.unit else _headed(figure, unit, scale) for figure in figures]
    cuts = [0, *(_cut(text, left, right, spans) for left, right in pairwise(figures)), len(text)]
    claims = []
    for position, figure in enumerate(figures):
        # Nothing reaches across a semicolon.
        start = max(cuts[position], text.rfind(";", len(context), figure.start))
        end = min(cuts[position + 1], f"{text};".find(";", figure.end))
        claims.append(Claim(figure, text, start, end, spans, position, len(figures), bool(context)))
    return claims


def _headed(figure: Figure, unit: str | None, scale: float) -> Figure:
    readings = tuple(Reading(r.value * scale, r.step * scale) for r in figure.readings)
    return replace(figure, unit=unit, readings=readings)


def _cell_context(passage: Passage, today: date, parameters: set[float]) -> str:
    """A cell's row and header, with their own figures blanked out."""
    if not (passage.header or passage.row):
        return ""
    context = fold(f"{passage.row} | {passage.header} | ")
    for figure in _figures(context, find_spans(context, today), parameters):
        blank = " " * (figure.end - figure.start)
        context = context[: figure.start] + blank + context[figure.end :]
    return context


def _figures(text: str, spans: list[Span], parameters: set[float]) -> list[Figure]:
    exempt = [(s.start, s.end) for s in spans] + [m.span() for m in _NOT_A_FIGURE.finditer(text)]
    counts = {
        m.start(m.lastindex or 0)
        for m in _COUNT.finditer(text)
        if int(m[m.lastindex or 0]) not in parameters
    }
    parameters = parameters if _METHOD_TALK.search(text) else set()

    def is_figure(figure: Figure) -> bool:
        written = text[figure.start : figure.end]
        if figure.unit not in (None, TIMES):
            return not _is_one_of_a_currency(figure, text)
        if figure.start in counts:
            return True
        if written == "uma vez" or any(start < figure.end <= end for start, end in exempt):
            return False
        return not (written.isdigit() and any(r.value in parameters for r in figure.readings))

    found = [figure for figure in find_figures(text) if is_figure(figure)]
    for idiom in find_idioms(text):
        inside = [f for f in found if f.start < idiom.end and idiom.start < f.end]
        is_longer = all(f.end - f.start < idiom.end - idiom.start for f in inside)
        if is_longer and not preceded_by(_NEGATION, text, idiom.start):
            found = [figure for figure in found if figure not in inside] + [idiom]
    return sorted(found, key=lambda figure: figure.start)


def _is_one_of_a_currency(figure: Figure, text: str) -> bool:
    """The "US$ 1" of "US$ 1 valia R$ 5,78" only names the currency."""
    if figure.unit not in SYMBOLS.values() or [r.value for r in figure.readings] != [1]:
        return False
    return bool(_IS_WORTH.match(text, figure.end) or preceded_by(_PER, text, figure.start))


def _heading_unit(heading: str) -> str | None:
    if "p.p" in heading:
        return POINTS
    if "%" in heading:
        return PERCENT
    for word in _UNIT_IN_HEADING.findall(heading):
        if word in SYMBOLS:
            return SYMBOLS[word]
    named = [m for m in find_currencies(heading) if heading[: m.start].endswith("em ")]
    return named[0].code if named else None


def _cut(text: str, left: Figure, right: Figure, spans: list[Span]) -> int:
    """Where the words about one figure end and those about the next begin."""
    between = text[left.end : right.start]
    for match in _CLAUSE_BREAK.finditer(between):
        at = left.end + match.start()
        if not any(span.start <= at < span.end for span in spans):
            return at
    commas = [left.end + at for at, character in enumerate(between) if character == ","]
    # In "R$ 6,28, em 19/12, ..." the date is the first figure's.
    if len(commas) > 1 and any(0 < span.start - commas[0] < 10 for span in spans):
        return commas[1]
    if commas:
        return commas[0]
    last_word = _LAST_WORD_BREAK.search(between)
    return left.end + (last_word.start() if last_word else 0)
