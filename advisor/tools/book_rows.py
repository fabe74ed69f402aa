from datetime import date
from decimal import Decimal
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from advisor.answers.refusals import refusal
from advisor.book.closing import STATED, Rate, in_reais, rate_for
from advisor.calendars.business_days import on_or_before
from advisor.calendars.legal_rules import RULES, Purpose
from advisor.domain.book import Item, Side
from advisor.domain.fact import Fact
from advisor.domain.paper import Column, Value
from advisor.errors import NoDataError
from advisor.portuguese.printing import (
    between_days,
    listed,
    month_name,
    rate_decimals,
    rounded,
    sentence,
)
from advisor.toolkit import charts
from advisor.toolkit.arguments import Day
from advisor.toolkit.book_rates import BookRates
from advisor.toolkit.book_work import (
    ITEM_COLUMNS,
    MEASURES,
    BookArguments,
    BookWork,
    grouped,
    iso,
    item_cells,
    rate_cells,
    rate_columns,
    scope_of,
)
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench

_METHOD = "valor × taxa, arredondado ao centavo"
_SIDES: dict[Purpose, Side] = {
    "income": "receivable",
    "export": "receivable",
    "deduction": "payable",
    "import": "payable",
    "remittance": "payable",
}
# These rules go by the day on which the money moved.
_ON_PAYMENT = ("income", "deduction", "remittance")
_THROUGH_DOLLARS = ("income", "deduction")
_BY_SETTLEMENT = "Contei só o que foi liquidado, na data de cada liquidação."
_BY_OWN_DATE = "Contei cada item na sua data, esteja ou não liquidado."
_MAX_MONTHS = 60
_COLUMNS = [
    *ITEM_COLUMNS,
    Column("when", "Referência", "date", is_shown=True),
    Column("amount", "Valor", "amount", is_shown=True),
    *rate_columns("parity", "Paridade em dólar", is_shown=True),
    *rate_columns("rate", "Taxa", is_shown=True),
    Column(
        "value",
        "Em reais",
        "reais",
        "ROUND(IF({parity}>0,ROUND({amount}*{parity},2),{amount})*{rate},2)",
        is_summed=True,
        is_shown=True,
    ),
]


class RowsArguments(BookArguments):
    purpose: Purpose | None = Field(None, description="A regra; income é o carnê-leão.")
    start: Day | None = None
    end: Day | None = None
    settled: bool = Field(False, description="As liquidações, cada uma na sua data.")
    market_only: bool = Field(False, description="Ignora as taxas que a planilha traz.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.start and self.end and self.start > self.end:
            raise ValueError("start deve vir antes de end")
        return self


class _Event(NamedTuple):
    day: date
    amount: Decimal
    stated: Decimal | None


class _Row(NamedTuple):
    item: Item
    event: _Event
    rate: Rate
    parity: Rate | None = None

    @property
    def value(self) -> Decimal:
        amount = self.event.amount
        return in_reais(
            in_reais(amount, self.parity.value) if self.parity else amount, self.rate.value
        )

    @property
    def cells(self) -> list[Value]:
        rates = [*rate_cells(self.parity), *rate_cells(self.rate)]
        own = [iso(self.event.day), float(self.event.amount), *rates, float(self.value)]
        return [*item_cells(self.item), *own]


def book_rows(arguments: RowsArguments, bench: Workbench) -> None:
    purpose = arguments.purpose
    if purpose in ("shipment", "balance"):
        raise NoDataError(
            "Não aplico essa regra linha a linha. Para o balanço, peça o fechamento da planilha."
        )
    work = BookWork(bench, arguments, _SIDES.get(purpose) if purpose else None)
    bench.reading = "cada linha da planilha em reais"
    if not any(item.day or item.payments for item in work.book.items):
        raise NoDataError("A planilha só traz o vencimento, e não a data de cada item.")
    is_cash = work.book.records_payments and (arguments.settled or purpose in _ON_PAYMENT)
    if arguments.settled and not (is_cash or purpose):
        bench.gaps.append("A planilha não diz o que foi liquidado; mostro o que foi registrado.")
    if purpose:
        bench.limitations.append(_BY_SETTLEMENT if is_cash else _BY_OWN_DATE)
    try:
        _report(work, arguments, is_cash=is_cash)
    except NoDataError as error:
        if not purpose:
            raise
        # The rule is worth telling even without its rates.
        bench.gaps.append(str(error))
    if purpose:
        _tell_rule(work, purpose)
    elif not is_cash and any(_is_settled_apart(item) for item in work.items):
        # "Quanto pagamos" and "quanto compramos" are easily confused, so both are answered.
        try:
            _report(work, arguments, is_cash=True)
        except NoDataError as error:
            bench.gaps.append(str(error))
    work.tell_source()


def _is_settled_apart(item: Item) -> bool:
    return any(paid != (item.day, item.amount, None) for paid in item.payments)


def _report(work: BookWork, arguments: RowsArguments, *, is_cash: bool) -> None:
    bench, purpose = work.bench, arguments.purpose
    first, last = arguments.start or date.min, min(arguments.end or date.max, bench.as_of)
    events = {
        item.line: [each for each in _events(item, is_cash) if first <= each.day <= last]
        for item in work.items
    }
    bench.text.end_paragraph()
    if not (days := [event.day for found in events.values() for event in found]):
        what = "liquidações de itens" if is_cash else "registros de itens"
        text = f"A planilha não tem {what}{work.scope} nesse período."
        bench.text.say(f"nothing{'_settled' * is_cash}", text)
        return
    since = RULES[purpose].day_for(min(days)) if purpose else min(days)
    rates = work.use_rates(since, max(days), by_law=bool(purpose))
    rows = work.each(
        work.items, lambda item: [_row(item, each, arguments, rates) for each in events[item.line]]
    )
    rows.sort(key=lambda row: row.event.day)
    _tell(work, rows, is_cash)
    if any(row.rate.source == STATED for row in rows):
        bench.limitations.append("Onde a planilha traz a taxa, usei a dela.")
    name = "Liquidações" if is_cash else "Registros"
    _by_month(work, rows, name)
    work.counterparty_table(name, [(row.item, row.value) for row in rows])
    is_one_side = len({row.item.side for row in rows}) == 1
    columns = [c._replace(is_summed=c.is_summed and is_one_side) for c in _COLUMNS]
    work.paper(f"{name}, linha a linha", columns, [row.cells for row in rows], _METHOD)


def _events(item: Item, is_cash: bool) -> list[_Event]:
    if is_cash:
        return [_Event(*paid) for paid in item.payments]
    return [_Event(item.day, item.amount, item.rate)] if item.day else []


def _row(item: Item, event: _Event, arguments: RowsArguments, rates: BookRates) -> _Row:
    if not (purpose := arguments.purpose):
        stated = None if arguments.market_only else event.stated
        return _Row(item, event, rate_for(item, event.day, stated, rates.on))
    rule = RULES[purpose]
    if event.day < rule.since:
        raise NoDataError(f"Essa regra só vale desde {rule.since.year}.")
    through_dollars = purpose in _THROUGH_DOLLARS and item.currency != "USD"
    currency = "USD" if through_dollars else item.currency
    rate = rates.exactly(currency, rule.sides[0], rule.day_for(event.day))
    if purpose == "remittance" and event.stated and event.stated > rate.value:
        rate = rate_for(item, event.day, event.stated, rates.on)
    if not through_dollars:
        return _Row(item, event, rate)
    own, dollar = (
        rates.exactly(code, "venda", on_or_before(event.day)) for code in (item.currency, "USD")
    )
    parity = own.value / dollar.value
    return _Row(
        item, event, rate, own._replace(value=rounded(parity, rate_decimals(float(parity))))
    )


def _sums(work: BookWork, label: str, rows: list[_Row]) -> dict[Side | None, Fact]:
    return {
        side: work.reais(f"{label}{_of(side)}", (row.value for row in group), _METHOD)
        for side, group in grouped(rows, lambda row: row.item.side).items()
    }


def _of(side: Side | None) -> str:
    return {"payable": " em saídas", "receivable": " em entradas", None: ""}[side]


def _tell(work: BookWork, rows: list[_Row], is_cash: bool) -> None:
    totals = (f"{cite(fact)}{_of(side)}" for side, fact in _sums(work, "Total", rows).items())
    count, days = len(rows), between_days(rows[0].event.day, rows[-1].event.day)
    nouns = ("liquidação", "liquidações") if is_cash else ("item registrado", "itens registrados")
    what = work.count(count, nouns)
    text = (
        f"{work.opening}{days}, a planilha tem {what}{work.narrowed}, no total de {listed(totals)}."
    )
    work.bench.text.say(f"total{'_settled' * is_cash}", sentence(text))
    for currency, held in sorted(grouped(rows, lambda row: row.item.currency).items()):
        parts = []
        for side, group in grouped(held, lambda row: row.item.side).items():
            label = f"Total em {currency}{_of(side)}"
            amount = work.foreign(label, (row.event.amount for row in group), currency)
            value = work.reais(f"{label}, em reais", (row.value for row in group), _METHOD)
            parts.append(f"{cite(amount)}{_of(side)} ({cite(value)})")
        name = f"in_{currency.lower()}{'_settled' * is_cash}"
        work.bench.text.item(name, f"Em {currency}, são {listed(parts)}.")


def _tell_rule(work: BookWork, purpose: Purpose) -> None:
    rule, bench = RULES[purpose], work.bench
    text = f"Para {rule.use}, vale a PTAX de {rule.sides[0]} {rule.which_day} ({rule.basis})."
    bench.text.say("rule", text)
    bench.limitations += filter(
        None, [rule.caveat, "Dou a taxa e a conversão, e não o imposto devido."]
    )


def _by_month(work: BookWork, rows: list[_Row], subject: str) -> None:
    unit, groups = "mês", grouped(rows, lambda row: sentence(month_name(row.event.day)))
    if len(groups) > _MAX_MONTHS:
        unit, groups = "ano", grouped(rows, lambda row: str(row.event.day.year))
    totals = _sums(work, "Total", rows)
    sums = {name: _sums(work, name, group) for name, group in groups.items()}
    table: list[list[str | Fact]] = [
        [name, *(found.get(side, "–") for side in totals)]
        for name, found in (sums | {"Total": totals}).items()
    ]
    title = f"{subject} em reais, por {unit}"
    work.bench.table(title, [sentence(unit), *(f"Total{_of(side)}" for side in totals)], table)
    if len(totals) == 1 and 1 < len(sums) <= charts.MAX_BARS and work.rates.used:
        bars = [(name, fact) for name, found in sums.items() for fact in found.values()]
        work.bench.chart(title, work.rates.used, charts.bars(bars))


def plan(outline: Outline) -> None:
    query, scope = outline.query, scope_of(outline)
    purposes: list[Purpose | None] = [k for k in RULES if query.asks(f"for_{k}")]
    if query.asks("for_other") or ("legal_rate" in outline.measures and not purposes):
        outline.gaps.append(refusal("legal_rate"))
        return
    if purposes == ["balance"]:
        if not query.asks("book_closing"):
            outline.call("book_open", day=outline.days(and_today=False)[0], **scope)
        return
    periods = [
        {"start": None if span.first == date.min else span.first, "end": span.last}
        for span in query.periods
    ]
    for purpose in purposes or [None]:
        for period in periods or [{}]:
            asked = {"purpose": purpose, "market_only": bool(query.named("source"))}
            outline.call("book_rows", settled=query.asks("settled"), **asked, **period, **scope)


TOOL = Tool(
    name="book_rows",
    title="A planilha em reais",
    description="Cada linha da planilha do usuário em reais, na sua data ou por uma regra.",
    arguments=RowsArguments,
    run=book_rows,
    sample={},
    stands_alone=False,
    position=79,
    is_heavy=True,
    serves={"book_rows": Offer("Cada linha em reais", "Converta cada linha da planilha em reais")},
    reads=("period",),
    takes_over=MEASURES,
    plan=plan,
)
