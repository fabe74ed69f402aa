from datetime import timedelta
from typing import Literal

from pydantic import Field

from advisor.analytics.series import at, position_on
from advisor.language.currencies import currency_name, of_pair
from advisor.language.printing import day, sentence
from advisor.tools.arguments import Asset, Day
from advisor.tools.premise import WithPremise, verdict_on, yes_or_no
from advisor.tools.wording import (
    a_move,
    asset_moved,
    cite,
)
from advisor.tools.workbench import Tool, Workbench

# Far enough back for the quote before a long weekend's.
PREVIOUS_REACH = timedelta(days=5)


class QuoteArguments(WithPremise):
    asset: Asset
    day: Day | None = Field(None, description="Vazio: a data de referência.")
    asks_if_worth: Literal["more", "less"] | None = Field(
        None, description="Sim ou não: se a primeira moeda do par vale mais, ou menos, que a outra."
    )


def quote(arguments: QuoteArguments, bench: Workbench) -> None:
    asset, asked = arguments.asset, bench.past_day(arguments.day)
    bench.reading = f"cotação de {asset} em {day(asked)}"
    [prices] = bench.load([asset], asked - PREVIOUS_REACH, asked, latest=True)
    found = bench.quote_on(prices, asked)
    rate = bench.rate("quote", f"Cotação {of_pair(asset)}", prices, found, asked=(asked,))
    when = f"em {day(found.day)}" + f" (a última cotação até {day(asked)})" * (found.day != asked)
    credit = prices.credit
    if "buy" in prices.extras and asset.endswith("/BRL"):
        buying = bench.column(prices, "buy")
        label = f"PTAX de compra {of_pair(asset)}"
        buy = bench.rate("buy", label, buying, bench.quote_on(buying, asked), asked=(asked,))
        credit += f" ({cite(buy)} na de compra)"
    text = f"{sentence(currency_name(asset.partition('/')[0]))} valia {cite(rate)} {when} {credit}"
    if arguments.asks_if_worth:
        text = yes_or_no((rate.value > 1) == (arguments.asks_if_worth == "more")) + text
    position = position_on(prices.closes, found.day - timedelta(days=1))
    before = at(prices.closes, max(position, 0))
    if position < 0 or found.day - before.day > prices.longest_closure:
        bench.text.say("quote", f"{text}.")
        return
    previous = bench.rate("previous", f"Cotação anterior {of_pair(asset)}", prices, before)
    change = bench.change("change", f"Variação {of_pair(asset)} no dia", prices, before, found)
    verdict = verdict_on(arguments, change)
    # A question about the day's move gets the move first.
    lead, spare = bench.text.say, bench.text.offer
    (spare if verdict else lead)("quote", f"{text}, com {a_move(change)} no dia.")
    (lead if verdict else spare)(
        "change",
        f"{verdict}{sentence(asset_moved(asset, change))} {when}, "
        f"de {cite(previous)} para {cite(rate)} {credit}.",
    )


TOOL = Tool(
    name="quote",
    action="DATA_FETCH",
    title="Cotação",
    description="A cotação em um dia (ou a última antes dele) e a variação sobre a anterior.",
    arguments=QuoteArguments,
    run=quote,
)
