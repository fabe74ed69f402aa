"""Brazil's banking days, which are the days that have a PTAX."""

from datetime import date, timedelta
from functools import cache

from holidays.countries.brazil import Brazil

ONE_DAY = timedelta(days=1)
# Of the optional holidays, banks close only on these.
_ALSO_CLOSED = ("Carnival", "Corpus Christi")


# The real's first years also lack a PTAX on two election days and four Maundy Thursdays.
_ONCE_CLOSED = [
    *(date(1994, 10, 3), date(1996, 10, 3)),
    *(date(1995, 4, 13), date(1997, 3, 27), date(1998, 4, 9), date(1999, 4, 1)),
]


def is_business_day(day: date) -> bool:
    return day.weekday() < 5 and day not in _closed(day.year)


def shifted(day: date, count: int) -> date:
    """`count` business days later, or earlier if it is negative."""
    step = timedelta(days=1 if count > 0 else -1)
    for _ in range(abs(count)):
        day += step
        while not is_business_day(day):
            day += step
    return day


def on_or_before(day: date) -> date:
    return day if is_business_day(day) else shifted(day, -1)


def on_or_after(day: date) -> date:
    return day if is_business_day(day) else shifted(day, 1)


def between(first: date, last: date) -> list[date]:
    """Both included."""
    days = (first + timedelta(n) for n in range((last - first).days + 1))
    return list(filter(is_business_day, days))


def holidays_between(first: date, last: date) -> list[date]:
    """Those that fall on a weekday."""
    closed = (day for year in range(first.year, last.year + 1) for day in _closed(year))
    return sorted(day for day in closed if first <= day <= last and day.weekday() < 5)


def count_after(first: date, last: date) -> int:
    return len(between(first + timedelta(1), last))


@cache
def _closed(year: int) -> frozenset[date]:
    optional = Brazil(years=year, categories="optional", language="en_US")
    days = (day for name in _ALSO_CLOSED for day in optional.get_named(name))
    return frozenset([*Brazil(years=year), *days, *_ONCE_CLOSED])
