"""Reads a file into a book, or says what stands in the way."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain

from advisor.domain.book import Book, Item, Side
from advisor.errors import BadInputError
from advisor.importing.books.items import ItemReader, Remarks
from advisor.importing.books.layout import AMOUNTS, DATES, RATES, Layout, find_layout
from advisor.importing.books.notation import find_notation
from advisor.importing.books.whole import check_rates, with_instalments, with_sides
from advisor.importing.books.words import BARE_DOLLAR, currency_in, says_thousands
from advisor.importing.cells import Faults, Row, check_name, lines_text, shown
from advisor.importing.dates import Order, is_date
from advisor.importing.layout import plain
from advisor.importing.numbers import Mark
from advisor.importing.rows import File, read_sheets

MAX_ROWS = 100_000
LISTED_FAULTS = 30
ALL_SHEETS = "*"
NO_SIDE = "A planilha não diz se os itens são a pagar ou a receber; diga com --side."
NO_PAYMENTS = "Não há coluna de liquidação nem de situação, e por isso todo item conta como aberto."
STATEMENT = (
    "Pela coluna de saldo, é um extrato: cada linha conta como liquidada no seu dia, e a variação "
    "cambial do saldo da conta não é calculada."
)
NO_FORMATS = "Em xls e ods, não vejo a moeda no formato das células. Se ela varia, salve em xlsx."
NO_DATES = "Só há a data de vencimento; o fechamento precisa também da data de cada item."


@dataclass(frozen=True)
class BookHints:
    """What the user says about a file that does not say it itself."""

    currency: str | None = None
    side: Side | None = None
    date_order: Order | None = None
    decimal: Mark | None = None
    sheet: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """The role of a column, by its name or number."""


def corrections(given: list[str]) -> dict[str, str]:
    """From texts such as "Vlr. ME=amount"."""
    pairs = [text.rpartition("=") for text in given]
    if not all(column for column, _, _ in pairs):
        raise BadInputError('Escreva --column como COLUNA=PAPEL, por exemplo "Vlr. ME=amount".')
    return {column: role.strip().lower() for column, _, role in pairs}


def read_book(file: File, name: str, hints: BookHints | None = None) -> Book:
    check_name(name)
    hints = hints or BookHints()
    return book_of(layouts_of(file, hints), name, hints)


def layouts_of(file: File, hints: BookHints) -> list[Layout]:
    """Of the sheets that hold items; failing that, of the first."""
    sheets = {n: each for n, each in enumerate(read_sheets(file, MAX_ROWS), 1) if each.head}
    if not sheets:
        raise BadInputError("O arquivo está vazio.")
    names = [sheet.name for sheet in sheets.values()]
    if hints.sheet and hints.sheet != ALL_SHEETS and any(names):
        sheets = {n: s for n, s in sheets.items() if s.name.lower() == hints.sheet.lower()}
        if not sheets:
            others = ", ".join(map(shown, names))
            raise BadInputError(f"Não há a aba {shown(hints.sheet)}. Há: {others}.")
    layouts = [find_layout(sheet, hints.columns, n) for n, sheet in sheets.items()]
    known = {
        name
        for layout in layouts
        for n in range(layout.width)
        for name in (str(n + 1), plain(layout.name(n)))
    }
    for column in hints.columns:
        if plain(column) not in known:
            raise BadInputError(f"Não há a coluna {shown(column)}. {_columns(layouts[0])}")
    return [layout for layout in layouts if layout.is_a_book and layout.sample] or layouts[:1]


def book_of(layouts: list[Layout], name: str, hints: BookHints) -> Book:
    _check(layouts, hints)
    faults, notes = Faults(LISTED_FAULTS), list[str]()
    remarks: Remarks = defaultdict(list)
    items: list[Item] = []
    for layout in layouts:
        # By number, since a sheet may be named after a counterparty.
        suffix = f" (aba {layout.number})" if len(layouts) > 1 else ""
        items += _items(layout, hints, suffix, faults, notes, remarks)
    check_rates(items, remarks, faults)
    faults.raise_any()
    if not items:
        raise BadInputError("O arquivo não tem nenhum valor em moeda estrangeira.")
    if len({bool(item.side) for item in items}) > 1:
        raise BadInputError("Só parte das abas diz se é a pagar ou a receber. Use --side.")
    settling = ("settled_on", "settled_amount", "settled_reais", "balance", "status")
    records_payments = any(each.columns(*settling) or each.is_a_statement for each in layouts)
    notes += [f"{remark}: {lines_text(lines)}." for remark, lines in remarks.items()]
    notes += [NO_SIDE] * (not items[0].side) + [NO_PAYMENTS] * (not records_payments)
    notes += [NO_DATES] * (not all(item.day for item in items))
    warnings = list(dict.fromkeys(notes))
    return Book(name=name, items=items, records_payments=records_payments, warnings=warnings)


def _check(layouts: list[Layout], hints: BookHints) -> None:
    first = layouts[0]
    if len(layouts) > 1 and hints.sheet != ALL_SHEETS:
        names = ", ".join(shown(layout.sheet.name) for layout in layouts)
        raise BadInputError(
            f'Há itens nas abas {names}. Escolha uma com --sheet, ou todas com --sheet "*".'
        )
    if not first.sample:
        raise BadInputError("O arquivo tem só o cabeçalho, sem nenhum item.")
    if not first.is_a_book:
        lack = "a da data" if first.columns(*AMOUNTS) else "a do valor em moeda estrangeira"
        role = "date" if first.columns(*AMOUNTS) else "amount"
        raise BadInputError(
            f'Não sei qual coluna é {lack}. Diga com --column "COLUNA={role}". {_columns(first)}'
        )
    if hints.currency and currency_in(hints.currency) in (None, "BRL", BARE_DOLLAR):
        raise BadInputError(f"{shown(hints.currency)} não é uma moeda estrangeira, como USD.")


def _items(
    layout: Layout,
    hints: BookHints,
    suffix: str,
    faults: Faults,
    notes: list[str],
    remarks: Remarks,
) -> list[Item]:
    sheet = layout.sheet
    rows = [row for row in chain(sheet.head, sheet.rest) if row.line > layout.header.line]
    _check_shape(layout, rows, suffix, faults)
    notation = find_notation(layout, rows, hints.date_order, hints.decimal, notes)
    currency = currency_in(hints.currency) if hints.currency else None
    reader = ItemReader(layout, notation, currency, hints.side)
    items = with_sides(reader.read(rows, suffix, faults), layout, notes, reader.remarks)
    items = with_instalments(items, layout, reader.closed, reader.remarks, faults)
    for remark, lines in reader.remarks.items():
        remarks[remark] += lines
    if layout.unused:
        unused = ", ".join(map(layout.public_name, layout.unused))
        notes.append(f"Não usei estas colunas: {unused}. --column diz o que é cada uma.")
    notes += [NO_FORMATS] * (sheet.hides_formats and not layout.columns("currency"))
    notes += [STATEMENT] * layout.is_a_statement
    rates = layout.columns(*RATES)
    if len(rates) == 1 and layout.columns("settled_on"):
        which = "do registro" if layout.columns("rate") else "da liquidação"
        notes.append(f"Li a coluna {layout.public_name(rates[0])} como a taxa {which} (--column).")
    return items


def _check_shape(layout: Layout, rows: list[Row], suffix: str, faults: Faults) -> None:
    if says_thousands(" ".join([layout.title, *map(layout.name, layout.columns(*AMOUNTS))])):
        raise BadInputError("Os valores parecem estar em milhares. Escreva-os por inteiro.")
    for column, line in layout.sheet.merged:
        if column in layout.roles and line > layout.header.line and _is_an_item(layout, rows, line):
            faults.add(f"{line}{suffix}", "há células mescladas; repita o valor em cada linha")
    if layout.sheet.separator == "," and layout.header.cells:
        for row in rows:
            if any(row.cells[len(layout.header.cells) :]):
                faults.add(row.line, "há mais colunas que no cabeçalho; falta alguma aspa?")


def _is_an_item(layout: Layout, rows: list[Row], line: int) -> bool:
    place = bisect_left(rows, line, key=lambda row: row.line)
    found = [row for row in rows[place : place + 1] if row.line == line]
    return any(is_date(row.cell(n)) for row in found for n in layout.columns(*DATES))


def _columns(layout: Layout) -> str:
    return f"As colunas são: {', '.join(shown(layout.name(n)) for n in range(layout.width))}."
