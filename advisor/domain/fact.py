from datetime import date
from typing import Literal

from pydantic import BaseModel, FiniteFloat

PERCENT = "%"
POINTS = "p.p."
TIMES = "vezes"
USER = "usuário"

Measure = Literal["other", "quote", "change", "max", "min", "mean", "volatility"]


class Fact(BaseModel, frozen=True):
    """A computed value, with all that is needed to print, check and trace it."""

    id: str
    label: str
    value: FiniteFloat
    """Unrounded and signed; percentages in percent."""
    unit: str
    """A currency code, `%`, `p.p.`, `vezes`, or empty for a plain number."""
    text: str = ""
    """How the answer printed it."""
    asset: str | None = None
    start: date | None = None
    end: date | None = None
    """`start` and `end` are the true dates of the first and last quote used."""
    source: str
    method: str
    kind: Literal["level", "change"] = "level"
    measure: Measure = "other"
    decimals: int = 2
    window: int | None = None
    """Length in quotes of an indicator's or an event's window."""
    side: Literal["before", "after"] | None = None
    """Which side of an event the window lies on."""
    asked: tuple[date, ...] = ()
    """The calendar days that `start` and `end` stand for, such as a holiday or 1 January."""
    datasets: tuple[str, ...] = ()
    """Ids of the stored quotes that it was computed from."""
    generated: bool = False
    """A model's code computed it."""
    code: str | None = None
    """That code. Set in an answer; a step's findings hold it once for all their facts."""

    @property
    def is_money(self) -> bool:
        return len(self.unit) == 3 and self.unit.isupper()
