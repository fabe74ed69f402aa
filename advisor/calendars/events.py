"""The calendar of events."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date, datetime
from importlib.resources import files
from typing import Any
from zoneinfo import ZoneInfo

_CALENDAR = tomllib.loads(files(__package__).joinpath("events.toml").read_text("utf-8"))


@dataclass(frozen=True, order=True)
class CalendarEvent:
    day: date
    kind: str
    name: str
    """With its article: "a decisão do Copom"."""
    is_confirmed: bool = True
    moment: datetime | None = field(default=None, compare=False)
    """None: after every close of its day."""
    is_scheduled: bool = True


def _moment(series: dict[str, Any], day: date) -> datetime | None:
    hour = series.get("unscheduled", {}).get(str(day), series.get("hour"))
    return datetime.combine(day, hour, ZoneInfo(series["zone"])) if hour else None


CALENDAR_ENDS: date = _CALENDAR["ends"]
KIND_NAMES: dict[str, str] = {
    series["kind"]: series.get("plural", series["name"]) for series in _CALENDAR["series"]
}
_EVENTS = sorted(
    CalendarEvent(
        day,
        series["kind"],
        series["name"].format(year=day.year),
        day <= series.get("confirmed_until", date.max),
        _moment(series, day),
        str(day) not in series.get("unscheduled", {}),
    )
    for series in _CALENDAR["series"]
    for day in series["days"]
)


def find_events(kinds: Collection[str], first: date, last: date) -> list[CalendarEvent]:
    """Oldest first, both ends included."""
    return [event for event in _EVENTS if event.kind in kinds and first <= event.day <= last]


def named_events(name: str) -> list[CalendarEvent]:
    """`name` is kinds joined by "+", then any years that limit them: "us_election 2016 2024"."""
    kinds, *years = name.split()
    found = find_events(kinds.split("+"), date.min, date.max)
    return [event for event in found if not years or str(event.day.year) in years]
