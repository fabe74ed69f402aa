"""What each schedule asks, and what came of it. Every write of a firing is idempotent."""

import uuid
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from advisor.domain.schedule import Definition, Firing, ScheduleRun, StoredSchedule
from advisor.errors import BusyError, NotFoundError
from advisor.store.schema import deliveries, schedules
from advisor.store.tables import Tables, insert

_WATCHED = ("condition", "source")


class ScheduleTables(Tables):
    def add(self, definition: Definition, limit: int) -> StoredSchedule:
        now = datetime.now(UTC)
        # Ids sort by age, so a page's cursor outlives its schedule.
        id = f"sc_{int(now.timestamp() * 1000):011x}{uuid.uuid4().hex[:9]}"
        values = {"definition": definition.model_dump(mode="json"), "revision": 0}
        self._run(schedules.insert().values(id=id, created_at=now, **values))
        # Counted after the commit, so that two callers cannot both take the last place.
        if self._value(sa.select(sa.func.count(schedules.c.id))) > limit:
            self.remove(id)
            raise BusyError(f"O limite é de {limit} agendamentos (MAX_SCHEDULES). Remova algum.")
        return self.get(id)

    def get(self, id: str) -> StoredSchedule:
        return _schedule(self._row(id))

    def definition(self, id: str) -> tuple[Definition, int]:
        """With its revision."""
        row = self._row(id)
        return Definition.model_validate(row.definition), row.revision

    def newest(self, limit: int | None, after: str | None = None) -> list[StoredSchedule]:
        query = schedules.select().order_by(schedules.c.id.desc()).limit(limit)
        rows = self._run(query.where(schedules.c.id < after) if after else query)
        return [_schedule(row) for row in rows]

    def edit(self, id: str, changes: dict[str, Any]) -> None:
        """A new condition or source arms the alert again."""
        update = schedules.update().where(schedules.c.id == id)
        with self.engine.begin() as connection:
            # An update that changes nothing locks the row on either database.
            lock = update.values(revision=schedules.c.revision).returning(schedules.c.definition)
            old = connection.scalar(lock) or {}
            new = old | changes
            if any(old.get(field) != new.get(field) for field in _WATCHED):
                revision = schedules.c.revision + 1
                update = update.values(revision=revision, met_by=None, condition_state=None)
            connection.execute(update.values(definition=new))

    def remove(self, id: str) -> None:
        self._run(schedules.delete().where(schedules.c.id == id))

    def record_reading(self, firing: Firing) -> bool:
        """Whether this is the firing that found the condition turned true."""
        reading, slot, column = firing.reading, firing.slot, schedules.c
        assert reading
        met_by = {
            True: sa.func.coalesce(column.met_by, slot.analysis_id),
            False: sa.null(),
            None: column.met_by,
        }[reading.met]
        update = (
            schedules.update()
            .where(column.id == slot.schedule_id, column.revision == firing.revision)
            .values(met_by=met_by, condition_state=reading.model_dump(mode="json"))
        )
        return bool(self._value(update.returning(column.met_by)) == slot.analysis_id)

    def record_run(self, id: str, run: ScheduleRun) -> None:
        columns = ("last_run", "last_analysis") if run.analysis_id else ("last_run",)
        values = dict.fromkeys(columns, run.model_dump(mode="json"))
        self._run(schedules.update().where(schedules.c.id == id).values(values))

    def was_delivered(self, analysis_id: str, channel: str) -> bool:
        query = deliveries.select().filter_by(analysis_id=analysis_id, channel=channel)
        return bool(self._run(query))

    def note_delivered(self, analysis_id: str, channel: str) -> None:
        row = insert(self.engine, deliveries).values(analysis_id=analysis_id, channel=channel)
        self._run(row.on_conflict_do_nothing())

    def _row(self, id: str) -> Any:
        if not (rows := self._run(schedules.select().where(schedules.c.id == id))):
            raise NotFoundError(f"Não existe o agendamento {id}.")
        return rows[0]


def _schedule(row: sa.Row[Any]) -> StoredSchedule:
    return StoredSchedule(
        **row.definition,
        id=row.id,
        created_at=row.created_at,
        condition_state=row.condition_state,
        last_run=row.last_run,
        last_analysis=row.last_analysis,
    )
