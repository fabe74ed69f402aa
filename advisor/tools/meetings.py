from datetime import date
from typing import Literal

from pydantic import Field

from advisor.calendars.events import CALENDAR_ENDS, KIND_NAMES, CalendarEvent, find_events
from advisor.portuguese.printing import between_days, day, listed, weekday
from advisor.settings import SAO_PAULO
from advisor.toolkit.arguments import Arguments, Day
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench

_WHOSE = {"copom": "do Copom", "fomc": "do Fed"}
_SOURCE = "calendário de eventos"


class MeetingsArguments(Arguments):
    kind: Literal["copom", "fomc"]
    start: Day | None = Field(None, description="Para listar as de um período.")
    end: Day | None = None


def meetings(arguments: MeetingsArguments, bench: Workbench) -> None:
    kind, today, say = arguments.kind, bench.as_of, bench.text.say
    bench.reading = f"datas d{KIND_NAMES[kind]}"
    known = [e for e in find_events([kind], date.min, date.max) if e.is_scheduled or e.day < today]
    if arguments.start:
        end = arguments.end or CALENDAR_ENDS
        _tell_period(bench, known, kind, arguments.start, end)
        if end < today:
            if past := [event for event in known if event.day <= end]:
                say(
                    "last",
                    f"A última decisão {_WHOSE[kind]} até {day(end)} foi em {_when(past[-1])}.",
                )
            return
    if coming := next((event for event in known if event.day >= today), None):
        dates = {"start": today, "end": coming.day, "source": _SOURCE}
        days = bench.count("days", "Dias até a decisão", (coming.day - today).days, **dates)
        wait = {0: "hoje", 1: "amanhã"}.get(int(days.value), f"daqui a {cite(days)} dias")
        assert coming.moment
        hour = f"{coming.moment.astimezone(SAO_PAULO):%Hh%M}".removesuffix("00")
        text = f"A próxima decisão {_WHOSE[kind]} está marcada para {_when(coming)}, {wait}"
        say("next", f"{text}, por volta das {hour} de Brasília.")
    else:
        bench.gaps.append(
            f"O calendário termina em {day(CALENDAR_ENDS)}, e não traz a próxima reunião."
        )
    if past := [event for event in known if event.day < today <= CALENDAR_ENDS]:
        say("last", f"A última decisão {_WHOSE[kind]} foi em {_when(past[-1])}.")
    bench.limitations.append(
        "A data é a do segundo dia da reunião, pela agenda oficial, que pode mudar."
    )


def _when(event: CalendarEvent) -> str:
    return f"{day(event.day)} ({weekday(event.day)})"


def _tell_period(
    bench: Workbench, known: list[CalendarEvent], kind: str, first: date, last: date
) -> None:
    if first < known[0].day.replace(month=1, day=1) or last > CALENDAR_ENDS:
        bench.gaps.append(f"O calendário só vai de {known[0].day.year} a {CALENDAR_ENDS.year}.")
        return
    inside, when = [e for e in known if first <= e.day <= last], between_days(first, last)
    text = f"O calendário não traz decisão {_WHOSE[kind]} {when}."
    if inside:
        count = bench.count("count", "Decisões", len(inside), start=first, end=last, source=_SOURCE)
        noun = "decisão" if len(inside) == 1 else "decisões"
        days = f": {listed(day(event.day) for event in inside)}" * (len(inside) <= 8)
        text = f"O calendário traz {cite(count)} {noun} {_WHOSE[kind]} {when}{days}."
        rows = [(day(event.day), weekday(event.day)) for event in inside]
        bench.table(f"Decisões {_WHOSE[kind]} {when}", ["Data", "Dia"], rows)
    bench.text.say("period", text)
    if inside and first < bench.as_of <= last:
        ahead = sum(event.day >= bench.as_of for event in inside)
        left = bench.count(
            "left", "Decisões que faltam", ahead, start=bench.as_of, end=last, source=_SOURCE
        )
        bench.text.say(
            "left", f"De {day(bench.as_of)} até {day(last)}, as que faltam são {cite(left)}."
        )


def plan(outline: Outline) -> None:
    query = outline.query
    kinds = [name for name in query.named("event") if name in _WHOSE] or [*_WHOSE]
    for kind in kinds:
        for span in outline.this_year:
            outline.call("meetings", kind=kind, start=span.first, end=span.last)
        if not query.periods:
            outline.call("meetings", kind=kind)


TOOL = Tool(
    name="meetings",
    action="DATA_FETCH",
    title="Reuniões de juros",
    description="A próxima e a última decisão do Copom ou do Fed, ou as de um período.",
    arguments=MeetingsArguments,
    run=meetings,
    sample={"kind": "copom"},
    position=222,
    serves={"meetings": Offer("O próximo Copom", "Quando é a próxima reunião do Copom?")},
    plan=plan,
)
