"""Reads which events a clause means."""

from datetime import date

from advisor.builtin.clauses import Clause
from advisor.builtin.reading import Reading
from advisor.language.periods import Span
from advisor.language.printing import day, listed
from advisor.market.events import CALENDAR_ENDS, KIND_NAMES, CalendarEvent, find_events

MAX_WINDOW = 250


def study_events(clause: Clause, reading: Reading) -> bool:
    """Plan the clause's event studies, if it asks for any."""
    has_day = any(token.value.grain == "day" for token in clause.of("span"))
    around_a_day = has_day and (
        clause.of("window") or any(t.value == "impact" for t in clause.of("measure"))
    )
    if not (clause.of("event", "named_event") or around_a_day):
        return False
    clause.asks("change", "volatility", "history")
    lengths = [token for token in clause.of("window") if 1 <= token.value <= MAX_WINDOW]
    for token in lengths:
        token.used = True
    # Every study reports the next quote too.
    windows = sorted({token.value for token in lengths} - {1}) or [1 if lengths else 5]
    assets = reading.assets(clause)
    for event in _events(clause, reading):
        for asset in assets:
            for window in windows:
                reading.call(
                    "event_study", asset=asset, kind=event.kind, day=event.day, window=window
                )
    return True


def _events(clause: Clause, reading: Reading) -> list[CalendarEvent]:
    spans: list[Span] = [token.value for token in clause.take("span")]
    groups = _kinds(clause)
    if not groups:
        return [CalendarEvent(span.first, "date", "") for span in spans]
    found = []
    for kinds, years in groups:
        known = [
            e for e in find_events(kinds, date.min, date.max) if not years or e.day.year in years
        ]
        names = " nem ".join(KIND_NAMES[kind] for kind in kinds)
        if not spans:
            past = [event for event in known if event.day < reading.today]
            found += past[-1:]
            if not past:
                reading.gaps.append(f"O calendário não traz {names} antes de {day(reading.today)}.")
            elif len(known) > 1:
                reading.assumptions.append(
                    f"A pergunta não dá a data; usei o evento mais recente: {past[-1].name}, "
                    f"em {day(past[-1].day)}."
                )
        for span in spans:
            inside = [event for event in known if span.first <= event.day <= span.last]
            found += [event for event in inside if event.day <= reading.today] or inside[:1]
            if not inside and len(groups) == 1:
                when = listed(dict.fromkeys([day(span.first), day(span.last)])).replace(
                    " e ", " a "
                )
                reading.gaps.append(
                    f"O calendário, que termina em {day(CALENDAR_ENDS)}, não traz {names} em {when}."
                )
        if spans and len(groups) > 1 and not any(event.kind in kinds for event in found):
            reading.gaps.append(f"O calendário não traz {names} no período pedido.")
    return list(dict.fromkeys(found))


def _kinds(clause: Clause) -> list[tuple[list[str], list[int]]]:
    """Each event named, as its possible kinds and years. The more specific name wins."""
    named = [token.value.split() for token in clause.take("named_event")]
    groups = [([kind], [int(year) for year in years]) for kind, *years in named]
    plain = list(dict.fromkeys(token.value for token in clause.take("event")))
    if "br_first_round" in plain and "turno" not in " ".join(
        t.text for t in clause.of("event") if t.value == "br_runoff"
    ):
        plain = [name for name in plain if name != "br_runoff"]
    for name in sorted(plain, key=lambda name: "+" in name):
        kinds = name.split("+")
        taken = {kind for group, _ in groups for kind in group}
        if not (taken & set(kinds) or ("+" in name and "br_first_round" in taken)):
            groups.append((kinds, []))
    return groups
