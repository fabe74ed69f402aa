"""A series cut into weeks, months or other stretches, and the streaks among them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

import pandas as pd

from advisor.analytics.series import Quote, Series, change


class Stretch(NamedTuple):
    first: date
    last: date
    """These two are the calendar's, whatever days have a quote."""
    base: Quote
    """The last quote before it, or its own first where the series begins."""
    quotes: list[Quote]

    @property
    def final(self) -> Quote:
        return self.quotes[-1]

    @property
    def change(self) -> float:
        return change(self.base.value, self.final.value)

    @property
    def has_base(self) -> bool:
        return self.base.day < self.quotes[0].day


class Streak(NamedTuple):
    sign: int
    stretches: list[Stretch]

    @property
    def length(self) -> int:
        return len(self.stretches)

    @property
    def ends(self) -> tuple[Quote, Quote]:
        return self.stretches[0].base, self.stretches[-1].final


def split(
    closes: Series, first: date, last: date, bounds: Callable[[date], tuple[date, date]]
) -> list[Stretch]:
    """The stretches that have a quote from `first` to `last`, cut to those days."""
    days = list(pd.DatetimeIndex(closes.index).date)
    quotes = list(map(Quote, days, closes.tolist()))
    start, stop, found = bisect_left(days, first), bisect_right(days, last), []
    while start < stop:
        opens, closes_on = bounds(days[start])
        end = min(bisect_right(days, closes_on), stop)
        found.append(Stretch(opens, closes_on, quotes[max(start - 1, 0)], quotes[start:end]))
        start = end
    return found


def streaks(stretches: Sequence[Stretch]) -> list[Streak]:
    """An unchanged close ends a streak, and makes one whose sign is 0."""
    moved = (stretch for stretch in stretches if stretch.has_base)
    signed = groupby(
        moved, lambda s: (s.final.value > s.base.value) - (s.final.value < s.base.value)
    )
    return [Streak(sign, list(run)) for sign, run in signed]
