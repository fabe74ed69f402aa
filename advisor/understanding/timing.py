"""The periods of a message, with those that lean on another: "no mês anterior", "até junho"."""

import re
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import cast

from dateutil.relativedelta import relativedelta
from dateutil.rrule import MONTHLY, rrule

from advisor.calendars.business_days import (
    ONE_DAY,
    is_business_day,
    on_or_after,
    on_or_before,
    shifted,
)
from advisor.calendars.events import named_events
from advisor.calendars.units import unit_of
from advisor.domain.query import Span
from advisor.portuguese.period_phrases import UNIT, days_in, rolling, unit_length
from advisor.portuguese.periods import find_spans, in_year
from advisor.portuguese.text import fold
from advisor.understanding.message import Message
from advisor.understanding.requests import OVER_TIME
from advisor.understanding.scanner import Token

_UNITS = ("dia", "semana", "mes", "trimestre", "semestre", "ano")
_ELLIPSIS = re.compile(
    r"\b(?:[nd]?[oa]s? |(?=em ))(?:primeiro|segundo|terceiro|quarto|[1-4]º"
    r"|(?:ultimos|em) (?P<count>\d{1,3})"
    r"|(?P<after>anterior|seguinte|passad[oa]))(?=\W*$)"
)
VERSUS = {"contra", "sobre", "vs", "relacao", "frente", "ante"}
_LINKS = {*VERSUS, "e", "ate", "com", "que", "x", "pra", "para"}
_PAST = {"valia", "valiam", "estava", "tava", "era", "foi", "fechou", "custava", "dava"}
_OF_THE_UNIT = re.compile(r"[nd](?:[oa]|ess[ea]) (?:ano|mes|trimestre|semestre)$")
_DAY_OF_A_MONTH = re.compile(
    r"\b(?:dia (?P<number>\d\d?)(?![/\d]| de (?!cada|todo))"
    r"|(?P<nth>primeiro|quinto|[1-9])º? dia util"
    r"|(?P<first>primeiro dia|inicio d|comeco d))"
)


def with_unit(text: str, earlier: list[Span]) -> str:
    """After a quarter, "e no terceiro?" is the third quarter; after 30 days, "nos últimos 60?"."""
    if not (earlier and (open_end := _ELLIPSIS.search(fold(text)))):
        return text
    if open_end[0].startswith("em ") and earlier[-1].grain != "rolling":
        return text
    days = (earlier[-1].last - earlier[-1].first).days + 1
    unit = min(_UNITS, key=lambda unit: abs(days_in(unit) - days))
    if open_end["count"]:
        unit = "meses" if int(open_end["count"]) < 25 < days else "dias"
        unit = "pregões" if earlier[-1].quotes else unit
    at = open_end.start("after") if open_end["after"] else open_end.end()
    return f"{text[:at]} {unit} {text[at:]}"


def read_periods(message: Message, earlier: list[Span], today: date) -> list[Span]:
    """Also leaves each period token with the span that it turned out to mean."""
    spans: list[Span] = []
    about_an_event = message.says("event", "event_series")
    # "Desde o tarifaço, em 2 de abril"
    for word, token in pairwise(
        t for t in message.tokens if t.value == "desde" or t.kind == "period"
    ):
        if word.kind == "word" and token.kind == "period" and message.says(*OVER_TIME):
            token.role = "plain" if "ate" in message.words_before(token, 2) else "since"
    _drop_background(message)
    for token in message.of("period", "length", "event"):
        if not (span := _span(token, message, today)):
            continue
        before, anchors = message.words_before(token, 2), spans or earlier
        if "<same>" in before:
            span = _same_part_of(span, anchors[-1] if anchors else Span(today, today, "day"), today)
        elif before[-1:] == ["ate"] or before == ["ate", "o"]:
            span = _until(
                span, spans.pop() if spans else min(earlier, key=_start, default=None), today
            )
        elif (
            VERSUS & set(before)
            and message.says("change", "gain_loss")
            and _ends_later(earlier, span)
        ):
            # After February's close, "contra janeiro" is from January's.
            span = Span(span.last, min(earlier[0].last, today), "between_days")
        elif anchors and not anchors[-1].is_relative:
            is_correction = message.says("same") and not spans
            anchor = max(anchors, key=_start) if is_correction else anchors[-1]
            span = _within(span, fold(token.text), anchor, today, is_correction)
        is_a_base = message.says("change") and span.grain == "day" and VERSUS & set(before)
        looks_back = token.role == "since" or (
            message.says("gain_loss", "change", "versus_past") and not _has_a_start(message, today)
        )
        looks_back |= message.says("same") and [each.first for each in earlier] in ([], [today])
        looks_back |= bool(_PAST & set(message.words_before(token, 4)))
        if looks_back and span.first > today and not span.has_year:
            span = in_year(span, span.last.year - 1)
        elif message.says("for_income") and not span.has_year and span.grain == "calendar":
            # The carnê-leão's rate is known the month before.
            ahead = in_year(span, span.last.year + 1)
            span = ahead if ahead.first == today + relativedelta(months=1, day=1) else span
        if (token.role == "since" or (is_a_base and not spans)) and span.last < today:
            span = Span(
                span.first,
                today,
                "between_days" if span.grain == "day" else "calendar",
                name=span.name,
            )
        elif not about_an_event and {"depois", "apos"} & set(before) and span.last < today:
            span = Span(span.last + ONE_DAY, today, name=span.name)
        elif (
            not about_an_event
            and "antes" in before
            and (span.grain != "day" or message.says("headlines", "max", "min"))
        ):
            span = Span(date.min, span.first - ONE_DAY)
        is_just_begun = (
            span.edge_of
            and span.is_relative
            and span.first > today
            and (today - span.edge_of[0]) * 8 < span.last - span.edge_of[0]
        )
        if span.edge_of and is_just_begun and message.says("gain_loss", "my_rate", "legal_rate"):
            # In January, "o fechamento do ano" is the one that has just passed.
            span = Span(span.edge_of[0] - ONE_DAY, span.edge_of[0] - ONE_DAY, "day")
        if span.edge_of and 0 < (span.last - today).days <= 6 - today.weekday() <= 2:
            # Only a weekend is left of it.
            span = Span(today, today, "day", edge_of=span.edge_of)
        token.kind, token.value = "period", span
        spans.append(span)
    # A legal rule finds "o dia útil anterior" by itself.
    has_a_rule = spans and any(trait.startswith("for_") for trait in message.traits)
    for shift in [] if about_an_event or has_a_rule else message.of("shift"):
        if spans and not earlier and _only_explains(message, shift):
            continue
        base = spans or earlier or [Span(today, today, "day")]
        if shift.value == "until_now":
            spans = [_until(Span(today, today, "day"), base[0], today)]
        elif shift.value != "same":
            moved = [_shifted(span, shift, today) for span in base]
            spans = moved if message.says("same", "convert") else [*base, *moved]
    if message.says("quote", "convert") and len(message.requests) == 1:
        # "Em 2019, no dia 10 de setembro"
        years = {
            span.first.year
            for span in spans
            if span.grain == "day" and not (span.has_year or span.is_relative)
        }
        spans = [
            s for s in spans if not (unit_of(s.first, s.last) == "year" and s.first.year in years)
        ]
    dated = message.of("period")
    is_between = len(spans) == len(dated) == 2 and "entre" in message.words_before(dated[0], 4)
    if is_between and message.says("change", "gain_loss") and spans[0].last < spans[1].first:
        # "Entre o balanço de dezembro e o de setembro"
        spans = [Span(spans[0].last, min(spans[1].last, today), "between_days")]
    if any(span.first <= today for span in spans):
        # "A PTAX de ontem, para o fechamento do mês"
        spans = [span for span in spans if not (span.is_relative and span.first > today)]
    return list(dict.fromkeys(spans))


def each_month(message: Message, spans: list[Span], earlier: list[Span], today: date) -> list[Span]:
    """ "Todo dia 5, de janeiro a junho" is six days. With no day named, each month's last."""
    stretches = [span for span in spans if span.grain != "day"] or earlier
    found = _DAY_OF_A_MONTH.search(fold(message.text))
    # "Este ano" is the year so far, and "de janeiro a dezembro" the whole of it.
    end = today if any(span.is_relative for span in stretches) else date.max
    months = dict.fromkeys(
        month.date()
        for span in stretches
        if span.first > date.min
        for month in rrule(MONTHLY, span.first.replace(day=1), until=min(span.last, end))
    )
    if not (found or message.says("convert", "legal_rate")) and earlier:
        days = [month + relativedelta(day=earlier[0].first.day) for month in months]
    else:
        days = [_day_in(month, found) for month in months]
    return [Span(day, day, "day") for day in days if day <= end] or spans


def _day_in(month: date, found: re.Match[str] | None) -> date:
    if not found:
        return on_or_before(month + relativedelta(day=31))
    if found["nth"]:
        nth = {"primeiro": 1, "quinto": 5}.get(found["nth"]) or int(found["nth"])
        return shifted(on_or_after(month), nth - 1)
    return month + relativedelta(day=int(found["number"] or 1) or 1)


def _drop_background(message: Message) -> None:
    """Beside another period: the "agora" that only turns the talk, and the name of its times."""
    dated = message.of("period")
    for token in dated if len(dated) > 1 else []:
        span, before = token.value, set(message.words_before(token, 2))
        is_at_an_end = token in (message.tokens[0], *message.tokens[-2:])
        is_a_turn = token.text.lower() == "agora" and is_at_an_end and not before & _LINKS
        inside = (
            other.value.first <= span.last and span.first <= other.value.last
            for other in dated[1:]
            if not (other.value.name or other.value.is_relative)
        )
        is_a_setting = span.name and span.grain == "calendar" and token is dated[0] and any(inside)
        if is_a_setting or (is_a_turn and message.says("same", "continues", "event")):
            token.role = "context"


def _start(span: Span) -> date:
    return span.first


def _ends_later(earlier: list[Span], span: Span) -> bool:
    return [each.grain for each in earlier] == ["day"] and span.last < earlier[0].last


def _only_explains(message: Message, shift: Token) -> bool:
    """ "O contrato usa a média do mês anterior. Qual foi a de julho?"; "26/11, véspera de"."""
    first = min((token.start for token in message.of("period")), default=0)
    is_an_aside = message.words_before(shift) == [","] and first < shift.start
    is_an_aside &= shift.value in ("back", "forward")
    return is_an_aside or "." in message.text[shift.end : first]


def _has_a_start(message: Message, today: date) -> bool:
    has_a_rate = any(token.role in ("booked", "budget", "rate") for token in message.tokens)
    is_dated = any(token.value.first < today for token in message.of("period"))
    return has_a_rate or is_dated or message.says("continues", "same")


def _span(token: Token, message: Message, today: date) -> Span | None:
    if token.role in ("length", "times", "split"):
        return None
    if token.kind == "length":
        # "Em um dia" and "de um pregão para o outro" are no period.
        span = rolling(token.value.size, token.value.unit, today)
        return span if span.first < today or span.quotes > 1 else None
    if token.kind == "event":
        past = [event.day for event in named_events(token.value) if event.day < today]
        is_a_start = past and "desde" in message.words_before(token, 4)
        is_dated = any(each.role == "since" for each in message.tokens)
        return Span(past[-1], today, "between_days") if is_a_start and not is_dated else None
    return cast(Span, token.value)


def _until(end: Span, start: Span | None, today: date) -> Span:
    if start and not end.has_year and not start.is_relative:
        end = in_year(end, start.last.year)
    if not start or start.first >= end.last:
        # With no start, "até junho" is the year so far, and "até hoje" all there is.
        return Span(date.min if end.has_year else date(end.last.year, 1, 1), end.last)
    is_from_a_day = start.grain in ("day", "between_days")
    return Span(start.first, min(end.last, today), "between_days" if is_from_a_day else "calendar")


def _within(span: Span, words: str, anchor: Span, today: date, is_correction: bool) -> Span:
    """After a dated period, "em abril", "dia 5" and "no ano" are in it, and "2023" moves it."""
    is_a_day_number = words.removeprefix("dia ").rstrip("º").isdigit() and span.grain == "day"
    if is_a_day_number or _OF_THE_UNIT.search(words):
        end = anchor.last + relativedelta(day=31)
        is_the_current = words.startswith(("dess", "ness")) and not is_correction
        return span if is_the_current else next(iter(find_spans(words, end)), span)
    if is_correction and not span.has_year and anchor.has_year:
        moved = in_year(span, anchor.last.year)
        return replace(moved, has_year=True) if moved.first <= today else span
    if is_correction and words.isdigit() and anchor.first.year == anchor.last.year:
        return replace(in_year(anchor, span.last.year), has_year=True)
    return span


def _same_part_of(target: Span, anchor: Span, today: date) -> Span:
    """ "O mesmo período de 2022", "o mesmo dia do mês passado"."""
    anchor = replace(anchor, last=min(anchor.last, today), is_relative=False)
    days = (target.last - target.first).days
    if days > 360:
        return in_year(anchor, target.last.year)
    back = relativedelta(anchor.last.replace(day=1), target.first) if days > 7 else ONE_DAY * 7
    return replace(anchor, first=anchor.first - back, last=anchor.last - back)


def _shifted(span: Span, shift: Token, today: date) -> Span:
    sign, named = 1 if shift.value == "forward" else -1, re.match(rf"{UNIT}\b", fold(shift.text))
    step = unit_length(named[0] if named else "dia") * sign
    if span.first == date.min:
        return span
    first, last = span.first + step, min(span.last, today) + step
    while span.grain == "day" and step.days == sign and not is_business_day(first):
        first = last = first + step
    if span.grain == "calendar":
        last = span.last + ONE_DAY + step - ONE_DAY
    return Span(first, last, span.grain, quotes=span.quotes)
