"""Reads which events a clause means, and over which windows."""

from datetime import date
from typing import NamedTuple

from advisor.builtin.clauses import EVENT_KINDS, Clause, use
from advisor.builtin.reading import Reading, days_in
from advisor.builtin.scanner import Length
from advisor.language.periods import Span
from advisor.language.printing import day, quotes
from advisor.language.text import fold
from advisor.market.events import CALENDAR_ENDS, KIND_NAMES, CalendarEvent, find_events
from advisor.tools.event_study import ANY_DATE

DEFAULT_WINDOW = 5
# More events of one kind than this are studied together.
MAX_SINGLE_STUDIES = 3


class Named(NamedTuple):
    kinds: list[str]
    years: list[int]
    """Where the name itself limits them: "a vitória de Trump"."""


def study_events(clause: Clause, reading: Reading) -> bool:
    """Plan the clause's event studies, if it asks for any."""
    spans: list[Span] = [token.value for token in clause.of("span")]
    has_window = clause.of("next") or (clause.of("length") and clause.says("around"))
    around_a_day = any(s.grain == "day" and s.first < reading.today for s in spans) and (
        has_window or clause.says("impact")
    )
    if not (clause.of(*EVENT_KINDS) or around_a_day):
        return False
    clause.take("span")
    use([token for token in clause.of("modifier") if token.value == "around"])
    premise = reading.premise(clause)
    clause.asks("change", "volatility", "history")
    windows, assets = _windows(clause, reading), reading.assets(clause)
    together = bool(clause.asks("usual", "mean")) or (not spans and reading.hints("several_events"))
    names = _names(clause)
    events = [CalendarEvent(span.first, ANY_DATE, "") for span in spans if not names]
    for name in names:
        found = _events(name, spans, reading, latest_only=not together, alone=len(names) == 1)
        if len(found) <= MAX_SINGLE_STUDIES and not (together and len(found) > 1):
            events += found
            continue
        for kind in dict.fromkeys(event.kind for event in found):
            bounds = {"start": found[0].day, "end": found[-1].day}
            for asset in assets:
                for window in windows:
                    reading.call("event_series", asset=asset, kind=kind, window=window, **bounds)
    # Every study reports the next quote too.
    for window in sorted(set(windows) - {1}) or [1]:
        for event in dict.fromkeys(events):
            for asset in assets:
                reading.call(
                    "event_study",
                    asset=asset,
                    kind=event.kind,
                    day=event.day,
                    window=window,
                    **premise,
                )
    return True


def _windows(clause: Clause, reading: Reading) -> list[int]:
    windows = []
    for token in clause.take("length", "next"):
        length: Length = token.value
        windows.append(length.size)
        if length.unit and length.size:
            days = days_in(length.unit)
            windows[-1] *= 1 if days == 1 else 5 if days == 7 else days // 30 * 21
            reading.assumptions.append(f"Li “{token.text}” como {quotes(windows[-1])}.")
    return sorted(set(windows)) or [DEFAULT_WINDOW]


def _events(
    name: Named, spans: list[Span], reading: Reading, *, latest_only: bool, alone: bool
) -> list[CalendarEvent]:
    calendar = find_events(name.kinds, date.min, date.max)
    known = [event for event in calendar if not name.years or event.day.year in name.years]
    missing = f"O calendário, que termina em {day(CALENDAR_ENDS)}, não traz " + " nem ".join(
        KIND_NAMES[kind] for kind in name.kinds
    )
    if not spans:
        past = [event for event in known if event.day < reading.today]
        if not past:
            reading.gaps.append(f"{missing} antes de {day(reading.today)}.")
        elif latest_only and len(past) > 1:
            reading.assumptions.append(
                f"A pergunta não dá a data; usei o evento mais recente: {past[-1].name}, "
                f"em {day(past[-1].day)}."
            )
        return past[-1:] if latest_only else past
    found = []
    for span in spans:
        inside = [event for event in known if span.first <= event.day <= span.last]
        found += [event for event in inside if event.day <= reading.today] or inside[:1]
        if not inside and alone and span.grain == "day":
            reading.assumptions.append(
                f"{missing} em {day(span.first)}; estudei a data que você deu."
            )
            found.append(CalendarEvent(span.first, ANY_DATE, ""))
        elif not inside and alone:
            reading.gaps.append(f"{missing} de {day(span.first)} a {day(span.last)}.")
    if not found and not alone:
        reading.gaps.append(f"{missing} no período pedido.")
    return sorted(found)


def _names(clause: Clause) -> list[Named]:
    """Each event named. A specific name absorbs a vague one: "a eleição ... o 1º turno"."""
    by_winner = [token.value.split() for token in clause.take("named_event")]
    tokens = clause.take("event")
    plain = list(dict.fromkeys(token.value for token in tokens))
    if "br_first_round" in plain:
        runoff = any(t.value == "br_runoff" and "turno" in fold(t.text) for t in tokens)
        plain = [name for name in plain if "br_runoff" not in name or (runoff and "+" not in name)]
    names = [Named([kind], [int(year) for year in years]) for kind, *years in by_winner]
    for kinds in sorted((name.split("+") for name in plain), key=len):
        if not any(set(kinds) & set(name.kinds) for name in names):
            names.append(Named(kinds, []))
    return names
