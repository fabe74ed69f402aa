from typing import Literal

from pydantic import Field

from advisor.analytics.series import at, require
from advisor.language.currencies import of_pair, pair_name
from advisor.language.printing import day, sentence
from advisor.tools import charts
from advisor.tools.arguments import Arguments, Asset, Day
from advisor.tools.premise import YesOrNo, yes_or_no
from advisor.tools.wording import (
    cite,
)
from advisor.tools.workbench import Tool, Workbench

MIN_QUOTES_SHOWN = 30


class RecordSinceArguments(Arguments):
    asset: Asset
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
    layers = [charts.lines({asset: shown}, charts.price_axis(prices))]
    layers += charts.callouts(marks, below=not highest)
    bench.charts.append(charts.chart(f"Cotação {of_pair(asset)}", [prices], layers))
    if arguments.yes_or_no:
        is_record = matched.empty or at(matched, -1).day < (arguments.since or prices.first_day)
        text = yes_or_no(is_record) + text
    bench.text.say("record", text)


TOOL = Tool(
    name="record_since",
    action="INDICATOR_CALC",
    title="Maior ou menor desde",
    description="Desde quando a cotação de um dia é a maior, ou a menor.",
    arguments=RecordSinceArguments,
    run=record_since,
)
