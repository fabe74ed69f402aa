"""Reads a price file into a series, or says what stands in the way."""

import re
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

import numpy as np
import pandas as pd

from advisor.analytics.series import at
from advisor.domain.asset import Asset
from advisor.errors import BadInputError
from advisor.importing.books.layout import is_of_invoices
from advisor.importing.cells import Faults, check_name, shown
from advisor.importing.daily_closes import frequency_of, reduce_to_days, typical_step
from advisor.importing.dates import HALF_CONVERTED, Order, choose_order
from advisor.importing.day_stamps import on_their_own_days
from advisor.importing.grids import unfolded
from advisor.importing.layout import Layout, Table, find_layout, find_table
from advisor.importing.numbers import (
    MARKS,
    Mark,
    is_number,
    likely_mark,
    mark_of_neighbours,
    read_number,
)
from advisor.importing.plausibility import is_from_yahoo, warnings_about
from advisor.importing.quote_rows import QuoteRows, collect
from advisor.importing.rows import File, content_of, read_sheets
from advisor.importing.sides import check_spread, side_columns
from advisor.market.reference import ratios_to_reference
from advisor.market.sources.ptax import CURRENCIES, Ptax, ptax_days
from advisor.portuguese.currencies import INSTRUMENT_UNITS
from advisor.portuguese.printing import listed
from advisor.store.imports import ImportedSeries, Side

RESERVED_NAMES = ("ptax", "ecb", "yahoo", "coingecko", "sgs", "focus")
INVOICES = (
    "O arquivo parece uma planilha de faturas ou um extrato, e não de cotações. Envie-o na aba "
    "Planilhas, ou com “forex-advisor book import”. Se há nele cotações, diga onde com --column."
)
ONLY_PTAX_DAYS = "Como PTAX, só valem os dias úteis desde julho de 1994; os outros ficam de fora."

# Beyond these lies no price, only overflow.
_SMALLEST, _LARGEST = 1e-30, 1e30


@dataclass(frozen=True)
class Hints:
    """What the user says about a file that does not say it itself."""

    date_order: Order | None = None
    decimal: Mark | None = None
    column: str | None = None
    sheet: str | None = None
    side: Side | None = None


def read_prices(
    file: File, name: str, asset: str, hints: Hints | None = None, *, as_ptax: bool = False
) -> ImportedSeries:
    hints = hints or Hints()
    _check_name(name)
    asset = _asset(asset)
    if as_ptax:
        return _read_ptax(content_of(file), name, asset, hints)
    if hints.side:
        raise BadInputError("A opção --side só vale junto com --as ptax.")
    return _read(find_layout(_table(file, hints), hints.column, asset), name, asset, hints)


def _read_ptax(file: File, name: str, asset: Asset, hints: Hints) -> ImportedSeries:
    if not Ptax().symbol(asset):
        raise BadInputError(
            f"Não há PTAX de {asset}: ela é o preço em reais de {listed(CURRENCIES)}, como em "
            "USD/BRL."
        )
    layout = find_layout(_table(file, hints), hints.column, asset)
    series = _read(layout, name, asset, hints)
    if series.frequency == "monthly":
        raise BadInputError("O arquivo é mensal, e só um arquivo diário pode valer como PTAX.")
    rates = {}
    for side, column in side_columns(layout, asset, hints.side).items():
        if column == layout.close:
            rates[side] = series.closes
        else:
            # A sheet's rows can be walked only once.
            other = replace(layout, table=_table(file, hints), close=column)
            rates[side] = _read(other, name, asset, hints).closes
    if len(rates) == 2:
        check_spread(rates["venda"], rates["compra"])
    days = ptax_days(at(series.closes, 0).day, at(series.closes, -1).day)
    unused = [] if series.closes.index.isin(days).all() else [ONLY_PTAX_DAYS]
    return replace(series, ptax=rates, warnings=series.warnings + unused)


def _read(layout: Layout, name: str, asset: Asset, hints: Hints) -> ImportedSeries:
    faults = Faults()
    rows = collect(layout, asset, faults)
    if not rows.lines:
        faults.raise_any()
        raise BadInputError("A coluna do fechamento está vazia. Escolha outra com --column.")

    order, notes = (hints.date_order, []) if hints.date_order else choose_order(rows.spellings)
    quotes = pd.DataFrame({"line": rows.lines, "day": _days(rows, order, faults)})
    mark = hints.decimal or _decimal_mark(layout, rows, quotes, asset, notes)
    quotes = quotes.assign(
        value=_values(rows, mark, faults), seconds=rows.seconds, closing=rows.closing
    )
    faults.raise_any()
    if not rows.month_only:
        quotes = on_their_own_days(quotes, layout)

    closes, left_out = reduce_to_days(quotes)
    if rows.month_only and typical_step(closes) > 300:
        raise BadInputError("As datas parecem ter dia e mês, mas não o ano. Salve-as com o ano.")
    if rows.skipped:
        left_out.append(f"Ignorei totais ou notas sem data, a partir da linha {rows.skipped[0]}.")
    if rows.short:
        left_out.append(f"Há linhas com colunas a menos; confira a linha {rows.short[0]}.")
    frequency = frequency_of(closes, rows.month_only)
    warnings = (
        warnings_about(closes, asset, frequency, is_from_yahoo(layout, mark)) + notes + left_out
    )
    header = layout.table.header
    column = (header and header.cell(layout.close)[:60]) or str(layout.close + 1)
    return ImportedSeries(name, asset, frequency, closes, warnings, column=column)


def _check_name(name: str) -> None:
    check_name(name)
    if name.lower() in RESERVED_NAMES:
        raise BadInputError(
            f"O nome {name} é de uma fonte do programa. Use outro, como {name}-meu."
        )


def _asset(asset: str) -> Asset:
    text = asset.strip().upper()
    if text in INSTRUMENT_UNITS:
        return Asset(text)
    pair = re.fullmatch(r"([A-Z\d]{2,10})[/-]([A-Z]{3,4})", text)
    pair = pair or re.fullmatch(r"([A-Z]{3})([A-Z]{3})", text)
    if not pair or pair[1] == pair[2]:
        raise BadInputError(f"Não entendi o ativo {shown(asset)}. Escreva um par, como USD/BRL.")
    return Asset(f"{pair[1]}/{pair[2]}")


def _table(file: File, hints: Hints) -> Table:
    sheets, wanted, column = list(map(unfolded, read_sheets(file))), hints.sheet, hints.column
    if not any(sheet.head for sheet in sheets):
        raise BadInputError("O arquivo está vazio.")
    if not column and all(is_of_invoices(sheet) for sheet in sheets if sheet.head):
        raise BadInputError(INVOICES)
    tables = [table for sheet in sheets if (table := find_table(sheet))]
    if not tables:
        first, *others = next(sheet.head for sheet in sheets if sheet.head)
        if not others and not any(map(str.isdigit, "".join(first.cells))):
            raise BadInputError("O arquivo tem só o cabeçalho, sem nenhuma cotação.")
        raise BadInputError(
            "Não encontrei uma coluna de datas ao lado de uma de valores. O arquivo começa, na "
            f"linha {first.line}, com {shown(' | '.join(first.cells))}."
        )
    names = ", ".join(shown(table.sheet.name) for table in tables)
    if wanted and any(sheet.name for sheet in sheets):
        tables = [table for table in tables if table.sheet.name.lower() == wanted.lower()]
    else:
        # A cover sheet may well have one line with a date and a number.
        tables = [table for table in tables if len(table.dated) > 1] or tables
    if len(tables) != 1:
        raise BadInputError(f"Escolha com --sheet uma das abas que têm cotações: {names}.")
    return tables[0]


def _days(rows: QuoteRows, order: Order, faults: Faults) -> pd.DatetimeIndex:
    days = {readings: readings.under(order) for readings in rows.spellings}
    first = {"dmy": "o dia", "mdy": "o mês", "ymd": "o ano"}[order]
    for readings, (line, cell) in rows.spellings.items():
        if not days[readings]:
            faults.add(line, f"{shown(cell)} não é uma data com {first} primeiro (--date-order)")
    _check_half_converted(rows, [found for found in days.values() if found])
    epoch = date(1970, 1, 1)
    numbers = {readings: ((found or epoch) - epoch).days for readings, found in days.items()}
    return pd.DatetimeIndex(np.array([numbers[r] for r in rows.dates]).astype("datetime64[D]"))


def _check_half_converted(rows: QuoteRows, days: list[date]) -> None:
    """A spreadsheet in another language swaps day and month where it can, and leaves the rest."""
    converted = [r.ymd for r in rows.spellings if r.ymd and r.ymd == r.dmy == r.mdy]
    swappable = [found for found in converted if found.day != found.month]
    mixed = swappable and len(converted) < len(days) and all(d.day <= 12 for d in swappable)
    if mixed and len({b > a for a, b in pairwise(days)}) > 1:
        raise BadInputError(HALF_CONVERTED)


def _decimal_mark(
    layout: Layout, rows: QuoteRows, quotes: pd.DataFrame, asset: Asset, notes: list[str]
) -> Mark:
    """Told by the closes themselves, else by the other columns, else by the reference rate."""
    if likely := likely_mark(rows.values):
        return likely
    readings = ((n, {read_number(v, mark) for mark in MARKS}) for n, v in enumerate(rows.values))
    doubtful = next((n for n, values in readings if len(values - {None}) > 1), None)
    if doubtful is None:
        return "."
    table = layout.table
    columns = (table.column(n) for n in range(table.width) if n != layout.date)
    if agreed := mark_of_neighbours(columns):
        return agreed
    for mark in MARKS:
        values = np.array([read_number(cell, mark) for cell in rows.values], dtype=float)
        ratios = ratios_to_reference(pd.Series(values, pd.DatetimeIndex(quotes["day"])), asset)
        # The two readings lie a thousand times apart, so at most one comes this near.
        if len(ratios) and 1 / 15 < ratios.median() < 15:
            notes.append(
                f'O arquivo não mostra qual é a marca decimal. Usei "{mark}", que deixa os '
                "valores mais perto da taxa do BCE; --decimal escolhe a outra."
            )
            return mark
    raise BadInputError(
        f"Não dá para saber se o sinal em {shown(rows.values[doubtful])}, na linha "
        f"{rows.lines[doubtful]}, separa decimais ou milhares. Diga qual é a marca decimal "
        'com --decimal "," ou --decimal ".".'
    )


def _values(rows: QuoteRows, mark: Mark, faults: Faults) -> list[float]:
    values = []
    for line, cell in zip(rows.lines, rows.values, strict=True):
        value = read_number(cell, mark)
        if value is None or (value and not _SMALLEST < abs(value) < _LARGEST):
            other = value is None and is_number(cell)
            hint = f', pois a marca decimal é "{mark}" (--decimal)' if other else ""
            faults.add(line, f"não entendi o valor {shown(cell)}{hint}")
        values.append(value or 0.0)
    return values
