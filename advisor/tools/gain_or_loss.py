from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from advisor.domain.asset import Asset
from advisor.domain.fact import PERCENT, Fact
from advisor.errors import NoDataError
from advisor.portuguese.printing import sentence
from advisor.toolkit.amount_arguments import (
    foreign_amounts,
    money_arguments,
    net_of,
    own_side,
    supposes_a_rate,
)
from advisor.toolkit.arguments import STATED, Arguments, Pair
from advisor.toolkit.costs import Side
from advisor.toolkit.lines import is_against_the_books
from advisor.toolkit.marks import MAX_MARKS, ends_a_month, marks_of, needs_marks
from advisor.toolkit.money_facts import (
    RateChoice,
    StatedAmount,
    chosen_rate,
    difference,
    percent_apart,
    percent_of,
    rate_between,
    stated,
    total,
    worth,
)
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Tool
from advisor.toolkit.wording import cite, moved, outcome
from advisor.toolkit.workbench import Workbench


class Mark(RateChoice):
    value: StatedAmount | None = None
    settled: StatedAmount | None = None
    settled_percent: Annotated[float | None, STATED] = Field(None, gt=0, le=100)


class GainOrLossArguments(Arguments):
    asset: Pair
    amount: StatedAmount = Field(description="O valor, na primeira moeda do par.")
    marks: list[Mark] = Field(
        min_length=2,
        max_length=MAX_MARKS,
        description="Do registro ao último ponto, cada um com day, stated_rate ou value (o valor "
        "em reais), e settled ou settled_percent se houve pagamento parcial.",
    )
    side: Side | None = Field(
        None, description="paying: a pagar. receiving: a receber ou em caixa."
    )
    same_value: bool = Field(False, description="Dá também o valor que renderia os mesmos reais.")

    @model_validator(mode="after")
    def _payments_fit(self) -> Self:
        paid = (m.settled or (m.settled_percent or 0) * self.amount / 100 for m in self.marks)
        if round(sum(paid) - self.amount, 2) > 0:
            raise ValueError("os pagamentos somam mais que o valor")
        if (days := [mark.day for mark in self.marks if mark.day]) != sorted(days):
            raise ValueError("as datas devem vir em ordem, a começar pela do registro")
        if self.marks[0].settled or self.marks[0].settled_percent:
            raise ValueError("o primeiro ponto é o registro, sem pagamento")
        return self


def gain_or_loss(arguments: GainOrLossArguments, bench: Workbench) -> None:
    pair, marks, side = arguments.asset, arguments.marks, arguments.side
    bench.reading = f"ganho ou perda de um valor em {pair}, em {len(marks)} pontos"
    amount = left = stated(
        bench, "amount", "Valor em moeda estrangeira", arguments.amount, pair.base
    )
    first, which, booked = _valued(bench, pair, marks[0], amount, "0")
    rate, since, carried = first, _named(first, which), booked
    rows: list[Sequence[str | Fact]] = [(sentence(which), amount, rate, carried, "–")]
    results: list[tuple[Fact, str]] = []
    for n, mark in enumerate(marks[1:], 1):
        if paid := _payment(bench, mark, amount, left, n):
            new, which, cash = _valued(bench, pair, mark, paid, f"paid_{n}")
            left = difference(bench, f"open_{n}", "Saldo em aberto", left, paid, kind="level")
            kept = worth(bench, f"kept_{n}", "Saldo pela taxa anterior", left, pair, rate)
            # What leaves the books is what was carried less what stays, so that no cent is lost.
            gone = difference(bench, f"gone_{n}", "Baixa", carried, kept, kind="level")
            change = difference(bench, f"realised_{n}", "Variação realizada", cash, gone)
            rows.append((f"{sentence(which)}, liquidado", paid, new, cash, change))
            stretch = f"da {since} para a {_named(new, which)}"
            results.append(
                (change, f"Na liquidação de {cite(paid)}, {stretch}, a variação realizada")
            )
            carried = kept
        if left.value and not (paid and n < len(marks) - 1):
            new, which, value = _valued(bench, pair, mark, left, str(n))
            # At any other point, the balance may have been paid too.
            is_a_close = new.end and (
                ends_a_month(mark.day or bench.as_of) or mark.day in (None, bench.as_of)
            )
            kind = "variação não realizada" if left is not amount and is_a_close else "variação"
            change = difference(bench, f"change_{n}", sentence(kind), value, carried)
            rows.append((sentence(which), left, new, value, change))
            stretch = f"da {since} para a {_named(new, which)}"
            ends = f"de {cite(carried)} para {cite(value)}"
            results.append((change, f"Sobre {cite(left)}, {stretch}, {ends}, a {kind}"))
            carried, rate, since = value, new, _named(new, which)
    if any(mark.value for mark in marks) and not 0.5 < new.value / first.value < 2:
        raise NoDataError(
            f"O valor em reais não parece o de {amount.text}: daria taxas de {first.text} e "
            f"{new.text}."
        )
    if arguments.same_value:
        needed = worth(bench, "needed", "Valor que rende o mesmo", booked, pair, new)
        text = f"Para render os mesmos {cite(booked)} à {_named(new, which)}, são {cite(needed)}."
        bench.text.say("needed", text)
    whole = total(bench, "total", "Variação total", [each for each, _ in results], kind="change")
    if len(results) > 1:
        rows.append(("Total", "", "", "", whole))
        results.insert(0, (whole, f"Sobre {cite(amount)}, a variação cambial total"))
    for change, subject in results:
        bench.text.say(change.id.partition(".")[2], f"{subject} {outcome(change, side)}.")
    percent = percent_apart(bench, "percent", "Variação da taxa", new, first)
    bench.text.say("percent", f"De {cite(first)} para {cite(new)}, a taxa {moved(percent)}.")
    bench.table("Variação cambial", ["Ponto", "Valor", "Taxa", "Convertido", "Variação"], rows)


def _valued(
    bench: Workbench, pair: Asset, mark: Mark, amount: Fact, n: str
) -> tuple[Fact, str, Fact]:
    """The mark's rate, its name, and the amount at it."""
    if mark.value:
        value = stated(bench, f"value_{n}", "Valor informado", mark.value, pair.quote)
        rate = rate_between(bench, f"rate_{n}", "Taxa implícita", value, amount)
        return rate, "taxa implícita", value
    rate, which = chosen_rate(bench, pair, mark, f"rate_{n}")
    return rate, which, worth(bench, f"value_{n}", "Valor convertido", amount, pair, rate)


def _payment(bench: Workbench, mark: Mark, amount: Fact, left: Fact, n: int) -> Fact | None:
    if mark.settled_percent:
        share = stated(bench, f"share_{n}", "Parcela liquidada", mark.settled_percent, PERCENT)
        part = percent_of(bench, f"settled_{n}", "Parte liquidada", amount, share)
        # Two halves of an odd cent are one cent too many.
        return left if part.value > left.value else part
    if mark.settled:
        return stated(bench, f"settled_{n}", "Parte liquidada", mark.settled, amount.unit)
    return None


def _named(rate: Fact, which: str) -> str:
    return f"{which} ({cite(rate)})" if rate.end else f"taxa de {cite(rate)}"


def plan(outline: Outline) -> None:
    query, held = outline.query, foreign_amounts(outline)
    has_a_base = any(number.role in ("booked", "budget") for number in query.numbers)
    is_asked = (
        needs_marks(outline) if query.asks("gain_loss") else has_a_base and supposes_a_rate(outline)
    )
    is_by_a_rule = query.asks("legal_rate") and (query.numbers or len(held) == 1)
    if not is_asked or is_by_a_rule or query.asks("max", "min") or is_against_the_books(outline):
        return
    if _is_a_resale(outline):
        steps_of = [
            outline.call(
                "convert", **money_arguments(f"{a.currency}/BRL", a), day=a.periods[0].last
            )
            for a in held
        ]
        facts_of = [f"s{step}.converted" for step in reversed(steps_of)]
        outline.call("calculate", tuple(steps_of), operation="difference", facts=facts_of)
        return
    items = [(amount, marks_of(outline, amount)) for amount in held]
    has_parts = any(number.role == "part" for number in query.numbers)
    is_mixed = len(held) > 1 and (has_parts or len(held) < len(query.amounts))
    if not items or is_mixed or any(len(marks) < 2 for _, marks in items):
        outline.gaps.append(
            "Para o ganho ou a perda, dê o valor em moeda estrangeira, a taxa ou a data do "
            "registro e a de cada pagamento."
        )
        return
    steps = []
    for amount, marks in items:
        asset = f"{amount.currency}/{next(iter(query.against), 'BRL')}"
        asked = {"side": own_side(amount), "same_value": query.asks("same_value")}
        step = outline.call("gain_or_loss", asset=asset, amount=amount.value, marks=marks, **asked)
        steps.append((step, amount))
    if len(steps) > 1:
        net_of(outline, steps, "total")


def _is_a_resale(outline: Outline) -> bool:
    """Bought for one amount and sold for more, each on its day, with no day to value them on."""
    amounts = outline.query.amounts
    return (
        len(amounts) == len(outline.query.periods) == len(foreign_amounts(outline)) == 2
        and amounts[0].currency == amounts[1].currency
        and amounts[0].value < amounts[1].value
        and amounts[1].is_settled
        and all(len(amount.periods) == 1 and not amount.rates for amount in amounts)
    )


TOOL = Tool(
    name="gain_or_loss",
    title="Ganho ou perda",
    description="O ganho ou a perda de um valor a pagar ou a receber entre taxas dadas ou várias "
    "datas, com pagamentos parciais: realizado e não realizado.",
    arguments=GainOrLossArguments,
    run=gain_or_loss,
    sample={"asset": "USD/BRL", "amount": 1000, "marks": [{"stated_rate": 5}, {"settled": 3}]},
    position=92,
    helps_with=("gain_loss", "scenario"),
    plan=plan,
)
