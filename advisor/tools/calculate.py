from typing import Literal, Self

from pydantic import Field, model_validator

from advisor.domain.fact import PERCENT, POINTS, TIMES, Fact
from advisor.errors import NoDataError
from advisor.portuguese.printing import (
    fact_dates,
    listed,
    printed,
)
from advisor.toolkit.arguments import Arguments
from advisor.toolkit.money_facts import (
    derived,
    difference,
    percent_apart,
    total,
)
from advisor.toolkit.tool import Tool
from advisor.toolkit.wording import apart, cite
from advisor.toolkit.workbench import Workbench


class CalculateArguments(Arguments):
    operation: Literal["sum", "difference", "ratio", "percent_change"] = Field(
        description="As três últimas vão do primeiro fato contra o segundo."
    )
    facts: list[str] = Field(
        min_length=2, max_length=20, description="Fatos das dependências, como s1.converted."
    )

    @model_validator(mode="after")
    def _has_two_terms(self) -> Self:
        if self.operation != "sum" and len(self.facts) != 2:
            raise ValueError("essa operação leva dois fatos")
        return self


def calculate(arguments: CalculateArguments, bench: Workbench) -> None:
    terms = [bench.input(id.strip("{} ")) for id in arguments.facts]
    first, second = terms[:2]
    if len({term.unit for term in terms}) > 1 or any(term.generated for term in terms):
        raise NoDataError("Só faço contas entre valores de mesma unidade, calculados por mim.")
    if arguments.operation in ("ratio", "percent_change") and not printed(second):
        raise NoDataError("Não divido por zero.")
    # Each term says what it is, so that the result cannot pass for something else.
    named = [f"{cite(term)} ({_about(term)})" for term in terms]
    decimals = {"decimals": max(term.decimals for term in terms)}
    match arguments.operation:
        case "sum":
            result = total(bench, "result", "Soma", terms, **decimals)
            text = f"A soma de {listed(named)} é {cite(result)}."
        case "difference":
            unit = POINTS if first.unit == PERCENT else first.unit
            result = difference(bench, "result", "Diferença", first, second, unit=unit, **decimals)
            text = f"{named[0]} fica {apart(result)} de {named[1]}."
        case "percent_change":
            result = percent_apart(bench, "result", "Diferença percentual", first, second)
            text = f"{named[0]} fica {apart(result)} de {named[1]}."
        case "ratio":
            value, method = printed(first) / printed(second), f"{first.text} ÷ {second.text}"
            result = derived(bench, "result", "Razão", value, method, *terms, unit=TIMES)
            text = f"{named[0]} equivale a {cite(result)} {named[1]}."
    bench.reading = f"{result.label.lower()} de valores já calculados"
    bench.text.say("result", text)


def _about(fact: Fact) -> str:
    label = fact.label[0].lower() + fact.label[1:]
    return ", ".join(filter(None, [label, fact.asset if fact.is_money else "", fact_dates(fact)]))


TOOL = Tool(
    name="calculate",
    title="Conta",
    description="A soma, a diferença ou a razão de fatos de outras etapas.",
    arguments=CalculateArguments,
    run=calculate,
    sample={"operation": "difference", "facts": ["s1.converted", "s2.converted"]},
    stands_alone=False,
    position=245,
)
