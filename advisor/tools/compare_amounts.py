from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from advisor.answers.refusals import refusal
from advisor.domain.asset import Asset, Money
from advisor.domain.fact import PERCENT, Fact
from advisor.portuguese.currencies import CODES, INSTRUMENT_UNITS
from advisor.portuguese.printing import day, fact_dates, rate_decimals
from advisor.toolkit.arguments import Arguments, Day
from advisor.toolkit.money_facts import StatedAmount, derived, market_rate, stated, worth
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Tool
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench
from advisor.tools import convert


def _a_currency(code: str) -> str:
    if code.upper() not in CODES or code.upper() in INSTRUMENT_UNITS:
        raise ValueError("deve ser o código de uma moeda conhecida, como USD")
    return code.upper()


Currency = Annotated[str, AfterValidator(_a_currency)]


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
    first, second = (
        Money(arguments.amount, arguments.currency),
        Money(arguments.other_amount, arguments.other_currency),
    )
    for n, money in enumerate((first, second), 1):
        amount = value = stated(bench, f"amount_{n}", "Valor a comparar", *money)
        if money.currency != target:
            pair = Asset(f"{money.currency}/{target}")
            rate = market_rate(bench, pair, when, f"rate_{n}")
            assert rate.end
            value = worth(
                bench, f"converted_{n}", "Valor convertido", money, pair, rate, "valor × taxa"
            )
            rates.append(rate)
            when_quoted = f" em {day(rate.end)}"
            verb = "equivale" if money.value == 1 else "equivalem"
            text = f"{cite(amount)} {verb} a {cite(value)}, à cotação de {cite(rate)}"
            conversions[f"converted_{n}"] = (f"{text}{when_quoted}.", when_quoted)
        sides.append((amount, value))
    (smaller, low), (larger, high) = sorted(sides, key=lambda side: side[1].value)
    gap = derived(
        bench,
        "gap",
        "Diferença entre os dois valores",
        high.value - low.value,
        "diferença entre os dois valores, na mesma moeda",
        rates[0],
        asset=" × ".join(str(rate.asset) for rate in rates),
        datasets=[dataset for rate in rates for dataset in rate.datasets],
    )
    bench.limitations.append("O valor não inclui spread, IOF nem tarifas.")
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
    value = local.value / foreign.value
    implied = derived(
        bench,
        "implied_rate",
        "Taxa implícita",
        value,
        "um valor ÷ o outro",
        rate,
        decimals=rate_decimals(value),
    )
    distance = derived(
        bench,
        "distance",
        "Distância entre a taxa implícita e a cotação",
        abs(value / rate.value - 1) * 100,
        "taxa implícita ÷ cotação − 1, sem o sinal",
        rate,
        unit=PERCENT,
    )
    side = "acima" if value > rate.value else "abaixo"
    return (
        f"Trocar {cite(foreign)} por {cite(local)} dá a taxa de {cite(implied)}, "
        f"{cite(distance)} {side} da cotação de {fact_dates(rate)}."
    )


def plan(outline: Outline) -> None:
    query = outline.query
    if not query.has_two_plain_amounts:
        outline.gaps.append(refusal("better_offer"))
        convert.plan(outline)
        return
    first, second = query.amounts
    # "Passa de um milhão de dólares?" is asked in dollars.
    is_a_limit = query.asks("whether") and "BRL" not in (first.currency, second.currency)
    outline.call(
        "compare_amounts",
        amount=first.value,
        currency=first.currency,
        other_amount=second.value,
        other_currency=second.currency,
        in_currency=next(iter(query.against), second.currency if is_a_limit else "BRL"),
        day=min(outline.days()[0], outline.today),
    )
    if is_a_limit and not query.against:
        convert.plan(outline)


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
