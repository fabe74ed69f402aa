"""The periods of a question on what falls due, which look ahead where all others look back."""

from dataclasses import replace
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from advisor.calendars.business_days import ONE_DAY
from advisor.calendars.units import Unit, bounds
from advisor.domain.query import NO_END, Span
from advisor.portuguese.period_phrases import days_in, unit_length
from advisor.portuguese.periods import in_year
from advisor.portuguese.text import fold, words
from advisor.understanding.message import Message
from advisor.understanding.scanner import Token

_UNITS: dict[str, Unit] = {
    "semana": "week",
    "mes": "month",
    "trimestre": "quarter",
    "semestre": "half",
    "ano": "year",
}
_BEHIND = words("passad[oa]s?", "ultim[oa]s?", "anterior", "(?:ante)?ontem", "atras")
_NOT_YET = words(r"nao (?:\w+ )?(?:venc|atrasad)\w+", "a vencer", "vincend[oa]s?")
_WEEKDAY = words("segunda", "terca", "quarta", "quinta", "sexta", "sabado", "domingo")
# A month with no year that ended longer ago than this is next year's.
_RECENT = timedelta(days=90)
_LONGEST_DAYS = 36_500


def due_periods(message: Message, today: date) -> list[Span]:
    """A span with no start begins on `date.min`, and one with no end stops on `NO_END`."""
    if _NOT_YET.search(fold(message.text)) and not message.of("period", "length"):
        return [Span(today, NO_END)]
    spans: list[Span] = []
    for token in message.of("period", "length"):
        span = _span(token, today, is_overdue=message.says("overdue"))
        before = set(message.words_before(token, 3))
        if token.kind == "length" and message.says("overdue") and before & {"menos", "ate"}:
            span = Span(span.last + ONE_DAY, today - ONE_DAY)
        elif before & {"ate", "antes"}:
            last = span.first - ONE_DAY if "antes" in before else span.last
            start = spans.pop().first if spans else today
            span = Span(start if start <= last else date.min, last)
        elif before & {"depois", "apos", "alem"} or ("mais" in before and span.last > today):
            span = Span(span.last + ONE_DAY, NO_END)
        elif before & {"partir", "desde"} or "em diante" in fold(message.text):
            span = Span(span.first, NO_END)
        token.kind, token.role, token.value = "period", "plain", span
        spans.append(span)
    return list(dict.fromkeys(spans))


def _span(token: Token, today: date, *, is_overdue: bool) -> Span:
    if token.kind == "length":
        size = min(int(token.value.size), _LONGEST_DAYS // days_in(token.value.unit))
        length = unit_length(token.value.unit) * size
        if is_overdue:  # "Vencidas há mais de 30 dias"
            return Span(date.min, today - length - timedelta(days=1))
        return Span(today, today + length, "rolling")
    span: Span = token.value
    text = fold(token.text)
    if is_overdue or _BEHIND.search(text):
        return span
    if text.startswith(("hoje ate", "de hoje ate", "hoje a ", "de hoje a ")) and span.first < today:
        # Its end was read as a past day, and the two were put in order.
        span = Span(span.first, span.first, "day", is_relative=True)
        return Span(today, _later(span, text).last)
    unit = next((unit for word, unit in _UNITS.items() if word in text.split()), None)
    if span.grain == "rolling" and span.first > today:
        if unit:  # "Na semana que vem" is from Monday to Sunday.
            return Span(*bounds(bounds(today, unit)[1] + timedelta(days=1), unit))
        return replace(span, first=today)
    if span.last >= today:
        return span
    if span.grain == "day" and span.is_relative:
        return _later(span, text)
    is_next_year = not span.has_year and today - span.last > _RECENT
    return in_year(span, span.last.year + 1) if is_next_year else span


def _later(span: Span, text: str) -> Span:
    step = timedelta(days=7) if _WEEKDAY.search(text) else relativedelta(months=1)
    return Span(span.first + step, span.first + step, "day")
