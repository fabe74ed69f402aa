from datetime import date, timedelta
from itertools import product
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from advisor.analytics.series import at
from advisor.answers.refusals import refusal
from advisor.domain.asset import Asset
from advisor.domain.fact import Fact
from advisor.portuguese.currencies import currency_name
from advisor.portuguese.printing import (
    between_days,
    day,
    printed,
    rounded,
)
from advisor.toolkit.amount_arguments import (
    foreign_amounts,
    side_of,
)
from advisor.toolkit.arguments import STATED, Arguments, Day, Pair
from advisor.toolkit.costs import (
    Side,
)
from advisor.toolkit.money_facts import (
    RateChoice,
    StatedAmount,
    chosen_rate,
    difference,
    percent_apart,
    rate_between,
    stated,
    stated_rate,
    worth,
)
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import apart, cite, more_or_less, size
from advisor.toolkit.workbench import Workbench

# Far enough back to hold the business day before a long weekend.
RECENT = timedelta(days=6)


class MyRateArguments(Arguments):
    asset: Pair
    own_rate: Annotated[float | None, STATED] = Field(
        None, gt=0, le=1e9, description="A taxa que o usuário pagou, recebeu, orçou ou achou."
    )
    amount: StatedAmount | None = Field(None, description="Na primeira moeda do par.")
    local_amount: StatedAmount | None = Field(
        None, description="O que se pagou ou recebeu por amount, se não há own_rate."
    )
    day: Day | None = Field(None, description="Vazio: a data de referência.")
    market_rate: Annotated[float | None, STATED] = Field(
        None, gt=0, le=1e9, description="A cotação do mercado, se o usuário a deu."
    )
    rate_fact: str | None = Field(None, description="Um fato no lugar da cotação, como s1.mean.")
    side: Side | None = Field(None, description="Se o usuário paga ou recebe a primeira moeda.")
    is_a_budget: bool = Field(False, description="Se é uma taxa orçada, e a base do desvio.")
    asks_if_official: bool = Field(False, description="Se quer saber se a taxa é alguma oficial.")

    @model_validator(mode="after")
    def _has_a_rate(self) -> Self:
        if bool(self.own_rate) == bool(self.amount and self.local_amount):
            raise ValueError("dê own_rate, ou amount e local_amount")
        return self


def my_rate(arguments: MyRateArguments, bench: Workbench) -> None:
    pair, say = arguments.asset, bench.text.say
    choice = RateChoice(
        day=arguments.day, stated_rate=arguments.market_rate, rate_fact=arguments.rate_fact
    )
    market, which = chosen_rate(bench, pair, choice)
    bench.reading = f"taxa do usuário contra a {which}, em {pair}"
    amount = local = None
    if arguments.amount:
        amount = stated(bench, "amount", "Valor em moeda estrangeira", arguments.amount, pair.base)
    if arguments.own_rate:
        own = stated_rate(bench, "own_rate", "Taxa informada", arguments.own_rate, pair)
        local = amount and worth(bench, "local", "Valor pela sua taxa", amount, pair, own)
    else:
        assert amount and arguments.local_amount
        local = stated(bench, "local", "Valor da troca", arguments.local_amount, pair.quote)
        own = rate_between(bench, "own_rate", "Taxa efetiva", local, amount)
        say(
            "own_rate", f"Trocar {cite(amount)} por {cite(local)} dá a taxa efetiva de {cite(own)}."
        )
    if arguments.asks_if_official:
        _tell_match(bench, pair, own, bench.past_day(arguments.day))
    decimals = max(own.decimals, market.decimals)
    ends = [(own, f"taxa de {cite(own)}"), (market, f"{which} ({cite(market)})")]
    (new, subject), (old, base) = reversed(ends) if arguments.is_a_budget else ends
    spread = percent_apart(bench, "spread", "Distância entre as taxas", new, old)
    gap = difference(bench, "gap", "Diferença entre as taxas", new, old, decimals=decimals)
    text = f"A {subject} fica {apart(spread)} da {base}"
    say("spread", f"{text}, uma diferença de {size(gap)} por {currency_name(pair.base)[2:]}.")
    if amount and local:
        fair = worth(bench, "converted", "Valor pela cotação", amount, pair, market)
        cost = difference(bench, "cost", "Diferença no valor", local, fair)
        text = f"Em {cite(amount)}, são {more_or_less(cost)}: {cite(local)} contra {cite(fair)}"
        if arguments.side and cost.value:
            is_against = (cost.value > 0) == (arguments.side == "paying")
            who = "paga" if arguments.side == "paying" else "recebe"
            text += f", {'um custo' if is_against else 'uma vantagem'} para quem {who} a moeda"
        say("cost", f"{text}.")
    bench.limitations.append(
        "A cotação é de referência, e não de balcão. A diferença pode reunir spread, IOF, tarifas "
        "e a oscilação do dia."
    )


def _tell_match(bench: Workbench, pair: Asset, own: Fact, when: date) -> None:
    [prices] = bench.load([pair], when - RECENT, when)
    sides = [(prices, prices.credit)]
    if "buy" in prices.extras:
        sides.append((bench.column(prices, "buy"), prices.credit.replace("venda", "compra")))
    for back in range(1, len(prices.closes) + 1):
        for series, credit in sides:
            quote = at(series.closes, -min(back, len(series.closes)))
            if rounded(quote.value, own.decimals) == printed(own):
                text = f"A taxa de {cite(own)} é a cotação de {day(quote.day)} {credit}."
                bench.text.say("match", text)
                return
    days = between_days(prices.first_day, prices.last_day)
    credits = " nem ".join(credit for _, credit in sides)
    bench.text.say("match", f"A taxa de {cite(own)} não é a de nenhum dia {days} {credits}.")


def plan(outline: Outline) -> None:
    query, held = outline.query, foreign_amounts(outline)
    local = [amount.value for amount in query.amounts if amount.currency == "BRL"]
    other = "BRL"
    if len({amount.currency for amount in held}) == len(query.amounts) == 2 and query.asks(
        "my_rate"
    ):
        # One foreign currency for another.
        held.sort(key=lambda amount: amount.value)
        held, local, other = held[:1], [held[1].value], str(held[1].currency)
    is_one_deal = len(held) == len(local) == 1
    is_asked = (query.asks("my_rate") or is_one_deal) and not query.asks("gain_loss")
    if query.asks("forward", "legal_rate") or not (is_asked or _may_be_a_correction(outline)):
        return
    rates, assets = outline.take("rate", "booked", "budget", "target", "level"), outline.assets()
    # Two amounts settle the user's own rate, so a rate beside them is the market's.
    markets = outline.take("market") or (rates if is_one_deal else [])
    rates = [rate for rate in rates if rate not in markets]
    if len(rates) == 2 and not markets:
        # Either may be the market's, so they are also set against each other.
        first, second = (rate.value for rate in rates)
        amount = {"amount": held[0].value} if len(held) == 1 else {}
        outline.call("my_rate", asset=assets[0], own_rate=second, market_rate=first, **amount)
    if len(held) > 1 or (len(assets) > 1 and not held) or not (rates or is_one_deal):
        outline.gaps.append(refusal("my_rate"))
        return
    asset = Asset(f"{held[0].currency}/{other}") if held else assets[0]
    # "Quantos reais paguei a mais?" is still about a rate in reais.
    asset = asset.inverse if not held and query.subjects == ["BRL"] and not query.against else asset
    amount = {"amount": held[0].value} if held else {}
    deals: list[dict[str, Any]] = [{"own_rate": rate.value} for rate in rates]
    deals += [{"local_amount": local[0]}] if is_one_deal else []
    bases: list[tuple[tuple[int, ...], dict[str, Any]]] = [
        ((), {"market_rate": rate.value}) for rate in markets
    ]
    for period in outline.periods() if query.asks("mean") else []:
        step = outline.call("period_stats", asset=asset, period=period, measures=["mean"])
        bases.append(((step,), {"rate_fact": f"s{step}.mean"}))
    past = [span for span in query.periods if span.first <= outline.today]
    bases = bases or [((), {"day": when}) for when in outline.days(past)]
    is_a_budget, side = any(rate.role == "budget" for rate in rates), side_of(outline)
    # A rate of four places that nobody dealt at came from a system or a document.
    is_a_check = not (is_a_budget or side) and any(round(n.value, 2) != n.value for n in rates)
    for deal, (after, basis) in product(deals, bases):
        asked = {"is_a_budget": is_a_budget, "asks_if_official": is_a_check and "day" in basis}
        outline.call("my_rate", after, asset=asset, side=side, **amount, **deal, **basis, **asked)


def _may_be_a_correction(outline: Outline) -> bool:
    """A gain on a rate that has the message's only day may be against that day's quote."""
    query = outline.query
    has_its_day = [number.day for number in query.numbers] == outline.named_days
    return (
        query.asks("gain_loss")
        and len(query.amounts) == len(query.periods) == 1
        and has_its_day
        and bool(query.numbers)
    )


TOOL = Tool(
    name="my_rate",
    title="Sua taxa contra o mercado",
    description="Uma taxa do usuário (paga, recebida, orçada ou implícita em dois valores) contra "
    "a cotação, ou outra taxa: o spread em % e em dinheiro, e se ela é alguma taxa oficial.",
    arguments=MyRateArguments,
    run=my_rate,
    sample={"asset": "USD/BRL", "own_rate": 5, "amount": 1000, "asks_if_official": True},
    position=94,
    serves={
        "my_rate": Offer("O spread de uma taxa", "O banco cobrou 5,60 no dólar. Qual foi o spread?")
    },
    helps_with=("average_rate", "gain_loss"),
    reads=("amount",),
    plan=plan,
)
