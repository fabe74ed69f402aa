"""The phrases that name one day or period, each with the rule that gives its dates."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from typing import Literal

from babel.dates import get_day_names, get_month_names
from dateutil.easter import easter
from dateutil.relativedelta import relativedelta, weekday

from advisor.calendars.business_days import ONE_DAY
from advisor.domain.query import Span
from advisor.portuguese.currencies import CODES
from advisor.portuguese.figures import COUNT, count_value
from advisor.portuguese.text import fold


def _month_numbers(width: Literal["wide", "abbreviated"]) -> dict[str, int]:
    return {
        fold(name).rstrip("."): number
        for locale in ("pt_BR", "en")
        for number, name in get_month_names(width, locale=locale).items()
    }


MONTHS = _month_numbers("wide") | _month_numbers("abbreviated")
_ENGLISH_MONTHS = [name.lower() for name in get_month_names("wide", locale="en").values()]
WEEKDAYS = {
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
_DAYS_FROM_EASTER = {
    "carnaval": -47,
    "quarta(?:[- ]feira)? de cinzas": -46,
    "sexta(?:[- ]feira)? (?:santa|da paixao)": -2,
    "pascoa": 0,
    "corpus christi": 60,
}

_MONTH = rf"(?P<month>{'|'.join(sorted(MONTHS, key=len, reverse=True))})"
_FULL_MONTH = rf"(?P<month>{'|'.join(_month_numbers('wide'))})"
_CODES = "|".join(CODES).lower()
_YEAR = r"(?:19[5-9]\d|20\d\d)"
_WHOLE = "inteiro|todo|fechado|cheio|calendario"
_NO_MORE_DIGITS = r"(?![.,/]?\d| ?%)"
# "2000 dólares" and "1950 em 4/8" are sums of money.
_NO_AMOUNT = rf"(?! (?:(?:{_CODES}|dol|dolares|euros|reais|libras)\b(?!/)|em \d\d?/))"
_OF_YEAR = (
    rf"(?:,? (?:de |do ano de |of |in )?|\.?[/-])?(?P<year>{_YEAR}|(?<=[/a-z-])\d\d|(?<=de )\d\d"
    rf"|(?<= )do ano (?:passado|q(?:ue)? vem)|(?<= )(?:deste|desse|do) ano){_NO_MORE_DIGITS}"
)
_NTH = r"(?P<nth>[1-4]|primeiro|segundo|terceiro|quarto|ultimo|first|second|third|fourth)"
UNIT = rf"(?P<unit>{'|'.join(_UNIT_LENGTHS)})"
_DAY = r"(?:dia )?(?P<day>\d{1,2}|primeiro)(?:º|o|st|nd|rd|th)?"
TO = r" ?(?:a|ao|ate|ate o|para|pra|to|through|-|–) ?(?:(?:o )?dia )?"
Rule = Callable[[re.Match[str], date], Span]
_RULES: list[tuple[re.Pattern[str], Rule]] = []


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
    rf"{_DAY}/(?P<month>\d\d?){_NO_MORE_DIGITS}"
    rf"(?: (?:de )?(?P<year>(?<=de ){_YEAR}|do ano passado|des[st]e ano))?",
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


@_rule(rf"(?:dias )?(?P<first>\d\d?)º?(?:{TO}| e ){_DAY}(?: de |/){_MONTH}(?:{_OF_YEAR})?")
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


@_rule(rf"(?P<name>{'|'.join(_DAYS_FROM_EASTER)})(?:{_OF_YEAR})?(?!,? \(?(?:dia )?\d\d?(?:/| de ))")
def _movable_holiday(match: re.Match[str], today: date) -> Span:
    days = next(n for names, n in _DAYS_FROM_EASTER.items() if re.fullmatch(names, match["name"]))
    years = [_year(match, today)] if match["year"] else [today.year - 1, today.year]
    found = [easter(year) + ONE_DAY * days for year in years]
    day = max((each for each in found if each <= today + ONE_DAY * 31), default=found[0])
    return Span(day, day, "day")


@_rule(
    rf"(?:mes de )?{_MONTH}{_OF_YEAR}",
    rf"(?:mes de )?{_FULL_MONTH}",
    rf"{_MONTH}(?=(?:{TO}|, | e | x | vs )(?:{'|'.join(MONTHS)}))",
    rf"(?<=(?:{'|'.join(name for name in MONTHS if len(name) == 3)}) [ae] ){_MONTH}",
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
    # The 1º of "no 1º e no 2º trimestre"
    rf"{_NTH}(?:º|o)?(?= e (?:[nd]?o )?\w+º? (?P<part>tri|sem)(?:mestres?|estres?)?\b)(?P<year>)",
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


@_rule(
    rf"(?:ano (?:(?:{_WHOLE}) )?de )?(?<!\$ )(?P<year>{_YEAR}){_NO_MORE_DIGITS}"
    rf"(?! a \d,\d){_NO_AMOUNT}"
)
def _whole_year(match: re.Match[str], today: date) -> Span:
    return _months(match, date(int(match["year"]), 1, 1), 12)


@_rule(
    r"(?:hoje|hj|agora(?! (?:em|no|na) )|atual|atualmente|today|now"
    r"|ontem|yesterday|anteontem|amanha|tomorrow)"
)
def _near_day(match: re.Match[str], today: date) -> Span:
    back = {"ontem": 1, "yesterday": 1, "anteontem": 2, "amanha": -1, "tomorrow": -1}
    day = today - ONE_DAY * back.get(match[0], 0)
    return Span(day, day, "day", is_relative=True)


@_rule(
    rf"(?:(?P<this>n?es[st][ae] )|ultim[ao] |last |(?<!tod[ao] )(?!(?<=\ba )segunda))"
    rf"(?P<name>{'|'.join(WEEKDAYS)})(?:[- ]feira)?(?: passad[ao]|(?P<week> da semana passada))?"
    r"(?!(?:[- ]feira)?,? \(?(?:dia )?\d\d?(?:/| de ))"
    r"(?! (?:maior|menor|pior|melhor|quinzena|semana|metade|parcela|vez|alta|queda|de cinzas))",
    rf"(?P<name>{'|'.join(WEEKDAYS)})(?:[- ]feira(?: passad[ao])?| passad[ao])"
    r"(?!,? \(?(?:dia )?\d\d?(?:/| de ))",
)
def _weekday(match: re.Match[str], today: date) -> Span:
    parts = match.groupdict()
    back = today.weekday() + 1 if parts.get("week") else 0 if parts.get("this") else 1
    day = today + relativedelta(days=-back, weekday=weekday(WEEKDAYS[match["name"]], -1))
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
    rf"{UNIT} q(?:ue)? vem",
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
    rf"(?! (?:(?:{_WHOLE}) )?de (?!(?:{_CODES}|cada)\b)| passad| anterior| seguinte| q(?:ue)? vem)",
    rf"(?:(?<=fechou )|(?<=terminou )|(?<=fecha ))[oa] {UNIT}(?! d[eoa]| passad| anterior)",
    rf"{UNIT} (?P<back>passad[oa]|retrasad[oa])",
    rf"(?P<back>last) {UNIT}",
)
def _current_or_previous(match: re.Match[str], today: date) -> Span:
    parts = match.groupdict()
    back = 0 if not parts.get("back") else 2 if parts["back"].startswith("retras") else 1
    return _calendar_unit(today, unit_length(match["unit"]), back)


def _calendar_unit(today: date, length: relativedelta, back: int) -> Span:
    if months := length.years * 12 + length.months:
        first = today.replace(day=1) - relativedelta(months=(today.month - 1) % months)
    elif length.days == 15:
        month = _calendar_unit(today, relativedelta(months=1), back=back * (today.day <= 15))
        return fortnight(month, is_first=(today.day <= 15) != bool(back))
    else:
        first = today - timedelta(days=today.weekday() % length.days)
    first -= length * back
    return Span(first, first + length - ONE_DAY, is_relative=True)


def fortnight(month: Span, *, is_first: bool) -> Span:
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
        return 2000  # A leap year, until `find_spans` knows better.
    if not text.isdigit():
        return today.year - text.endswith("passado") + text.endswith("vem")
    return int(text) if len(text) == 4 else int(text) + (1900 if int(text) >= 70 else 2000)


def phrases(text: str, today: date) -> Iterator[Span]:
    """Every match of every rule, so some overlap."""
    for pattern, rule in _RULES:
        for match in pattern.finditer(text):
            try:
                yield replace(rule(match, today), start=match.start(), end=match.end())
            except (ValueError, OverflowError):
                # Still claims its text, or "31 de fevereiro" would be read as February.
                yield Span(date.max, date.min, start=match.start(), end=match.end())
