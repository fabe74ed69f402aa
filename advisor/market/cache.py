"""Asks a source only for the days that the store lacks, and skips a source that is down."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from advisor.calendars.business_days import ONE_DAY
from advisor.errors import NoDataError
from advisor.locks import locked
from advisor.market.sources.base import PriceSource, SourceDownError
from advisor.settings import SAO_PAULO
from advisor.store.quotes import QuoteTables, Range

LONGEST_HOLIDAY = timedelta(days=2)
OPEN_DAY_SECONDS = 5 * 60
PAUSE_SECONDS = 3 * 60
LONGEST_PAUSE_SECONDS = 60 * 60
OFFLINE = "modo offline"


@dataclass(frozen=True)
class Cached:
    rows: pd.DataFrame
    failure: str | None = None
    """Why some days could not be fetched. The rows then stop there."""


class QuoteCache:
    def __init__(
        self, tables: QuoteTables, locks: Path, clock: Callable[[], float] = time.time
    ) -> None:
        self._tables, self._locks, self._clock = tables, locks, clock

    @property
    def today(self) -> date:
        return datetime.fromtimestamp(self._clock(), SAO_PAULO).date()

    def read(
        self,
        source: PriceSource,
        symbol: str,
        wanted: Range,
        *,
        live: bool,
        needed_from: date | None = None,
    ) -> Cached:
        """Days before `needed_from` are fetched too, but their absence is no failure."""
        series, failure = f"{source.name}:{symbol}", OFFLINE
        if live and self._missing(series, wanted):
            # One caller fetches; the others wait, then find the days stored or the source paused.
            with locked(self._locks / f"{source.name}.lock"):
                failure = self._fill(source, symbol, series, wanted) or failure
        first, missing = wanted.first, self._missing(series, wanted)
        while missing and needed_from and missing[0].last < needed_from:
            first = missing.pop(0).last + ONE_DAY
        if not missing:
            return Cached(self._tables.read(series, first, wanted.last))
        # Today's fixing still holds when it has expired; a price that was still moving does not.
        rows = self._tables.read(series, first, missing[0].last)
        return Cached(rows[rows["unfinished"] == 0], failure)

    def holdings(
        self, source: PriceSource, symbol: str, wanted: Range
    ) -> tuple[pd.DataFrame, list[Range]]:
        """Every stored row, even past a range that was never fetched, and those ranges."""
        series = f"{source.name}:{symbol}"
        return self._tables.read(series, *wanted), self._missing(series, wanted)

    def _missing(self, series: str, wanted: Range) -> list[Range]:
        missing, first = [], wanted.first
        for known in self._tables.known_ranges(series, self._clock()):
            if first < known.first and first <= wanted.last:
                missing.append(Range(first, min(known.first - ONE_DAY, wanted.last)))
            first = max(first, known.last + ONE_DAY)
        return missing + [Range(first, wanted.last)] * (first <= wanted.last)

    def _fill(self, source: PriceSource, symbol: str, series: str, wanted: Range) -> str | None:
        """Fetch what is missing. Returns the cause of a failure."""
        longest = source.longest_request(symbol)
        for asked in _in_parts(self._missing(series, wanted), longest):
            if cause := self._tables.pause_cause(source.name, self._clock()):
                return cause
            try:
                rows = _fetch(source, symbol, asked)
            except NoDataError as error:
                return str(error)
            except SourceDownError as error:
                wait = min(error.retry_after or PAUSE_SECONDS, LONGEST_PAUSE_SECONDS)
                self._tables.pause(source.name, str(error), self._clock() + wait)
                return str(error)
            self._keep(source, symbol, series, asked, rows)
        return None

    def _keep(
        self, source: PriceSource, symbol: str, series: str, asked: Range, rows: pd.DataFrame
    ) -> None:
        today, now = self.today, self._clock()
        days = pd.DatetimeIndex(rows.index).date
        rows = rows.assign(unfinished=(days >= today) & source.is_real_time)
        # A past day with a row is closed, and so is every day before it.
        closed = max((day for day in days if day < today), default=asked.first - ONE_DAY)
        settled = min(asked.last, today - source.settles_after(symbol))
        # Days without a row are holidays only if they are few; more may be a faulty reply.
        if closed < settled <= closed + source.settles_after(symbol) + LONGEST_HOLIDAY:
            closed = settled
        ranges: dict[Range, float | None] = {
            Range(asked.first, min(asked.last, closed)): None,
            Range(max(asked.first, closed + ONE_DAY), asked.last): now + OPEN_DAY_SECONDS,
        }
        ranges = {span: expires for span, expires in ranges.items() if span.first <= span.last}
        self._tables.write(series, rows, asked, ranges, now)


def _in_parts(ranges: list[Range], longest: timedelta) -> Iterator[Range]:
    for first, last in ranges:
        while last - first > longest:
            yield Range(first, first + longest)
            first += longest + ONE_DAY
        yield Range(first, last)


def _fetch(source: PriceSource, symbol: str, asked: Range) -> pd.DataFrame:
    """One row a day, in order, inside the range. A repeated day keeps its last row."""
    try:
        rows = source.fetch(symbol, *asked)
        rows = rows[np.isfinite(rows["close"])].sort_index(kind="stable")
    except (ValueError, KeyError, TypeError, BadZipFile) as error:
        # Such as a maintenance page served with status 200.
        raise SourceDownError("resposta ilegível") from error
    rows = rows.loc[pd.Timestamp(asked.first) : pd.Timestamp(asked.last)]
    # The same value twice, as the PTAX has on one day of 2001, is no doubt.
    rows = rows.assign(repeated=rows.groupby(level=0)["close"].transform("nunique") > 1)
    last_of_each_day: pd.DataFrame = rows.loc[~rows.index.duplicated(keep="last")]
    return last_of_each_day
