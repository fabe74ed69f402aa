from datetime import timedelta
from typing import Literal

from pydantic import Field

from advisor.analytics.series import at, position_on
from advisor.language.currencies import of_pair, pair_name
from advisor.language.printing import day, sentence
from advisor.tools.arguments import Asset, Day
from advisor.tools.premise import WithPremise, verdict_on, yes_or_no
from advisor.tools.workbench import Tool, Workbench, cite

# Far enough back for the quote before a long weekend's.
PREVIOUS_REACH = timedelta(days=5)


class QuoteArguments(WithPremise):
    asset: Asset
    day: Day | None = Field(None, description="Vazio: a data de referência.")
    asks_if_worth: Literal["more", "less"] | None = Field(
        None, description="Sim ou não: se a primeira moeda do par vale mais, ou menos, que a outra."
    )


def quote(arguments: QuoteArguments, bench: Workbench) -> str:
    asset, asked = arguments.asset, bench.past_day(arguments.day)
    bench.reading = f"cotação de {asset} em {day(asked)}"
    [prices] = bench.load([asset], asked - PREVIOUS_REACH, asked, latest=True)
    found = bench.quote_on(prices, asked)
    rate = bench.rate("quote", f"Cotação {of_pair(asset)}", prices, found, asked=(asked,))
    text = f"{sentence(pair_name(asset))} valia {cite(rate)} em {day(found.day)}"
    if arguments.asks_if_worth:
        text = yes_or_no((rate.value > 1) == (arguments.asks_if_worth == "more")) + text
    if found.day != asked:
        text += f" (a última cotação até {day(asked)})"
    text += f", {prices.credit}"
    if "buy" in prices.extras and asset.endswith("/BRL"):
        buying = bench.column(prices, "buy")
        label = f"PTAX de compra {of_pair(asset)}"
        buy = bench.rate("buy", label, buying, bench.quote_on(buying, asked), asked=(asked,))
        text += f"; a PTAX de compra foi de {cite(buy)}"
    if (position := position_on(prices.closes, found.day - timedelta(days=1))) < 0:
        return f"{text}."
    before = at(prices.closes, position)
    if found.day - before.day > prices.longest_closure:
        return f"{text}."
    bench.rate("previous", f"Cotação anterior {of_pair(asset)}", prices, before)
    moved = bench.change("change", f"Variação {of_pair(asset)} no dia", prices, before, found)
    return f"{verdict_on(arguments, moved)}{text}. Houve {cite(moved)} sobre a cotação anterior."


TOOL = Tool(
    name="quote",
    action="DATA_FETCH",
    title="Cotação",
    description="A cotação em um dia (ou a última antes dele) e a variação sobre a anterior.",
    arguments=QuoteArguments,
    run=quote,
)
