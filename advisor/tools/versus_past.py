from dataclasses import replace
from datetime import timedelta
from itertools import product
from typing import Literal

from pydantic import Field

from advisor.analytics.series import change
from advisor.calendars.business_days import ONE_DAY
from advisor.calendars.units import bounds
from advisor.domain.fact import Fact
from advisor.domain.query import Span
from advisor.portuguese.currencies import currency_name, of_pair, pair_name
from advisor.portuguese.period_phrases import unit_length
from advisor.portuguese.printing import day, fact_dates, sentence
from advisor.toolkit import charts
from advisor.toolkit.arguments import AnyAsset, Period
from advisor.toolkit.measures import measure
from advisor.toolkit.outline import Outline, as_period, intervals
from advisor.toolkit.premise import WithPremise, verdict_on
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.window import open_windows
from advisor.toolkit.wording import apart, cite
from advisor.toolkit.workbench import Workbench

_REFERENCES = {"mean": "média", "max": "máxima", "min": "mínima"}
CHART_LEAD = timedelta(days=7)


class VersusPastArguments(WithPremise):
    asset: AnyAsset
    period: Period = Field(description="O passado a comparar. Para um dia, start = end.")
    reference: Literal["mean", "max", "min"] = Field(
        "mean", description="A medida desse período com que a cotação atual é comparada."
    )


def versus_past(arguments: VersusPastArguments, bench: Workbench) -> None:
    asset, period, name = arguments.asset, arguments.period, of_pair(arguments.asset)
    references: list[tuple[str, Fact, str]] = []
    if period.start == period.end and not period.last_quotes:
        then = bench.past_day(period.end)
        [prices] = bench.load([asset], then - CHART_LEAD, bench.as_of)
        last, when = bench.quote_on(prices, then), f"em {day(then)}"
    else:
        [window] = open_windows(bench, [asset], period)
        # One series for both ends, since each source fixes at another hour.
        [prices] = bench.load([asset], window.first, bench.as_of)
        window = replace(window, prices=prices)
        last, when, word = window.final, window.phrase, _REFERENCES[arguments.reference]
        level = measure(bench, window, arguments.reference, arguments.reference)
        on = f", em {fact_dates(level.fact)}" * (arguments.reference != "mean")
        references.append((word, level.fact, f"{word} {window.of_period} ({cite(level.fact)}{on})"))
    bench.reading = f"cotação atual de {asset} contra o que valia {when}"
    latest = bench.quote_on(prices, bench.as_of)
    now = bench.rate("quote", f"Cotação {name}", prices, latest, asked=(bench.as_of,))
    if not references or (last.day < latest.day and arguments.reference == "mean"):
        past = bench.rate("past", f"Cotação {name}", prices, last)
        word = f"cotação de {day(last.day)}"
        text = f"{word} ({cite(past)})"
        references.append(
            (word, past, f"{text}, a última {window.of_period}" if references else text)
        )

    rows: list[list[str | Fact]] = [["Cotação atual", now, fact_dates(now), ""]]
    gaps = []
    for word, fact, _ in references:
        gaps.append(
            bench.change(
                f"{fact.id.partition('.')[2]}_gap",
                f"Diferença entre a cotação atual {name} e a {word}",
                prices,
                last,
                latest,
                value=change(fact.value, now.value),
                start=fact.start,
                measure="other",
                method=f"cotação atual ÷ {word} − 1",
            )
        )
        rows.append([sentence(word), fact, fact_dates(fact), gaps[-1]])
    title = f"{sentence(pair_name(asset))} agora e {when}"
    bench.table(title, ["Referência", "Valor", "Datas", "Diferença da atual"], rows)
    layers = [charts.price_line(prices, prices.closes)]
    layers += charts.level_marker(references[0][1].value) + charts.callouts([(latest, now.text)])
    bench.chart(title, [prices], layers)
    opening = verdict_on(arguments, gaps[0])
    if len({gap.value > 0 for gap in gaps}) > 1 and opening:
        opening = opening.replace(".", ", se a referência for a média do período.", 1)
    today = f"Em {day(latest.day)}, {currency_name(asset.base)} valia {cite(now)} e "
    for gap, (_, _, reference) in zip(gaps, references, strict=True):
        text = f"{opening}{today}estava {apart(gap)} da {reference}."
        bench.text.say(gap.id.partition(".")[2], text, today)
        opening = ""


def plan(outline: Outline) -> None:
    query, today = outline.query, outline.today
    if query.asks("record_since") and not query.asks("mean", "max", "min", "than"):
        return
    past = [span for span in query.periods if span.first < today]
    references = [name for name in ("max", "min", "mean") if query.asks(name)] or ["mean"]
    if not past and not query.asks("all_time", "max", "min", "mean"):
        past = [Span(today - ONE_DAY, today, "between_days")]
    periods = [
        as_period(Span(span.first, span.first) if span.grain == "between_days" else span)
        for span in past
    ]
    if references == ["mean"] and not query.asks("mean") and len(past) == 1 and past[0].is_relative:
        # "Mais barato que no mês passado" may mean a month ago.
        for unit in ("week", "month", "year"):
            then = today - unit_length(unit)
            if bounds(then, unit) == (past[0].first, past[0].last):
                periods.append(as_period(Span(then, then)))
    for asset, reference in product(outline.assets(), references):
        for period in periods or outline.periods(all_time=reference != "mean"):
            args = {"reference": reference, **outline.premise()}
            outline.call("versus_past", asset=asset, period=period, **args)
        ends = sorted({span.last for span in query.periods})
        if len(ends) == 2 and ends[1] < today:
            # Two past dates may be meant against each other.
            outline.call(
                "period_stats", asset=asset, period=intervals(ends)[0], measures=["change"]
            )


TOOL = Tool(
    name="versus_past",
    title="Hoje contra o passado",
    description="A cotação atual contra a de um dia, ou a média, máxima ou mínima de um período.",
    arguments=VersusPastArguments,
    run=versus_past,
    sample={"asset": "USD/BRL", "period": {"end": "2025-06-18"}, "reference": "max"},
    position=40,
    serves={
        "versus_past": Offer(
            "Hoje contra a média",
            "Quanto a cotação {of_asset} hoje está acima ou abaixo da média {period}?",
        )
    },
    plan=plan,
)
