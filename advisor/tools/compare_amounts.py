from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from advisor.language.currencies import CODES, INSTRUMENT_UNITS
from advisor.language.printing import day, fact_dates, rate_decimals
from advisor.models.fact import PERCENT, Fact
from advisor.tools.arguments import Arguments, Day
from advisor.tools.money import Amount, derived, market_rate, stated
from advisor.tools.wording import (
    cite,
)
from advisor.tools.workbench import Tool, Workbench


def _a_currency(code: str) -> str:
    if code.upper() not in CODES or code.upper() in INSTRUMENT_UNITS:
        raise ValueError("deve ser o código de uma moeda conhecida, como USD")
    return code.upper()


Currency = Annotated[str, AfterValidator(_a_currency)]


class CompareAmountsArguments(Arguments):
    amount: Amount
    currency: Currency
    other_amount: Amount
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
    for n, value, currency in (
        (1, arguments.amount, arguments.currency),
        (2, arguments.other_amount, arguments.other_currency),
    ):
        amount = worth = stated(bench, f"amount_{n}", "Valor a comparar", value, currency)
        if currency != target:
            rate = market_rate(bench, f"{currency}/{target}", when, f"rate_{n}")
            assert rate.end
            worth = derived(
                bench,
                f"converted_{n}",
                "Valor convertido",
                value * rate.value,
                rate,
                method="valor × taxa",
            )
            rates.append(rate)
            when_quoted = f" em {day(rate.end)}"
            verb = "equivale" if value == 1 else "equivalem"
            text = f"{cite(amount)} {verb} a {cite(worth)}, à cotação de {cite(rate)}"
            conversions[f"converted_{n}"] = (f"{text}{when_quoted}.", when_quoted)
        sides.append((amount, worth))
    (smaller, low), (larger, high) = sorted(sides, key=lambda side: side[1].value)
    gap = derived(
        bench,
        "gap",
        "Diferença entre os dois valores",
        high.value - low.value,
        rates[0],
        asset=" × ".join(str(rate.asset) for rate in rates),
        datasets=[dataset for rate in rates for dataset in rate.datasets],
        method="diferença entre os dois valores, na mesma moeda",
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
        rate,
        decimals=rate_decimals(value),
        method="um valor ÷ o outro",
    )
    distance = derived(
        bench,
        "distance",
        "Distância entre a taxa implícita e a cotação",
        abs(value / rate.value - 1) * 100,
        rate,
        unit=PERCENT,
        method="taxa implícita ÷ cotação − 1, sem o sinal",
    )
    side = "acima" if value > rate.value else "abaixo"
    return (
        f"Trocar {cite(foreign)} por {cite(local)} dá a taxa de {cite(implied)}, "
        f"{cite(distance)} {side} da cotação de {fact_dates(rate)}."
    )


TOOL = Tool(
    name="compare_amounts",
    action="INDICATOR_CALC",
    title="Comparação de dois valores",
    description="Qual de dois valores em moedas diferentes vale mais, e por quanto. "
    "Se um deles já está em in_currency, dá também a taxa implícita na troca.",
    arguments=CompareAmountsArguments,
    run=compare_amounts,
)
