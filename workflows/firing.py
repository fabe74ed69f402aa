import asyncio
from contextlib import suppress
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy, SearchAttributeKey
from temporalio.exceptions import ActivityError, CancelledError, ChildWorkflowError, TerminatedError

from activities.schedules import ScheduleActivities
from advisor.domain.analysis import FinalStatus
from advisor.domain.schedule import (
    Delivery,
    Dispatch,
    Firing,
    Reading,
    RunRecord,
    ScheduleRun,
    Silence,
    Slot,
)
from workflows.analysis import AnalysisWorkflow
from workflows.client import as_summary
from workflows.failures import explain
from workflows.policies import STORE, TOOL, Policy, is_current

# A morning's report still comes if the machine is switched on that day.
LATE_LIMIT = timedelta(hours=12)
FIRST_WAIT, LONGEST_WAIT = 1, 120
SCHEDULED_AT = SearchAttributeKey.for_datetime("TemporalScheduledStartTime")


@workflow.defn(name="ScheduleFiring", failure_exception_types=[Exception])
class FiringWorkflow:
    """Read the schedule, check its condition, run the analysis as a child, and notify.

    Temporal cancels a firing when the next one is due. One that no worker has taken gives way;
    one that has begun goes on to its end.
    """

    @workflow.run
    async def run(self, schedule_id: str) -> ScheduleRun:
        if workflow.cancellation_reason() is not None:
            raise asyncio.CancelledError
        firing = asyncio.create_task(self._fire(schedule_id))
        while not firing.done():
            with suppress(asyncio.CancelledError):
                await asyncio.shield(firing)
        return firing.result()

    async def _fire(self, schedule_id: str) -> ScheduleRun:
        info = workflow.info()
        slot = Slot(
            schedule_id=schedule_id,
            scheduled_at=info.typed_search_attributes.get(SCHEDULED_AT) or info.workflow_start_time,
            analysis_id=f"an_{workflow.uuid4().hex[-20:]}",
        )
        firing = await STORE.execute(ScheduleActivities.prepare_firing, slot, "Ler o agendamento")
        if silence := await self._reason_for_silence(firing):
            run = ScheduleRun(scheduled_at=slot.scheduled_at, outcome=silence)
        elif is_current() and not await self._found_room(firing):
            run = ScheduleRun(scheduled_at=slot.scheduled_at, outcome="missed")
        else:
            run = ScheduleRun(
                scheduled_at=slot.scheduled_at, outcome="running", analysis_id=slot.analysis_id
            )
            run.outcome = await self._analyse(firing, run)
            notices = [Dispatch(firing=firing, channel=c) for c in firing.definition.channels]
            run.deliveries = await self._send(notices, firing.delivery_attempts)
        owed = await self._record(firing, run, "Guardar o resultado")
        # Once each, since the next firing tries again and must not be held up.
        await self._send(
            [each for each in owed if each.firing.slot.analysis_id != run.analysis_id], 1
        )
        return run

    async def _reason_for_silence(self, firing: Firing) -> Silence | None:
        scheduled_at = firing.slot.scheduled_at
        if workflow.now() - scheduled_at > LATE_LIMIT:
            return "missed"
        if not firing.definition.condition:
            return None
        try:
            reading = await TOOL.execute(
                ScheduleActivities.check_condition, firing, "Conferir a condição"
            )
        except ActivityError as error:
            text = explain(error, unforeseen="A condição não pôde ser conferida: {}.")
            reading = Reading(met=None, text=text, checked_at=scheduled_at)
        firing.reading = reading
        workflow.set_current_details(as_summary(reading.text))
        # Apart from the check, so that a retry stores the same reading.
        if await STORE.execute(
            ScheduleActivities.record_reading, firing, "Comparar com a leitura anterior"
        ):
            return None
        return "no_data" if reading.met is None else "still_met" if reading.met else "not_met"

    async def _found_room(self, firing: Firing) -> bool:
        """Waits for a place under MAX_RUNS_IN_FLIGHT, for as long as the firing is of use."""
        wait = FIRST_WAIT
        while not await STORE.execute(
            ScheduleActivities.admit_firing, firing.request, "Pedir lugar para a análise"
        ):
            if workflow.now() - firing.slot.scheduled_at > LATE_LIMIT:
                return False
            await workflow.sleep(wait)
            wait = min(2 * wait, LONGEST_WAIT)
        return True

    async def _analyse(self, firing: Firing, run: ScheduleRun) -> FinalStatus:
        analysis = await workflow.start_child_workflow(
            AnalysisWorkflow.run,
            firing.request,
            id=firing.request.id,
            static_summary=as_summary(firing.request.question),
            parent_close_policy=workflow.ParentClosePolicy.ABANDON,
        )
        await self._record(firing, run, "Registrar a análise")
        try:
            return (await analysis).status
        except ChildWorkflowError as error:
            was_stopped = isinstance(error.cause, CancelledError | TerminatedError)
            return "cancelled" if was_stopped else "failed"

    async def _send(self, notices: list[Dispatch], attempts: int) -> list[Delivery]:
        return await asyncio.gather(*(self._notify(notice, attempts) for notice in notices))

    async def _notify(self, dispatch: Dispatch, attempts: int) -> Delivery:
        retries = RetryPolicy(
            backoff_coefficient=4, maximum_interval=timedelta(minutes=5), maximum_attempts=attempts
        )
        channel = dispatch.channel
        try:
            await Policy(retries, per_attempt=timedelta(minutes=2)).execute(
                ScheduleActivities.notify, dispatch, f"Avisar {as_summary(channel)}"
            )
        except ActivityError as error:
            return Delivery(channel=channel, error=explain(error, "O envio falhou: {}."))
        return Delivery(channel=channel)

    async def _record(self, firing: Firing, run: ScheduleRun, summary: str) -> list[Dispatch]:
        record = RunRecord(firing=firing, run=run)
        return await STORE.execute(ScheduleActivities.record_run, record, summary) or []
