from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from advisor.analytics.series import at, between
from advisor.answers.refusals import refusal
from advisor.domain.fact import PERCENT
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import (
    day,
    fact_dates,
    listed,
    printed,
)
from advisor.toolkit import charts
from advisor.toolkit.amount_arguments import (
    SIGNS,
)
from advisor.toolkit.arguments import STATED, Arguments, Day, Pair
from advisor.toolkit.money_facts import (
    derived,
    percent_apart,
    stated,
    stated_rate,
)
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import apart, cite
from advisor.toolkit.workbench import Workbench


class TriggerArguments(Arguments):
    asset: Pair
    threshold_percent: Annotated[float, STATED] = Field(gt=0, le=1000)
    base_rate: Annotated[float | None, STATED] = Field(
        None, gt=0, le=1e9, description="A taxa-base do contrato. Vazio: a cotação de start."
    )
    start: Day | None = Field(None, description="Desde quando vale. Vazio: olha só o último dia.")
    end: Day | None = Field(None, description="Vazio: a data de referência.")
    direction: Literal["rise", "fall", "either"] = "either"

    @model_validator(mode="after")
    def _has_a_base(self) -> Self:
        if not (self.base_rate or self.start):
            raise ValueError("dê base_rate ou start")
        if self.start and self.end and self.start > self.end:
            raise ValueError("start deve vir antes de end")
        return self


def trigger(arguments: TriggerArguments, bench: Workbench) -> None:
    pair, end = arguments.asset, min(arguments.end or bench.as_of, bench.as_of)
    start = min(bench.past_day(arguments.start or end), end)
    [prices] = bench.load([pair], start, end)
    bench.reading = f"gatilho de um contrato em {pair} até {day(end)}"
    if arguments.base_rate:
        base = stated_rate(bench, "base", "Taxa-base", arguments.base_rate, pair)
    else:
        base = bench.rate("base", "Cotação-base", prices, bench.quote_on(prices, start))
    limit = stated(bench, "threshold", "Gatilho", arguments.threshold_percent, PERCENT)
    last = bench.rate("quote", f"Cotação {of_pair(pair)}", prices, bench.quote_on(prices, end))
    change = percent_apart(bench, "change", "Variação sobre a base", last, base)
    closes = between(prices.closes, min(start, last.end or start), end)
    moves = (closes.round(last.decimals) / float(printed(base)) - 1) * 100
    sizes = {"rise": moves, "fall": -moves, "either": moves.abs()}[arguments.direction]
    # Without binary noise, a rise from 5,00 to 5,25 is not over 5%.
    hits = closes[sizes.round(9) > limit.value]
    holds = bool(len(hits)) and at(hits, -1).day == last.end
    way = {"rise": " de alta", "fall": " de queda", "either": ""}[arguments.direction]
    bench.text.say(
        "change",
        f"Em {fact_dates(last)}, o gatilho de {cite(limit)}{way} {'' if holds else 'não '}estava "
        f"acionado: a cotação {of_pair(pair)}, de {cite(last)}, ficou {apart(change)} da "
        f"base de {cite(base)}.",
    )
    if not arguments.start:
        bench.limitations.append("Sem a data do contrato, conferi só o último dia.")
    elif len(hits):
        first = bench.rate("first", "Primeira cotação além do gatilho", prices, at(hits, 0))
        text = (
            f"Desde {day(start)}, o gatilho foi ultrapassado pela primeira vez em "
            f"{fact_dates(first)}"
        )
        bench.text.say("first", f"{text}, a {cite(first)}.")
    else:
        bench.text.say("first", f"Desde {day(start)}, nenhuma cotação ultrapassou o gatilho.")
    levels = {}
    for sign in SIGNS.get(arguments.direction, [1, -1]):
        word, mark = ("alta", "+") if sign > 0 else ("queda", "−")
        value, method = (
            printed(base) * (1 + sign * printed(limit) / 100),
            f"{base.text} × (1 {mark} {limit.text})",
        )
        levels[word] = derived(
            bench,
            f"level_{word}",
            f"Gatilho de {word}",
            value,
            method,
            base,
            decimals=base.decimals,
        )
    text = listed(f"{cite(level)} na {word}" for word, level in levels.items())
    bench.text.say("levels", f"O gatilho corresponde à cotação de {text}.")
    if len(closes) > 1:
        layers = [charts.price_line(prices, closes), *charts.level_marker(base.value, "Base")]
        layers += [
            each for it in levels.values() for each in charts.level_marker(it.value, it.label)
        ]
        bench.chart(f"Cotação {of_pair(pair)} e o gatilho do contrato", [prices], layers)


def plan(outline: Outline) -> None:
    query = outline.query
    limits = outline.take("threshold", "number", "claim", *SIGNS, unit=PERCENT)
    bases = outline.take("booked", "rate", "budget", "level")
    past = [span for span in query.periods if span.first < outline.today]
    if len(limits) != 1 or len(bases) > 1 or not (bases or past):
        outline.gaps.append(refusal("trigger"))
        return
    start = min((span.first for span in past), default=None)
    end = max((span.last for span in query.periods), default=None)
    if start == end:
        # A lone day is the base's, unless the base was stated; then it is the day to check.
        start, end = (None, end) if bases else (start, None)
    for asset in outline.assets():
        outline.call(
            "trigger",
            asset=asset,
            threshold_percent=limits[0].value,
            base_rate=bases[0].value if bases else None,
            start=start,
            end=end,
            direction=outline.direction("rise", "fall") or "either",
        )


TOOL = Tool(
    name="trigger",
    title="Gatilho de contrato",
    description="Se, e quando, a cotação se afastou da base de um contrato mais que um percentual.",
    arguments=TriggerArguments,
    run=trigger,
    sample={"asset": "USD/BRL", "threshold_percent": 5, "start": "2010-01-04"},
    position=104,
    serves={
        "trigger": Offer(
            "Um gatilho de 5%",
            "O contrato reajusta se a cotação {of_asset} variar mais de 5% {period}. O "
            "gatilho foi acionado?",
        )
    },
    plan=plan,
)
