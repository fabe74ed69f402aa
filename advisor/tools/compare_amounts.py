from itertools import permutations
from typing import Self

from pydantic import Field, model_validator

from advisor.answers.refusals import refusal
from advisor.domain.asset import Asset
from advisor.domain.fact import Fact
from advisor.portuguese.printing import day, fact_dates
from advisor.toolkit.amount_arguments import money_arguments
from advisor.toolkit.arguments import Arguments, Currency, Day
from advisor.toolkit.costs import WITHOUT_COSTS
from advisor.toolkit.money_facts import (
    StatedAmount,
    difference,
    market_rate,
    percent_apart,
    rate_between,
    stated,
    worth,
)
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Tool
from advisor.toolkit.wording import apart, cite
from advisor.toolkit.workbench import Workbench
from advisor.tools import convert


class CompareAmountsArguments(Arguments):
    amount: StatedAmount
    currency: Currency
    other_amount: StatedAmount
    other_currency: Currency
    in_currency: Currency = Field("BRL", description="A moeda em que os dois são comparados.")
    day: Day | None = Field(None, description="Vazio: a data de referência.")

    @model_validator(mode="after")
    def _currencies_differ(self) -> Self:
        if self.currency == self.other_currency:
            raise ValueError("currency e other_currency devem ser diferentes")
        return self


def compare_amounts(arguments: CompareAmountsArguments, bench: Workbench) -> None:
    target, when = arguments.in_currency, bench.past_day(arguments.day)
    both = f"{arguments.currency} e {arguments.other_currency}"
    bench.reading = f"comparação, em {target}, de valores em {both}"
    sides: list[tuple[Fact, Fact]] = []
    rates, conversions = [], {}
    given = [
        (arguments.amount, arguments.currency),
        (arguments.other_amount, arguments.other_currency),
    ]
    for n, money in enumerate(given, 1):
        amount = value = stated(bench, f"amount_{n}", "Valor a comparar", *money)
        if amount.unit != target:
            pair = Asset(f"{amount.unit}/{target}")
            rate = market_rate(bench, pair, when, f"rate_{n}")
            assert rate.end
            value = worth(bench, f"converted_{n}", "Valor convertido", amount, pair, rate)
            rates.append(rate)
            when_quoted = f" em {day(rate.end)}"
            verb = "equivale" if amount.value == 1 else "equivalem"
            text = f"{cite(amount)} {verb} a {cite(value)}, à cotação de {cite(rate)}"
            conversions[f"converted_{n}"] = (f"{text}{when_quoted}.", when_quoted)
        sides.append((amount, value))
    (smaller, low), (larger, high) = sorted(sides, key=lambda side: side[1].value)
    gap = difference(bench, "gap", "Diferença entre os dois valores", high, low, kind="level")
    bench.limitations.append(WITHOUT_COSTS)
    verb = "vale " if larger.value == 1 else "valem "
    verb += "o mesmo que" if low.text == high.text else f"{cite(gap)} a mais que"
    text = f"{cite(larger)} {verb} {cite(smaller)} pela cotação de {fact_dates(rates[0])}."
    bench.text.say("gap", text, f" em {fact_dates(rates[0])}")
    for name, conversion in conversions.items():
        bench.text.say(name, *conversion)
    if len(rates) == 1:
        bench.text.say("implied_rate", _implied_rate(bench, sides, rates[0]))


def _implied_rate(bench: Workbench, sides: list[tuple[Fact, Fact]], rate: Fact) -> str:
    """As if one amount had been exchanged for the other."""
    foreign, local = sorted((amount for amount, _ in sides), key=lambda a: a.unit == rate.unit)
    implied = rate_between(bench, "implied_rate", "Taxa implícita", local, foreign)
    distance = percent_apart(
        bench, "distance", "Distância da taxa implícita à cotação", implied, rate
    )
    return (
        f"Trocar {cite(foreign)} por {cite(local)} dá a taxa de {cite(implied)}, "
        f"{apart(distance)} da cotação de {fact_dates(rate)}."
    )


def plan(outline: Outline) -> None:
    query = outline.query
    if not query.has_two_plain_amounts:
        outline.gaps.append(refusal("better_offer"))
        convert.plan(outline)
        return
    first, second = query.amounts
    day = min(outline.days()[0], outline.today)
    both = {"amount": first.value, "currency": first.currency, "day": day}
    both |= {"other_amount": second.value, "other_currency": second.currency}
    outline.call("compare_amounts", in_currency=next(iter(query.against), "BRL"), **both)
    if not query.against:
        # "Passa de um milhão de dólares?" is asked in dollars.
        for own, other in permutations(query.amounts):
            if other.currency != "BRL":
                ends = sorted([str(own.currency), str(other.currency)], key="BRL".__eq__)
                outline.call("convert", **money_arguments("/".join(ends), own), day=day)


TOOL = Tool(
    name="compare_amounts",
    title="Comparação de dois valores",
    description="Qual de dois valores em moedas diferentes vale mais, e por quanto. "
    "Se um deles já está em in_currency, dá também a taxa implícita na troca.",
    arguments=CompareAmountsArguments,
    run=compare_amounts,
    sample={"amount": 1000, "currency": "USD", "other_amount": 1000, "other_currency": "SEK"},
    position=70,
    helps_with=("compare_amounts",),
    plan=plan,
)
