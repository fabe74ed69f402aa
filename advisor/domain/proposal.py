"""A schedule that a message asks for. Nothing exists until the user confirms it."""

from typing import Literal

from pydantic import BaseModel


class Threshold(BaseModel):
    kind: Literal["price", "change", "rsi"]
    asset: str
    direction: Literal["above", "below", "up", "down", "either"] | None
    """None for "quando bater 6", until the day's quote tells which side that is on."""
    threshold: float


class Proposal(BaseModel):
    """In the fields of a new schedule."""

    name: str
    question: str
    cron: str
    business_day: Literal["first", "last"] | None = None
    condition: Threshold | None = None
    source: str | None = None
    book: str | None = None
