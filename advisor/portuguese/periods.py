"""Finds days and periods in folded Portuguese or English text. Slashed dates are day-first."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from typing import Literal

from babel.dates import get_day_names, get_month_names
from dateutil.relativedelta import relativedelta, weekday

from advisor.calendars.business_days import on_or_after, on_or_before
from advisor.domain.query import Span
from advisor.portuguese.currencies import CODES
from advisor.portuguese.figures import COUNT, count_value
from advisor.portuguese.text import fold, words

ONE_DAY = timedelta(days=1)
_SOON = timedelta(days=31)


def _month_numbers(width: Literal["wide", "abbreviated"]) -> dict[str, int]:
    return {
        fold(name).rstrip("."): number
        for locale in ("pt_BR", "en")
        for number, name in get_month_names(width, locale=locale).items()
    }


MONTHS = _month_numbers("wide") | _month_numbers("abbreviated")
_ENGLISH_MONTHS = [name.lower() for name in get_month_names("wide", locale="en").values()]
_WEEKDAYS = {
    fold(name).removesuffix("-feira"): number
    for locale in ("pt_BR", "en")
    for number, name in get_day_names("wide", locale=locale).items()
}
_ORDINALS = {"pri": 1, "fir": 1, "seg": 2, "sec": 2, "ter": 3, "thi": 3, "qua": 4, "fou": 4}
_UNIT_LENGTHS = {
    "dias?|days?|d": relativedelta(days=1),
    "quinzenas?": relativedelta(days=15),
    "semanas?|weeks?": relativedelta(weeks=1),
    "mes|meses|months?|m": relativedelta(months=1),
    "bimestres?": relativedelta(months=2),
    "trimestres?|quarters?": relativedelta(months=3),
    "semestres?": relativedelta(months=6),
    "anos?|years?": relativedelta(years=1),
    "decadas?|decades?": relativedelta(years=10),
}
_HOLIDAYS = {
    "vespera d[eo] natal": (12, 24),
    "natal|christmas": (12, 25),
    "reveillon": (12, 31),
    "ano[- ]novo": (1, 1),
    "dia da independencia": (9, 7),
    "dia do trabalho": (5, 1),
    "dia dos namorados": (6, 12),
    "tiradentes": (4, 21),
}

_MONTH = rf"(?P<month>{'|'.join(sorted(MONTHS, key=len, reverse=True))})"
_FULL_MONTH = rf"(?P<month>{'|'.join(_month_numbers('wide'))})"
_CODES = "|".join(CODES).lower()
_YEAR = r"(?:19[5-9]\d|20\d\d)"
_WHOLE = "inteiro|todo|fechado|cheio|calendario"
_NO_MORE_DIGITS = r"(?![.,/]?\d| ?%)"
_OF_YEAR = (
    rf"(?:,? (?:de |do ano de |of |in )?|\.?[/-])?(?P<year>{_YEAR}|(?<=[/a-z-])\d\d|(?<=de )\d\d"
    rf"|(?<= )do ano passado|(?<= )(?:deste|desse|do) ano){_NO_MORE_DIGITS}"
)
_NTH = r"(?P<nth>[1-4]|primeiro|segundo|terceiro|quarto|ultimo|first|second|third|fourth)"
UNIT = rf"(?P<unit>{'|'.join(_UNIT_LENGTHS)})"
_DAY = r"(?:dia )?(?P<day>\d{1,2}|primeiro)(?:º|o|st|nd|rd|th)?"
_TO = r" ?(?:a|ao|ate|ate o|para|pra|to|through|-|–) ?(?:(?:o )?dia )?"
_EDGE = re.compile(
    r"(?:(?P<last>ultim[oa] (?:dia(?: util)?|pregao|cotacao)|fim|final|fechamento|virada"
    r"|end|last day|(?:fechou|terminou|encerrou)(?: o (?:ano|mes))?)|"
    r"(?P<working>primeiro (?:dia util|pregao))|primeiro dia|inicio|comeco|start|beginning)"
    r"(?: d[eoa]| of(?: the)?)? $"
)

_PART = re.compile(
    rf"(?:(?P<first>primeir|ultim)(?:[oa]s (?P<count>{COUNT})|[oa](?= semana| mes))"
    rf"|(?P<count2>{COUNT}) (?P<first2>primeir|ultim)[oa]s)"
    rf" {UNIT}(?: d[eo])? $"
)
_FORTNIGHT = re.compile(
    r"(?:(?P<first>primeira|1[ºa]?)|segunda|ultima|2[ºa]?) quinzena(?: d[eo])? $"
)
_DAY_OF = re.compile(r"dia (\d\d?)º?(?: d[eo])? $")
_EVE = re.compile(r"(?:(?:dia(?: util)?|pregao) anterior a|vespera de)o? (?:dia )?$")

Rule = Callable[[re.Match[str], date], Span]
_RULES: list[tuple[re.Pattern[str], Rule]] = []


def find_spans(text: str, today: date) -> list[Span]:
    """The periods in `text`, in order. A date that doesn't exist is not one."""
    found = _with_years(_longest(_matches(text, today)), today)
    # "Último dia da primeira quinzena de julho" narrows twice.
    spans = _longest(_narrowed(text, _narrowed(text, span)) for span in found)
    joined: list[Span] = []
    for span in spans:
        if joined and (whole := _range(text, joined[-1], span)):
            joined[-1] = whole
        else:
            joined.append(span)
    return [_open_ended(text, span, today) for span in joined]


def unit_length(unit: str) -> relativedelta:
    return next(length for names, length in _UNIT_LENGTHS.items() if re.fullmatch(names, unit))


def days_in(unit: str) -> int:
    length = unit_length(unit)
    return length.years * 365 + length.months * 30 + length.days


def rolling(count: int, unit: str | None, end: date) -> Span:
    """The last `count` units up to `end`; with no unit, the last quotes."""
    if not unit:
        return Span(end, end, "rolling", is_relative=True, quotes=count)
    # No series is older, and a date has a smallest year.
    length = unit_length(unit) * min(count, 36_500 // days_in(unit))
    return Span(end - length + ONE_DAY, end, "rolling", is_relative=True)


def _rule(*patterns: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        _RULES.extend((re.compile(rf"(?<![\w/])(?<!\d[.,]){p}(?!\w)"), rule) for p in patterns)
        return rule

    return register


@_rule(
    r"(?P<year>\d{4})[-/](?P<month>\d\d)[-/](?P<day>\d\d)",
    r"(?P<day>\d\d?)(?P<mark>[/.-])(?P<month>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)",
    rf"{_DAY}/(?P<month>\d\d?){_NO_MORE_DIGITS}(?: de (?P<year>{_YEAR}))?",
    rf"{_DAY}(?: de | of |[ /-]){_MONTH}(?:{_OF_YEAR})?",
    # The 3 of "3, 4 e 5 de outubro"
    rf"{_DAY}(?=(?:, \d\d?){{1,30}} e \d\d? de {_MONTH}(?:{_OF_YEAR})?)",
    rf"{_MONTH}\.? {_DAY},? (?P<year>{_YEAR})",
    rf"(?P<month>{'|'.join(_ENGLISH_MONTHS)}) {_DAY}{_NO_MORE_DIGITS}(?P<year>)",
)
def _day(match: re.Match[str], today: date) -> Span:
    number = 1 if match["day"] == "primeiro" else int(match["day"])
    day = date(_year(match, today), _month(match), number)
    return Span(day, day, "day", has_year=bool(match["year"]))


@_rule(rf"(?:dias )?(?P<first>\d\d?)º?(?:{_TO}| e ){_DAY}(?: de |/){_MONTH}(?:{_OF_YEAR})?")
def _days_of_one_month(match: re.Match[str], today: date) -> Span:
    last = _day(match, today)
    return replace(last, first=last.first.replace(day=int(match["first"])), grain="between_days")


@_rule(r"dia (?P<day>\d\d?)º?(?![.,/]\d)")
def _day_of_no_month(match: re.Match[str], today: date) -> Span:
    number = int(match["day"])
    day = (today - relativedelta(months=number > today.day)).replace(day=number)
    return Span(day, day, "day", is_relative=True)


@_rule(rf"(?P<name>{'|'.join(_HOLIDAYS)})(?:{_OF_YEAR})?")
def _holiday(match: re.Match[str], today: date) -> Span:
    found = next(day for names, day in _HOLIDAYS.items() if re.fullmatch(names, match["name"]))
    day = date(_year(match, today), *found)
    return Span(day, day, "day", has_year=bool(match["year"]))


@_rule(
    rf"(?:mes de )?{_MONTH}{_OF_YEAR}",
    rf"(?:mes de )?{_FULL_MONTH}",
    rf"{_MONTH}(?=(?:{_TO}| e | x | vs )(?:{'|'.join(MONTHS)}))",
    rf"(?P<month>\d\d?)/(?P<year>{_YEAR})",
    rf"(?P<year>{_YEAR})-(?P<month>\d\d)(?!-)",
)
def _whole_month(match: re.Match[str], today: date) -> Span:
    return _months(match, date(_year(match, today), _month(match), 1), 1)


@_rule(rf"[nd]?es[st]e {_FULL_MONTH}")
def _month_of_this_year(match: re.Match[str], today: date) -> Span:
    month = _months(match, date(today.year, _month(match), 1), 1)
    return replace(month, has_year=True, is_relative=True)


@_rule(
    rf"{_NTH}(?:º|o|st|nd|rd|th)?\.? ?(?P<part>tri(?:m|mestre)?|[bs][ie]m(?:estre)?|quarter|half)"
    rf"(?:{_OF_YEAR})?",
    rf"(?P<nth>[1-4])(?P<part>[ts])(?:{_OF_YEAR})?",
    rf"(?P<part>[qth])(?P<nth>[1-4])(?:{_OF_YEAR})?",
)
def _part_of_year(match: re.Match[str], today: date) -> Span:
    length = {"s": 6, "h": 6, "b": 2}.get(match["part"][0], 3)
    if match["nth"] == "ultimo":
        if not match["year"]:
            return _calendar_unit(today, relativedelta(months=length), back=1)
        nth = 12 // length
    else:
        nth = _ORDINALS.get(match["nth"][:3]) or int(match["nth"])
    return _months(match, date(_year(match, today), (nth - 1) * length + 1, 1), length)


@_rule(r"(?P<count>[1-9]|1[0-2])m(?P<year>\d\d|20\d\d)")
def _first_months(match: re.Match[str], today: date) -> Span:
    return _months(match, date(_year(match, today), 1, 1), int(match["count"]))


@_rule(rf"(?:ano (?:(?:{_WHOLE}) )?de )?(?<!\$ )(?P<year>{_YEAR}){_NO_MORE_DIGITS}(?! a \d,\d)")
def _whole_year(match: re.Match[str], today: date) -> Span:
    return _months(match, date(int(match["year"]), 1, 1), 12)


@_rule(r"(?:hoje|hj|agora|atual|atualmente|today|now|ontem|yesterday|anteontem|amanha|tomorrow)")
def _near_day(match: re.Match[str], today: date) -> Span:
    back = {"ontem": 1, "yesterday": 1, "anteontem": 2, "amanha": -1, "tomorrow": -1}
    day = today - ONE_DAY * back.get(match[0], 0)
    return Span(day, day, "day", is_relative=True)


@_rule(
    rf"(?:(?P<this>n?es[st][ae] )|ultim[ao] |last |(?<!tod[ao] )(?!(?<=\ba )segunda))"
    rf"(?P<name>{'|'.join(_WEEKDAYS)})(?:[- ]feira)?(?: passad[ao]|(?P<week> da semana passada))?"
    r"(?!(?:[- ]feira)?,? \(?(?:dia )?\d\d?(?:/| de ))"
    r"(?! (?:maior|menor|pior|melhor|quinzena|semana|metade|parcela|vez|alta|queda))",
    rf"(?P<name>{'|'.join(_WEEKDAYS)})(?:[- ]feira(?: passad[ao])?| passad[ao])"
    r"(?!,? \(?(?:dia )?\d\d?(?:/| de ))",
)
def _weekday(match: re.Match[str], today: date) -> Span:
    parts = match.groupdict()
    back = today.weekday() + 1 if parts.get("week") else 0 if parts.get("this") else 1
    day = today + relativedelta(days=-back, weekday=weekday(_WEEKDAYS[match["name"]], -1))
    return Span(day, day, "day", is_relative=True)


@_rule(
    rf"(?:ha|faz) (?:exatamente |exatos? |uns |umas |cerca de )?(?P<count>{COUNT}) {UNIT}"
    r"(?: atras)?",
    rf"(?P<count>{COUNT}) {UNIT} (?:atras|ago)",
)
def _ago(match: re.Match[str], today: date) -> Span:
    day = today - unit_length(match["unit"]) * count_value(match["count"])
    return Span(day, day, "day", is_relative=True)


@_rule(
    rf"(?:ult(?:im[oa]s|\.)?|last|past) (?P<count>{COUNT}) ?{UNIT}(?: corridos)?"
    rf"(?! uteis| de (?:{_YEAR}|{'|'.join(MONTHS)})\b| do ano passado)",
    r"(?:ultim[oa]|past) (?P<unit>semana|quinzena|mes|ano|decada|week|month|year)(?! d[eo])",
)
def _rolling(match: re.Match[str], today: date) -> Span:
    return rolling(count_value(match.groupdict().get("count") or "1"), match["unit"], today)


@_rule(
    rf"(?:proxim[oa]s?|next|daqui(?: a)?(?: uns| umas)?) (?:(?P<count>{COUNT}) )?{UNIT}",
    rf"{UNIT} que vem",
)
def _ahead(match: re.Match[str], today: date) -> Span:
    length = unit_length(match["unit"]) * count_value(match.groupdict().get("count") or "1")
    return Span(today + ONE_DAY, today + length, "rolling", is_relative=True)


@_rule(r"(?:[wmqy]td|(?:week|month|quarter|year)[- ]to[- ]date)")
def _to_date(match: re.Match[str], today: date) -> Span:
    unit = {"w": "week", "m": "month", "q": "quarter", "y": "year"}[match[0][0]]
    return _calendar_unit(today, unit_length(unit), back=0)


@_rule(
    rf"(?:[nd]?es[ts][ea]|[nd][oa]|this) {UNIT}(?: atual| corrente)?(?: ate (?:agora|hoje|aqui))?"
    # "Na semana da feira" is not this week.
    r"(?!(?<=na semana) d[oa] (?!dolar|euro|libra|iene|real))"
    rf"(?<!dia)(?<!dia atual)"
    rf"(?! (?:(?:{_WHOLE}) )?de (?!(?:{_CODES}|cada)\b)| passad| anterior| seguinte| que vem)",
    rf"{UNIT} (?P<back>passad[oa]|retrasad[oa])",
    rf"(?P<back>last) {UNIT}",
)
def _current_or_previous(match: re.Match[str], today: date) -> Span:
    parts = match.groupdict()
    back = 0 if not parts.get("back") else 2 if parts["back"].startswith("retras") else 1
    return _calendar_unit(today, unit_length(parts.get("unit") or "ano"), back)


def _calendar_unit(today: date, length: relativedelta, back: int) -> Span:
    if months := length.years * 12 + length.months:
        first = today.replace(day=1) - relativedelta(months=(today.month - 1) % months)
    elif length.days == 15:
        month = _calendar_unit(today, relativedelta(months=1), back=back * (today.day <= 15))
        return _fortnight(month, is_first=(today.day <= 15) != bool(back))
    else:
        first = today - timedelta(days=today.weekday() % length.days)
    first -= length * back
    return Span(first, first + length - ONE_DAY, is_relative=True)


def _fortnight(month: Span, *, is_first: bool) -> Span:
    middle = month.first.replace(day=15)
    return replace(month, last=middle) if is_first else replace(month, first=middle + ONE_DAY)


def _months(match: re.Match[str], first: date, count: int) -> Span:
    last = first + relativedelta(months=count) - ONE_DAY
    return Span(first, last, has_year=bool(match.groupdict().get("year")))


def _month(match: re.Match[str]) -> int:
    return MONTHS.get(match["month"]) or int(match["month"])


def _year(match: re.Match[str], today: date) -> int:
    text = match.groupdict().get("year")
    if not text:
        return 2000  # A leap year, until _with_years knows better.
    if not text.isdigit():
        return today.year - text.endswith("passado")
    return int(text) if len(text) == 4 else int(text) + (1900 if int(text) >= 70 else 2000)


def _matches(text: str, today: date) -> Iterator[Span]:
    for pattern, rule in _RULES:
        for match in pattern.finditer(text):
            try:
                yield replace(rule(match, today), start=match.start(), end=match.end())
            except (ValueError, OverflowError):
                # Still claims its text, or "31 de fevereiro" would be read as February.
                yield Span(date.max, date.min, start=match.start(), end=match.end())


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
        dated = (s.last.year for s in neighbours if s.has_year and not s.is_relative)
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
    if span.grain != "calendar":
        return span
    is_a_month = 27 <= (span.last - span.first).days <= 30
    if is_a_month and (half := _FORTNIGHT.search(before)):
        return replace(
            _fortnight(span, is_first=bool(half["first"])), start=span.start - len(half[0])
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
    if not (re.fullmatch(_TO, link) or (opened and link in (" e ", " e o ", " and "))):
        return None
    if not left.has_year and left.first > right.last:
        left = in_year(left, left.last.year - 1)
    elif not right.has_year and left.first > right.last:
        right = in_year(right, right.last.year + 1)
    both_days = left.grain == right.grain == "day"
    return Span(
        min(left.first, right.first),
        max(left.last, right.last),
        "between_days" if both_days else "calendar",
        left.has_year or right.has_year,
        left.is_relative and right.is_relative,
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
