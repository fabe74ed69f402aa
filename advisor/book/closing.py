"""An item's exchange variation in one month. docs/book.md gives the method."""

from collections.abc import Callable
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from advisor.domain.book import Item

ZERO, _CENT = Decimal(0), Decimal("0.01")
STATED = "planilha"


class Rate(NamedTuple):
    value: Decimal
    day: date
    source: str


RateOn = Callable[[Item, date], Rate]


def in_reais(amount: Decimal, rate: Decimal) -> Decimal:
    return (amount * rate).quantize(_CENT, ROUND_HALF_UP)


def sign_of(item: Item) -> int:
    """A rise is a loss on a payable, and a gain on anything else."""
    return -1 if item.side == "payable" else 1


def rate_for(item: Item, day: date, stated: Decimal | None, market: RateOn) -> Rate:
    return Rate(stated, day, STATED) if stated else market(item, day)


class Movement(NamedTuple):
    """A payment in the month, what is open at its end, or both."""

    item: Item
    before: Decimal
    carried: Rate
    settled: Decimal = ZERO
    settled_at: Rate | None = None
    closed_at: Rate | None = None

    @property
    def after(self) -> Decimal:
        return self.before - self.settled

    @property
    def closing_value(self) -> Decimal:
        return in_reais(self.after, self.closed_at.value) if self.closed_at else ZERO

    # Both are differences of rounded values, so that an item's months add up to the cent.
    @property
    def realised(self) -> Decimal:
        if not self.settled_at:
            return ZERO
        carried = self.carried.value
        released = in_reais(self.before, carried) - in_reais(self.after, carried)
        return sign_of(self.item) * (in_reais(self.settled, self.settled_at.value) - released)

    @property
    def unrealised(self) -> Decimal:
        if not self.closed_at:
            return ZERO
        return sign_of(self.item) * (self.closing_value - in_reais(self.after, self.carried.value))


def movements(item: Item, first: date, last: date, market: RateOn) -> list[Movement]:
    """From a month's first day to its last, or to an earlier day for a preview."""
    assert item.day
    # What was paid before the booking was never owed, and has no variation.
    start = max(first, item.day)
    before = item.amount - sum(paid.amount for paid in item.payments if paid.day < start)
    if item.day > last or not before:
        return []
    if item.day < first:
        carried = market(item, first - timedelta(days=1))
    else:
        carried = rate_for(item, item.day, item.rate, market)
    found = []
    for paid in item.payments:
        if start <= paid.day <= last:
            rate = rate_for(item, paid.day, paid.rate, market)
            found.append(Movement(item, before, carried, paid.amount, rate))
            before -= paid.amount
    if before:
        final = found.pop() if found else Movement(item, before, carried)
        found.append(final._replace(closed_at=market(item, last)))
    return found
