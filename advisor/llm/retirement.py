"""Which models are on their way out, by what the installed SDKs say. Nothing is downloaded."""

import inspect
import re
from contextlib import suppress
from datetime import UTC, date, datetime


def shutdowns(vendor: str) -> dict[str, date | None]:
    """Each deprecated model, with its last day if the SDK gives one.

    Neither SDK promises the form of this data, so a form that changes gives less, not an error.
    """
    return _anthropic() if vendor == "anthropic" else _openai()


def _anthropic() -> dict[str, date | None]:
    from anthropic.resources import messages

    return {
        name: _day(re.sub(r"(?<=\d)(?:st|nd|rd|th)", "", said), "%B %d, %Y")
        for name, said in getattr(messages, "DEPRECATED_MODELS", {}).items()
    }


def _openai() -> dict[str, date | None]:
    from openai.types.shared import chat_model

    # The list is the docstring of a type alias, which only the source keeps.
    try:
        listing = inspect.getsource(chat_model).partition("Deprecated values:")[2]
    except OSError:
        return {}
    found: dict[str, date | None] = {}
    for entry in listing.split("\n- ")[1:]:
        names, _, note = entry.partition(":")
        stated = re.search(r"\d{4}-\d\d-\d\d", note)
        last_day = _day(stated[0], "%Y-%m-%d") if stated else None
        found |= dict.fromkeys(re.findall(r'"([^"]+)"', names), last_day)
    return found


def _day(text: str, form: str) -> date | None:
    with suppress(ValueError):
        return datetime.strptime(text, form).replace(tzinfo=UTC).date()
    return None
