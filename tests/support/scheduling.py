"""Schedules with a worker in this process, on quotes that a test sets."""

import asyncio
from datetime import timedelta

import pandas as pd

from advisor.settings import Settings, today
from advisor.store.imports import ImportedSeries, Imports
from advisor.wiring import open_services
from api.schedules import Schedules
from tests.support.serving import PATIENCE
from worker import build_activities, build_worker, service_activities
from workflows.timetable import Timetable


async def soon(look):
    """The first true value that the coroutine function `look` returns."""
    async with asyncio.timeout(PATIENCE):
        while not (found := await look()):
            await asyncio.sleep(0.05)
    return found


class Desk:
    def __init__(self, client, store, queue, **settings):
        self.client, self.queue = client, queue
        self.services = open_services(
            Settings(task_queue=queue, live_data=False, **settings), store
        )
        self.schedules = Schedules(client, self.services.settings, store, self.services.market)
        self.timetable = Timetable(client, queue)
        self.activities, _ = service_activities(self.services)

    def worker(self):
        return build_worker(
            self.client, self.queue, build_activities(self.services), [self.activities]
        )

    def quote(self, *closes, days_ago=0):
        """The source "mesa" gets these closes of the dollar, one a day."""
        days = pd.date_range(end=today() - timedelta(days_ago), periods=len(closes))
        series = ImportedSeries("mesa", "USD/BRL", "daily", pd.Series(closes, days, float), [])
        Imports(self.services.store.engine).save(series, replace=True)

    async def firings(self, id):
        """The workflows that Temporal has started, oldest first."""
        started = (await self.timetable.handle(id).describe()).info.recent_actions
        return [
            self.client.get_workflow_handle(
                each.action.workflow_id, run_id=each.action.first_execution_run_id
            )
            for each in started
        ]

    async def fire(self, id):
        """Trigger a schedule, and wait for the end of that firing."""
        known = {firing.run_id for firing in await self.firings(id)}
        await self.schedules.trigger(id)

        async def new():
            return [firing for firing in await self.firings(id) if firing.run_id not in known]

        [firing] = await soon(new)
        await asyncio.wait_for(firing.result(), PATIENCE)
        return firing
