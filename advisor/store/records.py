import hashlib
from datetime import UTC, datetime
from typing import get_args

import sqlalchemy as sa

from advisor.models.analysis import Analysis, Event, FinalStatus
from advisor.models.run import Request
from advisor.store.database import insert
from advisor.store.schema import analyses, artifacts


class Store:
    """Every write is idempotent, since an activity may run twice."""

    def __init__(self, engine: sa.Engine) -> None:
        self.engine = engine

    def create(self, request: Request) -> None:
        row = insert(self.engine, analyses).values(
            id=request.id,
            created_at=datetime.now(UTC),
            status="queued",
            request=request.model_dump(mode="json"),
            analysis=request.queued().model_dump(mode="json"),
            events=[],
        )
        with self.engine.begin() as connection:
            connection.execute(row.on_conflict_do_nothing())

    def close(self, analysis: Analysis, events: list[Event]) -> None:
        """Record how an analysis ended. The first ending stands."""
        still_open = analyses.c.status.not_in(get_args(FinalStatus))
        update = (
            analyses.update()
            .where(analyses.c.id == analysis.id, still_open)
            .values(
                status=analysis.status,
                analysis=analysis.model_dump(mode="json"),
                events=[event.model_dump(mode="json") for event in events],
            )
        )
        with self.engine.begin() as connection:
            connection.execute(update)

    def fail(self, analysis_id: str, reason: str) -> None:
        """Close an analysis whose workflow could not."""
        if analysis := self.analysis(analysis_id):
            analysis.status, analysis.reason = "failed", reason
            last = Event(phase="complete", data={"status": "failed", "score": None})
            self.close(analysis, [last])

    def analysis(self, analysis_id: str) -> Analysis | None:
        with self.engine.connect() as connection:
            found = connection.scalar(
                sa.select(analyses.c.analysis).where(analyses.c.id == analysis_id)
            )
        return Analysis.model_validate(found) if found else None

    def events(self, analysis_id: str) -> list[Event]:
        with self.engine.connect() as connection:
            found = connection.scalar(
                sa.select(analyses.c.events).where(analyses.c.id == analysis_id)
            )
        return [Event.model_validate(event) for event in found or []]

    def keep(self, contents: list[bytes]) -> None:
        rows = [{"id": artifact_id(content), "content": content} for content in contents]
        if rows:
            with self.engine.begin() as connection:
                connection.execute(insert(self.engine, artifacts).on_conflict_do_nothing(), rows)

    def artifact(self, id: str) -> bytes:
        with self.engine.connect() as connection:
            query = sa.select(artifacts.c.content).where(artifacts.c.id == id)
            return bytes(connection.execute(query).scalar_one())


def artifact_id(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
