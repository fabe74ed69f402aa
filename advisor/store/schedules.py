"""What each schedule asks, and what came of it. Every write of a firing is idempotent."""

import uuid
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from advisor.domain.schedule import Definition, Dispatch, Firing, ScheduleRun, StoredSchedule
from advisor.errors import BusyError, NotFoundError
from advisor.store.schema import deliveries, owed_notices, schedules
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
        """A new condition or source arms the alert again, and voids the notices of the old one."""
        update = schedules.update().where(schedules.c.id == id)
        with self.engine.begin() as connection:
            # An update that changes nothing locks the row on either database.
            lock = update.values(revision=schedules.c.revision).returning(schedules.c.definition)
            old = connection.scalar(lock) or {}
            new = old | changes
            if any(old.get(field) != new.get(field) for field in _WATCHED):
                revision = schedules.c.revision + 1
                update = update.values(revision=revision, met_by=None, condition_state=None)
                connection.execute(owed_notices.delete().filter_by(schedule_id=id))
            connection.execute(update.values(definition=new))

    def using(self, field: str, *names: str) -> list[str]:
        """The names of the schedules whose source, or book, is one of these."""
        wanted = {name.lower() for name in names}
        return [s.name for s in self.newest(None) if (getattr(s, field) or "").lower() in wanted]

    def remove(self, id: str) -> None:
        self._run(
            schedules.delete().where(schedules.c.id == id),
            owed_notices.delete().filter_by(schedule_id=id),
        )

    def record_reading(self, firing: Firing) -> bool:
        """Whether this is the firing that found the condition turned true.

        Each channel is owed that news, and is told once of a run of checks with no data.
        """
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
        with self.engine.begin() as connection:
            if not (row := connection.execute(update.returning(column.met_by)).first()):
                return False
            has_turned = bool(reading.met and row.met_by == slot.analysis_id)
            if reading.met is not None:
                connection.execute(_notices(slot.schedule_id, is_met=False))
            if has_turned:
                connection.execute(_notices(slot.schedule_id, is_met=True))
            if has_turned or reading.met is None:
                _owe(connection, firing)
        return has_turned

    def owed(self, id: str) -> list[Dispatch]:
        """To the channels that the schedule still has."""
        rows = self._run(
            sa.select(owed_notices, schedules.c.definition)
            .join(schedules, schedules.c.id == owed_notices.c.schedule_id)
            .where(schedules.c.id == id, ~owed_notices.c.is_sent)
        )
        return [
            Dispatch(firing=row.firing, channel=row.channel)
            for row in rows
            if row.channel in row.definition["channels"]
        ]

    def record_run(self, id: str, run: ScheduleRun) -> None:
        columns = ("last_run", "last_analysis") if run.analysis_id else ("last_run",)
        values = dict.fromkeys(columns, run.model_dump(mode="json"))
        self._run(schedules.update().where(schedules.c.id == id).values(values))

    def was_delivered(self, analysis_id: str, channel: str) -> bool:
        query = deliveries.select().filter_by(analysis_id=analysis_id, channel=channel)
        return bool(self._run(query))

    def note_delivered(self, analysis_id: str, channel: str) -> None:
        row = insert(self.engine, deliveries).values(analysis_id=analysis_id, channel=channel)
        paid = owed_notices.update().filter_by(analysis_id=analysis_id, channel=channel)
        self._run(row.on_conflict_do_nothing(), paid.values(is_sent=True))

    def _row(self, id: str) -> Any:
        if not (rows := self._run(schedules.select().where(schedules.c.id == id))):
            raise NotFoundError(f"Não existe o agendamento {id}.")
        return rows[0]


def _notices(schedule_id: str, *, is_met: bool) -> sa.Delete:
    return owed_notices.delete().filter_by(schedule_id=schedule_id, is_met=is_met)


def _owe(connection: sa.Connection, firing: Firing) -> None:
    slot, is_met = firing.slot, bool(firing.reading and firing.reading.met)
    notice = {"analysis_id": slot.analysis_id, "firing": firing.model_dump(mode="json")}
    for channel in firing.definition.channels:
        key = {"schedule_id": slot.schedule_id, "channel": channel, "is_met": is_met}
        row = insert(connection.engine, owed_notices).values(**key, **notice, is_sent=False)
        connection.execute(row.on_conflict_do_nothing())


def _schedule(row: sa.Row[Any]) -> StoredSchedule:
    return StoredSchedule(
        **row.definition,
        id=row.id,
        created_at=row.created_at,
        condition_state=row.condition_state,
        last_run=row.last_run,
        last_analysis=row.last_analysis,
    )
