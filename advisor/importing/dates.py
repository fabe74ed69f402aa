"""Dates in any spelling. The whole column decides whether day or month comes first."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache
from itertools import pairwise
from statistics import median
from typing import Literal, NamedTuple

from babel.dates import get_day_names, get_month_names

from advisor.errors import BadInputError
from advisor.importing.cells import shown
from advisor.market.checks import LONGEST_BREAK_DAYS
from advisor.portuguese.printing import day
from advisor.portuguese.text import fold
from advisor.settings import today

Order = Literal["dmy", "mdy", "ymd"]

HALF_CONVERTED = (
    "Uma planilha parece ter trocado dia e mês em parte das datas e deixado as outras como texto. "
    "Importe o arquivo original, sem abri-lo na planilha."
)
_LOCALES = ("pt", "en", "es")
_WIDTHS: tuple[Literal["wide", "abbreviated"], ...] = ("wide", "abbreviated")
MONTHS = {
    fold(name).rstrip("."): month
    for locale in _LOCALES
    for width in _WIDTHS
    for month, name in get_month_names(width, locale=locale).items()
}
_FILLERS = {"de", "of", "st", "nd", "rd", "th", "º", "o", "m", "feira"} | {
    fold(name).rstrip(".").removesuffix("-feira")
    for locale in ("pt", "en")
    for width in _WIDTHS
    for name in get_day_names(width, locale=locale).values()
}
_TIME = re.compile(
    r"(?:^|[\sT,]+)(?:[àa]s |at |- )?(\d{1,2})[:h](\d\d)(?::(\d\d(?:[.,]\d+)?))?"
    r"\s*(?:([ap])\.?m\.?)?"
    r"\s*(?:Z|UTC|GMT|BRS?T|[ECMP][SD]T)?\s*(?:[-+]\d\d?(?::?\d\d)?)?$",
    re.IGNORECASE,
)
_BARE = re.compile(r"(\d+)(?:[.,](\d+))?")
_SPELLED = re.compile(r"\w[\w\s/.,'°–-]*")
_EXCEL_EPOCH = date(1899, 12, 30)
_UNIX_EPOCH = date(1970, 1, 1)
_DAY = 86400


class PossibleDates(NamedTuple):
    """What a spelling means in each order; None where that is no date."""

    dmy: date | None
    mdy: date | None
    ymd: date | None

    def under(self, order: Order) -> date | None:
        return self.dmy if order == "dmy" else self.mdy if order == "mdy" else self.ymd


class Stamp(NamedTuple):
    readings: PossibleDates
    seconds: float = 0.0
    """The time of day as written. An offset is ignored: the market's own date is the one meant."""
    month_only: bool = False


def read_stamp(cell: str) -> Stamp | None:
    if not 4 < len(cell) < 70:
        return None
    clock = _TIME.search(cell)
    if not clock:
        return _read_day(cell)
    stamp, seconds = _read_day(cell[: clock.start()]), _seconds(clock)
    return Stamp(stamp.readings, seconds) if stamp and seconds is not None else None


def read_time(cell: str) -> float | None:
    clock = _TIME.match(cell) if len(cell) < 40 else None
    return _seconds(clock) if clock else None


def is_date(cell: str) -> bool:
    return read_stamp(cell) is not None


def is_bare(cell: str) -> bool:
    """A date such as 45601 or 1953.01 could as well be a price."""
    return bool(_BARE.fullmatch(cell))


def _seconds(clock: re.Match[str]) -> float | None:
    hour, minute = int(clock[1]), int(clock[2])
    if hour > 24 or minute > 59:
        return None
    if clock[4]:
        hour = hour % 12 + 12 * (clock[4].lower() == "p")
    return hour * 3600 + minute * 60 + float((clock[3] or "0").replace(",", "."))


@lru_cache(maxsize=1024)  # Intraday rows repeat their day.
def _read_day(text: str) -> Stamp | None:
    if bare := _BARE.fullmatch(text):
        return _from_digits(bare[1], bare[2] or "")
    if not _SPELLED.fullmatch(text):
        return None
    parts = [part for part in re.findall(r"\d+|[^\W\d]+", fold(text)) if part not in _FILLERS]
    numbers = [part for part in parts if part.isdecimal()]
    names = [part for part in parts if not part.isdecimal()]
    if not names:
        # 1.050,25 has the three parts of a date, but not one separator between them.
        return None if "," in text and "." in text else _from_numbers(numbers)
    if len(names) > 1 or names[0] not in MONTHS:
        return None
    month = str(MONTHS[names[0]])
    match numbers:
        case [year]:
            return _certain(_date(year, month, "1"), month_only=True)
        case [year, number] if len(year) == 4:
            return _certain(_date(year, month, number))
        case [number, year]:
            return _certain(_date(year, month, number))
    return None


def _from_numbers(numbers: list[str]) -> Stamp | None:
    match numbers:
        case [year, month, number] if len(year) == 4:
            return _certain(_date(year, month, number))
        case [a, b, c]:
            readings = PossibleDates(_date(c, b, a), _date(c, a, b), _date(a, b, c))
            return Stamp(readings) if any(readings) else None
        case [year, month] if len(year) == 4:
            return _certain(_date(year, month, "1"), month_only=True)
        case [month, year] if len(year) == 4:
            return _certain(_date(year, month, "1"), month_only=True)
    return None


def _from_digits(whole: str, fraction: str) -> Stamp | None:
    modern = whole.startswith(("18", "19", "20"))
    if len(whole) == 4 and modern and (len(fraction) == 2 or fraction == "1"):
        # A spreadsheet turns 1953.10 into 1953.1.
        return _certain(_date(whole, fraction.ljust(2, "0"), "1"), month_only=True)
    if len(whole) == 5 and int(whole) < 73000:
        seconds = round(float(f"0.{fraction}0") * _DAY)
        return _certain(_EXCEL_EPOCH + timedelta(int(whole)), seconds)
    if fraction.strip("0"):
        return None
    if len(whole) == 6 and modern:
        return _certain(_date(whole[:4], whole[4:], "1"), month_only=True)
    if len(whole) in (7, 8):
        digits = whole.zfill(8)  # A spreadsheet drops the leading zero.
        if digits[4:6] in ("19", "20"):
            return _from_numbers([digits[:2], digits[2:4], digits[4:]])
        return _certain(_date(digits[:4], digits[4:6], digits[6:])) if modern else None
    if len(whole) in (10, 13) and whole.startswith("1"):
        days, seconds = divmod(int(whole[:10]), _DAY)
        return _certain(_UNIX_EPOCH + timedelta(days), seconds)
    return None


def _certain(found: date | None, seconds: float = 0, month_only: bool = False) -> Stamp | None:
    return Stamp(PossibleDates(found, found, found), seconds, month_only) if found else None


def _date(year: str, month: str, number: str) -> date | None:
    if len(year) not in (2, 4) or len(month) > 2 or len(number) > 2:
        return None
    full = int(year)
    if len(year) == 2:
        full += 2000 if full <= today().year % 100 + 1 else 1900
    try:
        return date(full, int(month), int(number)) if full >= 1000 else None
    except ValueError:
        return None


def choose_order(spellings: dict[PossibleDates, tuple[int, str]]) -> tuple[Order, list[str]]:
    """The order of a column, from its distinct dates and where each first stands; and warnings."""
    orders: tuple[Order, ...] = ("dmy", "mdy", "ymd")
    days = {o: [found for r in spellings if (found := r.under(o))] for o in orders}
    if len(days["ymd"]) == len(spellings) and _step(days["ymd"]) < 8 < 300 < _step(days["dmy"]):
        return "ymd", []  # Read as day first, 24-11-05 and 24-11-06 would lie a year apart.
    if len(days["dmy"]) != len(days["mdy"]):
        return "dmy" if len(days["dmy"]) > len(days["mdy"]) else "mdy", []
    doubtful = next((r for r in spellings if r.dmy and r.mdy and r.dmy != r.mdy), None)
    if doubtful is None or len(days["dmy"]) < len(spellings):
        return "dmy", []
    line, cell = spellings[doubtful]
    regular = [order for order in orders[:2] if _is_regular(days[order])]
    if len(regular) == 1 and len(spellings) >= 6:
        meant = day(doubtful.under(regular[0]) or date.min)
        return regular[0], [
            f"Nenhuma data do arquivo distingue dia de mês. Li {shown(cell)} como {meant}, a única "
            "leitura que dá uma série regular; --date-order escolhe a outra."
        ]
    raise BadInputError(
        f"Não dá para distinguir dia de mês: na linha {line}, {shown(cell)} pode ser lido dos dois "
        "modos, como todas as outras datas. Use --date-order dmy (dia primeiro) ou "
        "--date-order mdy (mês primeiro)."
    )


def _step(days: Sequence[date]) -> float:
    return median(abs((b - a).days) for a, b in pairwise(days)) if len(days) > 1 else 0


def _is_regular(days: list[date]) -> bool:
    """Firsts of months, or an unbroken run of days or of months."""
    steps = [(b - a).days for a, b in pairwise(sorted(days))]
    return (
        all(found.day == 1 for found in days)
        or all(step <= LONGEST_BREAK_DAYS for step in steps)
        or all(25 <= step <= 35 for step in steps)
    )
