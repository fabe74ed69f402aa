"""A book's open items on a day, each at that day's rate."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from advisor.book.closing import Rate, in_reais
from advisor.domain.book import Item
from advisor.domain.paper import Column, Value
from advisor.toolkit.book_work import (
    ITEM_COLUMNS,
    BookWork,
    iso,
    item_cells,
    rate_cells,
    rate_columns,
)

METHOD = "saldo em aberto × taxa, arredondado ao centavo"
COLUMNS = [
    *ITEM_COLUMNS,
    Column("due", "Vencimento", "date", is_shown=True),
    Column("open", "Em aberto", "amount", is_shown=True),
    *rate_columns("rate", "Taxa"),
    Column("value", "Em reais", "reais", "ROUND({open}*{rate},2)", is_shown=True),
]


class Open(NamedTuple):
    item: Item
    amount: Decimal
    rate: Rate

    @property
    def value(self) -> Decimal:
        return in_reais(self.amount, self.rate.value)

    @property
    def cells(self) -> list[Value]:
        own = [iso(self.item.due), float(self.amount), *rate_cells(self.rate), float(self.value)]
        return [*item_cells(self.item), *own]


def open_items(work: BookWork, items: Iterable[Item], day: date) -> list[Open]:
    """The first to fall due come first."""
    rates = work.use_rates(day, day)
    found = work.each(
        (item for item in items if item.open_on(day)),
        lambda item: [Open(item, item.open_on(day), rates.latest(item, day))],
    )
    if any(item.day and item.day > day for item in work.items):
        work.bench.limitations.append("Itens com data posterior à da posição ficaram de fora.")
    return sorted(found, key=lambda each: each.item.due or date.max)
