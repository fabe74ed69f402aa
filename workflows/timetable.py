"""The Temporal Schedules of one task queue."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from temporalio.client import (
    Client,
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    ScheduleCalendarSpec,
    ScheduleHandle,
    ScheduleIntervalSpec,
    ScheduleOverlapPolicy,
    SchedulePolicy,
    ScheduleRange,
    ScheduleSpec,
    ScheduleState,
    ScheduleUpdate,
    ScheduleUpdateInput,
)
from temporalio.service import RPCError, RPCStatusCode

from advisor.domain.schedule import Definition
from advisor.errors import BadInputError, ConflictError
from advisor.schedules.cron import business_dates, read_cron
from workflows.client import RPC_TIMEOUT, as_summary, if_present
from workflows.firing import LATE_LIMIT, FiringWorkflow
from workflows.news import NewsRefreshWorkflow

NEWS = "news"
ABSENT = "O Temporal não tem mais este agendamento. Retome-o para recriá-lo."


class State(NamedTuple):
    paused: bool
    next_times: list[datetime]
    is_firing: bool


class Timetable:
    def __init__(self, client: Client, task_queue: str) -> None:
        self._client, self._task_queue = client, task_queue

    def handle(self, id: str) -> ScheduleHandle:
        # Homes that share a server differ in their queues.
        return self._client.get_schedule_handle(f"{self._task_queue}:{id}")

    async def put(self, id: str, definition: Definition, *, paused: bool = False) -> None:
        """One that exists stays paused or running, as it was."""
        cron = read_cron(definition.cron)
        calendar = ScheduleCalendarSpec(
            minute=_ranges(cron.minutes),
            hour=_ranges(cron.hours),
            day_of_month=_ranges(cron.days),
            month=_ranges(cron.months),
            day_of_week=_ranges(cron.weekdays),
            comment=" ".join(definition.cron.split()),
        )
        calendars = [calendar]
        if definition.business_day:
            # Temporal knows no holidays, so it is given the dates themselves.
            dates = business_dates(definition.business_day, cron.months)
            calendars = [
                replace(
                    calendar, month=_ranges([m]), day_of_month=_ranges([d]), year=_ranges(years)
                )
                for (m, d), years in dates.items()
            ]
        action = ScheduleActionStartWorkflow(
            FiringWorkflow.run,
            id,
            id=self.handle(id).id,
            task_queue=self._task_queue,
            static_summary=as_summary(definition.name),
        )
        schedule = Schedule(
            action,
            ScheduleSpec(calendars, time_zone_name=definition.timezone),
            # Of the slots that pile up in an outage, this policy alone runs just the newest.
            SchedulePolicy(ScheduleOverlapPolicy.CANCEL_OTHER, catchup_window=LATE_LIMIT),
            # The Web UI shows the note and the calendar's comment on a schedule's page.
            ScheduleState(note=definition.name, paused=paused),
        )
        try:
            await self._put(id, schedule)
        except RPCError as error:
            if error.status == RPCStatusCode.INVALID_ARGUMENT:
                raise BadInputError(f"O Temporal recusou o agendamento: {error.message}") from error
            raise

    async def refresh_news_every(self, minutes: int) -> None:
        """0 is never. Any number of workers may say so at once."""
        if not minutes:
            return await self.remove(NEWS)
        every = timedelta(minutes=minutes)
        action = ScheduleActionStartWorkflow(
            NewsRefreshWorkflow.run,
            id=self.handle(NEWS).id,
            task_queue=self._task_queue,
            static_summary="Atualizar as notícias",
        )
        spec = ScheduleSpec(intervals=[ScheduleIntervalSpec(every)])
        policy = SchedulePolicy(ScheduleOverlapPolicy.SKIP, catchup_window=every)
        return await self._put(NEWS, Schedule(action, spec, policy), run_if_new=True)

    async def state(self, id: str) -> State | None:
        """None if Temporal has no such schedule."""
        with if_present():
            found = await self.handle(id).describe(rpc_timeout=RPC_TIMEOUT)
            # After an outage, Temporal goes on listing the times that it missed until one fires.
            times = [time for time in found.info.next_action_times if time > datetime.now(UTC)]
            return State(found.schedule.state.paused, times, bool(found.info.running_actions))
        return None

    async def pause(self, id: str, definition: Definition) -> None:
        with if_present():
            await self.handle(id).pause(note=definition.name, rpc_timeout=RPC_TIMEOUT)

    async def resume(self, id: str, definition: Definition) -> None:
        with if_present():
            return await self.handle(id).unpause(note=definition.name, rpc_timeout=RPC_TIMEOUT)
        return await self.put(id, definition)

    async def trigger(self, id: str) -> None:
        with if_present():
            return await self.handle(id).trigger(rpc_timeout=RPC_TIMEOUT)
        raise ConflictError(ABSENT)

    async def remove(self, id: str) -> None:
        with if_present():
            await self.handle(id).delete(rpc_timeout=RPC_TIMEOUT)

    async def _put(self, id: str, schedule: Schedule, *, run_if_new: bool = False) -> None:
        def updated(current: ScheduleUpdateInput) -> ScheduleUpdate:
            state = replace(schedule.state, paused=current.description.schedule.state.paused)
            return ScheduleUpdate(replace(schedule, state=state))

        handle = self.handle(id)
        try:
            await self._client.create_schedule(
                handle.id, schedule, trigger_immediately=run_if_new, rpc_timeout=RPC_TIMEOUT
            )
        except ScheduleAlreadyRunningError:
            await handle.update(updated, rpc_timeout=RPC_TIMEOUT)


def _ranges(values: list[int]) -> list[ScheduleRange]:
    """Runs of sorted values, which the Web UI shows better than each one alone."""
    starts = [value for value in values if value - 1 not in values]
    ends = [value for value in values if value + 1 not in values]
    return [ScheduleRange(start, end) for start, end in zip(starts, ends, strict=True)]
