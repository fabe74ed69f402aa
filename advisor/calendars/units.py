"""The calendar's units, from the day to the year."""

from datetime import date, timedelta
from typing import Literal, get_args

from dateutil.relativedelta import relativedelta

Unit = Literal["day", "week", "month", "quarter", "half", "year"]
UNITS: tuple[Unit, ...] = get_args(Unit)
_MONTHS = {"month": 1, "quarter": 3, "half": 6, "year": 12}


def bounds(day: date, unit: Unit) -> tuple[date, date]:
    """The first and last day of the unit that holds `day`. Weeks begin on Monday."""
    if unit == "day":
        return day, day
    if unit == "week":
        monday = day - timedelta(days=day.weekday())
        return monday, monday + timedelta(days=6)
    first = date(day.year, day.month - (day.month - 1) % _MONTHS[unit], 1)
    return first, first + relativedelta(months=_MONTHS[unit], days=-1)


def unit_of(first: date, last: date) -> Unit | None:
    return next((unit for unit in UNITS if bounds(first, unit) == (first, last)), None)
