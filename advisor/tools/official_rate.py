from datetime import date, timedelta
from typing import Literal

import pandas as pd
from pydantic import Field

from advisor.analytics.series import Series, at, between
from advisor.domain.asset import Asset
from advisor.errors import NoDataError
from advisor.market.checks import holes
from advisor.market.prices import Prices
from advisor.market.sources.ptax import FIRST_DAY_OF_THE_REAL
from advisor.portuguese.printing import between_days, day, sentence
from advisor.toolkit import charts
from advisor.toolkit.arguments import Arguments, Day
from advisor.toolkit.inflation import monthly_ipca
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import a_move, cite, size
from advisor.toolkit.workbench import Workbench

_LEVEL_NAMES = {"SELIC": "a meta da Selic", "CDI": "o CDI"}
_NAMES = {"SELIC": "a Selic", "CDI": "o CDI", "IPCA": "o IPCA"}


class OfficialRateArguments(Arguments):
    rate: Literal["SELIC", "CDI", "IPCA"]
    start: Day | None = Field(
        None, description="Para o acumulado de um período. Vazio: a taxa em end (IPCA: 12 meses)."
    )
    end: Day | None = Field(None, description="Vazio: a data de referência.")


def official_rate(arguments: OfficialRateArguments, bench: Workbench) -> None:
    rate, start = arguments.rate, arguments.start and bench.past_day(arguments.start)
    end = min(arguments.end or bench.as_of, bench.as_of) if start else bench.past_day(arguments.end)
    if (start or end) < FIRST_DAY_OF_THE_REAL:
        raise NoDataError(f"Só calculo juros e inflação desde {day(FIRST_DAY_OF_THE_REAL)}.")
    if rate == "IPCA":
        bench.text.say("accumulated", _inflation(bench, start, end))
    elif start:
        bench.text.say("accumulated", _interest(bench, rate, start, end, arguments.end or end))
    else:
        bench.text.say("level", _level(bench, rate, end))


def _interest(bench: Workbench, rate: str, start: date, end: date, asked_end: date) -> str:
    [prices] = bench.load([Asset(f"{rate}.day")], start, end, only="sgs")
    daily = between(prices.closes, start, end)
    if len(daily):
        bench.quote_on(prices, end)
        bench.gaps += holes(prices.closes, "daily")
    if asked_end > end:
        bench.limitations.append(f"O período ainda não terminou: o acumulado vai até {day(end)}.")
    return _accumulated(bench, rate, prices, daily, "taxas diárias compostas, sem impostos")


def _level(bench: Workbench, rate: str, asked: date) -> str:
    bench.reading = f"{_LEVEL_NAMES[rate]} em {day(asked)}"
    [prices] = bench.load([Asset(f"{rate}.year")], asked, asked, only="sgs")
    found, name = bench.quote_on(prices, asked), sentence(_LEVEL_NAMES[rate])
    fact = bench.fact(
        "level",
        f"{name}, ao ano",
        found.value,
        "taxa anual publicada pelo Banco Central",
        prices,
        asset=rate,
        start=found.day,
        end=found.day,
        asked=(asked,),
    )
    return f"{name} era de {cite(fact)} ao ano em {day(found.day)}."


def _inflation(bench: Workbench, start: date | None, end: date) -> str:
    since = (start or end - timedelta(days=460)).replace(day=1)
    prices = monthly_ipca(bench, since, end)
    monthly = between(prices.closes, since, end)
    if not start:
        monthly = monthly.iloc[-12:]
    elif len(monthly) and at(monthly, -1).day < end.replace(day=1):
        notes = bench.gaps if end < bench.as_of else bench.limitations
        notes.append(f"O último IPCA divulgado é o de {at(monthly, -1).day:%m/%Y}.")
    if start and start.day != 1:
        bench.limitations.append("O IPCA é mensal: contei o primeiro mês inteiro.")
    monthly = monthly.set_axis(pd.DatetimeIndex(monthly.index) + pd.offsets.MonthEnd())
    return _accumulated(bench, "IPCA", prices, monthly, "variações mensais compostas")


def _accumulated(bench: Workbench, rate: str, prices: Prices, rates: Series, method: str) -> str:
    if rates.empty:
        raise NoDataError(f"Não há valores d{_NAMES[rate]} divulgados para o período pedido.")
    first, last = at(rates, 0).day, at(rates, -1).day
    first = first.replace(day=1) if rate == "IPCA" else first
    when = between_days(first, last)
    bench.reading = f"{_NAMES[rate]} no acumulado {when}"
    path = ((1 + rates / 100).cumprod() - 1) * 100
    fact = bench.fact(
        "accumulated",
        f"Acumulado d{_NAMES[rate]}",
        at(path, -1).value,
        method,
        prices,
        asset=rate,
        kind="change",
        start=first,
        end=last,
    )
    if len(path) > 1:
        line = charts.lines({rate: path}, "Acumulado (%)")
        bench.chart(f"{fact.label} {when}", [prices], [line])
    return f"{_NAMES[rate]} acumulou {a_move(fact) if rate == 'IPCA' else size(fact)} {when}."


def plan(outline: Outline) -> None:
    rates = outline.query.named("official_rate")
    if not rates:
        outline.gaps.append(
            "Você quer a Selic, o CDI ou o IPCA? De juros e inflação, só tenho esses."
        )
    for rate in rates:
        for period in outline.periods() if outline.stretches else []:
            start, end = period.get("start"), period["end"]
            outline.call("official_rate", rate=rate, start=start, end=end)
            # "A Selic em 2024" may mean the target, as the period began and ended.
            for asked in filter(None, [start, min(end, outline.today)] * (rate == "SELIC")):
                outline.call("official_rate", rate=rate, end=asked)
        for asked in [] if outline.stretches else outline.days():
            outline.call("official_rate", rate=rate, end=asked)


TOOL = Tool(
    name="official_rate",
    action="DATA_FETCH",
    title="Juros e inflação",
    description="Selic, CDI ou IPCA: a taxa em um dia, ou o acumulado composto de um período.",
    arguments=OfficialRateArguments,
    run=official_rate,
    sample={"rate": "CDI"},
    stands_alone=False,
    position=220,
    serves={"interest": Offer("A Selic", "Qual a Selic hoje?")},
    plan=plan,
)
