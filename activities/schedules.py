import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from temporalio import activity

from activities.heartbeats import in_thread
from advisor.domain.run import Request
from advisor.domain.schedule import Dispatch, Firing, Reading, RunRecord, Slot
from advisor.errors import BusyError
from advisor.executor import Executor
from advisor.news.newsroom import Newsroom
from advisor.schedules import channels, conditions
from advisor.schedules.notices import notice_of
from advisor.settings import SAO_PAULO, Settings, today
from advisor.store.records import Store
from advisor.store.schedules import ScheduleTables

THREADS = 16

logger = logging.getLogger(__name__)


class ScheduleActivities:
    def __init__(
        self, settings: Settings, store: Store, newsroom: Newsroom, executor: Executor
    ) -> None:
        self._settings, self._store, self._tables = settings, store, ScheduleTables(store.engine)
        self._newsroom, self._executor = newsroom, executor
        # A silent channel or feed must not take the threads that store analyses.
        self._threads = ThreadPoolExecutor(THREADS, thread_name_prefix="schedule")

    @activity.defn
    async def prepare_firing(self, slot: Slot) -> Firing:
        definition, revision = await in_thread(
            self._threads, self._tables.definition, slot.schedule_id
        )
        # The product's days are São Paulo's, and Temporal's clock may be a little ahead of ours.
        as_of = min(slot.scheduled_at.astimezone(SAO_PAULO).date(), today())
        request = self._settings.request(
            definition.question, as_of, definition.source, book=definition.book
        )
        ids = {"id": slot.analysis_id, "schedule_id": slot.schedule_id}
        return Firing(
            slot=slot,
            definition=definition,
            revision=revision,
            request=request.model_copy(update=ids),
            delivery_attempts=self._settings.notify_attempts,
        )

    @activity.defn
    async def check_condition(self, firing: Firing) -> Reading:
        given = (firing.definition.condition, firing.request, firing.slot.scheduled_at)
        return await in_thread(self._threads, conditions.check, *given, self._executor)

    @activity.defn
    async def record_reading(self, firing: Firing) -> bool:
        return await in_thread(self._threads, self._tables.record_reading, firing)

    @activity.defn
    async def admit_firing(self, request: Request) -> bool:
        """Whether its analysis found room among the runs in flight."""

        def admit() -> bool:
            with suppress(BusyError):
                self._store.create(request, self._settings.max_runs_in_flight)
                return True
            return False

        return await in_thread(self._threads, admit)

    @activity.defn
    async def record_run(self, record: RunRecord) -> list[Dispatch] | None:
        """Gives the notices that the schedule still owes. Release 0.1.0 gave None."""
        id = record.firing.slot.schedule_id
        # Not at its end, when the analysis may have been deleted.
        if record.run.outcome == "running":
            await in_thread(self._threads, self._store.create, record.firing.request)
        await in_thread(self._threads, self._tables.record_run, id, record.run)
        return await in_thread(self._threads, self._tables.owed, id)

    @activity.defn
    async def notify(self, dispatch: Dispatch) -> None:
        await in_thread(self._threads, self._notify, dispatch.firing, dispatch.channel)

    def _notify(self, firing: Firing, channel: str) -> None:
        analysis_id = firing.request.id
        if self._tables.was_delivered(analysis_id, channel):
            return
        notice = notice_of(firing, self._store.analysis(analysis_id), self._settings.public_url)
        channels.send(notice, channel, self._settings.notify_channels)
        self._tables.note_delivered(analysis_id, channel)

    @activity.defn
    async def refresh_news(self, _: None = None) -> str:
        report = await in_thread(self._threads, self._newsroom.refresh)
        for problem in report.problems:
            logger.warning("%s", problem)
        self._newsroom.embed_in_background()
        return " ".join([f"Notícias novas: {report.new}.", *report.problems])
