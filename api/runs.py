"""Analyses as clients see them: Temporal holds those in flight, and the store those that ended."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Literal

from temporalio.client import Client, WorkflowExecutionStatus, WorkflowQueryFailedError
from temporalio.service import RPCError

from activities.waking import wake_next
from advisor.domain.analysis import Analysis, Event, FinalStatus
from advisor.domain.run import BUILTIN, MAX_FEEDBACK_MESSAGES, Request
from advisor.domain.text import visible
from advisor.errors import BadInputError, ConflictError, NotFoundError
from advisor.market.market import Market
from advisor.settings import Settings
from advisor.store.books import Books
from advisor.store.pruning import Pruning
from advisor.store.records import Store
from api.admission import LOST, START_GRACE
from api.relay import Relay
from workflows import client as workflows
from workflows.analysis import AnalysisWorkflow

logger = logging.getLogger(__name__)

Signal = Literal["pause", "resume", "cancel", "feedback"]
RECOVERY_LIMIT = timedelta(hours=1)
# A run closed from outside loses its events, so its ending is numbered past any that were seen.
ABRUPT_END = 1_000_000
LIVE_TIMEOUT = timedelta(seconds=1)
TERMINATED = "A execução foi encerrada no Temporal."


class Runs:
    def __init__(
        self, client: Client, settings: Settings, store: Store, market: Market, task_queue: str
    ) -> None:
        self._client, self._task_queue = client, task_queue
        self._settings, self._store, self._market = settings, store, market
        self._relay = Relay(self._upstream)

    async def start(self, request: Request) -> Analysis:
        """A request whose id is known starts nothing new."""
        is_new, analysis = await asyncio.to_thread(self._record, request)
        if analysis.has_ended:
            return analysis
        try:
            await workflows.start(self._client, request, self._task_queue, is_new=is_new)
        except RPCError:
            if is_new:
                await asyncio.to_thread(self._store.discard, request.id)
            raise
        if not is_new:
            # The caller who stored it may have failed to start it, and taken it back.
            await asyncio.to_thread(self._store.create, request)
        logger.info("Analysis %s accepted", request.id)
        return analysis

    def _record(self, request: Request) -> tuple[bool, Analysis]:
        if request.source and not request.rerun:
            self._market.check_source(request.source)
        if request.book and not request.rerun:
            Books(self._store.engine).check(request.book)
        if created_at := self._store.create(request, self._settings.max_runs_in_flight):
            return True, request.queued().model_copy(update={"created_at": created_at})
        if (first := self._store.request(request.id)) and not first.asks_the_same_as(request):
            raise ConflictError("Essa Idempotency-Key já foi usada com outro pedido.")
        return False, self._store.existing(request.id)

    async def stored(self, analysis_id: str) -> Analysis:
        return await asyncio.to_thread(self._store.existing, analysis_id)

    async def current(self, analysis: Analysis, *, in_detail: bool = False) -> Analysis:
        """A stored analysis brought up to date: its status, and in detail what it has so far."""
        if analysis.has_ended:
            return analysis
        with suppress(RPCError, WorkflowQueryFailedError):
            analysis = await self._with_status(analysis)
            # Only a worker answers a query, and none has taken a queued run.
            if in_detail and not analysis.has_ended and analysis.status != "queued":
                progress = await self._handle(analysis.id).query(
                    AnalysisWorkflow.progress, ABRUPT_END, rpc_timeout=LIVE_TIMEOUT
                )
                if progress.analysis.has_ended:
                    return await self.stored(analysis.id)
                return progress.analysis.model_copy(update={"created_at": analysis.created_at})
        return analysis

    async def _with_status(self, analysis: Analysis) -> Analysis:
        """Asks Temporal, and closes the record of a run that it no longer runs."""
        run = await workflows.describe(self._client, analysis.id)
        if not run:
            await self._recover(analysis)
        elif run.status == WorkflowExecutionStatus.RUNNING:
            return analysis.model_copy(update={"status": await run.memo_value("status", "queued")})
        # These change nothing if the workflow stored its own ending.
        elif run.status == WorkflowExecutionStatus.TERMINATED:
            await self._abort(analysis, TERMINATED, "cancelled")
        else:
            await self._abort(analysis, LOST)
        return await self.stored(analysis.id)

    async def _recover(self, analysis: Analysis) -> None:
        """Temporal doesn't know it: a crash came between storing and starting, or it forgot."""
        assert analysis.created_at
        age = datetime.now(UTC) - analysis.created_at
        if age > RECOVERY_LIMIT:
            await self._abort(analysis, LOST)
        # A schedule's firing starts its own, when a worker gets to it.
        elif (
            age > START_GRACE
            and not analysis.schedule_id
            and (request := await asyncio.to_thread(self._store.request, analysis.id))
        ):
            await workflows.start(self._client, request, self._task_queue)

    async def _abort(self, analysis: Analysis, why: str, status: FinalStatus = "failed") -> None:
        await asyncio.to_thread(self._store.abort, analysis.id, why, status)
        if analysis.thread_id:
            await wake_next(self._client, self._store.threads, analysis.thread_id)

    async def remove(self, analysis_id: str) -> None:
        await self.current(await self.stored(analysis_id))
        for run_id in await asyncio.to_thread(Pruning(self._store.engine).remove, analysis_id):
            await workflows.forget(self._client, run_id)

    async def finished(self, analysis: Analysis) -> Analysis:
        """Waits for the end, through an outage of Temporal too."""
        while not analysis.has_ended:
            await workflows.wait_for_close(self._handle(analysis.id))
            analysis = await self.current(await self.stored(analysis.id))
        return analysis

    async def analyse(self, request: Request) -> Analysis:
        return await self.finished(await self.start(request))

    async def signal(self, analysis_id: str, name: Signal, *args: str) -> None:
        if not (await self.stored(analysis_id)).has_ended:
            handle = self._handle(analysis_id)
            with workflows.if_present():
                sending = handle.signal(name, args=args, rpc_timeout=workflows.RPC_TIMEOUT)
                return await workflows.unless_down(self._client, sending)
        raise ConflictError(f"A análise {analysis_id} já terminou.")

    async def send_feedback(self, analysis_id: str, message: str) -> None:
        """The store counts the messages, since a signal cannot be refused."""
        if not (message := visible(message)).strip():
            raise BadInputError("O comentário está vazio.")
        await self.stored(analysis_id)
        count = partial(self._store.count_feedback, analysis_id)
        try:
            if await asyncio.to_thread(count) > MAX_FEEDBACK_MESSAGES:
                raise ConflictError(f"Uma análise aceita até {MAX_FEEDBACK_MESSAGES} comentários.")
            await self.signal(analysis_id, "feedback", message)
        except (ConflictError, RPCError):
            await asyncio.to_thread(count, -1)
            raise

    async def rerun(self, analysis_id: str) -> Analysis:
        analysis = await self.stored(analysis_id)
        first = await asyncio.to_thread(self._store.request, analysis_id)
        if not (first and analysis.answer and analysis.plan):
            raise ConflictError("Só se refaz uma análise que terminou com um plano e uma resposta.")
        # A plan of release 0.1.0 has no query, and its source may stand only in that reading.
        turn = await asyncio.to_thread(self._store.threads.turn, first.within_turn or first.id)
        question = turn.reading if turn and turn.reading else first.question
        request = self._settings.request(question, first.as_of, first.source, book=first.book)
        if not analysis.usage.model_calls:
            request = request.with_model(BUILTIN)
        return await self.start(
            request.model_copy(update={"rerun": analysis.as_rerun(), "style": first.style})
        )

    async def events(self, analysis_id: str, after: int = 0) -> AsyncIterator[tuple[int, Event]]:
        """Each event past the first `after`, with its number, until the run ends."""
        async with aclosing(self._relay.listen(analysis_id)) as events:
            async for number, event in events:
                if number > after:
                    yield number, event

    async def _upstream(self, analysis_id: str) -> AsyncIterator[tuple[int, Event]]:
        analysis, seen = await self.stored(analysis_id), 0
        if not analysis.has_ended:
            so_far = partial(self._events_so_far, analysis_id)
            async for seen, event in workflows.follow(so_far, self.finished(analysis)):
                yield seen, event
        stored = await asyncio.to_thread(self._store.events, analysis_id)
        for number, event in enumerate(stored, 1 if len(stored) > 1 else ABRUPT_END):
            if number > seen:
                yield number, event

    async def _events_so_far(self, analysis_id: str, after: int) -> list[Event]:
        return await self._handle(analysis_id).query(
            AnalysisWorkflow.events, after, rpc_timeout=workflows.QUERY_TIMEOUT
        )

    async def sweep(self) -> None:
        """Close the records of runs that were terminated or lost while nobody looked."""
        if not (analyses := await asyncio.to_thread(self._store.open_analyses)):
            return
        # Asking about each one would weigh most when there is a backlog already.
        running: set[str] = set()
        with suppress(RPCError):
            running = await workflows.running_analyses(self._client)
        # The list can be wrong, so it is not trusted for ever.
        recent = datetime.now(UTC) - RECOVERY_LIMIT
        for analysis in analyses:
            assert analysis.created_at
            if analysis.id not in running or analysis.created_at < recent:
                with suppress(NotFoundError):
                    await self.current(analysis)

    def _handle(self, analysis_id: str) -> workflows.Handle:
        return self._client.get_workflow_handle_for(AnalysisWorkflow.run, analysis_id)
