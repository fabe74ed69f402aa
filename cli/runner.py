"""Runs analyses on a worker of this process's own."""

import asyncio
import signal
import uuid
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from temporalio.client import Client
from temporalio.service import RPCError

from advisor.domain.analysis import Analysis, Event
from advisor.domain.run import Request
from advisor.home import check_room
from advisor.locks import is_held, locked
from advisor.store.records import Store
from advisor.wiring import Services
from api.runs import Runs
from cli.temporal_client import temporal_client
from worker import build_activities, build_worker

CHECK_SECONDS = 5
PATIENCE = timedelta(seconds=20)
ABANDONED = "O comando que conduzia a análise foi interrompido."


@dataclass
class Runner:
    client: Client
    runs: Runs
    home: Path
    web_ui: str | None

    async def analyse(
        self, request: Request, on_event: Callable[[Event], None] = lambda _: None
    ) -> Analysis:
        claim = _claims(self.home) / request.id
        with locked(claim):
            await self.runs.start(request)
            following = asyncio.create_task(self._follow(request.id, on_event))
            try:
                while not (await asyncio.wait([following], timeout=CHECK_SECONDS))[0]:
                    # A service waits out a full disk or an outage; a command says so and ends.
                    check_room(self.home)
                    await self.client.service_client.check_health(retry=True, timeout=PATIENCE)
                await following
            finally:
                following.cancel()
            claim.unlink()
        return await self.runs.stored(request.id)

    async def _follow(self, analysis_id: str, on_event: Callable[[Event], None]) -> None:
        async for _, event in self.runs.events(analysis_id):
            on_event(event)


@asynccontextmanager
async def open_runner(services: Services) -> AsyncIterator[Runner]:
    activities, settings, store = build_activities(services), services.settings, services.store
    # A queue of its own, since another worker on this home may have other settings.
    task_queue = f"ask-{uuid.uuid4().hex}"
    async with (
        temporal_client(settings) as (client, web_ui),
        build_worker(client, task_queue, activities),
    ):
        await close_abandoned_runs(client, settings.advisor_home, store)
        runs = Runs(client, settings, store, services.market, task_queue)
        yield Runner(client, runs, settings.advisor_home, web_ui)


async def close_abandoned_runs(client: Client, home: Path, store: Store) -> None:
    """No worker will ever poll a dead command's queue, so its runs end as failed."""
    for claim in _claims(home).glob("*"):
        # A claim with no record yet is being taken this instant.
        if await asyncio.to_thread(store.analysis, claim.name) and not is_held(claim):
            await asyncio.to_thread(store.abort, claim.name, ABANDONED)
            with suppress(RPCError):
                await client.get_workflow_handle(claim.name).terminate(reason=ABANDONED)
            claim.unlink(missing_ok=True)


def _claims(home: Path) -> Path:
    """Holds a locked file for each run in flight. An unlocked one marks an abandoned run."""
    return home / "run" / "asks"


@asynccontextmanager
async def on_interrupt(cancel: Callable[[], Coroutine[None, None, None]]) -> AsyncIterator[None]:
    """The first Ctrl-C or SIGTERM cancels the run, which then ends in order."""
    loop = asyncio.get_running_loop()
    sent: list[asyncio.Task[None]] = []

    def release() -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.remove_signal_handler(number)

    def interrupt() -> None:
        release()
        sent.append(loop.create_task(cancel()))

    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, interrupt)
    try:
        yield
    finally:
        release()
        await asyncio.gather(*sent, return_exceptions=True)
