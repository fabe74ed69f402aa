from advisor.analytics import risk
from advisor.analytics.series import at, between, log_returns
from advisor.language.currencies import pair_name
from advisor.tools import charts
from advisor.tools.arguments import Arguments, Asset, Period
from advisor.tools.window import open_windows
from advisor.tools.wording import (
    cite,
)
from advisor.tools.workbench import Tool, Workbench


class CorrelationArguments(Arguments):
    asset: Asset
    other_asset: Asset
    period: Period


def correlation(arguments: CorrelationArguments, bench: Workbench) -> None:
    assets = [arguments.asset, arguments.other_asset]
    windows = open_windows(bench, assets, arguments.period)
    window, used = windows[0], [w.prices for w in windows]
    bench.reading = f"correlação entre {assets[0]} e {assets[1]} {window.phrase}"
    # Days are matched first, so that each pair of returns spans the same interval.
    first, second = (
        between(log_returns(closes), window.first, window.last)
        for closes in risk.on_common_days(used[0].closes, used[1].closes)
    )
    value = risk.correlation(first, second)
    dates = {"start": at(first, 0).day, "end": at(first, -1).day, "asked": window.asked}
    fact = bench.fact(
        "correlation",
        *used,
        label=f"Correlação entre {assets[0]} e {assets[1]} {window.phrase}",
        value=value,
        unit="",
        method="Pearson, sobre os retornos logarítmicos diários das datas em comum",
        **dates,
    )
    count = bench.count("count", "Retornos diários comparados", len(first), *used, **dates)
    bench.table(
        "Correlação", ["Ativos", "Correlação", "Retornos"], [(" × ".join(assets), fact, count)]
    )
    title = f"Retornos diários {window.phrase}: correlação de {fact.text}"
    cloud = charts.scatter(first * 100, second * 100, *(f"{asset} (%)" for asset in assets))
    bench.charts.append(charts.chart(title, used, [cloud]))
    bench.limitations.append("Correlação não indica causa, e muda de um período para outro.")
    shown = abs(round(value, fact.decimals))
    strength = "forte" if shown >= 0.7 else "moderada" if shown >= 0.3 else "fraca"
    way = "no mesmo sentido" if value > 0 else "em sentidos opostos"
    pair = f" entre {pair_name(assets[0])} e {pair_name(assets[1])} {window.phrase}"
    text = f"A correlação{pair} foi de {cite(fact)}: uma associação {strength}, com movimentos"
    bench.text.say("correlation", f"{text} diários {way}.", pair)
    bench.text.offer(
        "count", f"O cálculo da correlação{pair} usa {cite(count)} retornos diários.", pair
    )


TOOL = Tool(
    name="correlation",
    action="INDICATOR_CALC",
    title="Correlação",
    description="A correlação dos retornos diários de dois ativos em um período.",
    arguments=CorrelationArguments,
    run=correlation,
)
