"""What is done to an amount around its conversion: quantities, percentages, IOF and fees."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from advisor.calendars.iof import CHECKED_UNTIL, OPERATIONS, SUSPENDED
from advisor.domain.fact import PERCENT, Fact
from advisor.errors import NoDataError
from advisor.portuguese.printing import day, listed, printed
from advisor.toolkit.arguments import STATED, Arguments, Currency
from advisor.toolkit.money_facts import StatedAmount, derived, percent_of, stated
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench

WITHOUT_COSTS = "O valor não inclui spread, IOF nem tarifas."

Side = Literal["receiving", "paying"]
Percent = Annotated[
    float | None, Field(ge=0, lt=100, description="Em %, só se o usuário deu."), STATED
]
Factor = Annotated[float, Field(gt=0, le=1e9), STATED]


def _known_operation(name: str) -> str:
    if name not in OPERATIONS:
        raise ValueError(f"não conheço a operação “{name[:40]}”; há {', '.join(OPERATIONS)}")
    return name


Operation = Annotated[
    str, AfterValidator(_known_operation), Field(json_schema_extra={"enum": [*OPERATIONS]})
]


class Sums(Arguments):
    times: list[Factor] = Field(
        [], max_length=4, description="Quantidades que multiplicam o valor."
    )
    share_percent: Percent = Field(None, description="Só essa parte do valor, em %.")
    discount_percent: Percent = None
    markup_percent: Annotated[float | None, STATED] = Field(
        None, ge=0, le=1e4, description="Um acréscimo sobre o valor, em %."
    )
    less: list[StatedAmount] = Field([], max_length=9, description="O que abater do valor.")
    less_percents: list[Factor] = Field([], max_length=9, description="Ou as parcelas, em %.")


class Costs(Sums):
    spread_percent: Percent = None
    iof_percent: Percent = None
    iof_operation: Operation | None = Field(
        None, description="Aplica o IOF da tabela. Omita se não há IOF."
    )
    fee: Factor | None = Field(None, description="Uma tarifa fixa.")
    fee_currency: Currency | None = Field(None, description="Vazio: reais, ou a segunda moeda.")
    split: Factor | None = Field(None, description="Em quantas partes dividir o resultado.")
    side: Side = Field("receiving", description="Se o usuário recebe ou paga a moeda estrangeira.")

    @model_validator(mode="after")
    def _side_follows_the_operation(self) -> Self:
        if self.iof_operation and "side" not in self.model_fields_set:
            self.side = "paying" if OPERATIONS[self.iof_operation].is_outflow else "receiving"
        return self

    @property
    def has_charges(self) -> bool:
        return bool(self.spread_percent or self.iof_percent or self.iof_operation or self.fee)


def adjusted(bench: Workbench, amount: Fact, costs: Sums, suffix: str = "") -> tuple[Fact, str]:
    """The amount after its quantities and percentages, and that sum in words."""
    value, words, formula = printed(amount), cite(amount), amount.text
    for place, times in enumerate(costs.times):
        factor = stated(bench, f"times_{place}{suffix}", "Quantidade", times, "", decimals=0)
        value, words = value * printed(factor), f"{words} × {cite(factor)}"
        formula += f" × {factor.text}"
    for key, label, given, base, sign in (
        ("share", "parcela", costs.share_percent, 0, 1),
        ("discount", "desconto", costs.discount_percent, 1, -1),
        ("markup", "acréscimo", costs.markup_percent, 1, 1),
    ):
        if given:
            percent = stated(bench, key + suffix, label.capitalize(), given, PERCENT)
            value *= base + sign * printed(percent) / 100
            words += f", com {label} de {cite(percent)},"
            formula += (
                f" × (1 {'+' if sign > 0 else '−'} {percent.text})"
                if base
                else f" × {percent.text}"
            )
    parts = [
        stated(bench, f"less_{place}{suffix}", "Valor abatido", given, amount.unit)
        for place, given in enumerate(costs.less)
    ]
    for place, given in enumerate(costs.less_percents, len(parts)):
        percent = stated(bench, f"part_{place}{suffix}", "Parcela", given, PERCENT)
        parts.append(percent_of(bench, f"less_{place}{suffix}", "Valor abatido", amount, percent))
    for part in parts:
        value, words = value - printed(part), f"{words} menos {cite(part)}"
        formula += f" − {part.text}"
    if formula == amount.text:
        return amount, ""
    if value <= 0:
        raise NoDataError("O que há a abater consome todo o valor.")
    if value > 10**15:
        raise NoDataError("O resultado dessa conta passa do maior valor que aceito.")
    result = derived(bench, f"adjusted{suffix}", "Valor após a conta", value, formula, amount)
    return result, f"{words.replace(',,', ',')} dá {cite(result)}."


def iof_rate(bench: Workbench, operation: str, when: date, name: str = "iof") -> Fact:
    known = OPERATIONS[operation]
    if (percent := known.rate_on(when)) is None:
        first = day(known.rates[0][0])
        raise NoDataError(f"Minha tabela do IOF sobre {known.name} começa em {first}.")
    if when > CHECKED_UNTIL:
        bench.limitations.append(
            f"A tabela do IOF foi conferida até {day(CHECKED_UNTIL)}; a alíquota pode ter mudado."
        )
    elif SUSPENDED[0] <= when <= SUSPENDED[1]:
        bench.limitations.append(
            f"As alíquotas de maio de 2025 ficaram suspensas até {day(SUSPENDED[1])}; não "
            f"confirmei que a suspensão começou em {day(SUSPENDED[0])}."
        )
    bench.limitations += filter(None, [known.caveat])
    method, source = "Decreto 6.306/2007, art. 15-B, e alterações", "tabela do IOF"
    label = f"IOF sobre {known.name}"
    return bench.fact(name, label, percent, method, source=source, start=when, end=when)


def percent_charges(
    bench: Workbench, costs: Costs, when: date, suffix: str = ""
) -> dict[str, Fact]:
    """By name. A rate that the user states wins over the table's."""
    charges = {
        name: stated(bench, name.lower() + suffix, name[0].upper() + name[1:], percent, PERCENT)
        for name, percent in (("spread", costs.spread_percent), ("IOF", costs.iof_percent))
        if percent
    }
    if costs.iof_operation and "IOF" not in charges:
        charges["IOF"] = iof_rate(bench, costs.iof_operation, when, f"iof{suffix}")
    return charges


def with_charges(
    bench: Workbench,
    gross: Fact,
    charges: dict[str, Fact],
    fee: Fact | None,
    side: Side,
    suffix: str = "",
) -> tuple[Fact, list[Fact]]:
    """The amount paid or received, and the charges that make it from `gross`, to the cent."""
    sign, net, parts = (1 if side == "paying" else -1), gross, list[Fact]()
    steps = [*charges.items(), *([("fee", fee)] if fee else [])]
    for place, (name, charge) in enumerate(steps, 1):
        key, part = name.lower() + suffix, charge
        if charge is not fee:
            part = percent_of(bench, f"cost_of_{key}", f"Valor do {name}", net, charge)
        value = printed(net) + sign * printed(part)
        method = f"{net.text} {'+' if sign > 0 else '−'} {part.text}"
        id = f"net{suffix}" if place == len(steps) else f"with_{key}"
        net = derived(bench, id, "Valor com os custos", value, method, net)
        parts.append(part)
    if net.value < 0:
        raise NoDataError("Os custos que você deu passam do próprio valor.")
    return net, parts


def charges_in_words(charges: dict[str, Fact], fee: Fact | None, costs: Costs) -> str:
    """ "Com spread de 2,00% e IOF de 3,50%, "."""
    named = [f"{name} de {cite(percent)}" for name, percent in charges.items()]
    if costs.iof_operation and not costs.iof_percent:
        named[-1] += f" (o de {OPERATIONS[costs.iof_operation].name})"
    return f"Com {listed([*named, *([f'tarifa de {cite(fee)}'] if fee else [])])}, "


def tell_split(bench: Workbench, result: Fact, costs: Costs) -> None:
    if costs.split:
        parts = stated(bench, "split", "Número de partes", costs.split, "", decimals=0)
        method = f"{result.text} ÷ {parts.text}"
        each = derived(
            bench, "each", "Cada parte", printed(result) / printed(parts), method, result
        )
        bench.text.say("each", f"Dividindo {cite(result)} por {cite(parts)}, dá {cite(each)}.")
