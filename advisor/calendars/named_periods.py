"""Periods that people know by name, such as presidents' terms."""

import tomllib
from dataclasses import dataclass, field
from datetime import date
from importlib.resources import files


@dataclass(frozen=True)
class NamedPeriod:
    name: str
    first: date
    last: date
    aliases: list[str] = field(default_factory=list)
    president: str = ""
    nth: int = 0
    """Which of the president's terms it is; 0 for all of those in a row."""
    term: bool = False


_LISTED = tomllib.loads(files(__package__).joinpath("periods.toml").read_text("utf-8"))
NAMED_PERIODS = [NamedPeriod(**entry) for entry in _LISTED["periods"]]
TERMS = [period for period in NAMED_PERIODS if period.term]


def term_of(day: date) -> NamedPeriod:
    """Before the first term and after the last, the rest of the calendar."""
    before = NamedPeriod("governos anteriores", date.min, TERMS[0].first - date.resolution)
    after = NamedPeriod("governo seguinte", TERMS[-1].last + date.resolution, date.max)
    return next(term for term in (before, *TERMS, after) if day <= term.last)
