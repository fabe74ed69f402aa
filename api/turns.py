"""The turns of assistants, as clients see them."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from temporalio.client import Client, WorkflowExecutionStatus, WorkflowFailureError, WorkflowHandle
from temporalio.service import RPCError

from activities.waking import end_and_wake
from advisor.assistants.stages import check_model, known_model, stages_of
from advisor.domain.analysis import Usage
from advisor.domain.assistant import Frame, Stage, TurnEnding, TurnRequest
from advisor.domain.text import visible
from advisor.domain.thread import Turn
from advisor.errors import BadInputError, ConflictError, NotFoundError
from advisor.settings import Settings
from advisor.store.records import Store
from advisor.store.threads import ASSISTANT_RUN
from api.admission import LOST, START_GRACE
from workflows import client as workflows
from workflows.turn import TurnWorkflow

STOPPED = "A resposta foi cancelada a pedido."


class Turns:
    def __init__(self, client: Client, settings: Settings, store: Store) -> None:
        self._client, self._settings, self._store = client, settings, store

    async def start(
        self, assistant_id: str, thread_id: str, message: str, model: str | None, *, streams: bool
    ) -> str:
        """The run's id. A refusal leaves the thread untouched."""
        request = TurnRequest(
            id=f"{ASSISTANT_RUN}{uuid.uuid4().hex[:20]}",
            thread_id=thread_id,
            workflow_id=assistant_id,
            message=visible(message),
            stages=await asyncio.to_thread(self._stages, assistant_id, message, model),
            streams=streams,
            settings=self._settings.frozen(),
        )
        await asyncio.to_thread(self._store.create_turn, request, self._settings.max_runs_in_flight)
        try:
            queue = self._settings.task_queue
            await workflows.start_once(self._client, TurnWorkflow.run, request, queue, message)
        except RPCError:
            await asyncio.to_thread(self._store.discard, request.id)
            raise
        return request.id

    def _stages(self, assistant_id: str, message: str, asked_model: str | None) -> list[Stage]:
        assistant = self._store.assistants.get(assistant_id)
        if not assistant.is_active:
            raise ConflictError(f"O workflow {assistant_id} está inativo (isActive é false).")
        if not (stages := stages_of(assistant.flow_data, self._settings)):
            raise BadInputError(f"O workflow {assistant_id} não tem nós (nodes) agent ou analysis.")
        if stages[0].kind == "analysis":
            self._settings.request(message)
        for stage in stages:
            default = self._settings.default_model if stage.kind == "agent" else None
            if model := stage.model or asked_model or default:
                stage.model = known_model(model, self._settings)
                check_model(stage, stage.model)
        return stages

    async def frames(self, run_id: str) -> AsyncIterator[Frame]:
        """Each frame once, until the turn has ended."""
        handle, seen = self._handle(run_id), 0
        so_far = partial(handle.query, TurnWorkflow.frames, rpc_timeout=workflows.QUERY_TIMEOUT)
        async for number, frame in workflows.follow(so_far, self.finished(run_id)):
            seen = number
            yield frame
        with suppress(WorkflowFailureError), workflows.if_present():
            for frame in (await handle.result())[seen:]:
                yield frame

    async def finished(self, run_id: str) -> Turn:
        """Waits for the end, through an outage of Temporal too."""
        has_closed = False
        while turn := await asyncio.to_thread(self._store.threads.turn, run_id):
            if not turn.is_open:
                return turn
            if has_closed:
                await self._end_as_lost(run_id)
            else:
                has_closed = await workflows.wait_for_close(self._handle(run_id))
        raise NotFoundError(f"Não existe a execução {run_id}.")

    async def cancel(self, run_id: str) -> None:
        """The ending is stored first, since a cancelled workflow stores none."""
        turn = await asyncio.to_thread(self._store.threads.turn, run_id)
        if not (turn and turn.is_open and run_id.startswith(ASSISTANT_RUN)):
            raise ConflictError("Essa resposta já terminou.")
        await workflows.check_health(self._client)
        details = turn.details | {"error": STOPPED}
        await self._end(run_id, details)
        with workflows.if_present():
            await self._handle(run_id).cancel(rpc_timeout=workflows.RPC_TIMEOUT)

    async def sweep(self) -> None:
        """End the turns that were terminated or lost, which would hold up their threads."""
        before = datetime.now(UTC) - START_GRACE
        for run_id in await asyncio.to_thread(self._store.threads.open_assistant_runs, before):
            run = await workflows.describe(self._client, run_id)
            if not run or run.status != WorkflowExecutionStatus.RUNNING:
                await self._end_as_lost(run_id)

    async def _end_as_lost(self, run_id: str) -> None:
        """Changes nothing if the workflow stored its own ending."""
        await self._end(run_id, {"error": LOST})

    async def _end(self, run_id: str, details: dict[str, str]) -> None:
        ending = TurnEnding(turn_id=run_id, reply=None, details=details, usage=Usage())
        await end_and_wake(self._client, self._store.threads, ending)

    def _handle(self, run_id: str) -> WorkflowHandle[TurnWorkflow, list[Frame]]:
        return self._client.get_workflow_handle_for(TurnWorkflow.run, run_id)
