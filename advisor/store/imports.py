"""The series that users imported from their own files."""

from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from advisor.analytics.series import Series
from advisor.errors import BadInputError
from advisor.market.prices import pack, unpack
from advisor.store.database import insert
from advisor.store.schema import imports


@dataclass(frozen=True)
class ImportedSeries:
    name: str
    asset: str
    frequency: Literal["daily", "monthly"]
    closes: Series
    warnings: list[str]


class Imports:
    """Names are matched without regard to case. A series is one row, so it is whole or absent."""

    def __init__(self, engine: sa.Engine) -> None:
        self.engine = engine

    def get(self, name: str) -> ImportedSeries | None:
        with self.engine.connect() as connection:
            row = connection.execute(imports.select().where(imports.c.id == name.lower())).first()
        return _series(row) if row else None

    def all(self) -> list[ImportedSeries]:
        with self.engine.connect() as connection:
            return [_series(row) for row in connection.execute(imports.select().order_by("id"))]

    def save(self, series: ImportedSeries, replace: bool = False) -> None:
        """A name in use is refused, unless `replace` is set or it holds these very quotes."""
        values = {
            "name": series.name,
            "asset": series.asset,
            "frequency": series.frequency,
            "closes": pack(series.closes),
            "warnings": series.warnings,
        }
        same = sa.and_(imports.c.asset == series.asset, imports.c.closes == values["closes"])
        upsert = (
            insert(self.engine, imports)
            .values(id=series.name.lower(), **values)
            .on_conflict_do_update(
                index_elements=["id"], set_=values, where=None if replace else same
            )
            .returning(imports.c.id)
        )
        with self.engine.begin() as connection:
            saved = connection.execute(upsert).first()
        if not saved:
            raise BadInputError(
                f"Já existe uma série chamada {series.name}, com outros dados. "
                "Escolha outro nome ou use --replace."
            )

    def remove(self, name: str) -> bool:
        """Whether there was such a series."""
        with self.engine.begin() as connection:
            deleted = connection.execute(imports.delete().where(imports.c.id == name.lower()))
            return deleted.rowcount > 0


def _series(row: sa.Row[Any]) -> ImportedSeries:
    return ImportedSeries(row.name, row.asset, row.frequency, unpack(row.closes), row.warnings)
