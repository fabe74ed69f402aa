"""Tells the close from how columns relate, in a file with no header."""

import re
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from advisor.importing.cells import Row
from advisor.importing.dates import read_stamp
from advisor.importing.numbers import likely_mark, read_number

Values = NDArray[np.float64]


def close_by_shape(rows: list[Row], date: int, columns: list[int], timed: bool) -> int | None:
    """None where the numbers do not settle it."""
    if sides := sides_by_shape(rows, columns):
        return sides[1]
    values = {column: _values(rows, column) for column in columns}
    if timed and len(columns) >= 4 and _is_candle(*(values[n] for n in columns[:4])):
        return columns[3]  # A trading platform's bars: open, high, low, close.
    twins = [a for a, b in pairwise(columns) if np.array_equal(values[a], values[b], True)]
    distinct = _distinct(values)
    if len(twins) == 1 and twins[0] in distinct and len(distinct) >= 4:
        return twins[0]  # Only the close comes twice, as itself and adjusted.
    sizes = [np.nanmedian(column) for column in distinct.values()]
    if len(sizes) > 1 and sizes[0] * 10_000 < min(sizes[1:]):
        return next(iter(distinct))  # A price, and then volumes.
    match list(distinct):
        case [only]:
            return only
        case [a, b, c, d, *_]:
            step = -1 if _newest_first(rows, date) else 1
            for one, high, low, other in ((a, b, c, d), (a, c, d, b)):
                if _is_candle(*(values[n] for n in (one, high, low, other))):
                    return _closing_end({n: values[n][::step] for n in (one, other)})
    return None


def sides_by_shape(rows: list[Row], columns: list[int]) -> tuple[int, int] | None:
    """The columns of the buying and the selling rate, if the file has that pair."""
    first = rows[0]
    for column in columns:
        # Banco Central's bulletin: type, currency, buy, sell, and then two parities.
        before = f"{first.cell(column - 3)} {first.cell(column - 2)}" if column >= 3 else ""
        if re.fullmatch("[AB] [A-Z]{3}", before, re.IGNORECASE):
            return column - 1, column
    distinct = _distinct({column: _values(rows, column) for column in columns})
    if len(distinct) != 2:
        return None
    buy, sell = distinct
    spread = distinct[sell] - distinct[buy]
    return (buy, sell) if np.all((spread >= 0) & (spread < 0.01 * distinct[buy])) else None


def _values(rows: list[Row], column: int) -> Values:
    cells = [row.cell(column) for row in rows]
    mark = likely_mark(cells) or "."
    return np.array([read_number(cell, mark) for cell in cells], dtype=float)


def _distinct(columns: dict[int, Values]) -> dict[int, Values]:
    """Without codes, row numbers and copies of another column."""
    kept: dict[int, Values] = {}
    for column, values in columns.items():
        counted = len(values) > 2 and set(np.diff(values)) in ({0}, {1}, {-1})
        whole = bool(np.all(values == values.round()))
        copy = any(np.array_equal(values, other, equal_nan=True) for other in kept.values())
        if not (counted and whole) and not copy:
            kept[column] = values
    return kept


def _is_candle(one: Values, high: Values, low: Values, other: Values) -> bool:
    inside = (low <= np.minimum(one, other)) & (np.maximum(one, other) <= high)
    return bool(inside.mean() > 0.9)


def _newest_first(rows: list[Row], date: int) -> bool:
    first, last = read_stamp(rows[0].cell(date)), read_stamp(rows[-1].cell(date))
    if not first or not last:
        return False
    pairs = zip(first.readings, last.readings, strict=True)
    return next(((a, first.seconds) > (b, last.seconds) for a, b in pairs if a and b), False)


def _closing_end(ends: dict[int, Values]) -> int | None:
    """A bar opens near where the one before it closed."""
    (one, a), (other, b) = ends.items()
    if len(a) < 10:
        return None
    if_one, if_other = np.nanmean(abs(b[1:] - a[:-1])), np.nanmean(abs(a[1:] - b[:-1]))
    return one if if_one * 2 < if_other else other if if_other * 2 < if_one else None
