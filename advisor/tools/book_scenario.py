from decimal import Decimal
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from advisor.book.closing import in_reais, sign_of
from advisor.domain.book import SIDE_NAMES
from advisor.domain.fact import PERCENT, Fact
from advisor.domain.paper import Column, Value
from advisor.errors import NoDataError
from advisor.portuguese.currencies import currency_name
from advisor.portuguese.printing import day, listed, rate_decimals, rounded, sentence
from advisor.toolkit.amount_arguments import SIGNS
from advisor.toolkit.arguments import STATED, Day
from advisor.toolkit.book_position import COLUMNS, METHOD, Open, open_items
from advisor.toolkit.book_work import (
    MEASURES,
    BookArguments,
    BookWork,
    grouped,
    scope_of,
)
from advisor.toolkit.money_facts import stated
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import cite, size
from advisor.toolkit.workbench import Workbench

_SUPPOSED = "saldo em aberto × taxa da hipótese, arredondado ao centavo"
_EFFECT = "valor na hipótese − valor de hoje; em um item a pagar, com o sinal trocado"
_COLUMNS = [
    *COLUMNS,
    Column("sign", "Sinal (−1 a pagar)", "number"),
    Column("supposed", "Taxa da hipótese", "rate"),
    Column("then", "Na hipótese", "reais", "ROUND({open}*{supposed},2)"),
    Column("effect", "Efeito", "result", "{sign}*({then}-{value})", is_summed=True, is_shown=True),
]


class ScenarioArguments(BookArguments):
    change_percent: Annotated[float | None, STATED] = Field(None, gt=-100, le=1000)
    change_amount: Annotated[float | None, STATED] = Field(
        None, ge=-1e6, le=1e6, description="Em reais."
    )
    target_rate: Annotated[float | None, STATED] = Field(None, gt=0, le=1e9)
    day: Day | None = Field(None, description="O dia da posição. Vazio: a data de referência.")

    @model_validator(mode="after")
    def _one_hypothesis(self) -> Self:
        if sum(map(bool, (self.change_percent, self.change_amount, self.target_rate))) != 1:
            raise ValueError("dê change_percent, change_amount ou target_rate, e só um deles")
        return self

    def supposed(self, rate: Decimal) -> Decimal:
        if self.target_rate:
            return Decimal(str(self.target_rate))
        moved = rate * (1 + Decimal(str(self.change_percent or 0)) / 100)
        moved += Decimal(str(self.change_amount or 0))
        if moved <= 0:
            raise NoDataError("Com essa queda, a taxa não seria positiva.")
        return rounded(moved, rate_decimals(float(moved)))


class _Moved(NamedTuple):
    held: Open
    rate: Decimal

    @property
    def value(self) -> Decimal:
        return in_reais(self.held.amount, self.rate)

    @property
    def effect(self) -> Decimal:
        return sign_of(self.held.item) * (self.value - self.held.value)

    @property
    def cells(self) -> list[Value]:
        own = (Decimal(sign_of(self.held.item)), self.rate, self.value, self.effect)
        return [*self.held.cells, *map(float, own)]


def book_scenario(arguments: ScenarioArguments, bench: Workbench) -> None:
    work, when = BookWork(bench, arguments), bench.past_day(arguments.day)
    bench.reading = "efeito de uma hipótese sobre os itens em aberto da planilha"
    found = open_items(work, work.items, when)
    if not found:
        bench.text.say(
            "nothing", f"Em {day(when)}, a planilha não tem itens{work.scope} em aberto."
        )
        return
    currencies = sorted({each.item.currency for each in found})
    if len(currencies) > 1 and not arguments.change_percent:
        raise NoDataError(f"De qual moeda é a taxa da hipótese? Há {listed(currencies)}.")
    if arguments.target_rate and not 0.1 < arguments.target_rate / float(found[0].rate.value) < 10:
        raise NoDataError("Um dos números está longe demais da cotação para ser uma hipótese.")
    moved = [_Moved(each, arguments.supposed(each.rate.value)) for each in found]
    effect = work.reais("Efeito da hipótese", (m.effect for m in moved), _EFFECT, is_result=True)
    text = (
        f"{work.opening}se {_hypothesis(bench, arguments, currencies)}, o efeito sobre "
        f"{work.count(len(found))}{work.scope}, na posição de {day(when)}, {work.verdict(effect)}."
    )
    bench.text.say("effect", sentence(text))
    bench.limitations.append("É uma conta sobre a sua hipótese, e não uma previsão.")
    work.tell_source()
    rows: list[list[str | Fact]] = []
    groups = grouped(moved, lambda each: (each.held.item.currency, each.held.item.side))
    for (currency, side), group in sorted(groups.items(), key=lambda group: str(group[0])):
        name = f"{currency} {SIDE_NAMES[side]}" if side else currency
        sums = [
            work.foreign(f"Saldo, {name}", (m.held.amount for m in group), currency),
            work.reais(f"Valor de hoje, {name}", (m.held.value for m in group), METHOD),
            work.reais(f"Valor na hipótese, {name}", (m.value for m in group), _SUPPOSED),
            work.reais(f"Efeito, {name}", (m.effect for m in group), _EFFECT, is_result=True),
        ]
        rows.append([name, *sums])
    columns = ["Moeda e tipo", "Em aberto", "Em reais", "Na hipótese", "Efeito"]
    bench.table("Efeito por moeda e tipo", columns, [*rows, ["Total", "", "", "", effect]])
    work.paper("Efeito sobre cada item", _COLUMNS, [each.cells for each in moved], _EFFECT)


def _hypothesis(bench: Workbench, arguments: ScenarioArguments, currencies: list[str]) -> str:
    names, ending = listed(map(currency_name, currencies)), "em" * (len(currencies) > 1)
    if rate := arguments.target_rate:
        target = stated(bench, "target", "Taxa da hipótese", rate, "BRL", decimals=4)
        return f"{names} for a {cite(target)}"
    value = arguments.change_percent or arguments.change_amount or 0
    unit = PERCENT if arguments.change_percent else "BRL"
    move = stated(bench, "move", "Variação da hipótese", value, unit, kind="change")
    return f"{names} {'subir' if value > 0 else 'cair'}{ending} {size(move)}"


def plan(outline: Outline) -> None:
    scope, query = scope_of(outline), outline.query
    if scope["currencies"] and not query.asks("book_open"):
        outline.assumptions.append(f"A hipótese vale só para {listed(scope['currencies'])}.")
    turn = -1 if query.subjects == ["BRL"] and not query.is_follow_up else 1
    if turn < 0:
        outline.assumptions.append("Li a variação do real como a das moedas, em sentido contrário.")
    moves = outline.take(*SIGNS, unit=PERCENT) + outline.take(*SIGNS, unit="BRL")
    found = [
        (move, {"change_percent" if move.unit == PERCENT else "change_amount": sign * move.value})
        for move in moves
        if move.value
        for sign in (turn * each for each in SIGNS[move.role])
    ]
    found += [(rate, {"target_rate": rate.value}) for rate in outline.take("target", "rate")]
    if not found:
        outline.gaps.append("Dê a hipótese em % ou como cotação: “se subir 5%”, “se for a R$ 6”.")
    if any(span.first > outline.today for span in query.periods):
        outline.gaps.append("Aplico a hipótese a tudo o que está em aberto, de qualquer prazo.")
    past = [min(span.last, outline.today) for span in query.periods if span.first <= outline.today]
    for number, hypothesis in found:
        own = {"currencies": [number.of]} if number.of in scope["currencies"] else {}
        outline.call("book_scenario", day=max(past, default=None), **(scope | own | hypothesis))


TOOL = Tool(
    name="book_scenario",
    title="Hipótese sobre a planilha",
    description="O efeito de uma variação ou taxa suposta sobre o que a planilha tem em aberto.",
    arguments=ScenarioArguments,
    run=book_scenario,
    sample={"change_percent": 10},
    stands_alone=False,
    position=78,
    is_heavy=True,
    serves={
        "book_scenario": Offer(
            "O efeito de uma alta de 10%", "Qual o efeito de uma alta de 10% na minha planilha?"
        )
    },
    takes_over=MEASURES,
    plan=plan,
)
