from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from advisor.answers.refusals import refusal
from advisor.domain.asset import Asset
from advisor.domain.fact import Fact
from advisor.errors import NoDataError
from advisor.portuguese.printing import (
    sentence,
)
from advisor.toolkit.amount_arguments import (
    cost_arguments,
    foreign_amounts,
    side_of,
    sum_arguments,
)
from advisor.toolkit.arguments import Currency
from advisor.toolkit.costs import (
    WITHOUT_COSTS,
    Costs,
    Factor,
    Operation,
    Percent,
    Side,
    Sums,
    adjusted,
    charges_in_words,
    percent_charges,
    tell_split,
    with_charges,
)
from advisor.toolkit.lines import is_against_the_books, lines_of, lines_of_parts, offers
from advisor.toolkit.money_facts import (
    RateChoice,
    StatedAmount,
    chosen_rate,
    derived,
    difference,
    percent_apart,
    rate_between,
    stated,
    total,
    worth,
)
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import cite, outcome, size
from advisor.toolkit.workbench import Workbench

MAX_LINES = 100
# The table has the rest.
MAX_TOLD = 5


class Line(RateChoice, Sums):
    amount: StatedAmount
    currency: Currency
    is_owed: bool = False
    spread_percent: Percent = None
    iof_percent: Percent = None
    iof_operation: Operation | None = None
    fee: Factor | None = None


class ConvertListArguments(Costs):
    lines: list[Line] = Field(
        min_length=2,
        max_length=MAX_LINES,
        description="is_owed marca o que é a pagar em uma posição líquida.",
    )
    to_currency: Currency = "BRL"
    compare: bool = Field(False, description="Se são alternativas, a comparar em vez de somar.")
    booked_total: StatedAmount | None = Field(None, description="Um saldo a comparar com a soma.")

    @model_validator(mode="after")
    def _sums_apply(self) -> Self:
        percents = self.share_percent or self.discount_percent or self.markup_percent
        if self.compare and (
            self.times or self.less or self.less_percents or percents or self.split or self.fee
        ):
            raise ValueError("alternativas só aceitam IOF e spread; a tarifa vai em cada linha")
        if self.fee_currency not in (None, self.to_currency):
            raise ValueError(f"em uma lista, dê a tarifa em {self.to_currency}")
        return self


class _Converted(NamedTuple):
    amount: Fact
    rate: Fact | None
    which: str
    gross: Fact
    value: Fact
    """With its costs, and negative if it is owed."""
    costs: str

    @property
    def words(self) -> str:
        basis = f" pela {self.which} ({cite(self.rate)})" if self.rate else ""
        return f"{cite(self.amount)}{basis}{self.costs}"


def convert_list(arguments: ConvertListArguments, bench: Workbench) -> None:
    # A line that fails raises, so that no partial total passes for the whole.
    lines = [_converted(bench, arguments, line, n) for n, line in enumerate(arguments.lines, 1)]
    rows: list[Sequence[str | Fact]] = [
        (line.amount, sentence(line.which), line.rate or "–", line.value) for line in lines
    ]
    if arguments.compare:
        _tell_best(bench, lines, arguments.side)
    else:
        rows.append(("Total", "", "", _tell_total(bench, arguments, lines)))
    has_costs = any(line.costs for line in lines)
    last = f"Em {arguments.to_currency}" + ", com custos" * has_costs
    bench.table("Valores convertidos", ["Valor", "Base", "Taxa", last], rows)
    if not (has_costs or arguments.fee):
        bench.limitations.append(WITHOUT_COSTS)


def _converted(bench: Workbench, arguments: ConvertListArguments, line: Line, n: int) -> _Converted:
    given = stated(bench, f"amount_{n}", f"Valor da linha {n}", line.amount, line.currency)
    amount, adjustment = adjusted(bench, given, line, f"_{n}")
    gross = amount
    if adjustment:
        bench.text.say(f"adjusted_{n}", adjustment)
    rate, which, charges = None, "sem conversão", dict[str, Fact]()
    charged = line.model_dump(include={"spread_percent", "iof_percent", "iof_operation"})
    own = arguments.model_copy(update={k: value for k, value in charged.items() if value})
    if line.currency != arguments.to_currency:
        ends = (line.currency, arguments.to_currency)
        pair = Asset("/".join(reversed(ends) if line.currency == "BRL" else ends))
        try:
            rate, which = chosen_rate(bench, pair, line, f"rate_{n}")
            charges = percent_charges(bench, own, line.day or bench.as_of, f"_{n}")
        except NoDataError as error:
            raise NoDataError(f"Não converti a linha {n} ({amount.text}): {error}") from error
        if line.currency == "BRL" and (charges or line.fee or arguments.fee):
            raise NoDataError("Só incluo custos em um valor em reais por vez: some-os antes.")
        gross = worth(bench, f"converted_{n}", f"Linha {n}, convertida", amount, pair, rate)
    fee = stated(bench, f"fee_{n}", "Tarifa", line.fee, gross.unit) if line.fee else None
    side = arguments.side
    if any(each.is_owed for each in arguments.lines):
        side = "paying" if line.is_owed else "receiving"
    value, _ = with_charges(bench, gross, charges, fee, side, f"_{n}")
    if line.is_owed:
        value = derived(
            bench, f"owed_{n}", f"Linha {n}, a pagar", -value.value, f"−{value.text}", value
        )
    costs = f", c{charges_in_words(charges, fee, own)[1:-2]}" if charges or fee else ""
    return _Converted(amount, rate, which, gross, value, costs)


def _tell_total(bench: Workbench, arguments: ConvertListArguments, lines: list[_Converted]) -> Fact:
    bench.reading = f"soma de {len(lines)} valores em {arguments.to_currency}"
    whole = total(bench, "total", "Total", [line.value for line in lines])
    has_costs, text = (
        any(line.costs for line in lines),
        f"os {len(lines)} valores somam {cite(whole)}",
    )
    is_a_position = any(line.is_owed for line in arguments.lines)
    if is_a_position:
        text = f"a posição líquida, o que há a receber menos o que há a pagar, é de {cite(whole)}"
    elif lines[0].rate and len({line.amount.unit for line in lines}) == 1 and whole.value:
        held = total(
            bench, "total_amount", "Total antes da conversão", [each.amount for each in lines]
        )
        ends = (held, whole) if held.unit == "BRL" else (whole, held)
        mean = rate_between(bench, "mean_rate", "Taxa média ponderada", *ends)
        text += f", por {cite(held)}, a uma taxa média ponderada de {cite(mean)}"
    whose = "de quem paga" if arguments.side == "paying" else "de quem recebe"
    bench.text.say(
        "total",
        f"Com os custos {'de cada um' if is_a_position else whose}, " * has_costs + f"{text}.",
    )
    if has_costs and not is_a_position:
        gross = total(bench, "gross", "Total sem os custos", [line.gross for line in lines])
        for n, line in enumerate(lines[:MAX_TOLD], 1):
            bench.text.item(f"line_{n}", f"{line.words}: {cite(line.value)}.")
        bench.text.say("gross", f"Sem os custos, os {len(lines)} valores somam {cite(gross)}.")
    result, adjustment = adjusted(bench, whole, arguments)
    if adjustment:
        bench.text.say("adjusted", adjustment)
    if arguments.fee:
        fee = stated(bench, "fee", "Tarifa", arguments.fee, whole.unit)
        result, _ = with_charges(bench, result, {}, fee, arguments.side)
        bench.text.say(
            "net", f"Com a tarifa de {cite(fee)} {whose}, o total fica em {cite(result)}."
        )
    if arguments.booked_total:
        booked = stated(bench, "booked", "Saldo informado", arguments.booked_total, whole.unit)
        if result.value < 0:
            # A balance is given without its sign.
            result = derived(
                bench, "owed", "Saldo a pagar", -result.value, f"−({result.text})", result
            )
        gap = difference(bench, "adjustment", "Variação cambial", result, booked)
        side = (
            "paying"
            if whole.value < 0 or (arguments.side == "paying" and not is_a_position)
            else None
        )
        text = f"Contra o saldo de {cite(booked)}, a variação {outcome(gap, side)}."
        bench.text.say("adjustment", text)
    tell_split(bench, result, arguments)
    return whole


def _tell_best(bench: Workbench, lines: list[_Converted], side: Side) -> None:
    """The lowest against the next for who pays, and the highest for who receives."""
    bench.reading = f"comparação de {len(lines)} alternativas"
    ranked = sorted(lines, key=lambda line: line.value.value)
    if ranked[0].value.value <= 0:
        raise NoDataError("Os custos de uma das alternativas consomem todo o valor.")
    low, high = ranked[:2] if side == "paying" else ranked[-2:]
    gap = difference(bench, "gap", "Diferença entre as alternativas", high.value, low.value)
    share = percent_apart(bench, "share", "Diferença percentual", high.value, low.value)
    best, other, end = (low, high, "menor") if side == "paying" else (high, low, "maior")
    text = (
        f"A alternativa de {end} valor é a de {best.words}: dá {cite(best.value)}, contra "
        f"{cite(other.value)} da de {other.words}. A diferença é de {size(gap)}, ou "
        f"{size(share)} da menor."
    )
    tie = f"Há empate, em {cite(best.value)}, entre {best.words} e {other.words}."
    bench.text.say("gap", text if gap.value else tie)


def plan(outline: Outline) -> None:
    query, held = outline.query, foreign_amounts(outline)
    if is_against_the_books(outline):
        [booked] = [amount.value for amount in query.amounts if amount not in held]
        outline.call(
            "convert_list",
            lines=list(lines_of(outline, held)),
            booked_total=booked,
            side=side_of(outline) or "receiving",
        )
        return
    kind = next((k for k in ("better_offer", "average_rate", "total") if query.asks(k)), None)
    # What was spent and what was bought, which `my_rate` divides.
    is_one_deal = kind == "average_rate" and len(query.amounts) == 2 and len(held) == 1
    is_of_gains = (
        kind == "total" and query.asks("gain_loss") and (query.numbers or len(query.periods) > 1)
    )
    is_of_gains = is_of_gains or (query.asks("scenario") and len(held) > 1)
    is_by_a_rule = query.asks("legal_rate") and not query.asks("own_day")
    if not kind or is_by_a_rule or is_one_deal or is_of_gains:
        return
    is_a_choice = kind == "better_offer"
    if len(query.amounts) == 1 and any(number.role == "part" for number in query.numbers):
        lines, is_a_choice = lines_of_parts(outline), False
    elif len(query.amounts) == 1 and is_a_choice:
        lines = offers(outline)
    else:
        lines = list(lines_of(outline, query.amounts))
        if is_a_choice and len(held) == 1 and len(lines) == 2:
            # Against a price in reais, the sums are those of the price abroad.
            own = sum_arguments(outline, held[0])
            lines = [line | own if line["currency"] != "BRL" else line for line in lines]
    if len(lines) < 2 or _is_unsure(outline, kind, lines):
        outline.gaps.append(refusal(kind))
        return
    foreign = [code for code in [*query.against, *query.subjects] if "/" not in code]
    is_in_reais = {line["currency"] for line in lines} == {"BRL"}
    target = next(iter(foreign if is_in_reais else query.against), "BRL")
    sums = {} if is_a_choice else sum_arguments(outline)
    common = {"to_currency": target, "compare": is_a_choice, "side": side_of(outline) or "paying"}
    for charges in cost_arguments(outline, query.amounts[0], is_each_offers=is_a_choice):
        outline.call("convert_list", lines=lines, **(common | charges), **sums)


def _is_unsure(outline: Outline, kind: str, lines: list[dict[str, Any]]) -> bool:
    """A total of other lines than the user's would pass for theirs."""
    query, is_several = outline.query, len(outline.query.amounts) > 1
    has_own_costs = any(number.role in ("spread", "fee") for number in query.numbers)
    return (
        query.asks("mean", "max", "min")
        or (query.asks("scenario") and not any(n.role == "part" for n in query.numbers))
        or any(part.kind in ("bad_number", "bad_line", "unknown_asset") for part in query.unread)
        or (is_several and len(lines) > len(query.amounts))
        or (is_several and kind == "better_offer" and has_own_costs)
        or (kind == "better_offer" and _are_far_apart(lines))
        or (kind == "average_rate" and len({line["currency"] for line in lines}) > 1)
    )


def _are_far_apart(lines: list[dict[str, Any]]) -> bool:
    """Then a price with no currency beside it was most likely in reais."""
    sizes = [line["amount"] for line in lines]
    return len({line["currency"] for line in lines}) == 1 and max(sizes) > 3 * min(sizes)


TOOL = Tool(
    name="convert_list",
    title="Lista de valores",
    description="Converte vários valores, cada um no seu dia ou à sua taxa, e dá o total e a taxa "
    "média ponderada, ou a alternativa de menor valor.",
    arguments=ConvertListArguments,
    run=convert_list,
    sample={
        "lines": [{"amount": 1000, "currency": "USD"}, {"amount": 5, "currency": "SEK"}],
        "spread_percent": 3,
    },
    position=82,
    is_heavy=True,
    serves={
        "total": Offer("Uma soma", "Some US$ 100 e € 200 em reais"),
        "average_rate": Offer(
            "A taxa média", "Comprei US$ 100 a 5,10 e US$ 300 a 5,40. Qual a minha taxa média?"
        ),
        "better_offer": Offer(
            "A melhor de duas taxas", "US$ 1.000 a 5,10 ou a 5,20: qual sai mais barato?"
        ),
    },
    reads=("amount",),
    helps_with=("gain_loss",),
    plan=plan,
)
