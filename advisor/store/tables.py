"""What every group of tables does the same way, on SQLite and PostgreSQL alike."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite


class Tables:
    def __init__(self, engine: sa.Engine) -> None:
        self.engine = engine

    def _run(self, *statements: sa.Executable) -> Sequence[Any]:
        """In one transaction. Gives the rows of the last statement, if it has any."""
        with self.engine.begin() as connection:
            for statement in statements:
                result = connection.execute(statement)
            return result.all() if result.returns_rows else []

    def _value(self, statement: sa.Executable) -> Any:
        """The first column of the first row; None without a row."""
        rows = self._run(statement)
        return rows[0][0] if rows else None


def insert(engine: sa.Engine, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that offers ON CONFLICT."""
    return sqlite.insert(table) if engine.name == "sqlite" else postgresql.insert(table)


def add_to_totals(connection: sa.Connection, table: sa.Table, rows: list[dict[str, Any]]) -> None:
    """Adds each row's `total` to the one stored under its key, if there is one."""
    row = insert(connection.engine, table)
    more = {"total": table.c.total + row.excluded.total}
    connection.execute(row.on_conflict_do_update(index_elements=table.primary_key, set_=more), rows)
