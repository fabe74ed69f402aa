"""One sheet's rows as items. A row is read whole, passed over and counted, or listed as a fault."""

from collections import defaultdict
from datetime import date
from decimal import Decimal
from typing import NamedTuple, cast

from advisor.domain.book import Item, Payment, Side
from advisor.importing.books.layout import AMOUNTS, DATES, Layout, known_names
from advisor.importing.books.notation import BadCellError, Notation
from advisor.importing.books.words import (
    BARE_DOLLAR,
    currency_in,
    side_in,
    status_in,
    without_currency,
)
from advisor.importing.cells import Faults, MoneyCell, NumberCell, Row, shown
from advisor.importing.dates import is_date
from advisor.importing.layout import plain
from advisor.importing.numbers import is_missing
from advisor.portuguese.text import fold, words
from advisor.settings import today

Remarks = dict[str, list[str]]
"""The lines that each remark is about."""

CANCELLED = "Deixei de fora o que foi cancelado"
TOTALS = "Deixei de fora totais, saldos e notas"
IN_REAIS = "Deixei de fora o que está em reais"
EMPTY = "Deixei de fora o que tem valor zero"
OWN_TRANSFER = "Deixei de fora as conversões entre saldos próprios"
DOLLAR_SIGN = "Li “$” como dólar americano; --currency escolhe outra moeda"
UNDATED_PAYMENT = "Sem data de liquidação, usei o vencimento (no máximo, hoje) ou a data do item"
PREPAID = "O que foi pago antes da data do item é adiantamento, e não tem variação cambial"
_TOTAL = words("(?:sub ?)?tota(?:l|is|ls)", "soma", "sum", "saldo", "balance")
_BALANCE = words(
    "^(?:sub ?)?total(?: geral| do mes)?$",
    "^saldo(?: (?:inicial|anterior|final|do dia|em)|$)",
    "^(?:opening|closing) balance",
)
MAX_TEXT = 200


class _Leg(NamedTuple):
    amount: Decimal
    currency: str
    column: int


class ItemReader:
    def __init__(
        self, layout: Layout, notation: Notation, currency: str | None, side: Side | None
    ) -> None:
        """`currency` and `side` are for the rows that do not say."""
        self._layout, self._notation = layout, notation
        self._currency, self._side = currency, side
        self._at = {role: layout.column(role) for role in layout.roles.values()}
        self._amounts, self._dates = layout.columns(*AMOUNTS), layout.columns(*DATES)
        self._titled = currency_in(layout.title)
        self._party_side = layout.party_side
        self._sums: dict[str, Decimal] = defaultdict(Decimal)
        """So far: of all, since the last total, and of each currency."""
        self.closed: set[str] = set()
        """The lines that say that nothing is left of them."""
        self._line = ""
        self.remarks: Remarks = defaultdict(list)

    def read(self, rows: list[Row], suffix: str, faults: Faults) -> list[Item]:
        items = []
        for row in rows:
            self._line = f"{row.line}{suffix}"
            try:
                found = self._item(row) if row.cells != self._layout.header.cells else None
            except BadCellError as error:
                faults.add(self._line, str(error))
            else:
                items += [found] if found else []
        return items

    def _cell(self, row: Row, role: str) -> str:
        return row.cell(self._at.get(role))

    def _remark(self, remark: str) -> None:
        self.remarks[remark].append(self._line)

    def _item(self, row: Row) -> Item | None:
        if reason := self._reason_to_pass(row):
            self._remark(reason)
            if reason == TOTALS:
                self._sums.pop("since", None)
            return None
        if not (leg := self._leg(row)):
            return None
        day, due, settled_on = (self._notation.day(self._cell(row, role)) for role in DATES)
        if "date" not in self._at and "due" not in self._at:
            day = settled_on
        if self._layout.is_a_statement:
            settled_on = day
        if not (day if "date" in self._at else day or due):
            raise BadCellError("falta a data")
        document, party = (self._cell(row, k)[:MAX_TEXT] for k in ("document", "counterparty"))
        rate = self._notation.rate(self._cell(row, "rate"))
        side = self._side_of(row, leg.column)
        item = Item(self._line, day, leg.amount, leg.currency, side, document, party, due, rate)
        for key in ("all", "since", item.currency):
            self._sums[key] += item.amount
        return item._replace(payments=self._payments(row, item, settled_on))

    def _reason_to_pass(self, row: Row) -> str | None:
        if status_in(self._cell(row, "status")) == "cancelled":
            return CANCELLED
        if fold(self._cell(row, "side")) in ("neutral", "neutro"):
            return OWN_TRANSFER
        amounts = [row.cell(n) for n in self._amounts if any(map(str.isdigit, row.cell(n)))]
        if any(is_date(row.cell(n)) for n in self._dates):
            names = [fold(self._cell(row, role)[:40]) for role in ("document", "counterparty")]
            # A company may be called Total.
            is_total = any(map(_TOTAL.match, names)) and self._is_a_sum(amounts)
            return TOTALS if is_total or any(map(_BALANCE.search, names)) else None
        if (
            any(_TOTAL.match(plain(cell)) for cell in row.cells if cell)
            and not known_names(row) > 1
        ):
            return TOTALS
        if not amounts:
            self._check_no_section(row)
            return TOTALS
        is_bare = not any(row.cell(n) for n in self._dates)
        return TOTALS if is_bare and self._is_a_sum(amounts) else None

    def _is_a_sum(self, amounts: list[str]) -> bool:
        return len(amounts) == 1 and self._notation.money(amounts[0], "") in self._sums.values()

    def _check_no_section(self, row: Row) -> None:
        """The rows under it would take the side or the currency of those above."""
        text = " ".join(filter(None, row.cells))
        names_a_side = "side" not in self._at and side_in(text, 5, beyond_doubt=True)
        names_a_currency = "currency" not in self._at and currency_in(text)
        is_a_heading = len(text.split()) < 6 and (names_a_side or names_a_currency)
        if is_a_heading or known_names(row) > 1:
            raise BadCellError("aqui começa outra tabela; ponha cada uma em uma aba ou arquivo")

    def _leg(self, row: Row) -> _Leg | None:
        """The row's one amount in foreign currency."""
        legs = []
        for n in self._amounts:
            if not is_missing(cell := row.cell(n)):
                role = self._layout.roles[n]
                currency = self._currency_of(row, n, role)
                if (amount := self._notation.money(cell, currency)) is not None:
                    legs.append(_Leg(amount, currency, n))
        if not legs:
            raise BadCellError("falta o valor")
        foreign = [leg for leg in legs if leg.amount and leg.currency != "BRL"]
        if not foreign:
            self._remark(IN_REAIS if any(leg.amount for leg in legs) else EMPTY)
            return None
        if [self._layout.roles[leg.column] for leg in foreign] == ["amount", "target_amount"]:
            return foreign[side_in(self._cell(row, "side")) == "receivable"]
        if len(foreign) > 1:
            raise BadCellError("há valor em mais de uma coluna; escolha uma com --column")
        return foreign[0]

    def _currency_of(self, row: Row, position: int, role: str) -> str:
        cell = row.cell(position)
        said = self._cell(row, "target_currency" if role == "target_amount" else "currency")
        if not is_missing(said) and not currency_in(said):
            raise BadCellError(f"não conheço a moeda {shown(said)}")
        symbol = None if isinstance(cell, NumberCell) else without_currency(cell)[1]
        own = {currency_in(said), symbol} - {None}
        headed = currency_in(self._layout.name(position))
        named = (own - {BARE_DOLLAR}) or ({headed} - {None, BARE_DOLLAR})
        if len(named) > 1 or (headed not in (None, BARE_DOLLAR) and named != {headed}):
            raise BadCellError("a moeda da linha, a do valor e a do cabeçalho não são a mesma")
        formatted = currency_in(cell.unit) if isinstance(cell, MoneyCell) else None
        # A spreadsheet in Brazil formats any money as reais, so what the user says comes first.
        if not named and formatted not in (None, BARE_DOLLAR):
            named = {(formatted == "BRL" and self._currency) or formatted}
        if found := next(iter(named), self._currency):
            return found
        if self._titled not in (None, "BRL", BARE_DOLLAR) and "currency" not in self._at:
            self._remark(f"Li a moeda, {self._titled}, no título; --currency escolhe outra")
            return str(self._titled)
        if BARE_DOLLAR in (*own, headed, formatted):
            self._remark(DOLLAR_SIGN)
            return "USD"
        raise BadCellError("falta a moeda; diga qual é com --currency")

    def _side_of(self, row: Row, position: int) -> Side | None:
        role, said = self._layout.roles[position], self._cell(row, "side")
        side = side_in(said)
        if role in ("payable", "receivable"):
            said, side = self._layout.name(position), cast(Side, role)
        elif "side" in self._at and not (side or (self._side and is_missing(said))):
            raise BadCellError(
                f"{shown(said)} não diz se é a pagar ou a receber (--column, --side)"
            )
        is_opposed = side and self._party_side not in (None, side)
        if is_opposed and not side_in(said, beyond_doubt=True):
            # In a ledger, a supplier's "crédito" or "entrada" is owed to the supplier.
            raise BadCellError(
                f"{shown(said)} contradiz a coluna da contraparte (--column, --side)"
            )
        return side or self._side

    def _payments(self, row: Row, item: Item, day: date | None) -> tuple[Payment, ...]:
        size = self._settled(row, item, is_dated=bool(day))
        if not size:
            return ()
        if not day:
            if "settled_on" in self._at:
                raise BadCellError("falta a data da liquidação")
            self._remark(UNDATED_PAYMENT)
            day = min(item.due or item.day or date.max, max(today(), item.day or date.min))
        if item.day and day < item.day:
            self._remark(PREPAID)
        rate = self._notation.rate(self._cell(row, "settled_rate"))
        if not rate and (reais := self._notation.money(self._cell(row, "settled_reais"), "BRL")):
            rate = Decimal(f"{abs(reais) / size:.15g}")
        return (Payment(day, size.copy_sign(item.amount), rate),)

    def _settled(self, row: Row, item: Item, *, is_dated: bool) -> Decimal:
        """How much of it, without a sign."""
        whole, said = abs(item.amount), self._cell(row, "status")
        status = status_in(said)
        if not (status or is_missing(said) or is_dated):
            raise BadCellError(f"não sei se {shown(said)} é aberto ou liquidado (--column)")
        cells = [self._cell(row, role) for role in ("settled_amount", "balance")]
        if any(without_currency(c)[1] not in (None, BARE_DOLLAR, item.currency) for c in cells):
            raise BadCellError("o valor liquidado ou o saldo está em outra moeda (--column)")
        paid, left = (self._notation.money(cell, item.currency) for cell in cells)
        # An accountant's format prints zero as a dash.
        left = Decimal(0) if without_currency(cells[1])[0] in ("-", "–") else left
        if status == "settled" or left == 0:
            self.closed.add(self._line)
        if paid is None and left is not None:
            paid = whole - abs(left)
        if paid is None:
            if status == "partial":
                raise BadCellError("a liquidação é parcial, e falta o valor liquidado")
            in_reais = self._notation.money(self._cell(row, "settled_reais"), "BRL")
            paid = whole if is_dated or in_reais or status == "settled" else Decimal(0)
        if abs(paid) > whole or (left and abs(left) > whole):
            raise BadCellError("o valor liquidado ou o saldo passa do valor do item (--column)")
        if (status == "open" and abs(paid) == whole) or (status == "settled" and not paid):
            raise BadCellError(f"a situação, {shown(said)}, contradiz a liquidação")
        return abs(paid)
