from itertools import combinations

from advisor.analytics import risk
from advisor.analytics.series import at, between, log_returns
from advisor.portuguese.currencies import pair_name
from advisor.toolkit import charts
from advisor.toolkit.arguments import AnyAsset, Arguments, Period
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.window import open_windows
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench


class CorrelationArguments(Arguments):
    asset: AnyAsset
    other_asset: AnyAsset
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
        f"Correlação entre {assets[0]} e {assets[1]} {window.phrase}",
        value,
        "Pearson, sobre os retornos logarítmicos diários das datas em comum",
        *used,
        unit="",
        **dates,
    )
    count = bench.count("count", "Retornos diários comparados", len(first), *used, **dates)
    bench.table(
        "Correlação", ["Ativos", "Correlação", "Retornos"], [(" × ".join(assets), fact, count)]
    )
    title = f"Retornos diários {window.phrase}: correlação de {fact.text}"
    cloud = charts.scatter(first * 100, second * 100, *(f"{asset} (%)" for asset in assets))
    bench.chart(title, used, [cloud])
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


def plan(outline: Outline) -> None:
    query = outline.query
    if len(query.subjects) < 2:
        # "A correlação do dólar com o euro" prices neither in the other.
        query.subjects, query.against = [*query.subjects, *query.against], []
    elif len(query.subjects) == 3 and query.subjects[-1] == "USD" and "BRL" in query.subjects:
        # "O real e o peso, os dois contra o dólar"
        query.subjects, query.against = query.subjects[:2], ["USD"]
    assets = outline.assets()
    if len(assets) < 2:
        outline.gaps.append("Uma correlação precisa de dois ativos com dados, como dólar e euro.")
    for first, second in combinations(assets, 2):
        for period in outline.periods():
            outline.call("correlation", asset=first, other_asset=second, period=period)


TOOL = Tool(
    name="correlation",
    title="Correlação",
    description="A correlação dos retornos diários de dois ativos em um período.",
    arguments=CorrelationArguments,
    run=correlation,
    sample={"asset": "USD/BRL", "other_asset": "AUD/BRL", "period": {"end": "2025-06-18"}},
    position=30,
    serves={
        "correlation": Offer(
            "A correlação do dólar com o euro", "Qual a correlação entre o dólar e o euro {period}?"
        )
    },
    plan=plan,
)
