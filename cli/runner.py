"""Runs analyses on a worker of this process's own."""

import asyncio
import signal
import uuid
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from temporalio.client import Client
from temporalio.service import RPCError

from advisor.locks import is_held, locked
from advisor.models.analysis import Analysis, Event
from advisor.models.run import Request
from advisor.store.records import Store
from advisor.tools.toolbox import Toolbox
from cli.temporal_server import temporal_client
from worker import build_activities, build_worker
from workflows import client as workflows
from workflows.analysis import AnalysisWorkflow

ABANDONED = "O comando que conduzia a análise foi interrompido."


@dataclass
class Runner:
    client: Client
    store: Store
    task_queue: str
    claims: Path
    """Holds a locked file for each run in flight. An unlocked one marks an abandoned run."""
    web_ui: str | None

    async def analyse(self, request: Request, on_event: Callable[[Event], None]) -> Analysis:
        claim = self.claims / request.id
        with locked(claim):
            self.store.create(request)
            handle = await workflows.start(self.client, request, self.task_queue)
            async with _on_interrupt(lambda: handle.signal(AnalysisWorkflow.cancel)):
                async for event in workflows.follow(handle):
                    on_event(event)
            # Changes nothing if the workflow stored its own ending.
            self.store.fail(request.id, "A execução terminou no Temporal sem guardar um resultado.")
            claim.unlink()
        analysis = self.store.analysis(request.id)
        assert analysis
        return analysis

    async def close_abandoned_runs(self) -> None:
        """No worker will ever poll a dead command's queue, so its runs end as failed."""
        for claim in self.claims.glob("*"):
            # A claim with no record yet is being taken this instant.
            if self.store.analysis(claim.name) and not is_held(claim):
                self.store.fail(claim.name, ABANDONED)
                with suppress(RPCError):
                    await self.client.get_workflow_handle(claim.name).terminate(reason=ABANDONED)
                claim.unlink(missing_ok=True)


@asynccontextmanager
async def open_runner(toolbox: Toolbox) -> AsyncIterator[Runner]:
    settings, store = toolbox.settings, toolbox.store
    activities = build_activities(toolbox)
    # A queue of its own, since another worker on this home may have other settings.
    task_queue = f"ask-{uuid.uuid4().hex}"
    async with (
        temporal_client(settings) as (client, web_ui),
        build_worker(client, task_queue, activities),
    ):
        runner = Runner(client, store, task_queue, settings.advisor_home / "run" / "asks", web_ui)
        await runner.close_abandoned_runs()
        yield runner


@asynccontextmanager
async def _on_interrupt(cancel: Callable[[], Coroutine[None, None, None]]) -> AsyncIterator[None]:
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
