from datetime import date
from decimal import Decimal
from typing import NamedTuple

from advisor.book.closing import STATED, Rate, in_reais, rate_for, sign_of
from advisor.domain.book import SIDE_NAMES, Item
from advisor.domain.fact import Fact
from advisor.errors import NoDataError
from advisor.portuguese.printing import day, listed, rate_decimals
from advisor.toolkit.book_work import MEASURES, BookArguments, BookWork, grouped, scope_of
from advisor.toolkit.outline import Outline
from advisor.toolkit.tool import Offer, Tool
from advisor.toolkit.wording import cite
from advisor.toolkit.workbench import Workbench

MAX_ITEMS = 5
_VALUE = "valor × taxa, arredondado ao centavo"
_RESULT = "valor em reais − a mesma parte pela taxa do registro; a pagar, com o sinal trocado"


class _Part(NamedTuple):
    name: str
    day: date
    amount: Decimal
    rate: Rate
    result: Decimal | None = None


def book_item(arguments: BookArguments, bench: Workbench) -> None:
    work = BookWork(bench, arguments)
    bench.reading = "histórico de um documento da planilha"
    items = [item for item in work.items if item.day and item.day <= bench.as_of]
    if not (arguments.documents or arguments.counterparties) or len(items) > MAX_ITEMS:
        raise NoDataError("Diga o número do documento, como está na planilha.")
    if not items:
        raise NoDataError(f"Esse documento não tem data de registro até {day(bench.as_of)}.")
    days = [when for i in items for when in (i.day, *(p.day for p in i.payments)) if when]
    is_open = any(item.open_on(bench.as_of) for item in items)
    work.use_rates(min(days), bench.as_of if is_open else min(max(days), bench.as_of))
    histories = work.each(items, lambda item: [(item, _parts(work, item))])
    results = [part.result for _, parts in histories for part in parts if part.result is not None]
    total = work.reais("Variação cambial desde o registro", results, _RESULT, is_result=True)
    left = grouped((i for i in items if i.open_on(bench.as_of)), lambda item: item.currency)
    balances = [
        cite(work.foreign("Saldo em aberto", (i.open_on(bench.as_of) for i in group), currency))
        for currency, group in left.items()
    ]
    state = (
        f"com {listed(balances)} em aberto em {day(bench.as_of)}" if left else "sem saldo em aberto"
    )
    text = (
        f"Desde o registro, a variação cambial de {work.count(len(histories))}{work.scope}, "
        f"{state}, {work.verdict(total)}. A tabela traz o registro, cada liquidação e o saldo."
    )
    bench.text.say("total", text)
    work.tell_source()
    for item, parts in histories:
        names = [item.document, item.counterparty, SIDE_NAMES[item.side], f"linha {item.line}"]
        columns = ["Evento", "Data", "Valor", "Taxa", "Em reais", "Variação desde o registro"]
        rows = [_row(work, item, part) for part in parts]
        work.private_table("Histórico do documento", columns, rows, ", ".join(filter(None, names)))


def _parts(work: BookWork, item: Item) -> list[_Part]:
    assert item.day
    today, market, left = work.bench.as_of, work.rates.on, item.amount
    booked = rate_for(item, item.day, item.rate, market)
    parts = [_Part("Registro", item.day, item.amount, booked)]
    events = [
        ("Liquidação", paid.day, paid.amount, rate_for(item, paid.day, paid.rate, market))
        for paid in item.payments
        if paid.day <= today
    ]
    if balance := item.open_on(today):
        events.append(("Saldo em aberto", today, balance, work.rates.latest(item, today)))
    for name, when, amount, rate in events:
        released = in_reais(left, booked.value) - in_reais(left - amount, booked.value)
        result = sign_of(item) * (in_reais(amount, rate.value) - released)
        is_an_advance = when < item.day
        parts.append(_Part(name, when, amount, rate, None if is_an_advance else result))
        left -= amount
    return parts


def _row(work: BookWork, item: Item, part: _Part) -> list[str | Fact]:
    bench, value = work.bench, float(part.rate.value)
    used = [] if part.rate.source == STATED else work.rates.used
    rate = bench.fact(
        f"rate_{len(bench.facts) + 1}",
        f"{part.name}: taxa",
        value,
        part.rate.source,
        *used,
        unit="BRL",
        decimals=rate_decimals(value),
        start=part.rate.day,
        end=part.rate.day,
        source=used[0].source if used else STATED,
    )
    row: list[str | Fact] = [part.name, day(part.day)]
    row += [work.foreign(f"{part.name}: valor", [part.amount], item.currency), rate]
    row += [work.reais(f"{part.name}: em reais", [in_reais(part.amount, part.rate.value)], _VALUE)]
    if part.result is None:
        return [*row, "–"]
    return [*row, work.reais(f"{part.name}: variação", [part.result], _RESULT, is_result=True)]


def plan(outline: Outline) -> None:
    """A period adds the item's closing for it."""
    query, scope = outline.query, scope_of(outline)
    outline.call("book_item", **scope)
    for span in [] if query.asks("book_closing") else query.periods:
        first, last = span.edge_of or (span.first, span.last)
        if date.min < first and min(last, outline.today) < outline.today:
            outline.call("book_closing", start=first, end=last, **scope)


TOOL = Tool(
    name="book_item",
    title="Um documento da planilha",
    description="Registro, liquidações, saldo e variação de um documento da planilha do usuário.",
    arguments=BookArguments,
    run=book_item,
    sample={"documents": ["INV-1077"]},
    stands_alone=False,
    position=75,
    is_heavy=True,
    serves={"book_item": Offer("O histórico do documento", "Qual o histórico da {document}?")},
    takes_over=MEASURES,
    plan=plan,
)
