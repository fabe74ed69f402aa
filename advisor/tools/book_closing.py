from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta
from dateutil.rrule import MONTHLY, rrule
from pydantic import Field

from advisor.answers.refusals import refusal
from advisor.book.closing import Movement, movements, sign_of
from advisor.calendars.business_days import on_or_before
from advisor.calendars.units import bounds
from advisor.domain.book import SIDE_NAMES, Item
from advisor.domain.fact import Fact
from advisor.domain.paper import Column, Value
from advisor.domain.query import Span
from advisor.errors import NoDataError
from advisor.portuguese.printing import day, month_name, sentence
from advisor.toolkit import charts
from advisor.toolkit.arguments import Day
from advisor.toolkit.book_work import (
    ITEM_COLUMNS,
    MEASURES,
    BookArguments,
    BookWork,
    grouped,
    item_cells,
    rate_cells,
    rate_columns,
    scope_of,
)
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench

MAX_MONTHS = 24
# In a month's first days, "o fechamento do mês" is of the one that has just ended.
CLOSING_DAYS = 10
_REALISED = "valor liquidado × (taxa da liquidação − taxa de partida)"
_UNREALISED = "saldo em aberto × (taxa de fechamento − taxa de partida)"
_METHOD = (
    f"realizada = {_REALISED}; não realizada = {_UNREALISED}. A taxa de partida é a do fim do mês "
    "anterior ou, para um item do mês, a do registro"
)
_KEPT = "ROUND({after}*{carried},2)"
_COLUMNS = [
    *ITEM_COLUMNS,
    Column("month", "Mês"),
    Column("sign", "Sinal (−1 a pagar)", "number"),
    Column("before", "Saldo de partida", "amount"),
    *rate_columns("carried", "Taxa de partida"),
    Column("settled", "Liquidado", "amount"),
    *rate_columns("paid_at", "Taxa da liquidação"),
    Column("after", "Saldo", "amount", "{before}-{settled}"),
    *rate_columns("closed_at", "Taxa de fechamento"),
    Column("value", "Saldo em reais", "reais", "ROUND({after}*{closed_at},2)"),
    Column(
        "realised",
        "Realizada",
        "result",
        f"ROUND({{sign}}*(ROUND({{settled}}*{{paid_at}},2)-ROUND({{before}}*{{carried}},2)+{_KEPT}),2)",
        is_summed=True,
        is_shown=True,
    ),
    Column(
        "unrealised",
        "Não realizada",
        "result",
        f"IF({{closed_at}}>0,ROUND({{sign}}*({{value}}-{_KEPT}),2),0)",
        is_summed=True,
        is_shown=True,
    ),
    Column("total", "Total", "result", "{realised}+{unrealised}", is_summed=True, is_shown=True),
]


class ClosingArguments(BookArguments):
    end: Day = Field(description="O último dia do mês a fechar, ou um anterior, para uma prévia.")
    start: Day | None = Field(None, description="Um dia do primeiro mês, para somar vários.")


class _Entry(NamedTuple):
    month: date
    movement: Movement


def book_closing(arguments: ClosingArguments, bench: Workbench) -> None:
    work = BookWork(bench, arguments)
    first = bench.past_day((arguments.start or arguments.end).replace(day=1))
    last = min(arguments.end, bench.as_of)
    starts = [each.date() for each in rrule(MONTHLY, first, until=last)]
    if not 0 < len(starts) <= MAX_MONTHS:
        raise NoDataError(f"Faço o fechamento de 1 a {MAX_MONTHS} meses por vez.")
    months = [(start, min(start + relativedelta(day=31), last)) for start in starts]
    period = " a ".join(dict.fromkeys(map(month_name, (first, last))))
    bench.reading = f"fechamento da planilha, de {period}"
    rates = work.use_rates(first - timedelta(days=1), last)

    def entries_of(item: Item) -> list[_Entry]:
        if not item.day:
            raise NoDataError("O fechamento precisa da data de cada item, além do vencimento.")
        return [_Entry(a, found) for a, b in months for found in movements(item, a, b, rates.on)]

    entries = work.each(work.items, entries_of)
    if not entries:
        text = f"A planilha não tem itens{work.scope} abertos ou liquidados em {period}."
        bench.text.say("nothing", text)
        return
    is_final = last >= on_or_before(last + relativedelta(day=31))
    name = f"no fechamento de {period}" if is_final else f"na prévia de {period}, até {day(last)}"
    _tell(work, name, entries, starts[-1])
    work.tell_source()
    _by_group(work, entries, starts)
    closed = (entry.movement for entry in entries if entry.month == starts[-1])
    work.rates_table((each.item, each.closed_at) for each in closed if each.closed_at)
    columns = [c._replace(is_shown=len(starts) > 1) if c.key == "month" else c for c in _COLUMNS]
    work.paper("Variação cambial de cada item", columns, list(map(_cells, entries)), _METHOD)


def _results(work: BookWork, label: str, entries: list[_Entry]) -> list[Fact]:
    realised = [entry.movement.realised for entry in entries]
    unrealised = [entry.movement.unrealised for entry in entries]
    both = [a + b for a, b in zip(realised, unrealised, strict=True)]
    return [
        work.reais(f"Variação realizada{label}", realised, _REALISED, is_result=True),
        work.reais(f"Variação não realizada{label}", unrealised, _UNREALISED, is_result=True),
        work.reais(f"Variação cambial{label}", both, "realizada + não realizada", is_result=True),
    ]


def _tell(work: BookWork, name: str, entries: list[_Entry], last_month: date) -> None:
    text, moved = work.bench.text, [entry.movement for entry in entries]
    realised, unrealised, total = _results(work, "", entries)
    items = work.count(len({each.item.line for each in moved})) + work.scope
    told = f"{work.opening}{name}, a variação cambial de {items} {work.verdict(total)}."
    text.say("total", sentence(told))
    text.item("realised", f"A variação realizada, nas liquidações, {work.verdict(realised)}.")
    text.item("unrealised", f"A variação não realizada, nos saldos, {work.verdict(unrealised)}.")
    if work.has_sides:
        parts = [part for each in moved for part in (each.realised, each.unrealised)]
        gains = work.reais("Variação ativa", (p for p in parts if p > 0), "um ganho")
        losses = work.reais("Variação passiva", (-p for p in parts if p < 0), "uma perda")
        told = f"A variação ativa soma {cite(gains)}, e a passiva, {cite(losses)}."
        text.item("gross", told)
    still_open = (e.movement for e in entries if e.month == last_month and e.movement.closed_at)
    for side, group in grouped(still_open, lambda each: each.item.side).items():
        label = f"Saldo {SIDE_NAMES[side] if side else 'em aberto'}"
        values = (each.closing_value for each in group)
        balance = work.reais(label, values, "saldo em aberto × taxa de fechamento")
        text.item(f"balance_{side}", f"O {label.lower()} fica em {cite(balance)}.")


def _by_group(work: BookWork, entries: list[_Entry], months: list[date]) -> None:
    def kind(entry: _Entry) -> str:
        item = entry.movement.item
        return f"{item.currency} {SIDE_NAMES[item.side]}" if item.side else item.currency

    groupings = {"Moeda e tipo": dict(sorted(grouped(entries, kind).items()))}
    if len(months) > 1:
        by_month = sorted(grouped(entries, lambda entry: entry.month).items())
        groupings["Mês"] = {sentence(month_name(month)): group for month, group in by_month}
    total = _results(work, "", entries)
    for heading, groups in groupings.items():
        results = {name: _results(work, f", {name}", group) for name, group in groups.items()}
        title = f"Variação cambial por {heading.lower()}"
        rows: list[list[str | Fact]] = [[name, *facts] for name, facts in results.items()]
        for name, group in _subtotals(entries).items() if heading != "Mês" else []:
            rows.append([f"Total {name}", *_results(work, f", {name}", group)])
        columns = [heading, "Realizada", "Não realizada", "Total"]
        work.bench.table(title, columns, [*rows, ["Total", *total]])
    if len(results) > 1 and work.rates.used:
        bars = charts.bars([(name, facts[-1]) for name, facts in results.items()])
        work.bench.chart(title, work.rates.used, bars)


def _subtotals(entries: list[_Entry]) -> dict[str, list[_Entry]]:
    """By currency and by side, where the book has several of both."""
    currencies = grouped(entries, lambda entry: f"em {entry.movement.item.currency}")
    sides = grouped(entries, lambda entry: SIDE_NAMES[entry.movement.item.side])
    return dict(sorted((currencies | sides).items())) if len(currencies) > 1 < len(sides) else {}


def _cells(entry: _Entry) -> list[Value]:
    moved = entry.movement
    realised, unrealised = moved.realised, moved.unrealised
    return [
        *item_cells(moved.item),
        *(f"{entry.month.month:02}/{entry.month.year}", sign_of(moved.item)),
        *(float(moved.before), *rate_cells(moved.carried)),
        *(float(moved.settled), *rate_cells(moved.settled_at)),
        *(float(moved.after), *rate_cells(moved.closed_at)),
        *map(float, (moved.closing_value, realised, unrealised, realised + unrealised)),
    ]


def plan(outline: Outline) -> None:
    today, scope = outline.today, scope_of(outline)
    ended = bounds(today.replace(day=1) - timedelta(days=1), "month")
    if not outline.query.periods:
        outline.assumptions.append("A pergunta não dá o mês; usei o último que terminou.")
    for span in outline.query.periods or [Span(*ended)]:
        first, last = span.edge_of or (span.first, span.last)
        if span.edge_of and (first, last) == bounds(today, "month") and span.is_relative:
            if today.day <= CLOSING_DAYS:
                outline.assumptions.append("Li “o mês” como o que acaba de terminar.")
                first, last = ended
        elif span.grain == "between_days" and first == bounds(first, "month")[1]:
            first += timedelta(days=1)
        if first == date.min:
            first = last.replace(month=1, day=1)
        if span.grain != "day" and first.day > 1:
            outline.gaps.append("O fechamento conta meses inteiros, desde o dia 1º.")
        outline.call("book_closing", start=first, end=last, **scope)
    if outline.query.asks("for_other"):
        outline.gaps.append(refusal("legal_rate"))


TOOL = Tool(
    name="book_closing",
    title="Fechamento da planilha",
    description="Variação cambial realizada e não realizada da planilha do usuário, por mês.",
    arguments=ClosingArguments,
    run=book_closing,
    sample={"end": "2025-05-31"},
    stands_alone=False,
    position=77,
    is_heavy=True,
    serves={"book_closing": Offer("O fechamento da planilha", "Faça o fechamento da planilha")},
    reads=("period",),
    takes_over=MEASURES,
    plan=plan,
)
