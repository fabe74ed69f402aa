"""A message, read. Queries are stored with turns and plans, so they must stay readable.

The names of requests, traits and roles are those of advisor/understanding/examples/README.md.
"""

from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from advisor.domain.proposal import Proposal

Grain = Literal["day", "calendar", "rolling", "between_days"]
NO_END = date(9000, 1, 1)
"""Ends a span that goes on for ever. Unlike `date.max`, it can be added to."""
Certainty = Literal["sure", "fair", "doubtful"]


@dataclass(frozen=True)
class Span:
    first: date
    last: date
    grain: Grain = "calendar"
    has_year: bool = True
    is_relative: bool = False
    """Counted from today: "ontem", "últimos 30 dias"."""
    edge_of: tuple[date, date] | None = None
    """The stretch that a day begins or ends: "fim de 2024"."""
    quotes: int = 0
    """For "últimos 10 pregões", which end on `last`."""
    name: str = field(default="", compare=False)
    """For one that the user named and did not date: "governo Temer"."""
    start: Annotated[int, Field(exclude=True)] = field(default=0, compare=False)
    end: Annotated[int, Field(exclude=True)] = field(default=0, compare=False)
    """Offsets in the text."""


class Number(BaseModel):
    """A rate, percentage, fee or length that the user gave."""

    role: str
    value: float
    unit: str | None = None
    text: str
    of: str | None = None
    """The indicator whose length it is, or the currency whose rate or move it is."""
    day: date | None = None
    """Of a rate or a part, if the message gives the two together."""
    bound: Literal["exactly", "at_least", "at_most"] = "exactly"
    is_inherited: bool = False
    """From an earlier turn, so a new request may have no use for it."""


class Amount(BaseModel):
    value: float
    currency: str | None
    role: Literal["amount", "paid", "received"] = "amount"
    times: float | None = None
    """Its own quantity, among several amounts."""
    is_settled: bool = False
    """The message says that it was paid, received or sold."""
    periods: list[Span] = []
    rates: list[Number] = []
    """Its own dates and rates, where the amounts of a message differ in them."""


class Unread(BaseModel):
    """Words that matter and could not be read."""

    kind: str
    """A key of the refusals."""
    text: str = ""


class Query(BaseModel):
    requests: list[str] = []
    traits: list[str] = []
    """Those of the examples, and for a yes-or-no question: than, now and qualified."""
    subjects: list[str] = []
    """Currencies, pairs and instruments."""
    against: list[str] = []
    """The currencies that they are priced in, or converted to."""
    periods: list[Span] = []
    amounts: list[Amount] = []
    numbers: list[Number] = []
    names: dict[str, list[str]] = {}
    """By kind, as advisor/understanding/names.py reads them."""
    topic: str = ""
    """What to search the news for."""
    unread: list[Unread] = []
    candidates: list[str] = []
    """What an unclear or doubtful message may ask, likeliest first."""
    currency_options: dict[str, str] = {}
    """For a name that several currencies share: the message again, with each one spelled out."""
    assumptions: list[str] = []
    certainty: Certainty = "fair"
    """Sure if every word was familiar, and no other request came near."""
    proposal: Proposal | None = None
    is_follow_up: bool = False
    comments: int = 0
    """How many of the run's comments it holds."""

    def asks(self, *labels: str) -> bool:
        return any(label in self.requests or label in self.traits for label in labels)

    def named(self, kind: str) -> list[str]:
        return self.names.get(kind, [])

    @property
    def has_two_plain_amounts(self) -> bool:
        """In different currencies, on one day, and with no rate or cost."""
        currencies = {amount.currency for amount in self.amounts} - {None}
        has_costs = self.numbers or self.named("cost") or self.asks("card")
        is_plain = not has_costs and len(self.periods) < 2
        return len(self.amounts) == len(currencies) == 2 and is_plain
