"""Threads: messages numbered as they arrive, each answered in its turn."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from advisor.domain.assistant import TurnEnding
from advisor.domain.query import Query
from advisor.domain.thread import Turn
from advisor.portuguese.text import fold
from advisor.store import tallies
from advisor.store.schema import scores, threads, turns
from advisor.store.tables import Tables, insert

PAGE = 64
# Starts the run id of an assistant's turn; the other turns are analyses.
ASSISTANT_RUN = "run_"
IS_OPEN_TURN = turns.c.is_open == sa.true()
IS_ASSISTANTS = turns.c.run_id.startswith(ASSISTANT_RUN, autoescape=True)


def add_turn(
    connection: sa.Connection,
    thread_id: str,
    run_id: str,
    message: str,
    details: dict[str, Any] | None = None,
) -> None:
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
            words=fold(message) if run_id.startswith(ASSISTANT_RUN) else "",
            details=details or {},
        )
    )


def end_turn(
    connection: sa.Connection, run_id: str, reply: str | None, details: dict[str, Any]
) -> bool:
    """The first ending stands. Returns whether this is it."""
    update = turns.update().where(turns.c.run_id == run_id, IS_OPEN_TURN)
    # PostgreSQL stores no NUL.
    values = {"is_open": False, "reply": reply and reply.replace("\0", ""), "details": details}
    return connection.execute(update.values(values)).rowcount > 0


class Threads(Tables):
    def end(self, ending: TurnEnding) -> bool:
        with self.engine.begin() as connection:
            is_first = end_turn(connection, ending.turn_id, ending.reply, ending.details)
            if is_first and ending.usage.model_calls:
                tallies.add(connection, tallies.of_usage(ending.usage))
        return is_first

    def score(self, run_id: str, key: str, score: float) -> None:
        row = insert(self.engine, scores).values(run_id=run_id, key=key, score=score)
        self._run(
            row.on_conflict_do_update(index_elements=scores.primary_key, set_={"score": score})
        )

    def open_assistant_runs(self, created_before: datetime) -> list[str]:
        query = sa.select(turns.c.run_id).where(IS_OPEN_TURN, IS_ASSISTANTS)
        return [row.run_id for row in self._run(query.where(turns.c.created_at < created_before))]

    def turn(self, run_id: str) -> Turn | None:
        return next(iter(self._read(turns.select().where(turns.c.run_id == run_id))), None)

    def first_open(self, thread_id: str) -> str | None:
        query = sa.select(turns.c.run_id).where(IS_OPEN_TURN, turns.c.thread_id == thread_id)
        run_id: str | None = self._value(query.order_by(turns.c.number).limit(1))
        return run_id

    def is_due(self, turn: Turn) -> bool:
        """Whether every earlier turn has ended."""
        is_earlier = (turns.c.thread_id == turn.thread_id) & (turns.c.number < turn.number)
        return not self._value(sa.select(sa.exists().where(IS_OPEN_TURN, is_earlier)))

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
        self._run(update.values(query=query.model_dump(mode="json")))

    def _read(self, query: sa.Select[Any]) -> list[Turn]:
        return [Turn(**row._mapping) for row in self._run(query)]
