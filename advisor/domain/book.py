"""A user's spreadsheet of amounts in foreign currency. Stored versions must stay readable."""

from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

from pydantic import BaseModel

Side = Literal["payable", "receivable"]
SIDE_NAMES: dict[Side | None, str] = {
    "payable": "a pagar",
    "receivable": "a receber",
    None: "sem tipo",
}


class Payment(NamedTuple):
    day: date
    amount: Decimal
    rate: Decimal | None = None


class Item(NamedTuple):
    line: str
    """Where it stands in the file."""
    day: date | None
    """None if the file gives only its due date."""
    amount: Decimal
    """Negative for a credit note, and so are its payments."""
    currency: str
    side: Side | None = None
    document: str = ""
    counterparty: str = ""
    due: date | None = None
    rate: Decimal | None = None
    payments: tuple[Payment, ...] = ()
    """Oldest first."""

    def open_on(self, day: date) -> Decimal:
        """At the end of that day."""
        if self.day and self.day > day:
            return Decimal(0)
        return self.amount - sum(paid.amount for paid in self.payments if paid.day <= day)


class BookSummary(BaseModel):
    name: str
    rows: int
    currencies: list[str]
    warnings: list[str]


class Book(BaseModel):
    name: str
    items: list[Item]
    records_payments: bool = True
    """If the file cannot say that an item was settled, each counts as open."""
    warnings: list[str] = []
    """They name lines and columns but quote no cell, since models see them."""

    @property
    def summary(self) -> BookSummary:
        currencies = sorted({item.currency for item in self.items})
        return BookSummary(
            name=self.name, rows=len(self.items), currencies=currencies, warnings=self.warnings
        )
