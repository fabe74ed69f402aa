"""Threads: messages numbered as they arrive, each answered in its turn."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from advisor.domain.assistant import TurnEnding
from advisor.domain.query import Query
from advisor.domain.thread import Turn
from advisor.store import tallies
from advisor.store.database import insert
from advisor.store.schema import scores, threads, turns

PAGE = 64
# Starts the run id of a stored workflow's turn; the other turns are analyses.
AGENT_RUN = "run_"


def add_turn(connection: sa.Connection, thread_id: str, run_id: str, message: str) -> None:
    # The thread's row stays locked until the commit, so numbers become visible in their order.
    count = insert(connection.engine, threads).values(id=thread_id, length=1)
    number = connection.scalar(
        count.on_conflict_do_update(
            index_elements=["id"], set_={"length": threads.c.length + 1}
        ).returning(threads.c.length)
    )
    connection.execute(
        turns.insert().values(
            thread_id=thread_id,
            number=number,
            run_id=run_id,
            created_at=datetime.now(UTC),
            is_open=True,
            message=message,
            details={},
        )
    )


def end_turn(
    connection: sa.Connection, run_id: str, reply: str | None, details: dict[str, Any]
) -> bool:
    """The first ending stands. Returns whether this is it."""
    update = turns.update().where(turns.c.run_id == run_id, turns.c.is_open == sa.true())
    # PostgreSQL stores no NUL.
    values = {"is_open": False, "reply": reply and reply.replace("\0", ""), "details": details}
    return connection.execute(update.values(values)).rowcount > 0


class Threads:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def add(self, thread_id: str, run_id: str, message: str) -> None:
        with self._engine.begin() as connection:
            add_turn(connection, thread_id, run_id, message)

    def discard(self, run_id: str) -> None:
        with self._engine.begin() as connection:
            connection.execute(turns.delete().where(turns.c.run_id == run_id))

    def end(self, ending: TurnEnding) -> bool:
        with self._engine.begin() as connection:
            is_first = end_turn(connection, ending.turn_id, ending.reply, ending.details)
            if is_first and ending.usage.model_calls:
                tallies.add(connection, tallies.of_usage(ending.usage))
        return is_first

    def score(self, run_id: str, key: str, score: float) -> None:
        row = insert(self._engine, scores).values(run_id=run_id, key=key, score=score)
        with self._engine.begin() as connection:
            connection.execute(
                row.on_conflict_do_update(index_elements=["run_id", "key"], set_={"score": score})
            )

    def open_agent_runs(self, created_before: datetime | None = None) -> list[str]:
        query = turns.select().where(turns.c.is_open == sa.true())
        if created_before:
            query = query.where(turns.c.created_at < created_before)
        with self._engine.connect() as connection:
            ids = connection.scalars(query.with_only_columns(turns.c.run_id))
            return [id for id in ids if id.startswith(AGENT_RUN)]

    def turn(self, run_id: str) -> Turn | None:
        return next(iter(self._read(turns.select().where(turns.c.run_id == run_id))), None)

    def is_due(self, turn: Turn) -> bool:
        """Whether every earlier turn has ended."""
        earlier = turns.select().where(
            turns.c.is_open == sa.true(),
            turns.c.thread_id == turn.thread_id,
            turns.c.number < turn.number,
        )
        return not self._read(earlier.limit(1))

    def before(self, turn: Turn) -> Iterator[Turn]:
        """Newest first, and read only as far as they are consumed."""
        of_thread = turns.select().where(turns.c.thread_id == turn.thread_id)
        for end in range(turn.number, 1, -PAGE):
            page = of_thread.where(turns.c.number.between(end - PAGE, end - 1))
            yield from self._read(page.order_by(turns.c.number.desc()))

    def since(self, thread_id: str, number: int = 1) -> list[Turn]:
        query = turns.select().where(turns.c.thread_id == thread_id, turns.c.number >= number)
        return self._read(query.order_by(turns.c.number))

    def note_query(self, run_id: str, query: Query) -> None:
        update = turns.update().where(turns.c.run_id == run_id)
        with self._engine.begin() as connection:
            connection.execute(update.values(query=query.model_dump(mode="json")))

    def _read(self, query: sa.Select[Any]) -> list[Turn]:
        with self._engine.connect() as connection:
            return [Turn.model_validate(row) for row in connection.execute(query).mappings()]
