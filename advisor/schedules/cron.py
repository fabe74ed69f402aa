"""Five-field cron, read here so that a refusal names the field at fault."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from itertools import product
from zoneinfo import ZoneInfo, available_timezones

from advisor.calendars.business_days import on_or_after, on_or_before
from advisor.calendars.units import bounds
from advisor.domain.schedule import BusinessDay
from advisor.errors import BadInputError
from advisor.settings import today

EXAMPLE = "Exemplo: “0 9 * * 1-5”, às 9h de segunda a sexta."
BOTH_DAYS = (
    "O cron tem dia do mês e dia da semana: só dispara quando os dois coincidem "
    "(no cron do Unix, bastaria um)."
)
# Dates and weekdays repeat together every 28 years.
CYCLE_DAYS = 28 * 366
# Temporal's calendars end with 2100.
LAST_YEAR = 2099

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_TERM = re.compile(r"(?:\*|(\d{1,2})(?:-(\d{1,2}))?)(?:/(\d{1,2}))?", re.ASCII)


@dataclass(frozen=True)
class Cron:
    minutes: list[int]
    hours: list[int]
    days: list[int]
    months: list[int]
    weekdays: list[int]
    """Sunday is 0."""

    @property
    def limits_both_days(self) -> bool:
        return len(self.days) < 31 and len(self.weekdays) < 7

    def fires_on(self, day: date, zone: ZoneInfo) -> bool:
        weekday = day.isoweekday() % 7
        if not (day.day in self.days and day.month in self.months and weekday in self.weekdays):
            return False
        times = (datetime.combine(day, time(*at), zone) for at in product(self.hours, self.minutes))
        # The hour that daylight saving skips does not come back from UTC.
        return any(at.astimezone(UTC).astimezone(zone) == at for at in times)


def read_cron(text: str) -> Cron:
    fields = text.lower().split()
    if len(fields) != 5:
        raise BadInputError(
            f"O cron tem cinco campos: minuto, hora, dia do mês, mês e dia da semana. {EXAMPLE}"
        )
    minute, hour, day, month, weekday = fields
    # At the end of a range, Sunday is 7.
    weekday = re.sub(r"(?<!sun)-sun", "-7", weekday)
    return Cron(
        _values(minute, "minuto", 0, 59),
        _values(hour, "hora", 0, 23),
        _values(day, "dia do mês", 1, 31),
        _values(month, "mês", 1, 12, _MONTHS),
        sorted({value % 7 for value in _values(weekday, "dia da semana", 0, 7, _WEEKDAYS)}),
    )


def business_dates(which: BusinessDay, months: list[int]) -> dict[tuple[int, int], list[int]]:
    """The years in which each month and day is that business day, from this year on."""
    years = defaultdict(list)
    for year, month in product(range(today().year, LAST_YEAR + 1), months):
        first, last = bounds(date(year, month, 1), "month")
        found = on_or_after(first) if which == "first" else on_or_before(last)
        years[month, found.day].append(year)
    return years


def check_calendar(text: str, timezone: str, business_day: BusinessDay | None = None) -> None:
    cron = read_cron(text)
    if business_day and (len(cron.days) < 31 or len(cron.weekdays) < 7):
        raise BadInputError(
            "Com o primeiro ou o último dia útil, o cron dá só a hora e os meses, como “0 9 * * *”."
        )
    if timezone not in _zones():
        raise BadInputError(
            f"Não conheço o fuso “{timezone}”. Use um nome da IANA, como America/Sao_Paulo ou UTC."
        )
    first, zone = today(), ZoneInfo(timezone)
    if not any(cron.fires_on(first + timedelta(days), zone) for days in range(CYCLE_DAYS)):
        raise BadInputError(f"O cron “{text}” nunca dispara: essa data ou hora não existe.")


@cache
def _zones() -> set[str]:
    # "localtime" would be the zone of whichever machine runs Temporal.
    return available_timezones() - {"localtime", "Factory"}


def _values(field: str, title: str, low: int, high: int, names: tuple[str, ...] = ()) -> list[int]:
    numbers = {name: str(number) for number, name in enumerate(names, low)}
    bad = BadInputError(
        f"O campo {title} do cron, “{field}”, não vale: use *, números de {low} a {high}, "
        f"listas (1,5), faixas (1-5) ou passos (*/2). {EXAMPLE}"
    )
    values: set[int] = set()
    for term in re.sub(r"\b[a-z]+\b", lambda name: numbers.get(name[0], "?"), field).split(","):
        if not (match := _TERM.fullmatch(term)):
            raise bad
        start, end, every = match.groups()
        first, step = int(start or low), int(every or 1)
        last = int(end or (start if start and not every else high))
        if not (low <= first <= last <= high and 0 < step <= high + 1):
            raise bad
        values.update(range(first, last + 1, step))
    return sorted(values)
