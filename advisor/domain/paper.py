"""A working paper: every row behind a total, with the formulas that an auditor can check."""

from typing import Literal, NamedTuple

from pydantic import BaseModel

Kind = Literal["text", "date", "amount", "rate", "reais", "result", "number"]
"""An `amount` is in the row's `currency`, and a `result` is a gain or a loss in reais."""
Value = str | float | None
"""A date is its ISO text."""


class Column(NamedTuple):
    key: str
    title: str
    kind: Kind = "text"
    formula: str = ""
    """In Excel's words, with `{key}` for another cell of the row."""
    is_summed: bool = False
    is_shown: bool = False
    """In the answer's own table."""


class Paper(BaseModel):
    """Stored with the book's versions, so it must stay readable."""

    columns: list[Column]
    rows: list[list[Value]]
