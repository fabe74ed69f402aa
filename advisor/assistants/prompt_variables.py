"""Fills the `@words` of a stored prompt."""

import re
from collections.abc import Mapping
from datetime import datetime

from babel.dates import format_datetime

from advisor.portuguese.printing import LOCALE
from advisor.settings import SAO_PAULO

_FORMATS = {
    "": "EEEE, d 'de' MMMM 'de' y 'às' HH:mm",
    ".iso": "yyyy-MM-dd'T'HH:mm:ssXXX",
    ".date": "dd/MM/y",
    ".date.iso": "yyyy-MM-dd",
    ".time": "HH:mm",
    ".weekday": "EEEE",
    ".day": "d",
    ".month": "MMMM",
    ".year": "y",
}


def expand(prompt: str, now: datetime, variables: Mapping[str, str]) -> str:
    """In one pass, so that a value is never expanded in turn. Unknown words stay as typed."""
    values = dict(variables) | {
        f"current_datetime{suffix}": format_datetime(now, pattern, SAO_PAULO, LOCALE)
        for suffix, pattern in _FORMATS.items()
    }
    names = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    return re.sub(rf"(?<!\w)@({names})(?!\w|\.\w)", lambda word: values[word[1]], prompt)
