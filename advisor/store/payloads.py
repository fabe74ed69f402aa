"""Messages too large for Temporal's history, which holds their ids instead."""

import zlib
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cache

import sqlalchemy as sa

from advisor.store.records import IS_OPEN, artifact_id
from advisor.store.schema import analyses, payloads
from advisor.store.tables import insert

KEPT_FOR = timedelta(days=7)


class Payloads:
    def __init__(self, connect: Callable[[], sa.Engine]) -> None:
        # Most processes never meet a large message.
        self._engine = cache(connect)

    def keep(self, content: bytes) -> str:
        """Also drops the old ones that no open analysis can need."""
        id, now, used_at = artifact_id(content), datetime.now(UTC), payloads.c.used_at
        row = insert(self._engine(), payloads).values(
            id=id, content=zlib.compress(content, 1), used_at=now
        )
        may_be_needed = sa.exists().where(IS_OPEN, analyses.c.created_at <= used_at)
        with self._engine().begin() as connection:
            connection.execute(
                row.on_conflict_do_update(index_elements=["id"], set_={"used_at": now})
            )
            connection.execute(payloads.delete().where(used_at < now - KEPT_FOR, ~may_be_needed))
        return id

    def content(self, id: str) -> bytes:
        with self._engine().connect() as connection:
            query = sa.select(payloads.c.content).where(payloads.c.id == id)
            return zlib.decompress(connection.execute(query).scalar_one())
