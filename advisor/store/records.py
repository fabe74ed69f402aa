"""The analyses, and the artifacts that they point to."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from advisor.domain.analysis import Analysis, Event, FinalStatus
from advisor.domain.assistant import TurnRequest
from advisor.domain.run import Request
from advisor.errors import BusyError, NotFoundError
from advisor.portuguese.text import fold
from advisor.settings import Settings
from advisor.store import tallies
from advisor.store.assistants import Assistants
from advisor.store.database import open_database
from advisor.store.history import matching
from advisor.store.schema import analyses, artifacts, turns
from advisor.store.tables import Tables, insert
from advisor.store.threads import IS_ASSISTANTS, IS_OPEN_TURN, Threads, add_turn, end_turn

logger = logging.getLogger(__name__)

# A run's stages live in Temporal; here it is `queued` until it ends.
IS_OPEN = analyses.c.status == "queued"
_WHOLE = sa.select(analyses.c.analysis, analyses.c.created_at, analyses.c.rating)
_COUNT = sa.select(sa.func.count())
_IN_FLIGHT = _COUNT.where(IS_OPEN).union_all(_COUNT.where(IS_OPEN_TURN, IS_ASSISTANTS))
# Any number, as long as every process uses the same.
ADMISSION_LOCK = 4_217_002


class Store(Tables):
    """Every write is idempotent, since an activity may run twice."""

    def __init__(self, engine: sa.Engine) -> None:
        super().__init__(engine)
        self.threads, self.assistants = Threads(engine), Assistants(engine)

    def create(self, request: Request, limit: int | None = None) -> datetime | None:
        """When, if it is new. Past a `limit` of runs in flight, it is never seen to exist."""
        with self.engine.begin() as connection:
            created_at = _create(connection, request)
            if created_at and limit:
                _check_room(connection, limit)
        return created_at

    def create_turn(self, request: TurnRequest, limit: int) -> None:
        details = {"workflow_id": request.workflow_id}
        with self.engine.begin() as connection:
            add_turn(connection, request.thread_id, request.id, request.message, details)
            _check_room(connection, limit)

    def discard(self, run_id: str) -> None:
        """Forget an analysis, or an assistant's turn, that was never accepted."""
        self._run(
            analyses.delete().where(analyses.c.id == run_id, IS_OPEN),
            turns.delete().where(turns.c.run_id == run_id, IS_OPEN_TURN),
        )

    def close(self, request: Request, analysis: Analysis, events: list[Event]) -> None:
        """Record how an analysis ended. The first ending stands."""
        update = analyses.update().where(analyses.c.id == analysis.id, IS_OPEN)
        values: dict[str, Any] = {
            "status": analysis.status,
            "analysis": analysis.model_dump(mode="json"),
            "events": [event.model_dump(mode="json") for event in events],
        }
        if analysis.answer and analysis.answer.proposal and not analysis.rerun_of:
            values["kind"] = "proposal"
        with self.engine.begin() as connection:
            if not connection.execute(update.values(values)).rowcount:
                if not _create(connection, request):
                    return
                connection.execute(update.values(values))
            if analysis.thread_id:
                end_turn(connection, analysis.id, analysis.reply, analysis.reply_details)
            tallies.add(connection, tallies.of_ending(analysis))
        logger.info("Analysis %s ended: %s", analysis.id, analysis.status)

    def abort(self, analysis_id: str, reason: str, status: FinalStatus = "failed") -> None:
        """Close an analysis whose workflow could not."""
        if request := self.request(analysis_id):
            analysis = request.queued().model_copy(update={"status": status, "reason": reason})
            last = Event(phase="complete", data={"status": status, "score": None})
            self.close(request, analysis, [last])

    def rate(self, analysis_id: str, stars: int) -> None:
        this = analyses.c.id == analysis_id
        with self.engine.begin() as connection:
            # An update that changes nothing locks the row on either database.
            lock = analyses.update().where(this).values(rating=analyses.c.rating)
            before = connection.scalar(lock.returning(analyses.c.rating))
            if before != stars:
                connection.execute(analyses.update().where(this).values(rating=stars))
                moved = {("ratings", str(stars)): 1.0, ("ratings", str(before)): -bool(before)}
                tallies.add(connection, moved)

    def count_feedback(self, analysis_id: str, step: int = 1) -> int:
        """How many feedback messages the analysis has been sent, with this one."""
        update = analyses.update().where(analyses.c.id == analysis_id)
        counted = update.values(feedback=analyses.c.feedback + step)
        return int(self._value(counted.returning(analyses.c.feedback)))

    def analysis(self, analysis_id: str) -> Analysis | None:
        return next(iter(self._analyses(_WHOLE.where(analyses.c.id == analysis_id))), None)

    def existing(self, analysis_id: str) -> Analysis:
        if not (analysis := self.analysis(analysis_id)):
            raise NotFoundError(f"Não existe a análise {analysis_id}.")
        return analysis

    def newest(
        self,
        limit: int,
        *,
        after: str | None = None,
        search: str = "",
        schedule_id: str | None = None,
        thread_id: str | None = None,
    ) -> list[Analysis]:
        """`after` is the last id of the page before; `search`, words that the question holds."""
        column = analyses.c
        query = _WHOLE.order_by(column.created_at.desc(), column.id.desc()).limit(limit)
        if after:
            moment = sa.select(column.created_at).where(column.id == after).scalar_subquery()
            is_older = (column.created_at < moment) | (column.id < after)
            query = query.where(column.created_at <= moment, is_older)
        query = query.where(*matching(search, column.words, column.id))
        for field, value in ((column.schedule_id, schedule_id), (column.thread_id, thread_id)):
            query = query.where(field == value) if value else query
        return self._analyses(query)

    def open_analyses(self) -> list[Analysis]:
        return self._analyses(_WHOLE.where(IS_OPEN))

    def in_flight(self) -> int:
        """Analyses and assistants' turns."""
        return sum(row[0] for row in self._run(_IN_FLIGHT))

    def request(self, analysis_id: str) -> Request | None:
        found = self._value(sa.select(analyses.c.request).filter_by(id=analysis_id))
        return Request.model_validate(found) if found else None

    def events(self, analysis_id: str) -> list[Event]:
        """Empty until the analysis has ended."""
        found = self._value(sa.select(analyses.c.events).filter_by(id=analysis_id))
        return [Event.model_validate(event) for event in found or []]

    def keep(self, contents: list[bytes]) -> None:
        # In one order, so that two writers cannot deadlock.
        by_id = sorted({artifact_id(content): content for content in contents}.items())
        used = {"used_at": datetime.now(UTC)}
        if rows := [{"id": id, "content": content, **used} for id, content in by_id]:
            keeping = insert(self.engine, artifacts)
            with self.engine.begin() as connection:
                connection.execute(
                    keeping.on_conflict_do_update(index_elements=["id"], set_=used), rows
                )

    def artifact(self, id: str) -> bytes:
        with self.engine.connect() as connection:
            query = sa.select(artifacts.c.content).where(artifacts.c.id == id)
            return bytes(connection.execute(query).scalar_one())

    def _analyses(self, query: sa.Select[Any, Any, Any]) -> list[Analysis]:
        return [
            Analysis.model_validate(found | {"created_at": created_at, "rating": rating})
            for found, created_at, rating in self._run(query)
        ]


@contextmanager
def open_store(settings: Settings) -> Iterator[Store]:
    engine = open_database(settings)
    try:
        yield Store(engine)
    finally:
        engine.dispose()


def _check_room(connection: sa.Connection, limit: int) -> None:
    """After the run's own row is written. Callers take turns, as SQLite's writers always do."""
    if connection.engine.name != "sqlite":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(ADMISSION_LOCK)))
    if sum(connection.scalars(_IN_FLIGHT)) > limit:
        raise BusyError(f"Já há {limit} execuções em andamento, que é o limite.")


def _create(connection: sa.Connection, request: Request) -> datetime | None:
    now = datetime.now(UTC)
    row = insert(connection.engine, analyses).values(
        id=request.id,
        created_at=now,
        status="queued",
        kind="rerun" if request.rerun else "question",
        words=fold(request.question),
        thread_id=request.thread_id,
        schedule_id=request.schedule_id,
        request=request.model_dump(mode="json"),
        analysis=request.queued().model_dump(mode="json"),
        events=[],
    )
    is_new = bool(connection.scalar(row.on_conflict_do_nothing().returning(analyses.c.id)))
    if is_new and request.thread_id:
        add_turn(connection, request.thread_id, request.id, request.question)
    return now if is_new else None


def artifact_id(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
