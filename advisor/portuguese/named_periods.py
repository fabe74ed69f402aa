"""Finds named periods in folded text: "no governo Temer", "desde a posse", "na pandemia"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from advisor.calendars.named_periods import NAMED_PERIODS, TERMS, NamedPeriod
from advisor.domain.query import Grain, Span
from advisor.portuguese.text import words

_GOVERNMENT = r"(?:governos?|gestao|mandatos?|presidencia|era)"
_OF = r"(?: d[eoa])?"
_NTH = {1: "primeiro|1[ºo]", 2: "segundo|2[ºo]", 3: "terceiro|3[ºo]"}


def _phrases(period: NamedPeriod) -> Iterator[tuple[str, bool]]:
    """Each with whether it means only the period's first day."""
    yield from ((alias, False) for alias in period.aliases)
    who = f"(?:{period.president})"
    if period.nth:
        numeral = f"(?:{period.nth}|{'i' * period.nth})"
        yield rf"(?:{_GOVERNMENT}{_OF} )?{who} ?{numeral}(?![.,/]\d|%)", False
        yield rf"(?:{_NTH[period.nth]}) (?:governo|mandato){_OF} {who}", False
    elif period.president:
        yield rf"(?:{_GOVERNMENT}{_OF} |sob(?: [oa])? |(?<=\bn[oa] )){who}", False
        yield rf"posse{_OF} {who}|(?:[oa] )?{who} (?:assumiu|tomou posse|entrou)", True
    if period in TERMS:
        yield r"(?:atual|n?es[st]e) (?:governo|mandato)|(?:governo|mandato) atual", False
        yield (
            r"(?:(?<=desde a )|(?<=\bna )|(?<=\bda ))posse(?! d[eoa] (?!presidente|governo))",
            True,
        )


def _by_phrase() -> list[tuple[re.Pattern[str], bool, list[NamedPeriod]]]:
    found = defaultdict(list)
    for period in NAMED_PERIODS:
        for phrase in _phrases(period):
            found[phrase].append(period)
    return [(words(phrase), is_a_day, periods) for (phrase, is_a_day), periods in found.items()]


_PHRASES = _by_phrase()
_ANY_NAME = words(
    *("posse", "governo", "mandato"),
    *(
        name
        for each in NAMED_PERIODS
        for name in (*each.aliases, each.president + r"\w*")
        if name != r"\w*"
    ),
)


def named_spans(text: str, today: date) -> Iterator[Span]:
    for pattern, is_a_day, periods in _PHRASES if _ANY_NAME.search(text) else []:
        begun = [period for period in periods if period.first <= today]
        for match in pattern.finditer(text) if begun else []:
            first, last = begun[-1].first, begun[-1].first if is_a_day else begun[-1].last
            name = f"posse do {begun[-1].name}" if is_a_day else begun[-1].name
            grain: Grain = "day" if first == last else "calendar"
            yield Span(first, last, grain, name=name, start=match.start(), end=match.end())
