"""Reads the time of publication: ISO 8601, day first, or with the month's name."""

import re
from datetime import date, datetime
from email.utils import parsedate_to_datetime

from advisor.portuguese.text import fold

FIRST_YEAR, LAST_YEAR = 1900, 2200
NUMERIC = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)\b(.*)")

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?!\d)(.*)")
_DAY_THEN_NAME = re.compile(
    r"(?:\D+ )?(\d{1,2})º?(?: de |[-/ ])([a-z]{3})[a-z]*\.?(?: de |[-/ ])(\d{4}|\d\d)\b(.*)"
)
_NAME_THEN_DAY = re.compile(r"(?:\D+ )?([a-z]{3})[a-z]*\.? (\d{1,2}), (\d{4})\b(.*)")
_CLOCK = re.compile(
    r"(?:[t, -]+|,? as )(\d{1,2})[:h](\d\d)?(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)? ?"
    r"(z|utc?|gmt|brt|[ecmp][sd]t|[-+]\d\d:?\d\d)?"
)
_MONTHS = {
    name: number
    for names in (
        "jan fev mar abr mai jun jul ago set out nov dez",
        "jan feb mar apr may jun jul aug sep oct nov dec",
    )
    for number, name in enumerate(names.split(), 1)
}


def read_published(text: str) -> datetime | None:
    """None unless the text is a whole date. A time given without a zone has none."""
    text = " ".join(text.split())
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        try:
            moment = _spelled(fold(text[:100]))
        except (ValueError, KeyError):
            return None
    return moment if FIRST_YEAR <= moment.year <= LAST_YEAR else None


def _spelled(text: str) -> datetime:
    if match := NUMERIC.fullmatch(text) or _DAY_THEN_NAME.fullmatch(text):
        day, month, year, rest = match.groups()
    elif match := _YEAR_FIRST.fullmatch(text):
        year, month, day, rest = match.groups()
    elif match := _NAME_THEN_DAY.fullmatch(text):
        month, day, year, rest = match.groups()
    else:
        raise ValueError(text)
    if not (clock := _CLOCK.fullmatch(rest or " 0:00")):
        raise ValueError(text)
    hour, minute, second, half, zone = clock.groups("")
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    name = date(2000, int(month) if month.isdigit() else _MONTHS[month], 1).ctime()[4:7]
    time = f"{hours}:{minute or 0}:{second or 0} {zone.replace(':', '').replace('brt', '-0300')}"
    # RFC 822 knows the zones' names and two-digit years, and writes UTC as "-0000" too.
    return parsedate_to_datetime(f"{day} {name} {year} {time.replace('-0000', 'utc')}")
