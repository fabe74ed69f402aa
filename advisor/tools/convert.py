from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from advisor.answers.refusals import refusal
from advisor.domain.asset import Money
from advisor.domain.fact import USER, Fact
from advisor.errors import NoDataError
from advisor.portuguese.printing import day, fact_dates, listed, rate_decimals
from advisor.toolkit.amount_arguments import cost_arguments, is_about, money_arguments, pairs_for
from advisor.toolkit.arguments import STATED, Arguments, Day, Pair
from advisor.toolkit.money_facts import (
    StatedAmount,
    derived,
    market_rate,
    stated,
    stated_cost,
    worth,
)
from advisor.toolkit.outline import Outline, as_period
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench
from advisor.tools.quote import plan as plan_quote

Cost = Annotated[
    float | None, Field(ge=0, lt=100, description="Em %, só se o usuário deu."), STATED
]


class ConvertArguments(Arguments):
    asset: Pair
    amount: StatedAmount
    currency: str = Field(description="A moeda de amount: uma das duas do par.")
    day: Day | None = Field(None, description="Vazio: a data de referência.")
    spread_percent: Cost = None
    iof_percent: Cost = None
    side: Literal["receiving", "paying"] = Field(
        "receiving", description="Se o usuário recebe ou paga na primeira moeda do par."
    )
    stated_rate: Annotated[float | None, STATED] = Field(
        None, ge=0, le=1e9, description="Uma taxa que o usuário deu no lugar da cotação."
    )
    rate_fact: str | None = Field(
        None, description="Um fato de uma dependência a usar como taxa, como s1.mean."
    )

    @model_validator(mode="after")
    def _currency_is_in_pair(self) -> Self:
        self.currency = self.currency.upper()
        if self.currency not in (self.asset.base, self.asset.quote):
            raise ValueError("currency deve ser uma das moedas de asset")
        return self


def convert(arguments: ConvertArguments, bench: Workbench) -> None:
    money, pair = Money(arguments.amount, arguments.currency), arguments.asset
    forwards = money.currency == pair.base
    amount = stated(bench, "amount", "Valor a converter", *money)
    rate, which = _rate(arguments, bench)
    method = f"valor {'×' if forwards else '÷'} taxa"
    gross = worth(bench, "converted", "Valor convertido", money, pair, rate, method)
    bench.reading = f"conversão de {money.currency} em {gross.unit} {which}"
    basis = f" {which} ({cite(rate)})"
    text = (
        f"{cite(amount)} {'equivale' if amount.value == 1 else 'equivalem'} a {cite(gross)}{basis}."
    )
    costs = {
        name: stated_cost(bench, name.lower(), name, percent)
        for name, percent in (("spread", arguments.spread_percent), ("IOF", arguments.iof_percent))
        if percent
    }
    if not costs:
        bench.limitations.append("O valor não inclui spread, IOF nem tarifas.")
        bench.text.say("converted", text)
        return

    sign, price = (1 if arguments.side == "paying" else -1), rate.value
    for cost in costs.values():
        price *= 1 + sign * cost.value / 100
    method = "taxa" + "".join(f" × (1 {'+' if sign > 0 else '−'} {name})" for name in costs)
    effective = derived(
        bench, "effective_rate", "Taxa efetiva", price, method, rate, decimals=rate_decimals(price)
    )
    method = "valor convertido pela taxa efetiva"
    net = worth(bench, "net", "Valor com os custos", money, pair, effective, method)
    total = derived(
        bench,
        "costs",
        "Custos",
        abs(net.value - gross.value),
        "diferença entre o valor com e sem os custos",
        rate,
        unit=gross.unit,
    )
    rows = [amount, rate, gross, *costs.values(), effective, total, net]
    bench.table(
        "Conversão com custos",
        ["Item", "Valor"],
        [(f.label[0].upper() + f.label[1:], f) for f in rows],
    )
    outcome = {
        (True, "paying"): "o total a pagar por {} é de",
        (True, "receiving"): "o valor líquido de {} é de",
        (False, "paying"): "{} compram",
        (False, "receiving"): "o valor necessário para receber {} é de",
    }[forwards, arguments.side].format(cite(amount))
    charges = listed(f"{name} de {cite(cost)}" for name, cost in costs.items())
    opening = f"Com {charges}, "
    bench.text.say("net", f"{opening}{outcome} {cite(net)}{basis}.", opening, basis)
    text_of_costs = f"os custos somam {cite(total)}, e a taxa efetiva fica em {cite(effective)}"
    bench.text.say("costs", f"{opening}{text_of_costs}{basis}.", opening, basis)
    bench.text.say("converted", f"Sem os custos, {text}", basis)


def _rate(arguments: ConvertArguments, bench: Workbench) -> tuple[Fact, str]:
    quote = arguments.asset.quote
    if arguments.rate_fact:
        rate = bench.input(arguments.rate_fact.strip("{} "))
        is_a_price = rate.measure in ("quote", "mean", "max", "min") and rate.source != USER
        is_supposed = rate.id.endswith(".new_rate")
        if rate.asset != arguments.asset or not (is_a_price or is_supposed):
            raise NoDataError(
                f"A taxa indicada para a conversão não é uma cotação de {arguments.asset}."
            )
        if is_supposed:
            return rate, "pela cotação da hipótese"
        when = f" em {fact_dates(rate)}" * (rate.measure == "quote")
        return rate, f"pela {rate.label[0].lower()}{rate.label[1:]}{when}"
    if value := arguments.stated_rate:
        rate = stated(bench, "rate", "Taxa informada", value, quote, decimals=rate_decimals(value))
        return rate, "pela taxa informada"
    rate = market_rate(bench, arguments.asset, bench.past_day(arguments.day))
    assert rate.end
    return rate, f"pela cotação de {day(rate.end)}"


def plan(outline: Outline) -> None:
    query = outline.query
    if not query.amounts:
        if not (query.subjects or query.asks("quote")):
            outline.gaps.append("Qual valor você quer converter?")
        plan_quote(outline)
    rates = outline.take("rate", "booked", "budget", *["target"] * (not query.asks("scenario")))
    paired_rates = any(amount.rates for amount in query.amounts)
    paired_days = any(amount.periods for amount in query.amounts)
    references = [name for name in query.requests if name in ("mean", "max", "min")]
    foreign = {amount.currency for amount in query.amounts} - {"BRL"}
    if len(foreign) > 1 and not paired_rates and any(not rate.of for rate in rates):
        outline.gaps.append(refusal("unpaired"))
        return
    for amount in query.amounts:
        own_rates = amount.rates if paired_rates else rates
        spans = amount.periods if paired_days else query.periods
        if any(span.first > outline.today for span in spans):
            outline.assumptions.append("Não há cotação de data futura; usei a mais recente.")
        spans = [span for span in spans if span.first <= outline.today]
        for asset in pairs_for(outline, amount):
            bases: list[tuple[tuple[int, ...], dict[str, Any]]] = []
            bases += [((), {"stated_rate": n.value}) for n in own_rates if is_about(n, asset)]
            periods = [as_period(span) for span in spans if span.grain != "day"]
            for period in (periods if paired_days else outline.periods()) if references else []:
                step = outline.call("period_stats", asset=asset, period=period, measures=references)
                bases += [((step,), {"rate_fact": f"s{step}.{name}"}) for name in references]
            dated = [span for span in spans if span.grain == "day" or not references]
            is_beside = references and (dated or references != ["mean"])
            if not bases or is_beside or query.asks("gain_loss"):
                bases += [((), {"day": day}) for day in outline.days(dated)]
            for after, basis in bases:
                for costs in cost_arguments(outline, amount):
                    outline.call(
                        "convert", after, **money_arguments(asset, amount), **basis, **costs
                    )


TOOL = Tool(
    name="convert",
    title="Conversão",
    description="Converte um valor pela cotação de um dia, com spread e IOF se o usuário os der.",
    arguments=ConvertArguments,
    run=convert,
    sample={"asset": "USD/BRL", "amount": 1000, "currency": "USD", "spread_percent": 5},
    position=80,
    serves={"convert": Offer("Só a conversão", "Quanto dá {amount} {on_day}?")},
    reads=("amount",),
    plan=plan,
)
