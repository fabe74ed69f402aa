"""The series that users imported from their own files."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel

from advisor.analytics.series import Series, at
from advisor.errors import ConflictError, NotFoundError
from advisor.store.packing import pack, unpack
from advisor.store.schema import imports
from advisor.store.tables import Tables, insert

Side = Literal["compra", "venda"]
_PTAX_COLUMNS: dict[Side, str] = {"compra": "ptax_buy", "venda": "ptax_sell"}


class ImportSummary(BaseModel):
    name: str
    asset: str
    frequency: Literal["daily", "monthly"]
    rows: int
    first_date: date
    last_date: date
    first_close: float
    last_close: float
    warnings: list[str]
    ptax_sides: list[Side]


@dataclass(frozen=True)
class ImportedSeries:
    name: str
    asset: str
    frequency: Literal["daily", "monthly"]
    closes: Series
    warnings: list[str]
    ptax: dict[Side, Series] = field(default_factory=dict)
    """The sides of the PTAX that the file stands for, if any."""
    column: str = ""
    """The file's column that was read. It is not stored."""

    @property
    def sources(self) -> list[str]:
        """The names by which a question reaches it."""
        return [self.name, *["ptax"] * bool(self.ptax)]

    @property
    def summary(self) -> ImportSummary:
        first, last = at(self.closes, 0), at(self.closes, -1)
        return ImportSummary(
            name=self.name,
            asset=self.asset,
            frequency=self.frequency,
            rows=len(self.closes),
            first_date=first.day,
            last_date=last.day,
            first_close=first.value,
            last_close=last.value,
            warnings=self.warnings,
            ptax_sides=sorted(self.ptax),
        )


class Imports(Tables):
    """Names are matched without regard to case. A series is one row, so it is whole or absent."""

    def get(self, name: str) -> ImportedSeries | None:
        rows = self._run(imports.select().where(imports.c.id == name.lower()))
        return _series(rows[0]) if rows else None

    def existing(self, name: str) -> ImportedSeries:
        if not (series := self.get(name)):
            raise NotFoundError(f"Não há série chamada {name}.")
        return series

    def all(self) -> list[ImportedSeries]:
        return self._in_order(imports.select())

    def standing_for_ptax(self, asset: str) -> list[ImportedSeries]:
        """In order of preference, which is that of their names."""
        has_a_side = imports.c.ptax_sell.is_not(None) | imports.c.ptax_buy.is_not(None)
        return self._in_order(imports.select().where(imports.c.asset == asset, has_a_side))

    def _in_order(self, query: sa.Executable) -> list[ImportedSeries]:
        # Sorted here, since each database has its own collation.
        return [_series(row) for row in sorted(self._run(query), key=lambda row: row.id)]

    def assets(self) -> dict[str, str]:
        """Each file's asset, by the file's name."""
        return dict(self._run(sa.select(imports.c.name, imports.c.asset)))

    def save(self, series: ImportedSeries, replace: bool = False) -> None:
        """A name in use is refused, unless `replace` is set or it holds these very quotes."""
        values = _values(series)
        same = sa.and_(imports.c.asset == series.asset, imports.c.closes == values["closes"])
        for name in _PTAX_COLUMNS.values():
            # A series may gain a side of the PTAX, but not lose or change one unasked.
            same &= imports.c[name].is_(None) | (imports.c[name] == values[name])
        upsert = (
            insert(self.engine, imports)
            .values(id=series.name.lower(), **values)
            .on_conflict_do_update(
                index_elements=["id"], set_=values, where=None if replace else same
            )
            .returning(imports.c.id)
        )
        if not self._run(upsert):
            raise ConflictError(
                f"Já existe uma série chamada {series.name}, com outros dados ou outro uso. "
                "Escolha outro nome, ou use --append ou --replace."
            )

    def update(
        self, name: str, change: Callable[[ImportedSeries], ImportedSeries]
    ) -> ImportedSeries:
        update = imports.update().where(imports.c.id == name.lower())
        self.existing(name)
        with self.engine.begin() as connection:
            # An update that changes nothing locks the row on either database.
            row = connection.execute(update.values(name=imports.c.name).returning(imports)).one()
            series = change(_series(row))
            connection.execute(update.values(_values(series)))
        return series

    def remove(self, name: str) -> None:
        self.existing(name)
        self._run(imports.delete().where(imports.c.id == name.lower()))


def _values(series: ImportedSeries) -> dict[str, Any]:
    return {
        "name": series.name,
        "asset": series.asset,
        "frequency": series.frequency,
        "closes": pack(series.closes),
        "warnings": series.warnings,
        **{
            name: pack(series.ptax[side]) if side in series.ptax else None
            for side, name in _PTAX_COLUMNS.items()
        },
    }


def _series(row: sa.Row[Any]) -> ImportedSeries:
    packed = {side: getattr(row, name) for side, name in _PTAX_COLUMNS.items()}
    ptax = {side: unpack(content) for side, content in packed.items() if content}
    closes = unpack(row.closes)
    return ImportedSeries(row.name, row.asset, row.frequency, closes, row.warnings, ptax)
