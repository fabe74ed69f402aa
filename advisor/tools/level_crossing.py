from typing import Annotated, Literal

from pydantic import Field

from advisor.analytics.series import at
from advisor.language.currencies import of_pair, pair_name
from advisor.language.printing import day, rate_decimals, sentence
from advisor.tools import charts
from advisor.tools.arguments import STATED, Arguments, Asset, Period
from advisor.tools.measures import measure
from advisor.tools.money import stated
from advisor.tools.premise import YesOrNo, yes_or_no
from advisor.tools.window import open_windows
from advisor.tools.workbench import Tool, Workbench, cite


class LevelCrossingArguments(Arguments):
    asset: Asset
    period: Period
    level: Annotated[float, STATED] = Field(
        gt=0, le=1e9, description="A cotação que o usuário deu."
    )
    side: Literal["above", "below"] = "above"
    yes_or_no: YesOrNo = False


def level_crossing(arguments: LevelCrossingArguments, bench: Workbench) -> str:
    asset, value, above = arguments.asset, arguments.level, arguments.side == "above"
    [window] = open_windows(bench, [asset], arguments.period)
    prices, inside, word = window.prices, window.inside, "acima" if above else "abaixo"
    bench.reading = f"quando {asset} ficou {word} do nível informado {window.phrase}"
    decimals = 2 if round(value, 2) == value else rate_decimals(value)
    level = stated(bench, "level", "Nível informado", value, prices.currency, decimals=decimals)
    extreme = measure(bench, window, "max" if above else "min", "extreme")
    layers = [charts.lines({asset: inside}, charts.price_axis(prices))]
    layers += charts.level_marker(value) + charts.callouts(extreme.marks, below=not above)
    title = f"{sentence(pair_name(asset))} {window.phrase} e o nível de {level.text}"
    bench.charts.append(charts.chart(title, [prices], layers))

    beyond, subject = (
        inside[inside > value if above else inside < value],
        sentence(pair_name(asset)),
    )
    verdict = yes_or_no(not beyond.empty) * arguments.yes_or_no
    if beyond.empty:
        return (
            f"{verdict}{subject} não ficou {word} do nível de {cite(level)} em nenhum pregão "
            f"{window.phrase}. {sentence(extreme.sentence)}."
        )
    first, last = at(beyond, 0), at(beyond, -1)
    opening = bench.rate(
        "first", f"Primeira cotação {of_pair(asset)} {word} do nível", prices, first
    )
    closing = bench.rate("last", f"Última cotação {of_pair(asset)} {word} do nível", prices, last)
    count = bench.fact(
        "count",
        prices,
        label=f"Pregões {word} do nível",
        value=len(beyond),
        unit="",
        decimals=0,
        method="contagem",
        **window.dates,
    )
    return (
        f"{verdict}{sentence(window.phrase)}, o total de pregões {of_pair(asset)} {word} do nível "
        f"de {cite(level)} foi {cite(count)}. O último foi {day(last.day)}, com {cite(closing)}. "
        f"O primeiro foi {day(first.day)}, com {cite(opening)}. {sentence(extreme.sentence)}."
    )


TOOL = Tool(
    name="level_crossing",
    action="INDICATOR_CALC",
    title="Passagem por um nível",
    description="Se, quando e em quantos pregões a cotação ficou acima ou abaixo de um nível.",
    arguments=LevelCrossingArguments,
    run=level_crossing,
)
