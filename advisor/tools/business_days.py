from datetime import date
from typing import Self

from pydantic import Field, model_validator

from advisor.calendars import business_days as calendar
from advisor.portuguese.printing import between_days, day, listed, weekday
from advisor.toolkit.arguments import Arguments, Day
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench

MAX_NAMED = 14
MAX_LISTED = 23
_SOURCE = "calendário bancário"


class BusinessDaysArguments(Arguments):
    start: Day
    end: Day = Field(description="Igual a start para saber se um dia é útil.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if not 0 <= (self.end - self.start).days <= 366 * 50:
            raise ValueError("end deve vir depois de start, e em até 50 anos")
        return self


def business_days(arguments: BusinessDaysArguments, bench: Workbench) -> None:
    first, last, say = arguments.start, arguments.end, bench.text.say
    bench.reading = f"dias úteis {between_days(first, last)}"
    bench.limitations.append(
        "Conto só os feriados nacionais, o Carnaval e Corpus Christi, como faz a PTAX."
    )
    if first == last:
        state = (
            "é dia útil, e tem PTAX"
            if calendar.is_business_day(first)
            else "não é dia útil, e não tem PTAX"
        )
        before, after = (day(calendar.shifted(first, step)) for step in (-1, 1))
        say(
            "day",
            f"{day(first)} ({weekday(first)}) {state}. O dia útil anterior é {before}, e o "
            f"seguinte, {after}.",
        )
        return
    days = calendar.between(first, last)
    count = bench.count("count", "Dias úteis", len(days), start=first, end=last, source=_SOURCE)
    ends = f"; o primeiro é {day(days[0])}, e o último, {day(days[-1])}" if days else ""
    say(
        "count",
        f"Os dias úteis {between_days(first, last)}, contadas as duas pontas, são "
        f"{cite(count)}{ends}.",
    )
    if 0 < len(days) <= MAX_LISTED:
        rows = [(f"{n}º", day(each), weekday(each)) for n, each in enumerate(days, 1)]
        bench.table(f"Dias úteis {between_days(first, last)}", ["Ordem", "Data", "Dia"], rows)
    if first <= bench.as_of < last:
        ahead = sum(each > bench.as_of for each in days)
        left = bench.count(
            "left", "Dias úteis que faltam", ahead, start=bench.as_of, end=last, source=_SOURCE
        )
        say("left", f"Depois de {day(bench.as_of)} e até {day(last)}, faltam {cite(left)}.")
    if 0 < len(closed := calendar.holidays_between(first, last)) <= MAX_NAMED:
        say(
            "holidays",
            f"Nesse período, caem em dia de semana estes feriados: {listed(map(day, closed))}.",
        )


def plan(outline: Outline) -> None:
    today = outline.today
    outline.take("number", "count")  # The table numbers a month's days.
    spans = [(span.first, span.last) for span in outline.this_year] or [(today, today)]
    days = sorted(first for first, last in spans if first == last)
    if len(days) == 2 or (days and days[0] > today and not outline.query.asks("whether")):
        spans.append((days[0] if len(days) == 2 else today, days[-1]))
    for first, last in spans:
        outline.call("business_days", start=today if first == date.min else first, end=last)


TOOL = Tool(
    name="business_days",
    action="DATA_FETCH",
    title="Dias úteis",
    description="Se um dia é útil no Brasil, ou quantos há em um período.",
    arguments=BusinessDaysArguments,
    run=business_days,
    sample={"start": "2010-01-01", "end": "2025-06-18"},
    position=224,
    serves={"business_days": Offer("Os dias úteis do mês", "Quantos dias úteis tem este mês?")},
    plan=plan,
)
