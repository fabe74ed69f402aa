from datetime import timedelta
from typing import Literal

from pydantic import Field

from advisor.analytics.series import at, position_on
from advisor.portuguese.currencies import CODES, currency_name, of_pair
from advisor.portuguese.printing import day, sentence
from advisor.toolkit.arguments import AnyAsset, Day
from advisor.toolkit.outline import Outline, as_period
from advisor.toolkit.premise import WithPremise, verdict_on, yes_or_no
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.units import is_to_date
from advisor.toolkit.wording import a_move, asset_moved, cite
from advisor.toolkit.workbench import Workbench

# Far enough back for the quote before a long weekend's.
PREVIOUS_REACH = timedelta(days=5)


class QuoteArguments(WithPremise):
    asset: AnyAsset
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
    if "buy" in prices.extras and asset.quote == "BRL":
        buying = bench.column(prices, "buy")
        label = f"PTAX de compra {of_pair(asset)}"
        buy = bench.rate("buy", label, buying, bench.quote_on(buying, asked), asked=(asked,))
        credit += f" ({cite(buy)} na de compra)"
    text = f"{sentence(currency_name(asset.base))} valia {cite(rate)} {when} {credit}"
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


def plan(outline: Outline) -> None:
    if outline.query.asks("versus_past") or (
        outline.query.asks("change", "overview") and is_to_date(outline)
    ):
        return
    is_alone = len(outline.query.requests) == 1
    named = list(dict.fromkeys([*outline.query.subjects, *outline.query.against]))
    side = outline.direction("more", "less") if outline.query.asks("than") and is_alone else None
    if side and len(named) == 2 and all(code in CODES and code != "BRL" for code in named):
        # "O euro vale mais que o dólar?"
        day = outline.days()[0]
        outline.call("quote", asset="/".join(named), day=day, asks_if_worth=side, yes_or_no=True)
        outline.query.subjects, outline.query.against = named, []
    spans = [span for span in outline.query.periods if span.grain == "day" or is_alone]
    for asset in outline.assets():
        for day in outline.days(spans or outline.stretches):
            if day > outline.today and outline.query.asks("legal_rate"):
                continue  # A rule's rate may be known ahead.
            premise = outline.premise() if outline.query.asks("change") else {}
            outline.call("quote", asset=asset, day=day, **({} if outline.stretches else premise))
        # "O dólar em julho" has no one rate.
        for span in outline.stretches if is_alone else []:
            period, measures = as_period(span), ["change", "mean", "max", "min"]
            outline.call("period_stats", asset=asset, period=period, measures=measures)


TOOL = Tool(
    name="quote",
    action="DATA_FETCH",
    title="Cotação",
    description="A cotação em um dia (ou a última antes dele) e a variação sobre a anterior.",
    arguments=QuoteArguments,
    run=quote,
    sample={"asset": "USD/BRL"},
    position=50,
    serves={"quote": Offer("A cotação", "Qual a cotação {of_asset} {on_day}?")},
    plan=plan,
)
