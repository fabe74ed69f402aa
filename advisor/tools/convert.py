from itertools import product
from typing import Any, Self

from pydantic import Field, model_validator

from advisor.answers.refusals import refusal
from advisor.calendars.iof import OPERATIONS
from advisor.domain.asset import Asset
from advisor.domain.fact import Fact
from advisor.domain.query import Amount, Number, Span
from advisor.errors import NoDataError
from advisor.portuguese.printing import (
    printed,
)
from advisor.toolkit.amount_arguments import (
    NO_FUTURE_RATE,
    cost_arguments,
    is_a_list,
    is_about,
    money_arguments,
    own_rates,
    own_spans,
    pairs_for,
    sum_arguments,
)
from advisor.toolkit.arguments import Pair
from advisor.toolkit.costs import (
    WITHOUT_COSTS,
    Costs,
    Side,
    adjusted,
    charges_in_words,
    percent_charges,
    tell_split,
    with_charges,
)
from advisor.toolkit.money_facts import (
    RateChoice,
    StatedAmount,
    chosen_rate,
    derived,
    difference,
    rate_between,
    stated,
    total,
    worth,
)
from advisor.toolkit.outline import Outline, as_period
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench
from advisor.tools.quote import plan as plan_quote

_OUTCOMES = {
    (True, "paying"): "o total a pagar por {} é de",
    (True, "receiving"): "o valor líquido de {} é de",
    (False, "paying"): "{} compram",
    (False, "receiving"): "o valor necessário para receber {} é de",
}


class ConvertArguments(Costs, RateChoice):
    asset: Pair
    amount: StatedAmount
    currency: str = Field(description="A moeda de amount: uma das duas do par.")

    @model_validator(mode="after")
    def _currencies_are_in_pair(self) -> Self:
        self.currency = self.currency.upper()
        if not {self.currency, self.fee_currency} <= {self.asset.base, self.asset.quote, None}:
            raise ValueError("currency e fee_currency devem ser moedas de asset")
        return self


def convert(arguments: ConvertArguments, bench: Workbench) -> None:
    given = stated(bench, "amount", "Valor a converter", arguments.amount, arguments.currency)
    amount, adjustment = adjusted(bench, given, arguments)
    if arguments.fee and arguments.fee_currency == amount.unit == arguments.asset.base:
        amount, words = _with_own_fee(bench, amount, arguments.fee, arguments.side)
        adjustment = f"{adjustment} {words}".strip()
        arguments = arguments.model_copy(update={"fee": None})
    rate, which = chosen_rate(bench, arguments.asset, arguments)
    gross = worth(bench, "converted", "Valor convertido", amount, arguments.asset, rate)
    bench.reading = f"conversão de {amount.unit} em {gross.unit} pela {which}"
    if adjustment:
        bench.text.say("adjusted", adjustment)
    basis = f" pela {which} ({cite(rate)})"
    text = (
        f"{cite(amount)} {'equivale' if amount.value == 1 else 'equivalem'} a {cite(gross)}{basis}."
    )
    if arguments.has_charges:
        result = _charged(arguments, bench, amount, rate, gross, basis)
        bench.text.say("converted", f"Sem os custos, {text}", basis)
    else:
        result = gross
        bench.limitations.append(WITHOUT_COSTS)
        bench.text.say("converted", text)
    tell_split(bench, result, arguments)


def _with_own_fee(bench: Workbench, amount: Fact, given: float, side: Side) -> tuple[Fact, str]:
    """A fee in the foreign currency is charged before the exchange."""
    fee = stated(bench, "fee", "Tarifa", given, amount.unit)
    result, _ = with_charges(bench, amount, {}, fee, side, "_before")
    sign = "mais" if side == "paying" else "menos"
    return result, f"{cite(amount)} {sign} a tarifa de {cite(fee)} dá {cite(result)}."


def _charged(
    arguments: ConvertArguments, bench: Workbench, amount: Fact, rate: Fact, gross: Fact, basis: str
) -> Fact:
    pair, side, forwards = arguments.asset, arguments.side, amount.unit == arguments.asset.base
    charges, fee, own_fee = (
        percent_charges(bench, arguments, arguments.day or bench.as_of),
        None,
        None,
    )
    if arguments.fee:
        fee = own_fee = stated(
            bench, "fee", "Tarifa", arguments.fee, arguments.fee_currency or pair.quote
        )
        if fee.unit != pair.quote:
            fee = worth(bench, "fee_converted", "Tarifa convertida", fee, pair, rate)
    if forwards:
        net, parts = with_charges(bench, gross, charges, fee, side)
        costs = total(bench, "costs", "Custos", parts)
        effective = rate_between(bench, "effective_rate", "Taxa efetiva", net, amount)
        rows = [amount, rate, gross, *charges.values(), *parts, net, effective]
    else:
        net = _foreign_amount(bench, amount, rate, gross, charges, fee, side)
        ends = (gross, net) if side == "paying" else (net, gross)
        costs = difference(bench, "costs", "Custos", *ends, kind="level")
        effective = rate_between(bench, "effective_rate", "Taxa efetiva", amount, net)
        rows = [amount, rate, gross, *charges.values(), costs, net, effective]
    bench.table("Conversão com custos", ["Item", "Valor"], [(row.label, row) for row in rows])
    opening = charges_in_words(charges, own_fee, arguments)
    outcome = _OUTCOMES[forwards, side].format(cite(amount))
    bench.text.say("net", f"{opening}{outcome} {cite(net)}{basis}.", opening, basis)
    text = f"os custos somam {cite(costs)}, e a taxa efetiva fica em {cite(effective)}"
    bench.text.say("costs", f"{opening}{text}{basis}.", opening, basis)
    return net


def _foreign_amount(
    bench: Workbench,
    amount: Fact,
    rate: Fact,
    gross: Fact,
    charges: dict[str, Fact],
    fee: Fact | None,
    side: Side,
) -> Fact:
    """The one that costs, or yields, the local amount once it is charged."""
    sign, mark = (1, "+") if side == "paying" else (-1, "−")
    value = (printed(amount) - sign * (printed(fee) if fee else 0)) / printed(rate)
    method = f"({amount.text} {'−' if sign > 0 else '+'} {fee.text})" if fee else amount.text
    method += f" ÷ {rate.text}"
    for percent in charges.values():
        value /= 1 + sign * printed(percent) / 100
        method += f" ÷ (1 {mark} {percent.text})"
    net = derived(bench, "net", "Valor com os custos", value, method, gross)
    if net.value <= 0:
        raise NoDataError("Os custos que você deu passam do próprio valor.")
    return net


def plan(outline: Outline) -> None:
    query = outline.query
    if query.amounts and (
        query.asks("forward", "risk", "average_rate")
        or (query.asks("legal_rate") and not query.asks("own_day"))
        or (
            query.asks("my_rate")
            and not any(n.role in ("fee", "iof", "spread") for n in query.numbers)
        )
    ):
        return  # Those convert in their own terms.
    if is_a_list(outline) or (query.asks("scenario") and not query.asks("convert")):
        return
    sums = sum_arguments(outline)
    if not query.amounts:
        if not (query.subjects or query.asks("quote")):
            outline.gaps.append("Qual valor você quer converter?")
        plan_quote(outline)
    rates = outline.take("rate", "booked", "budget", *["target"] * (not query.asks("scenario")))
    foreign = {amount.currency for amount in query.amounts} - {"BRL"}
    is_paired = any(amount.rates for amount in query.amounts)
    if len(foreign) > 1 and not is_paired and any(not rate.of for rate in rates):
        outline.gaps.append(refusal("unpaired"))
        return
    for amount in query.amounts:
        for asset in pairs_for(outline, amount):
            bases = _bases(outline, amount, asset, own_rates(outline, amount, rates))
            money = money_arguments(asset, amount)
            steps = [
                outline.call("convert", after, **money, **basis, **costs, **sums)
                for (after, basis), costs in product(bases, cost_arguments(outline, amount))
            ]
            if len(steps) == 2 and query.asks("mean", "max", "min") and not query.numbers:
                facts = [f"s{step}.converted" for step in steps]
                outline.call("calculate", tuple(steps), operation="difference", facts=facts)


def _bases(
    outline: Outline, amount: Amount, asset: Asset, rates: list[Number]
) -> list[tuple[tuple[int, ...], dict[str, Any]]]:
    """Each rate to convert at, with the steps that it waits for."""
    query, spans = outline.query, own_spans(outline, amount)
    references = [name for name in query.requests if name in ("mean", "max", "min")]
    if any(span.first > outline.today for span in spans):
        outline.assumptions.append(NO_FUTURE_RATE)
    spans = [span for span in spans if span.first <= outline.today]
    bases: list[tuple[tuple[int, ...], dict[str, Any]]] = [
        ((), {"stated_rate": rate.value} | _day_of_the_iof(outline, spans))
        for rate in rates
        if is_about(rate, asset)
    ]
    periods = [as_period(span) for span in spans if span.grain != "day"]
    for period in (periods if amount.periods else outline.periods()) if references else []:
        step = outline.call("period_stats", asset=asset, period=period, measures=references)
        bases += [((step,), {"rate_fact": f"s{step}.{name}"}) for name in references]
    dated = [span for span in spans if span.grain == "day" or not references]
    is_beside = references and (dated or references != ["mean"])
    if not bases or is_beside or query.asks("gain_loss"):
        bases += [((), {"day": day}) for day in outline.days(dated)]
    return bases


def _day_of_the_iof(outline: Outline, spans: list[Span]) -> dict[str, Any]:
    is_charged = len(spans) == 1 and outline.query.asks(*OPERATIONS)
    return {"day": min(spans[0].last, outline.today)} if is_charged else {}


TOOL = Tool(
    name="convert",
    title="Conversão",
    description="Converte um valor pela cotação de um dia, com quantidade, abatimento, acréscimo, "
    "spread, IOF, tarifa e divisão, se o usuário os der.",
    arguments=ConvertArguments,
    run=convert,
    sample={"asset": "USD/BRL", "amount": 1000, "currency": "USD", "spread_percent": 5},
    position=80,
    serves={
        "convert": Offer("Só a conversão", "Quanto dá {amount} {on_day}?"),
        "arithmetic": Offer("Em três partes", "Quanto dá {amount} em reais, dividido por 3?"),
    },
    reads=("amount",),
    plan=plan,
)
