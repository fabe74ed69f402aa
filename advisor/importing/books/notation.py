"""How a sheet writes its dates and numbers. All its rows together decide."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from advisor.errors import BadInputError
from advisor.importing.books.layout import DATES, RATES, SUMS, Layout, is_blank
from advisor.importing.books.words import without_currency
from advisor.importing.cells import NumberCell, Row, shown
from advisor.importing.dates import HALF_CONVERTED, Order, PossibleDates, read_stamp
from advisor.importing.layout import plain
from advisor.importing.numbers import MARKS, Mark, is_missing, likely_mark, read_number
from advisor.portuguese.currencies import CRYPTO
from advisor.portuguese.printing import rounded

LARGEST = 10**12
_YEARS = range(1994, 2101)
_PORTUGUESE = {"data", "valor", "moeda", "vencimento", "emissao", "dt", "vlr", "dia", "criada"}
DAY_FIRST = (
    "Nenhuma data distingue dia de mês. Como o cabeçalho está em português, li o dia primeiro; "
    "--date-order escolhe a outra ordem."
)


class BadCellError(Exception):
    """What is wrong with one line."""


@dataclass
class Notation:
    order: Order
    mark: Mark | None
    rate_mark: Mark | None
    is_mark_given: bool
    _days: dict[str, date] = field(default_factory=dict)

    def day(self, cell: str) -> date | None:
        if is_blank(cell):
            return None
        if cell not in self._days:
            stamp = read_stamp(cell)
            found = stamp and not stamp.month_only and stamp.readings.under(self.order)
            if not found or found.year not in _YEARS:
                raise BadCellError(f"não entendi a data {shown(cell)}")
            self._days[cell] = found
        return self._days[cell]

    def money(self, cell: str, currency: str) -> Decimal | None:
        """Money has two places, so three digits after the only mark are thousands."""
        text = cell if isinstance(cell, NumberCell) else without_currency(cell)[0]
        if is_missing(text):
            return None
        readings = {mark: v for mark in MARKS if (v := read_number(text, mark)) is not None}
        value = readings.get(self.mark) if self.mark else max(readings.values(), key=abs, default=0)
        if value is None or not readings or abs(value) >= LARGEST:
            raise BadCellError(f"não entendi o valor {shown(cell)}")
        is_sure = self.is_mark_given or (currency in CRYPTO and self.mark)
        is_doubtful = currency in CRYPTO or abs(value) < max(map(abs, readings.values()))
        if len(set(readings.values())) > 1 and is_doubtful and not is_sure:
            raise BadCellError(f"o sinal em {shown(cell)} pode ser o de milhar (--decimal)")
        return rounded(Decimal(repr(value)), 8 if currency in CRYPTO else 2)

    def rate(self, cell: str) -> Decimal | None:
        """A spreadsheet's formula leaves 0 where there is none."""
        if is_missing(cell):
            return None
        marks = [self.rate_mark] if self.rate_mark else MARKS
        values = [value for mark in marks if (value := read_number(cell, mark)) is not None]
        if not values or not 0 <= min(values) < LARGEST:
            raise BadCellError(f"não entendi a taxa {shown(cell)}")
        return Decimal(f"{min(values):.12g}") or None


def find_notation(
    layout: Layout, rows: list[Row], order: Order | None, mark: Mark | None, notes: list[str]
) -> Notation:
    def texts(*roles: str) -> set[str]:
        cells = (row.cell(n) for n in layout.columns(*roles) for row in rows)
        return {without_currency(cell)[0] for cell in cells if not isinstance(cell, NumberCell)}

    return Notation(
        order or _order(layout, rows, notes),
        mark or likely_mark(texts(*SUMS)),
        mark or likely_mark(texts(*RATES)),
        is_mark_given=bool(mark),
    )


def _order(layout: Layout, rows: list[Row], notes: list[str]) -> Order:
    cells = {row.cell(n) for n in layout.columns(*DATES) for row in rows}
    found = {stamp.readings: cell for cell in sorted(cells) if (stamp := read_stamp(cell))}
    if _is_half_converted(list(found)):
        raise BadInputError(HALF_CONVERTED)
    lead = sum(bool(each.dmy) - bool(each.mdy) for each in found)
    doubtful = [cell for each, cell in found.items() if each.dmy != each.mdy]
    if lead or not doubtful:
        return "mdy" if lead < 0 else "dmy"
    if _PORTUGUESE & set(plain(" ".join(layout.header.cells)).split()):
        notes.append(DAY_FIRST)
        return "dmy"
    raise BadInputError(
        f"Não dá para distinguir dia de mês em datas como {shown(doubtful[0])}. Use "
        "--date-order dmy (dia primeiro) ou --date-order mdy (mês primeiro)."
    )


def _is_half_converted(found: list[PossibleDates]) -> bool:
    """True dates only up to the 12th, and text only after it."""
    converted = [each.ymd for each in found if each.ymd and each.ymd == each.dmy == each.mdy]
    texts = [each for each in found if not each.ymd or each.dmy != each.mdy]
    return (
        any(day.day != day.month for day in converted)
        and all(day.day <= 12 for day in converted)
        and bool(texts)
        and not any(each.dmy and each.mdy for each in texts)
    )
