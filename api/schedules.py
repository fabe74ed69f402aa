"""Schedules as clients see them: the store holds what each asks, and Temporal its clock."""

import asyncio
from typing import Any, cast
from zoneinfo import ZoneInfo

from temporalio.client import Client

from advisor.domain.analysis import FinalStatus
from advisor.domain.schedule import Definition, Delivery, Schedule, StoredSchedule
from advisor.domain.text import visible
from advisor.errors import BadInputError
from advisor.market.market import Market
from advisor.schedules.conditions import in_words, known_asset
from advisor.schedules.cron import BOTH_DAYS, check_calendar, read_cron
from advisor.schedules.doubts import doubts
from advisor.settings import Settings
from advisor.store.books import Books
from advisor.store.records import Store
from advisor.store.schedules import ScheduleTables
from workflows.client import check_health
from workflows.timetable import ABSENT, State, Timetable

NEXT_RUNS = 5
INTERRUPTED = "O disparo foi encerrado no Temporal antes do envio."
_IN_TEMPORAL = {"name", "cron", "timezone", "business_day"}


class Schedules:
    def __init__(self, client: Client, settings: Settings, store: Store, market: Market) -> None:
        self._settings, self._market = settings, market
        self._client, self._store = client, store
        self._tables = ScheduleTables(store.engine)
        self._timetable = Timetable(client, settings.task_queue)

    async def create(self, definition: Definition) -> Schedule:
        await asyncio.to_thread(self._vet, definition, set(Definition.model_fields))
        await check_health(self._client)
        stored = await asyncio.to_thread(self._tables.add, definition, self._settings.max_schedules)
        try:
            await self._timetable.put(stored.id, definition)
        except Exception:
            await asyncio.to_thread(self._tables.remove, stored.id)
            raise
        return await self._shown(stored)

    def notes_on(self, draft: Definition, id: str | None = None) -> list[str]:
        """Raises what creating it, or editing `id` into it, would refuse."""
        old = dict(self._tables.definition(id)[0]) if id else {}
        self._vet(draft, {field for field, value in draft if value != old.get(field)})
        return self._notes(draft)

    async def read(self, id: str) -> Schedule:
        return await self._shown(await self._stored(id))

    async def newest(self, limit: int | None = None, after: str | None = None) -> list[Schedule]:
        found = await asyncio.to_thread(self._tables.newest, limit, after)
        if found:
            await check_health(self._client)
        return await asyncio.gather(*map(self._shown, found))

    async def edit(self, id: str, changes: dict[str, Any]) -> Schedule:
        old, _ = await asyncio.to_thread(self._tables.definition, id)
        new = Definition.model_validate(old.model_dump() | changes)
        changed = {field for field in changes if getattr(new, field) != getattr(old, field)}
        await asyncio.to_thread(self._vet, new, changed)
        await check_health(self._client)
        if changed & _IN_TEMPORAL:
            await self._timetable.put(id, new, paused=True)
        await asyncio.to_thread(self._tables.edit, id, new.model_dump(mode="json", include=changed))
        return await self.read(id)

    async def pause(self, id: str) -> Schedule:
        stored = await self._stored(id)
        await self._timetable.pause(id, stored)
        return await self._shown(stored)

    async def resume(self, id: str) -> Schedule:
        stored = await self._stored(id)
        await self._timetable.resume(id, stored)
        return await self._shown(stored)

    async def trigger(self, id: str) -> Schedule:
        stored = await self._stored(id)
        await self._timetable.trigger(id)
        return await self._shown(stored)

    async def remove(self, id: str) -> None:
        # First, since after a restore Temporal may have one that the database lacks.
        if id.startswith("sc_"):
            await check_health(self._client)
            await self._timetable.remove(id)
        await self._stored(id)
        await asyncio.to_thread(self._tables.remove, id)

    def _vet(self, definition: Definition, changed: set[str]) -> None:
        """Refuse what cannot work, and spell the rest one way."""
        definition.question = self._settings.request(definition.question).question
        definition.name = visible(definition.name).strip() or definition.question[:60]
        definition.channels = list(dict.fromkeys(definition.channels))
        check_calendar(definition.cron, definition.timezone, definition.business_day)
        if definition.condition:
            definition.condition.asset = known_asset(definition.condition.asset)
        # A source or a channel that has since gone must not stand in the way of another edit.
        if "source" in changed and definition.source:
            self._market.check_source(definition.source)
        if "book" in changed and definition.book:
            Books(self._store.engine).check(definition.book)
        known = self._settings.notify_channels
        if "channels" in changed and not set(definition.channels) <= set(known):
            # What was sent is not repeated: it may be a URL.
            choices = f"Há: {', '.join(known)}" if known else "Não há nenhum em NOTIFY_CHANNELS"
            raise BadInputError(f"Canal desconhecido. {choices}.")

    async def _stored(self, id: str) -> StoredSchedule:
        stored = await asyncio.to_thread(self._tables.get, id)
        await check_health(self._client)
        return stored

    def _settled(self, id: str) -> StoredSchedule:
        """A terminated firing records no ending, but its analysis goes on to one."""
        stored = self._tables.get(id)
        for run in (stored.last_run, stored.last_analysis):
            if not (run and run.outcome == "running" and run.analysis_id):
                continue
            analysis = self._store.analysis(run.analysis_id)
            if analysis and analysis.has_ended:
                run.outcome = cast(FinalStatus, analysis.status)
                for channel in stored.channels:
                    was_sent = self._tables.was_delivered(analysis.id, channel)
                    error = None if was_sent else INTERRUPTED
                    run.deliveries.append(Delivery(channel=channel, error=error))
        return stored

    def _standing(self, stored: StoredSchedule) -> tuple[list[str], list[str]]:
        """Its notes and the channels that it owes. A late delivery clears the failure before it."""
        for run in filter(None, (stored.last_run, stored.last_analysis)):
            for sent in run.deliveries:
                if sent.error and self._tables.was_delivered(run.analysis_id or "", sent.channel):
                    sent.error = None
        return self._notes(stored), sorted({each.channel for each in self._tables.owed(stored.id)})

    def _notes(self, definition: Definition) -> list[str]:
        request = self._settings.request(
            definition.question, source=definition.source, book=definition.book
        )
        found = doubts(request, self._store, self._market)
        return found + [BOTH_DAYS] * read_cron(definition.cron).limits_both_days

    async def _shown(self, stored: StoredSchedule) -> Schedule:
        state = await self._timetable.state(stored.id)
        paused, times, is_firing = state or State(True, [], False)
        if stored.last_analysis and stored.last_analysis.outcome == "running" and not is_firing:
            stored = await asyncio.to_thread(self._settled, stored.id)
        notes, undelivered = await asyncio.to_thread(self._standing, stored)
        zone = ZoneInfo(stored.timezone)
        return Schedule(
            **dict(stored),
            paused=paused,
            next_runs=[] if paused else [time.astimezone(zone) for time in times[:NEXT_RUNS]],
            condition_text=in_words(stored.condition) if stored.condition else None,
            notes=notes + [ABSENT] * (not state),
            is_firing=is_firing,
            undelivered=undelivered,
        )
