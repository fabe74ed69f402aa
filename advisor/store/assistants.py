"""The records of stored workflows."""

import secrets
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from advisor.domain.assistant import Assistant
from advisor.errors import NotFoundError
from advisor.store.database import in_utc
from advisor.store.schema import assistants


class Assistants:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def create(self, fields: dict[str, Any]) -> Assistant:
        id, now = f"wf_{secrets.token_hex(6)}", datetime.now(UTC)
        row = assistants.insert().values(**fields, id=id, created_at=now, updated_at=now)
        return self._one(row.returning(assistants), id)

    def get(self, id: str) -> Assistant:
        return self._one(assistants.select().where(assistants.c.id == id), id)

    def all(self) -> list[Assistant]:
        with self._engine.connect() as connection:
            rows = connection.execute(assistants.select().order_by(assistants.c.created_at.desc()))
            return [_assistant(row) for row in rows.mappings()]

    def update(self, id: str, fields: dict[str, Any]) -> Assistant:
        change = assistants.update().where(assistants.c.id == id)
        return self._one(
            change.values(**fields, updated_at=datetime.now(UTC)).returning(assistants), id
        )

    def delete(self, id: str) -> None:
        self._one(assistants.delete().where(assistants.c.id == id).returning(assistants), id)

    def _one(self, statement: sa.Executable, id: str) -> Assistant:
        with self._engine.begin() as connection:
            row = connection.execute(statement).mappings().first()
        if not row:
            raise NotFoundError(f"Não existe o workflow {id}.")
        return _assistant(row)


def _assistant(row: sa.RowMapping) -> Assistant:
    times = {name: in_utc(row[name]) for name in ("created_at", "updated_at")}
    return Assistant.model_validate({**row, **times})
