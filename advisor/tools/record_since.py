from datetime import date
from typing import Literal

from pydantic import Field

from advisor.analytics.series import at, require
from advisor.portuguese.currencies import of_pair, pair_name
from advisor.portuguese.printing import day, sentence
from advisor.toolkit import charts
from advisor.toolkit.arguments import AnyAsset, Arguments, Day
from advisor.toolkit.outline import Outline
from advisor.toolkit.premise import YesOrNo, yes_or_no
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench

MIN_QUOTES_SHOWN = 30


class RecordSinceArguments(Arguments):
    asset: AnyAsset
    direction: Literal["highest", "lowest"]
    day: Day | None = Field(None, description="Vazio: a data de referência.")
    yes_or_no: YesOrNo = False
    since: Day | None = Field(None, description="No sim ou não, desde quando. Vazio: de sempre.")


def record_since(arguments: RecordSinceArguments, bench: Workbench) -> None:
    asset, asked = arguments.asset, bench.past_day(arguments.day)
    highest = arguments.direction == "highest"
    word = "maior" if highest else "menor"
    bench.reading = f"desde quando a cotação de {asset} em {day(asked)} é a {word}"
    [prices] = bench.load([asset], None, asked)
    require(prices.closes, 2, "A comparação com o passado")
    now = bench.quote_on(prices, asked)
    rate = bench.rate("quote", f"Cotação {of_pair(asset)}", prices, now, asked=(asked,))
    earlier = prices.closes.iloc[:-1]
    matched = earlier[earlier >= now.value if highest else earlier <= now.value]
    text = f"{sentence(pair_name(asset))} valia {cite(rate)} em {day(now.day)}"
    marks, shown = [(now, rate.text)], prices.closes
    if matched.empty:
        text += f", a {word} cotação de toda a série, que começa em {day(prices.first_day)}."
    else:
        then = at(matched, -1)
        label = f"Última cotação {of_pair(asset)} igual ou {word}"
        last = bench.rate("since", label, prices, then)
        marks.append((then, last.text))
        reach = len(shown.loc[str(then.day) :])
        shown = shown.iloc[-max(reach + reach // 10, MIN_QUOTES_SHOWN) :]
        claim = f"a {word} cotação desde {day(then.day)}, quando valia {cite(last)}."
        if reach == 2:
            claim = (
                f"o que não é um recorde recente: a cotação anterior, de {cite(last)} "
                f"em {day(then.day)}, já era igual ou {word}."
            )
        text += f", {claim}"
    layers = [charts.price_line(prices, shown)]
    layers += charts.callouts(marks, below=not highest)
    bench.chart(f"Cotação {of_pair(asset)}", [prices], layers)
    if arguments.yes_or_no:
        is_record = matched.empty or at(matched, -1).day < (arguments.since or prices.first_day)
        text = yes_or_no(is_record) + text
    bench.text.say("record", text)


def plan(outline: Outline) -> None:
    direction = outline.direction("highest", "lowest")
    starts = [span.first for span in outline.stretches if not span.quotes and span.first > date.min]
    premise = {"yes_or_no": outline.query.asks("whether"), "since": min(starts, default=None)}
    for asset in outline.assets():
        for asked in outline.named_days or outline.days()[-1:]:
            # After "yuan por dólar", it is not clear which of the two is "mais fraco".
            is_clear = direction and (asset.quote == "BRL" or not outline.query.is_follow_up)
            for each in [direction] if is_clear else ["highest", "lowest"]:
                outline.call("record_since", asset=asset, day=asked, direction=each, **premise)


TOOL = Tool(
    name="record_since",
    title="Maior ou menor desde",
    description="Desde quando a cotação de um dia é a maior, ou a menor.",
    arguments=RecordSinceArguments,
    run=record_since,
    sample={"asset": "USD/BRL", "direction": "highest"},
    position=150,
    serves={
        "record_since": Offer(
            "Desde quando é a menor cotação", "A cotação {of_asset} é a menor desde quando?"
        )
    },
    plan=plan,
)
