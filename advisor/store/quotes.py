"""The cache's tables: quotes, the ranges already asked for, and sources being skipped."""

from datetime import date
from typing import NamedTuple

import pandas as pd
import sqlalchemy as sa

from advisor.store.schema import fetched_ranges, quotes, source_pauses
from advisor.store.tables import Tables, insert

COLUMNS = ["close", "open", "high", "low", "buy", "repeated", "unfinished"]


class Range(NamedTuple):
    first: date
    last: date


class QuoteTables(Tables):
    """A series is named `source:symbol`. Times are seconds since the epoch."""

    def read(self, series: str, first: date, last: date) -> pd.DataFrame:
        query = (
            sa.select(quotes.c.day, *(quotes.c[name] for name in COLUMNS))
            .where(quotes.c.series == series, quotes.c.day.between(first, last))
            .order_by(quotes.c.day)
        )
        rows = self._run(query)
        days = pd.DatetimeIndex([row[0] for row in rows])
        return pd.DataFrame([row[1:] for row in rows], days, COLUMNS, dtype=float)

    def known_ranges(self, series: str, now: float) -> list[Range]:
        ranges = fetched_ranges.c
        query = (
            sa.select(ranges.first_day, ranges.last_day)
            .where(ranges.series == series, ranges.expires.is_(None) | (ranges.expires > now))
            .order_by(ranges.first_day)
        )
        return [Range(*row) for row in self._run(query)]

    def write(
        self,
        series: str,
        rows: pd.DataFrame,
        asked: Range,
        ranges: dict[Range, float | None],
        now: float,
    ) -> None:
        """Replace the quotes of the `asked` days, and note until when each of `ranges` holds."""
        table = rows.reindex(columns=COLUMNS).astype(object)
        cells = table.where(table.notna(), None).to_numpy()
        records = [
            {"series": series, "day": day, **dict(zip(COLUMNS, values, strict=True))}
            for day, values in zip(pd.DatetimeIndex(rows.index).date, cells, strict=True)
        ]
        of_series, noted = quotes.c.series == series, fetched_ranges.c
        with self.engine.begin() as connection:
            connection.execute(quotes.delete().where(of_series, quotes.c.day.between(*asked)))
            if records:
                connection.execute(insert(self.engine, quotes).on_conflict_do_nothing(), records)
            connection.execute(
                fetched_ranges.delete().where(noted.series == series, noted.expires <= now)
            )
            for span, expires in ranges.items():
                note = {"first_day": span.first, "last_day": span.last, "expires": expires}
                connection.execute(fetched_ranges.insert().values(series=series, **note))

    def pause(self, source: str, cause: str, until: float) -> None:
        values = {"cause": cause, "until": until}
        upsert = insert(self.engine, source_pauses).values(source=source, **values)
        self._run(upsert.on_conflict_do_update(index_elements=["source"], set_=values))

    def pause_cause(self, source: str, now: float) -> str | None:
        pauses = source_pauses.c
        query = sa.select(pauses.cause).where(pauses.source == source, pauses.until > now)
        cause: str | None = self._value(query)
        return cause
