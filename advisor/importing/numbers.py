"""Numbers with either decimal mark. The whole column decides which."""

import math
import re
from collections.abc import Iterable
from typing import Literal

from advisor.importing.cells import NumberCell

Mark = Literal[".", ","]
MARKS: tuple[Mark, ...] = (".", ",")

_MISSING = (
    {"", ".", "..", "...", "-", "--", "–", "—"}
    | {"null", "feriado", "holiday", "none", "nan", "na", "nd"}
    | {prefix + word for prefix in ("", "#") for word in ("n/a", "n/d", "n.d.")}
)
_UNIT = r"(?:[A-Z]{0,2}\$|[€£¥]|BRL|USD|EUR|GBP|JPY)"
_DRESSED = re.compile(rf"([-−+(]?)\s*{_UNIT}?\s*([-−]?)([\d.,].*?)\s*{_UNIT}?\)?", re.IGNORECASE)
_DIGITS = {
    mark: re.compile(
        rf"(?:[1-9]\d{{0,2}}(?:[{other}\s'’]\d{{3}})+|\d+|(?=[{mark}]\d))"
        rf"(?:[{mark}]\d+)?(?:[eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_GROUPING = {mark: re.compile(rf"[{other}\s'’]") for mark, other in (".,", ",.")}


def is_missing(cell: str) -> bool:
    """How sources write a day with no quote."""
    return cell.lower() in _MISSING


def read_number(cell: str, mark: Mark) -> float | None:
    if isinstance(cell, NumberCell):
        return float(cell) if math.isfinite(float(cell)) else None
    sign = 1
    if not _DIGITS[mark].fullmatch(cell):
        dressed = _DRESSED.fullmatch(cell) if len(cell) < 60 else None
        if not dressed or not _DIGITS[mark].fullmatch(dressed[3]):
            return None
        sign = -1 if dressed[1] not in ("", "+") or dressed[2] else 1
        cell = dressed[3]
    value = sign * float(_GROUPING[mark].sub("", cell).replace(",", "."))
    return value if math.isfinite(value) else None


def is_number(cell: str) -> bool:
    return any(read_number(cell, mark) is not None for mark in MARKS)


def likely_mark(cells: Iterable[str]) -> Mark | None:
    """The mark that reads most cells. None for a tie, as when every cell is like 5.123."""
    lead = 0
    for cell in cells:
        lead += (read_number(cell, ".") is not None) - (read_number(cell, ",") is not None)
    return None if lead == 0 else "." if lead > 0 else ","


def mark_of_neighbours(columns: Iterable[list[str]]) -> Mark | None:
    """The mark that the other columns agree on, if any. Volumes (47,15K) and changes count."""
    texts = ((cell.rstrip("KMB% ") for cell in cells if type(cell) is str) for cells in columns)
    found = {mark for cells in texts if (mark := likely_mark(cells))}
    return found.pop() if len(found) == 1 else None
