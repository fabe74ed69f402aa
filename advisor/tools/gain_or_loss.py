from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, Self

from dateutil.relativedelta import relativedelta
from dateutil.rrule import MONTHLY, rrule
from pydantic import Field, model_validator

from advisor.domain.fact import Fact
from advisor.domain.query import Amount, Number
from advisor.portuguese.printing import (
    sentence,
)
from advisor.toolkit.amount_arguments import (
    foreign_amounts,
    money_arguments,
    needs_marks,
    side_of,
    supposes_a_rate,
)
from advisor.toolkit.arguments import Arguments, Pair
from advisor.toolkit.costs import (
    Side,
)
from advisor.toolkit.money_facts import (
    RateChoice,
    StatedAmount,
    chosen_rate,
    difference,
    percent_apart,
    stated,
    total,
    worth,
)
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Tool
from advisor.toolkit.wording import cite, moved, outcome
from advisor.toolkit.workbench import Workbench

MAX_MARKS = 38


class Mark(RateChoice):
    settled: StatedAmount | None = Field(None, description="Um pagamento parcial nesse ponto.")


class GainOrLossArguments(Arguments):
    asset: Pair
    amount: StatedAmount = Field(description="O valor, na primeira moeda do par.")
    marks: list[Mark] = Field(
        min_length=2,
        max_length=MAX_MARKS,
        description="Do registro ao último ponto, cada um com day ou stated_rate, e settled se "
        "houve pagamento parcial.",
    )
    side: Side | None = Field(
        None, description="paying: a pagar. receiving: a receber ou em caixa."
    )

    @model_validator(mode="after")
    def _payments_fit(self) -> Self:
        if sum(Decimal(str(mark.settled or 0)) for mark in self.marks) > Decimal(str(self.amount)):
            raise ValueError("os pagamentos somam mais que o valor")
        if (days := [mark.day for mark in self.marks if mark.day]) != sorted(days):
            raise ValueError("os pontos devem vir na ordem das datas")
        if self.marks[0].settled:
            raise ValueError("o primeiro ponto é o registro, sem pagamento")
        return self


def gain_or_loss(arguments: GainOrLossArguments, bench: Workbench) -> None:
    pair, marks, side = arguments.asset, arguments.marks, arguments.side
    bench.reading = f"ganho ou perda de um valor em {pair}, em {len(marks)} pontos"
    amount = left = stated(
        bench, "amount", "Valor em moeda estrangeira", arguments.amount, pair.base
    )
    first, which = chosen_rate(bench, pair, marks[0], "rate_0")
    rate, since = first, _named(first, which)
    carried = worth(bench, "value_0", "Valor no registro", amount, pair, rate)
    rows: list[Sequence[str | Fact]] = [(sentence(which), amount, rate, carried, "–")]
    results: list[tuple[Fact, str]] = []
    has_payments = any(mark.settled for mark in marks)
    for n, mark in enumerate(marks[1:], 1):
        new, which = chosen_rate(bench, pair, mark, f"rate_{n}")
        stretch = f"da {since} para a {_named(new, which)}"
        if mark.settled:
            paid = stated(bench, f"settled_{n}", "Parte liquidada", mark.settled, pair.base)
            left = difference(bench, f"open_{n}", "Saldo em aberto", left, paid, kind="level")
            kept = worth(bench, f"kept_{n}", "Saldo pela taxa anterior", left, pair, rate)
            # What leaves the books is what was carried less what stays, so that no cent is lost.
            gone = difference(bench, f"gone_{n}", "Baixa", carried, kept, kind="level")
            cash = worth(bench, f"cash_{n}", "Valor liquidado", paid, pair, new)
            change = difference(bench, f"realised_{n}", "Variação realizada", cash, gone)
            rows.append((f"{sentence(which)}, liquidado", paid, new, cash, change))
            results.append(
                (change, f"Na liquidação de {cite(paid)}, {stretch}, a variação realizada")
            )
            carried = kept
        if left.value and not (mark.settled and n < len(marks) - 1):
            value = worth(bench, f"value_{n}", "Valor atualizado", left, pair, new)
            kind = "variação não realizada" if has_payments else "variação"
            change = difference(bench, f"change_{n}", sentence(kind), value, carried)
            rows.append((sentence(which), left, new, value, change))
            ends = f"de {cite(carried)} para {cite(value)}"
            results.append((change, f"Sobre {cite(left)}, {stretch}, {ends}, a {kind}"))
            carried, rate, since = value, new, _named(new, which)
    if len(results) > 1:
        whole = total(
            bench, "total", "Variação total", [each for each, _ in results], kind="change"
        )
        rows.append(("Total", "", "", "", whole))
        results.insert(0, (whole, f"Sobre {cite(amount)}, a variação cambial total"))
    for change, subject in results:
        bench.text.say(change.id.partition(".")[2], f"{subject} {outcome(change, side)}.")
    percent = percent_apart(bench, "percent", "Variação da taxa", new, first)
    bench.text.say("percent", f"De {cite(first)} para {cite(new)}, a taxa {moved(percent)}.")
    bench.table("Variação cambial", ["Ponto", "Valor", "Taxa", "Convertido", "Variação"], rows)


def _named(rate: Fact, which: str) -> str:
    return f"{which} ({cite(rate)})" if rate.end else f"taxa de {cite(rate)}"


def plan(outline: Outline) -> None:
    has_a_base = any(number.role in ("booked", "budget") for number in outline.query.numbers)
    if outline.query.asks("legal_rate"):
        return
    if not (
        needs_marks(outline)
        if outline.query.asks("gain_loss")
        else has_a_base and supposes_a_rate(outline)
    ):
        return
    query, held = outline.query, foreign_amounts(outline)
    if (
        len(held) == 2
        and held[1].value > held[0].value
        and all(a.periods and not a.rates for a in held)
    ):
        # Bought for one amount and sold for another, each on its day.
        first, second = (
            outline.call(
                "convert", **money_arguments(f"{a.currency}/BRL", a), day=outline.days(a.periods)[0]
            )
            for a in held
        )
        facts = [f"s{second}.converted", f"s{first}.converted"]
        outline.call("calculate", (first, second), operation="difference", facts=facts)
        return
    rates = outline.take("booked", "budget") + outline.take("rate", "target")
    marks = _with_payments(outline, held, rates) if len(held) > 1 else _in_order(outline, rates)
    if not held or len(held) < len(query.amounts) or len(marks) < 2:
        outline.gaps.append(
            "Para o ganho ou a perda, dê o valor em moeda estrangeira, a taxa ou a data do "
            "registro e a de cada pagamento."
        )
        return
    asset = f"{held[0].currency}/{next(iter(query.against), 'BRL')}"
    outline.call(
        "gain_or_loss", asset=asset, amount=held[0].value, marks=marks, side=side_of(outline)
    )


def _in_order(outline: Outline, rates: list[Number]) -> list[dict[str, Any]]:
    """A date beside a stated rate is that rate's, unless it is the only other point."""
    days = _days(outline)
    marks: list[dict[str, Any]] = [{"stated_rate": rate.value} for rate in rates]
    is_the_last = len(rates) == 1 and rates[0].role != "booked" and not rates[0].is_inherited
    if is_the_last and outline.query.is_follow_up:
        # "Ele pagou hoje, a 6,41" comes after the days that were asked about.
        return [{"day": when} for when in days if when < outline.today] + marks
    if len(rates) == 1:
        days = days[len(days) > 1 :] or [outline.today]
    elif rates:
        days = []
    return marks + [{"day": min(when, outline.today)} for when in days]


def _days(outline: Outline) -> list[date]:
    """Those that are named, and each period's end or, month by month, each of its months'."""
    spans, today = outline.query.periods, outline.today
    days = set(outline.days(and_today=False) if spans else [])
    if spans and outline.query.asks("monthly"):
        first = min(span.first for span in spans)
        last = max(days) if max(days) > first else today
        first = max(first, last - relativedelta(months=MAX_MARKS - 2))
        days |= {end.date() for end in rrule(MONTHLY, first, bymonthday=-1, until=last)} | {last}
        days |= set() if outline.named_days else {first - timedelta(days=1)}
    return sorted(days)


def _with_payments(
    outline: Outline, held: list[Amount], rates: list[Number]
) -> list[dict[str, Any]]:
    """The first amount is the item, and the others are its payments, each at a rate or a day."""
    item, *payments = held
    if {each.currency for each in held} != {item.currency} or sum(
        p.value for p in payments
    ) > item.value:
        return []
    marks = []
    for amount in held:
        points: list[dict[str, Any]] = [{"stated_rate": rate.value} for rate in amount.rates]
        points = points or [{"day": min(span.last, outline.today)} for span in amount.periods]
        if not points or (amount is item and len(points) > 1 and not payments[0].periods):
            return []
        marks += [points[0] | ({} if amount is item else {"settled": amount.value}), *points[1:]]
    if "settled" in marks[-1] and sum(payment.value for payment in payments) < item.value:
        # What is still open is valued at the close.
        ends = [span.last for span in outline.stretches] or [outline.today]
        marks.append({"day": min(max(ends), outline.today)})
    return marks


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
