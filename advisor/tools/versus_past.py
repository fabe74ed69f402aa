from dataclasses import replace
from datetime import timedelta
from typing import Literal

from pydantic import Field

from advisor.analytics.series import change
from advisor.language.currencies import currency_name, of_pair, pair_name
from advisor.language.printing import day, fact_dates, sentence
from advisor.models.fact import Fact
from advisor.tools import charts
from advisor.tools.arguments import Asset, Period
from advisor.tools.measures import measure
from advisor.tools.premise import WithPremise, verdict_on
from advisor.tools.window import open_windows
from advisor.tools.wording import (
    apart,
    cite,
)
from advisor.tools.workbench import Tool, Workbench

_REFERENCES = {"mean": "média", "max": "máxima", "min": "mínima"}
CHART_LEAD = timedelta(days=7)


class VersusPastArguments(WithPremise):
    asset: Asset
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
    layers = [charts.lines({asset: prices.closes}, charts.price_axis(prices))]
    layers += charts.level_marker(references[0][1].value) + charts.callouts([(latest, now.text)])
    bench.charts.append(charts.chart(title, [prices], layers))
    opening = verdict_on(arguments, gaps[0])
    if len({gap.value > 0 for gap in gaps}) > 1 and opening:
        opening = opening.replace(".", ", se a referência for a média do período.", 1)
    today = f"Em {day(latest.day)}, {currency_name(asset.partition('/')[0])} valia {cite(now)} e "
    for gap, (_, _, reference) in zip(gaps, references, strict=True):
        text = f"{opening}{today}estava {apart(gap)} da {reference}."
        bench.text.say(gap.id.partition(".")[2], text, today)
        opening = ""


TOOL = Tool(
    name="versus_past",
    action="INDICATOR_CALC",
    title="Hoje contra o passado",
    description="A cotação atual contra a de um dia, ou a média, máxima ou mínima de um período.",
    arguments=VersusPastArguments,
    run=versus_past,
)
