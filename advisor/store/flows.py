"""The records of stored workflows."""

import secrets
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from advisor.errors import NotFoundError
from advisor.models.flow import Flow
from advisor.store.database import in_utc
from advisor.store.schema import flows


class Flows:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def create(self, fields: dict[str, Any]) -> Flow:
        id, now = f"wf_{secrets.token_hex(6)}", datetime.now(UTC)
        row = flows.insert().values(**fields, id=id, created_at=now, updated_at=now)
        return self._one(row.returning(flows), id)

    def get(self, id: str) -> Flow:
        return self._one(flows.select().where(flows.c.id == id), id)

    def all(self) -> list[Flow]:
        with self._engine.connect() as connection:
            rows = connection.execute(flows.select().order_by(flows.c.created_at.desc()))
            return [_flow(row) for row in rows.mappings()]

    def update(self, id: str, fields: dict[str, Any]) -> Flow:
        change = flows.update().where(flows.c.id == id)
        return self._one(change.values(**fields, updated_at=datetime.now(UTC)).returning(flows), id)

    def delete(self, id: str) -> None:
        self._one(flows.delete().where(flows.c.id == id).returning(flows), id)

    def _one(self, statement: sa.Executable, id: str) -> Flow:
        with self._engine.begin() as connection:
            row = connection.execute(statement).mappings().first()
        if not row:
            raise NotFoundError(f"Não existe o workflow {id}.")
        return _flow(row)


def _flow(row: sa.RowMapping) -> Flow:
    times = {name: in_utc(row[name]) for name in ("created_at", "updated_at")}
    return Flow.model_validate({**row, **times})
