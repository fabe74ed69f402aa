from itertools import product
from typing import Annotated, Literal

from pydantic import Field

from advisor.analytics.series import at
from advisor.portuguese.currencies import of_pair, pair_name
from advisor.portuguese.printing import between_days, fact_dates, rate_decimals, sentence
from advisor.toolkit import charts
from advisor.toolkit.arguments import STATED, AnyAsset, Arguments, Period
from advisor.toolkit.measures import measure
from advisor.toolkit.money_facts import stated
from advisor.toolkit.outline import Outline
from advisor.toolkit.premise import YesOrNo, yes_or_no
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.window import open_windows
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench


class LevelCrossingArguments(Arguments):
    asset: AnyAsset
    period: Period
    level: Annotated[float, STATED] = Field(
        gt=0, le=1e9, description="A cotação que o usuário deu."
    )
    side: Literal["above", "below"] = "above"
    yes_or_no: YesOrNo = False


def level_crossing(arguments: LevelCrossingArguments, bench: Workbench) -> None:
    asset, value, above = arguments.asset, arguments.level, arguments.side == "above"
    [window] = open_windows(bench, [asset], arguments.period)
    prices, inside, word = window.prices, window.inside, "acima" if above else "abaixo"
    bench.reading = f"quando {asset} ficou {word} do nível informado {window.phrase}"
    decimals = 2 if round(value, 2) == value else rate_decimals(value)
    level = stated(bench, "level", "Nível informado", value, prices.currency, decimals=decimals)
    extreme = measure(bench, window, "max" if above else "min", "extreme")
    layers = [charts.price_line(prices, inside)]
    layers += charts.level_marker(value) + charts.callouts(extreme.marks, below=not above)
    title = f"{sentence(pair_name(asset))} {window.phrase} e o nível de {level.text}"
    bench.chart(title, [prices], layers)

    beyond = inside[inside > value if above else inside < value]
    opening = yes_or_no(not beyond.empty) * arguments.yes_or_no
    opening += f"{sentence(window.phrase)}, {pair_name(asset)}"
    past = f" {word} de {cite(level)}"
    if beyond.empty:
        bench.text.say("count", f"{opening} não ficou{past} em nenhum pregão.", *window.context)
    else:
        label = f"Pregões {word} do nível"
        count = bench.count("count", label, len(beyond), prices, **window.dates)
        days = "pregões" if len(beyond) > 1 else "pregão"
        first, last = (
            bench.rate(name, f"{which} cotação {of_pair(asset)} {word} do nível", prices, quote)
            for name, which, quote in (
                ("first", "Primeira", at(beyond, 0)),
                ("last", "Última", at(beyond, -1)),
            )
        )
        ends = f"o primeiro foi {fact_dates(first)} ({cite(first)}), e o último, "
        ends = f"{ends * (len(beyond) > 1)}{fact_dates(last)} ({cite(last)})"
        text = f"{opening} ficou{past} em {cite(count)} {days}: {ends}."
        bench.text.say("count", text, *window.context)
    if len(beyond) > 1:
        # The days that are not beyond it number the runs between them.
        runs = beyond.groupby(
            (~inside.index.isin(beyond.index)).cumsum()[inside.index.isin(beyond.index)]
        )
        run = max((days for _, days in runs), key=len)
        dates = {"start": at(run, 0).day, "end": at(run, -1).day}
        longest = bench.count("in_a_row", "Pregões seguidos", len(run), prices, **dates)
        text = (
            f"O maior número de pregões seguidos{past} foi {cite(longest)}, "
            f"{between_days(*dates.values())}."
        )
        bench.text.say("in_a_row", text)
    bench.text.say("extreme", f"{extreme.sentence}.", *window.context)


def plan(outline: Outline) -> None:
    found = outline.take("level", "rate", "target")
    if not found:
        outline.gaps.append("Acima ou abaixo de qual cotação? Dê o nível, como em “R$ 6”.")
    side, days = outline.direction("above", "below"), outline.named_days
    if outline.query.asks("now") and not outline.query.periods:
        days = [outline.today]
    for level, each in product(found, [side] if side else ["above", "below"]):
        is_yes_or_no = bool(side) and outline.query.asks("whether")
        args = {"level": level.value, "side": each, "yes_or_no": is_yes_or_no}
        if len(days) == 1 and not outline.stretches:
            for asset in outline.assets():
                period = {"end": days[0], "last_quotes": 1}
                outline.call("level_crossing", asset=asset, period=period, **args)
        else:
            outline.over_periods("level_crossing", all_time=True, **args)


TOOL = Tool(
    name="level_crossing",
    title="Passagem por um nível",
    description="Se, quando e em quantos pregões a cotação ficou acima ou abaixo de um nível.",
    arguments=LevelCrossingArguments,
    run=level_crossing,
    sample={"asset": "USD/BRL", "period": {"end": "2025-06-18"}, "level": 3},
    position=160,
    serves={
        "level": Offer(
            "Os dias acima desse nível",
            "Em quantos dias a cotação {of_asset} ficou acima de {rate} {period}?",
        )
    },
    plan=plan,
)
