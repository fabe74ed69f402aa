from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from advisor.errors import NoDataError
from advisor.language.printing import day, fact_dates, listed, rate_decimals
from advisor.models.fact import USER, Fact
from advisor.tools.arguments import STATED, Arguments, Day, Pair
from advisor.tools.money import Amount, derived, market_rate, stated, stated_cost
from advisor.tools.wording import (
    cite,
)
from advisor.tools.workbench import Tool, Workbench

Cost = Annotated[float, STATED, Field(ge=0, lt=100, description="Em %, só se o usuário deu.")]


class ConvertArguments(Arguments):
    asset: Pair
    amount: Amount
    currency: str = Field(description="A moeda de amount: uma das duas do par.")
    day: Day | None = Field(None, description="Vazio: a data de referência.")
    spread_percent: Cost = 0
    iof_percent: Cost = 0
    side: Literal["receiving", "paying"] = Field(
        "receiving", description="Se o usuário recebe ou paga na primeira moeda do par."
    )
    stated_rate: Annotated[float, STATED] = Field(
        0, ge=0, le=1e9, description="Uma taxa que o usuário deu no lugar da cotação; senão, 0."
    )
    rate_fact: str | None = Field(
        None, description="Um fato de uma dependência a usar como taxa, como s1.mean."
    )

    @model_validator(mode="after")
    def _currency_is_in_pair(self) -> Self:
        self.currency = self.currency.upper()
        if self.currency not in self.asset.split("/"):
            raise ValueError("currency deve ser uma das moedas de asset")
        return self


def convert(arguments: ConvertArguments, bench: Workbench) -> None:
    base, quote = arguments.asset.split("/")
    forwards = arguments.currency == base
    target = quote if forwards else base
    amount = stated(bench, "amount", "Valor a converter", arguments.amount, arguments.currency)
    rate, which = _rate(arguments, bench)
    bench.reading = f"conversão de {arguments.currency} em {target} {which}"

    def converted(price: float) -> float:
        return amount.value * price if forwards else amount.value / price

    method = f"valor {'×' if forwards else '÷'} taxa"
    gross = derived(
        bench,
        "converted",
        "Valor convertido",
        converted(rate.value),
        rate,
        unit=target,
        method=method,
    )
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
        bench,
        "effective_rate",
        "Taxa efetiva",
        price,
        rate,
        decimals=rate_decimals(price),
        method=method,
    )
    net = derived(
        bench,
        "net",
        "Valor com os custos",
        converted(price),
        rate,
        unit=target,
        method="valor convertido pela taxa efetiva",
    )
    total = derived(
        bench,
        "costs",
        "Custos",
        abs(net.value - gross.value),
        rate,
        unit=target,
        method="diferença entre o valor com e sem os custos",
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
    quote = arguments.asset.split("/")[1]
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


TOOL = Tool(
    name="convert",
    action="INDICATOR_CALC",
    title="Conversão",
    description="Converte um valor pela cotação de um dia, com spread e IOF se o usuário os der.",
    arguments=ConvertArguments,
    run=convert,
)
