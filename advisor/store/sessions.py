"""The page's cookies are signed, so only those that ended early need remembering."""

import hashlib
import time

import sqlalchemy as sa

from advisor.store.schema import ended_sessions
from advisor.store.tables import Tables, insert


class EndedSessions(Tables):
    def add(self, token: str, expires: float) -> None:
        row = insert(self.engine, ended_sessions).values(id=_id(token), expires=expires)
        expired = ended_sessions.delete().where(ended_sessions.c.expires < time.time())
        self._run(expired, row.on_conflict_do_nothing())

    def has(self, token: str) -> bool:
        return bool(self._value(sa.select(ended_sessions.c.id).filter_by(id=_id(token))))


def _id(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
