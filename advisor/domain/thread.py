from typing import Any

from pydantic import BaseModel

from advisor.domain.query import Query


class Turn(BaseModel):
    """A message on a thread, and its reply."""

    thread_id: str
    number: int
    run_id: str
    is_open: bool
    message: str
    reading: str | None = None
    """Release 0.1.0 kept a follow-up here, spelled out as a question that stands alone."""
    query: Query | None = None
    reply: str | None = None
    details: dict[str, Any] = {}


class Exchange(BaseModel):
    """An earlier turn, as a role sees it."""

    question: str
    answer: str
    query: Query | None = None


class Context(BaseModel):
    """What a thread gives the run whose turn has come."""

    question: str
    history: list[Exchange]
    query: Query | None = None
