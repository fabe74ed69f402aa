"""The stored assistants."""

import secrets
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from advisor.domain.assistant import Assistant
from advisor.errors import NotFoundError
from advisor.store.schema import assistants
from advisor.store.tables import Tables


class Assistants(Tables):
    def create(self, fields: dict[str, Any]) -> Assistant:
        id, now = f"wf_{secrets.token_hex(6)}", datetime.now(UTC)
        row = assistants.insert().values(**fields, id=id, created_at=now, updated_at=now)
        return self._one(row.returning(assistants), id)

    def get(self, id: str) -> Assistant:
        return self._one(assistants.select().where(assistants.c.id == id), id)

    def all(self) -> list[Assistant]:
        rows = self._run(assistants.select().order_by(assistants.c.created_at.desc()))
        return [Assistant(**row._mapping) for row in rows]

    def update(self, id: str, fields: dict[str, Any]) -> Assistant:
        change = assistants.update().values(**fields, updated_at=datetime.now(UTC))
        return self._one(change.where(assistants.c.id == id).returning(assistants), id)

    def delete(self, id: str) -> None:
        self._one(assistants.delete().where(assistants.c.id == id).returning(assistants), id)

    def _one(self, statement: sa.Executable, id: str) -> Assistant:
        if not (rows := self._run(statement)):
            raise NotFoundError(f"Não existe o workflow {id}.")
        return Assistant(**rows[0]._mapping)
