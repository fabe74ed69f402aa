"""The calendar's events that a query asks about."""

from datetime import date
from typing import NamedTuple

from advisor.answers.refusals import refusal
from advisor.calendars.events import CALENDAR_ENDS, KIND_NAMES, CalendarEvent, named_events
from advisor.portuguese.printing import day
from advisor.toolkit.outline import Outline

ANY_DATE = "date"
DEFAULT_WINDOW = 5
# More events of one kind than this are studied together.
MAX_SINGLE_STUDIES = 3


class AskedEvents(NamedTuple):
    single: list[CalendarEvent]
    runs: list[tuple[str, date, date]]
    """A kind of event, with its first and last day."""
    windows: list[int]


def asked_events(outline: Outline) -> AskedEvents:
    query, runs = outline.query, []
    windows = {outline.in_quotes(length) for length in outline.take("length")}
    windows |= {5 if "semana" in w else 21 if "m" in w[0] else 1 for w in query.named("window")}
    # A specific name absorbs a vague one: "a eleição ... o 1º turno".
    names = sorted(query.named("event"), key=lambda name: ("+" in name, " " not in name))
    kinds = [set(name.split()[0].split("+")) for name in names]
    names = [name for n, name in enumerate(names) if not any(kinds[n] & k for k in kinds[:n])]
    single = [CalendarEvent(first, ANY_DATE, "") for first in outline.named_days if not names]
    if not (names or single):
        unknown = [part.text for part in query.unread if part.kind == "unknown_event"]
        outline.gaps.append(refusal("unknown_event", unknown))
        query.requests = [each for each in query.requests if each not in ("event", "event_series")]
    for name in names:
        found = _events(outline, name)
        if len(found) <= (1 if query.asks("event_series") else MAX_SINGLE_STUDIES):
            single += found
        else:
            runs += [
                (kind, found[0].day, found[-1].day)
                for kind in dict.fromkeys(event.kind for event in found)
            ]
    return AskedEvents(list(dict.fromkeys(single)), runs, sorted(windows) or [DEFAULT_WINDOW])


def _events(outline: Outline, name: str) -> list[CalendarEvent]:
    known, today = named_events(name), outline.today
    missing = f"O calendário, que termina em {day(CALENDAR_ENDS)}, não traz " + " nem ".join(
        KIND_NAMES[kind] for kind in name.split()[0].split("+")
    )
    if not outline.query.periods:
        past = [event for event in known if event.day < today]
        if not past:
            outline.gaps.append(f"{missing} antes de {day(today)}.")
        elif len(past) > 1 and not outline.query.asks("event_series"):
            outline.assumptions.append(
                f"A pergunta não dá a data; usei o evento mais recente: {past[-1].name}, "
                f"em {day(past[-1].day)}."
            )
            return past[-1:]
        return past
    found = []
    is_alone = len(outline.query.named("event")) == 1
    for span in outline.query.periods:
        inside = [event for event in known if span.first <= event.day <= span.last]
        found += [event for event in inside if event.day <= today] or inside[:1]
        if not inside and is_alone and span.grain == "day":
            outline.assumptions.append(
                f"{missing} em {day(span.first)}; estudei a data que você deu."
            )
            found.append(CalendarEvent(span.first, ANY_DATE, ""))
        elif not inside and is_alone:
            outline.gaps.append(f"{missing} de {day(span.first)} a {day(span.last)}.")
    if not found and not is_alone:
        outline.gaps.append(f"{missing} no período pedido.")
    return sorted(found)
