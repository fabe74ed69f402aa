from datetime import date
from itertools import product
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from advisor.analytics.series import Quote, Series, at, between, highest, lowest
from advisor.domain.fact import Fact
from advisor.domain.query import Span
from advisor.errors import NoDataError
from advisor.market.prices import Prices
from advisor.market.sources.ptax import FIRST_DAY_OF_THE_REAL
from advisor.portuguese.currencies import of_pair
from advisor.portuguese.printing import day, rate_decimals
from advisor.portuguese.units import name_of
from advisor.toolkit import charts
from advisor.toolkit.arguments import STATED, Arguments, Pair, Period
from advisor.toolkit.inflation import last_published, monthly_ipca
from advisor.toolkit.money_facts import derived, percent_apart, stated_rate
from advisor.toolkit.outline import Outline, as_period
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.window import open_windows
from advisor.toolkit.wording import apart, asset_moved, cite
from advisor.toolkit.workbench import Workbench

LEFT_OUT = (
    "A correção usa só o IPCA, a inflação brasileira. Deixa de fora a inflação do outro país, que "
    "o câmbio real dos economistas desconta, e por isso tende a exagerar as cotações antigas."
)
# Above this, a sum in reais is an amount and no rate.
HIGHEST_RATE = 20
Reference = Literal["start", "end", "mean", "max", "min"]
_WORDS = {"mean": "média", "max": "máxima", "min": "mínima"}


class RealTermsArguments(Arguments):
    asset: Pair = Field(description="Um par cotado em reais.")
    period: Period = Field(description="Para um dia, start = end.")
    references: list[Reference] = Field(
        min_length=1, max_length=5, description="As cotações a corrigir."
    )
    stated_rate: Annotated[float | None, STATED] = Field(
        None, gt=0, le=1e15, description="Uma cotação do usuário, corrigida desde o fim do período."
    )


def real_terms(arguments: RealTermsArguments, bench: Workbench) -> None:
    asset, period = arguments.asset, arguments.period
    if asset.quote != "BRL":
        raise NoDataError("Só corrijo pelo IPCA cotações em reais, como a do dólar.")
    is_a_day = period.start == period.end
    if is_a_day:
        first = last = bench.past_day(period.end)
        phrase = f"em {day(first)}"
    else:
        [window] = open_windows(bench, [asset], period)
        first, last, phrase = window.base.day, window.last, window.phrase
    if first < FIRST_DAY_OF_THE_REAL:
        raise NoDataError(f"Só corrijo cotações desde {day(FIRST_DAY_OF_THE_REAL)}.")
    bench.reading = f"{asset} {phrase}, corrigido pelo IPCA"
    # One series for both ends, since each source fixes at another hour.
    [prices] = bench.load(
        [asset], None if not period.start and not period.last_quotes else first, bench.as_of
    )
    since = min(prices.first_day, last_published(bench.as_of)).replace(day=1)
    ipca = monthly_ipca(bench, max(since, FIRST_DAY_OF_THE_REAL), bench.as_of)
    real = prices.closes * _factors(ipca, prices.closes)
    basis = f"a preços de {name_of('month', ipca.last_day)}"
    now = bench.rate(
        "quote", f"Cotação {of_pair(asset)}", prices, bench.quote_on(prices, bench.as_of)
    )
    inside = between(real, window.first, last) if not is_a_day else real

    rows, ends = [], {}
    for name in (
        ["end"] if is_a_day or arguments.stated_rate else dict.fromkeys(arguments.references)
    ):
        if name == "mean":
            dates = {"start": at(inside, 0).day, "end": at(inside, -1).day}
            mean = Quote(last, float(between(prices.closes, dates["start"], last).mean()))
            old = bench.rate(name, f"Média {phrase}", prices, mean, method="média simples", **dates)
            value, method = float(inside.mean()), "média das cotações corrigidas pelo IPCA"
            new = bench.fact(
                "mean_real",
                "Média corrigida",
                value,
                method,
                prices,
                ipca,
                unit="BRL",
                decimals=rate_decimals(value),
                **dates,
            )
            subject = f"a média {of_pair(asset)} {phrase}, de {cite(old)},"
        else:
            when = {
                "start": first,
                "end": last,
                "max": highest(inside).day,
                "min": lowest(inside).day,
            }[name]
            old, new, inflation = _corrected(bench, arguments, prices, ipca, when, name)
            which = f", a {_WORDS[name]} real {phrase}," if name in _WORDS else ""
            subject = f"a cotação de {cite(old)} {of_pair(asset)} em {day(old.end or when)}{which}"
            basis_with = f"{basis}, após um IPCA de {cite(inflation)}"
        ends[name] = new
        gap = percent_apart(bench, f"{name}_gap", "Cotação atual contra a corrigida", now, new)
        bench.text.say(
            name,
            f"Corrigida pelo IPCA, {subject} equivale a {cite(new)}, "
            f"{basis if name == 'mean' else basis_with}. "
            f"A de {day(prices.last_day)}, de {cite(now)}, fica {apart(gap)} disso.",
        )
        rows.append((f"Média {phrase}" if name == "mean" else day(old.end or last), old, new, gap))
    if {"start", "end"} <= ends.keys():
        change = percent_apart(bench, "change", "Variação real", ends["end"], ends["start"])
        bench.text.say("change", f"Descontado o IPCA, {asset_moved(asset, change)} {phrase}.")
    bench.table(
        f"Cotação {of_pair(asset)} {basis}",
        ["Data", "Nominal", "Corrigida", "A atual contra ela"],
        rows,
    )
    paths = {"Corrigida pelo IPCA": real, "Nominal": prices.closes}
    bench.chart(
        f"Cotação {of_pair(asset)} {basis}",
        [prices, ipca],
        [charts.lines(paths, charts.price_axis(prices))],
    )
    bench.limitations.append(LEFT_OUT)


def _factors(ipca: Prices, closes: Series) -> Series:
    """For each quote, the inflation of the months after its own."""
    growth = np.cumprod((1 + ipca.closes.to_numpy() / 100)[::-1])[::-1]
    later = ipca.closes.index.searchsorted(closes.index, side="right")
    return pd.Series(np.append(growth, 1)[later], closes.index)


def _corrected(
    bench: Workbench,
    arguments: RealTermsArguments,
    prices: Prices,
    ipca: Prices,
    when: date,
    name: str,
) -> tuple[Fact, Fact, Fact]:
    """A day's rate, that rate in today's reais, and the inflation between."""
    if arguments.stated_rate:
        old = stated_rate(bench, name, "Cotação informada", arguments.stated_rate, prices.asset)
    else:
        old = bench.rate(
            name, f"Cotação {of_pair(prices.asset)}", prices, bench.quote_on(prices, when)
        )
    factor = float(_factors(ipca, pd.Series([1.0], pd.DatetimeIndex([old.end or when]))).iloc[0])
    dates = {"start": min(old.end or when, ipca.last_day), "end": ipca.last_day}
    method = "variações mensais compostas, desde o mês seguinte ao da cotação"
    inflation = bench.fact(
        f"{name}_ipca", "IPCA acumulado", factor * 100 - 100, method, ipca, asset="IPCA", **dates
    )
    value, method = old.value * factor, f"{old.text} × (1 + {inflation.text})"
    return (
        old,
        derived(
            bench,
            f"{name}_real",
            "Cotação corrigida",
            value,
            method,
            old,
            inflation,
            decimals=rate_decimals(value),
        ),
        inflation,
    )


def plan(outline: Outline) -> None:
    query, today = outline.query, outline.today
    past = [span for span in query.periods if span.first < today]
    rates = [n.value for n in outline.take("rate", "level", "booked")]
    rates += [a.value for a in query.amounts if a.currency == "BRL" and a.value < HIGHEST_RATE]
    if any(amount.value not in rates for amount in query.amounts):
        outline.gaps.append("Só corrijo cotações pela inflação, e não valores.")
    if "table" in outline.measures:
        outline.gaps.append("Não abro a cotação corrigida por período; o gráfico mostra a série.")
    asked = [each for each in outline.measures if each in _WORDS]
    if rates and not past:
        outline.gaps.append("De quando é essa cotação? Dê o mês ou o dia.")
        return
    for asset, span in product(outline.assets(), past or [Span(date.min, today)]):
        usual = (
            ["max"]
            if span.first == date.min
            else ["start"]
            if span.last >= today
            else ["end", "mean"]
        )
        references = asked or (["start", "end"] if "change" in outline.measures else usual)
        rate = rates[0] if rates else None
        outline.call(
            "real_terms",
            asset=asset,
            period=as_period(span),
            references=references,
            stated_rate=rate,
        )


TOOL = Tool(
    name="real_terms",
    title="Correção pela inflação",
    description="Cotações antigas em reais de hoje, pelo IPCA, contra a atual.",
    arguments=RealTermsArguments,
    run=real_terms,
    sample={"asset": "USD/BRL", "period": {"end": "2025-06-18"}, "references": ["max"]},
    stands_alone=False,
    position=178,
    serves={
        "real_terms": Offer(
            "O recorde corrigido", "Qual o recorde {of_asset} corrigido pela inflação?"
        )
    },
    takes_over=(
        *("quote", "change", "mean", "max", "min", "history"),
        *("versus_past", "record_since", "interest", "convert", "table"),
    ),
    plan=plan,
)
