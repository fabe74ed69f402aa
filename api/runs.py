"""Analyses as clients see them: Temporal holds those in flight, and the store those that ended."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Literal

from temporalio.client import (
    Client,
    WorkflowExecutionStatus,
    WorkflowFailureError,
    WorkflowQueryFailedError,
)
from temporalio.service import RPCError, RPCStatusCode

from advisor.domain.analysis import Analysis, Event
from advisor.domain.run import BUILTIN, MAX_FEEDBACK_MESSAGES, Request
from advisor.errors import BusyError, ConflictError, NotFoundError
from advisor.market.market import Market
from advisor.settings import Settings
from advisor.store.records import Store
from api.relay import Relay
from workflows import client as workflows
from workflows.analysis import AnalysisWorkflow

logger = logging.getLogger(__name__)

Signal = Literal["pause", "resume", "cancel", "feedback"]
# A record is written a moment before its workflow starts.
START_GRACE = timedelta(seconds=30)
RECOVERY_LIMIT = timedelta(hours=1)
# A run closed from outside loses its events, so its ending is numbered past any that were seen.
ABRUPT_END = 1_000_000
LIVE_TIMEOUT = timedelta(seconds=1)
RETRY_SECONDS = 0.5
TERMINATED = "A execução foi encerrada no Temporal."
LOST = "A execução terminou no Temporal sem guardar um resultado."


class Runs:
    def __init__(
        self, client: Client, settings: Settings, store: Store, market: Market, task_queue: str
    ) -> None:
        self._client, self._task_queue = client, task_queue
        self._settings, self._store, self._market = settings, store, market
        self._relay = Relay(self._upstream)

    async def start(self, request: Request) -> Analysis:
        """A request whose id is known starts nothing new."""
        is_new, analysis = await asyncio.to_thread(self._admit, request)
        if analysis.has_ended:
            return analysis
        try:
            await workflows.unless_down(
                self._client, workflows.start(self._client, request, self._task_queue)
            )
        except RPCError:
            if is_new:
                await asyncio.to_thread(self._store.discard, request.id)
            raise
        logger.info("Analysis %s accepted", request.id)
        return analysis

    def _admit(self, request: Request) -> tuple[bool, Analysis]:
        if request.source and not request.rerun:
            self._market.check_source(request.source)
        limit = self._settings.max_runs_in_flight
        is_new = self._store.create(request)
        if is_new and self._store.in_flight() > limit:
            self._store.discard(request.id)
            raise BusyError(f"Já há {limit} análises em andamento, que é o limite.")
        first = None if is_new else self._store.request(request.id)
        if first and not first.asks_the_same_as(request):
            raise ConflictError("Essa Idempotency-Key já foi usada com outro pedido.")
        return is_new, self._store.existing(request.id)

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
        try:
            run = await workflows.unless_down(
                self._client, self._handle(analysis.id).describe(rpc_timeout=workflows.RPC_TIMEOUT)
            )
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise
            await self._recover(analysis)
            return await self.stored(analysis.id)
        if run.status == WorkflowExecutionStatus.RUNNING:
            return analysis.model_copy(update={"status": await run.memo_value("status", "queued")})
        # These change nothing if the workflow stored its own ending.
        if run.status == WorkflowExecutionStatus.TERMINATED:
            await asyncio.to_thread(self._store.abort, analysis.id, TERMINATED, "cancelled")
        else:
            await asyncio.to_thread(self._store.abort, analysis.id, LOST)
        return await self.stored(analysis.id)

    async def _recover(self, analysis: Analysis) -> None:
        """Temporal doesn't know it: a crash came between storing and starting, or it forgot."""
        assert analysis.created_at
        age = datetime.now(UTC) - analysis.created_at
        if age > RECOVERY_LIMIT:
            await asyncio.to_thread(self._store.abort, analysis.id, LOST)
        elif age > START_GRACE and (
            request := await asyncio.to_thread(self._store.request, analysis.id)
        ):
            await workflows.unless_down(
                self._client, workflows.start(self._client, request, self._task_queue)
            )

    async def finished(self, analysis_id: str) -> Analysis:
        """Waits for the end, through an outage of Temporal too."""
        analysis = await self.stored(analysis_id)
        while not analysis.has_ended:
            try:
                with suppress(WorkflowFailureError):
                    await self._handle(analysis_id).result()
            except RPCError:
                await asyncio.sleep(RETRY_SECONDS)
            analysis = await self.current(await self.stored(analysis_id))
        return analysis

    async def analyse(self, request: Request) -> Analysis:
        return await self.finished((await self.start(request)).id)

    async def signal(self, analysis_id: str, name: Signal, *args: str) -> None:
        ended = ConflictError(f"A análise {analysis_id} já terminou.")
        if (await self.stored(analysis_id)).has_ended:
            raise ended
        try:
            await workflows.unless_down(
                self._client,
                self._handle(analysis_id).signal(
                    name, args=args, rpc_timeout=workflows.RPC_TIMEOUT
                ),
            )
        except RPCError as error:
            raise (ended if error.status == RPCStatusCode.NOT_FOUND else error) from None

    async def comment(self, analysis_id: str, message: str) -> None:
        """The store counts them, since a signal cannot be refused."""
        await self.stored(analysis_id)
        count = partial(self._store.count_comment, analysis_id)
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
        request = self._settings.request(question, first.as_of, first.source)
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
        seen = 0
        if not (await self.stored(analysis_id)).has_ended:
            ending = asyncio.create_task(self.finished(analysis_id))
            try:
                async for event in workflows.follow(
                    partial(self._events_so_far, analysis_id), ending
                ):
                    seen += 1
                    yield seen, event
                await ending
            finally:
                ending.cancel()
        stored = await asyncio.to_thread(self._store.events, analysis_id)
        for number, event in enumerate(stored, 1 if len(stored) > 1 else ABRUPT_END):
            if number > seen:
                yield number, event

    async def _events_so_far(self, analysis_id: str, after: int) -> list[Event]:
        progress = await self._handle(analysis_id).query(
            AnalysisWorkflow.progress, after, rpc_timeout=workflows.QUERY_TIMEOUT
        )
        return progress.events

    async def sweep(self) -> None:
        """Close the records of runs that were terminated or lost while nobody looked."""
        for analysis_id in await asyncio.to_thread(self._store.open_ids):
            with suppress(NotFoundError):
                await self.current(await self.stored(analysis_id))

    def _handle(self, analysis_id: str) -> workflows.Handle:
        return self._client.get_workflow_handle_for(AnalysisWorkflow.run, analysis_id)
