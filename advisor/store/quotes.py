"""The cache's tables: quotes, the ranges already asked for, and sources being skipped."""

from datetime import date
from typing import NamedTuple

import pandas as pd
import sqlalchemy as sa

from advisor.store.database import insert
from advisor.store.schema import fetched_ranges, quotes, source_pauses

COLUMNS = ["close", "open", "high", "low", "buy", "repeated", "unfinished"]


class Range(NamedTuple):
    first: date
    last: date


class QuoteTables:
    """A series is named `source:symbol`. Times are seconds since the epoch."""

    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def read(self, series: str, first: date, last: date) -> pd.DataFrame:
        query = (
            sa.select(quotes.c.day, *(quotes.c[name] for name in COLUMNS))
            .where(quotes.c.series == series, quotes.c.day.between(first, last))
            .order_by(quotes.c.day)
        )
        with self._engine.connect() as connection:
            rows = connection.execute(query).all()
        days = pd.DatetimeIndex([row[0] for row in rows])
        return pd.DataFrame([row[1:] for row in rows], days, COLUMNS, dtype=float)

    def known_ranges(self, series: str, now: float) -> list[Range]:
        ranges = fetched_ranges.c
        query = (
            sa.select(ranges.first_day, ranges.last_day)
            .where(ranges.series == series, ranges.expires.is_(None) | (ranges.expires > now))
            .order_by(ranges.first_day)
        )
        with self._engine.connect() as connection:
            return [Range(*row) for row in connection.execute(query)]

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
        records = table.where(table.notna(), None).to_dict("records")
        days = pd.DatetimeIndex(rows.index).date
        of_series, noted = quotes.c.series == series, fetched_ranges.c
        with self._engine.begin() as connection:
            connection.execute(quotes.delete().where(of_series, quotes.c.day.between(*asked)))
            if records:
                connection.execute(
                    insert(self._engine, quotes).on_conflict_do_nothing(),
                    [
                        {"series": series, "day": day, **{str(k): v for k, v in record.items()}}
                        for day, record in zip(days, records, strict=True)
                    ],
                )
            connection.execute(
                fetched_ranges.delete().where(noted.series == series, noted.expires <= now)
            )
            for span, expires in ranges.items():
                connection.execute(
                    fetched_ranges.insert().values(
                        series=series, first_day=span.first, last_day=span.last, expires=expires
                    )
                )

    def pause(self, source: str, cause: str, until: float) -> None:
        values = {"cause": cause, "until": until}
        upsert = insert(self._engine, source_pauses).values(source=source, **values)
        with self._engine.begin() as connection:
            connection.execute(upsert.on_conflict_do_update(index_elements=["source"], set_=values))

    def pause_cause(self, source: str, now: float) -> str | None:
        pauses = source_pauses.c
        with self._engine.connect() as connection:
            query = sa.select(pauses.cause).where(pauses.source == source, pauses.until > now)
            cause: str | None = connection.scalar(query)
        return cause
