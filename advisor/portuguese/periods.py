"""Finds days and periods in folded Portuguese or English text. Slashed dates are day-first."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from advisor.calendars.business_days import ONE_DAY, on_or_after, on_or_before
from advisor.domain.query import Span
from advisor.portuguese.figures import COUNT, count_value
from advisor.portuguese.named_periods import named_spans
from advisor.portuguese.period_phrases import TO, UNIT, fortnight, phrases, unit_length
from advisor.portuguese.text import words

_SOON = timedelta(days=31)
_EDGE = re.compile(
    r"(?:(?P<last>ultim[oa] (?:dia(?: util)?|pregao|cotacao)|fim|final|fechamento|virada"
    r"|end|last day|(?:fechou|terminou|encerrou)(?: o (?:ano|mes))?)|"
    r"(?P<working>primeiro (?:dia util|pregao))|primeiro dia|inicio|comeco|start|beginning)"
    r"(?: d[eoa]| of(?: the)?)? $"
)

_PART = re.compile(
    rf"(?:(?P<first>primeir|ultim)(?:[oa]s (?P<count>{COUNT})|[oa](?= semana| mes| ano))"
    rf"|(?P<count2>{COUNT}) (?P<first2>primeir|ultim)[oa]s)"
    rf" {UNIT}(?: d[eo])? $"
)
_FORTNIGHT = re.compile(
    r"(?:(?P<first>primeira|1[ºa]?)|segunda|ultima|2[ºa]?) quinzena(?: d[eo])? $"
)
_DAY_OF = re.compile(r"dia (\d\d?)º?(?: d[eo])? $")
_ENDED = re.compile(rf"(?:(?P<count>{COUNT}) )?{UNIT} (?:findos?|encerrados?|terminados?) em $")
_EVE = re.compile(r"(?:(?:dia(?: util)?|pregao) anterior a|vespera de)o? (?:dia )?$")


def find_spans(text: str, today: date) -> list[Span]:
    """The periods in `text`, in order. A date that doesn't exist is not one."""
    found = _with_years(_longest([*phrases(text, today), *named_spans(text, today)]), today)
    # "Último dia da primeira quinzena de julho" narrows twice.
    spans = _longest(_narrowed(text, _narrowed(text, span)) for span in found)
    joined: list[Span] = []
    for span in spans:
        if joined and (whole := _range(text, joined[-1], span)):
            joined[-1] = whole
        else:
            joined.append(span)
    return [_open_ended(text, span, today) for span in joined]


def _longest(spans: Iterable[Span]) -> list[Span]:
    kept: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not kept or span.start >= kept[-1].end:
            kept.append(span)
        elif span.end - span.start > kept[-1].end - kept[-1].start:
            kept[-1] = span
    return [span for span in kept if span.first <= span.last and 1900 < span.first.year < 2200]


def _with_years(spans: list[Span], today: date) -> Iterator[Span]:
    """A span without a year takes its neighbour's, else the latest that has begun."""
    for index, span in enumerate(spans):
        if span.has_year:
            yield span
            continue
        neighbours = [*spans[index + 1 :], *reversed(spans[:index])]
        # A named period lends its year only if its name has one: "a crise de 2008".
        dated = (
            s.first.year if s.name else s.last.year
            for s in neighbours
            if s.has_year and not s.is_relative and (not s.name or str(s.first.year) in s.name)
        )
        # A day in the next weeks is the one to come, not that of a year ago.
        limit = today + _SOON * (span.grain == "day")
        has_begun = (span.first.month, span.first.day) <= (limit.month, limit.day)
        latest = in_year(span, limit.year - (not has_begun))
        borrowed = in_year(span, next(dated, latest.last.year))
        # "2º tri contra o 2º tri do ano passado"
        is_a_twin = any((s.first, s.last) == (borrowed.first, borrowed.last) for s in neighbours)
        yield latest if is_a_twin else borrowed


def in_year(span: Span, year: int) -> Span:
    shift = relativedelta(years=year - span.last.year)
    ends_a_month = span.grain == "calendar" and (span.last + ONE_DAY).day == 1
    last = span.last + shift + relativedelta(day=31 if ends_a_month else None)
    edge_of = span.edge_of and (span.edge_of[0] + shift, span.edge_of[1] + shift)
    return replace(span, first=span.first + shift, last=last, edge_of=edge_of)


def _narrowed(text: str, span: Span) -> Span:
    """What the words before make of it: "fim de 2024", "últimos 3 meses de 2023", "véspera de"."""
    before = text[max(span.start - 50, 0) : span.start]
    if span.grain == "day" and (eve := _EVE.search(before)):
        day = span.first - ONE_DAY
        return replace(span, first=day, last=day, start=span.start - len(eve[0]))
    if span.grain == "day" and (ended := _ENDED.search(before)):
        length = unit_length(ended["unit"]) * min(count_value(ended["count"] or "1"), 366)
        first, start = span.last + ONE_DAY - length, span.start - len(ended[0])
        return replace(span, first=first, grain="calendar", start=start)
    if span.grain != "calendar":
        return span
    is_a_month = 27 <= (span.last - span.first).days <= 30
    if is_a_month and (half := _FORTNIGHT.search(before)):
        return replace(
            fortnight(span, is_first=bool(half["first"])), start=span.start - len(half[0])
        )
    if is_a_month and (named := _DAY_OF.search(before)) and 0 < int(named[1]) <= span.last.day:
        day = span.first.replace(day=int(named[1]))
        return replace(span, first=day, last=day, grain="day", start=span.start - len(named[0]))
    if part := _PART.search(before):
        count = count_value(part["count"] or part["count2"] or "1")
        length = unit_length(part["unit"]) * min(count, 366)
        span = replace(span, start=span.start - len(part[0]))
        if (part["first"] or part["first2"]) == "ultim":
            return replace(span, first=max(span.last + ONE_DAY - length, span.first))
        return replace(span, last=min(span.first + length - ONE_DAY, span.last))
    if not (edge := _EDGE.search(before)):
        return span
    day = span.last if edge["last"] else span.first
    if edge["working"] or "util" in edge[0]:
        day = on_or_before(day) if edge["last"] else on_or_after(day)
    start, stretch = span.start - len(edge[0]), (span.first, span.last)
    return replace(span, first=day, last=day, grain="day", edge_of=stretch, start=start)


def _range(text: str, left: Span, right: Span) -> Span | None:
    link = text[left.end : right.start]
    opened = re.search(r"(?:entre|between) (?:o )?$", text[max(left.start - 12, 0) : left.start])
    if not (re.fullmatch(TO, link) or (opened and link in (" e ", " e o ", " and "))):
        return None
    if not left.has_year and left.first > right.last:
        left = in_year(left, left.last.year - 1)
    elif not right.has_year and left.first > right.last:
        right = in_year(right, right.last.year + 1)
    both_days = left.grain == right.grain == "day"
    return Span(
        min(left.first, right.first),
        # "No ano até 30/09"
        right.last if left.first <= right.last and "ate" in link else max(left.last, right.last),
        "between_days" if both_days else "calendar",
        left.has_year or right.has_year,
        left.is_relative and right.is_relative,
        name=left.name or right.name,
        start=left.start,
        end=right.end,
    )


_SINCE = re.compile(r"(?:desde|since|a partir d[eo]) (?:[oa] )?$")
_UNTIL_NOW = words(r"(?:pra|para) (?:ca|frente)", "em diante")


def _open_ended(text: str, span: Span, today: date) -> Span:
    since = _SINCE.search(text[max(span.start - 20, 0) : span.start])
    until_now = _UNTIL_NOW.match(text, span.end + 1)
    if (since or until_now) and span.first > today and not span.has_year:
        span = in_year(span, span.last.year - 1)
    if not (since or until_now) or span.first > today or text[span.start : span.end].count(" ate "):
        return span
    opens_a_period = span.edge_of and span.first.day == 1
    return replace(
        span,
        last=today,
        grain="calendar" if span.grain != "day" or opens_a_period else "between_days",
        start=span.start - len(since[0]) if since else span.start,
        end=until_now.end() if until_now else span.end,
    )
