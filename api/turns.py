"""Turns of stored workflows as clients see them."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime

from temporalio.client import Client, WorkflowExecutionStatus, WorkflowFailureError, WorkflowHandle
from temporalio.service import RPCError, RPCStatusCode

from advisor.assistants.stages import check_model, known_model, stages_of
from advisor.domain.analysis import Usage
from advisor.domain.assistant import Frame, Stage, TurnEnding, TurnRequest
from advisor.domain.thread import Turn
from advisor.errors import BadInputError, BusyError, ConflictError, NotFoundError
from advisor.settings import Settings
from advisor.store.assistants import Assistants
from advisor.store.records import Store
from advisor.store.threads import AGENT_RUN
from api.runs import LOST, RETRY_SECONDS, START_GRACE
from workflows import client as workflows
from workflows.turn import TurnWorkflow


class Turns:
    def __init__(self, client: Client, settings: Settings, store: Store) -> None:
        self._client, self._settings, self._store = client, settings, store

    async def start(
        self, workflow_id: str, thread_id: str, message: str, model: str | None, *, streams: bool
    ) -> str:
        """The run's id. A refusal leaves the thread untouched."""
        request = TurnRequest(
            id=f"{AGENT_RUN}{uuid.uuid4().hex[:20]}",
            thread_id=thread_id,
            workflow_id=workflow_id,
            message=message,
            stages=await asyncio.to_thread(self._stages, workflow_id, message, model),
            streams=streams,
            settings=self._settings.frozen(),
        )
        await asyncio.to_thread(self._admit, request)
        try:
            starting = self._client.start_workflow(
                TurnWorkflow.run,
                request,
                id=request.id,
                task_queue=self._settings.task_queue,
                request_eager_start=True,
                static_summary=workflows.as_summary(message),
            )
            await workflows.unless_down(self._client, starting)
        except RPCError:
            await asyncio.to_thread(self._store.threads.discard, request.id)
            raise
        return request.id

    def _stages(self, workflow_id: str, message: str, asked_model: str | None) -> list[Stage]:
        assistant = Assistants(self._store.engine).get(workflow_id)
        if not assistant.is_active:
            raise ConflictError(f"O workflow {workflow_id} está inativo (isActive é false).")
        if not (stages := stages_of(assistant.flow_data, self._settings)):
            raise BadInputError(f"O workflow {workflow_id} não tem nós (nodes) agent ou analysis.")
        if stages[0].kind == "analysis":
            self._settings.request(message)
        for stage in stages:
            default = self._settings.default_model if stage.kind == "agent" else None
            if model := stage.model or asked_model or default:
                stage.model = known_model(model, self._settings)
                check_model(stage, stage.model)
        return stages

    def _admit(self, request: TurnRequest) -> None:
        limit = self._settings.max_runs_in_flight
        if self._store.in_flight() >= limit:
            raise BusyError(f"Já há {limit} execuções em andamento, que é o limite.")
        self._store.threads.add(request.thread_id, request.id, request.message)

    async def frames(self, run_id: str) -> AsyncIterator[Frame]:
        """Each frame once, until the turn has ended."""
        handle, seen = self._handle(run_id), 0
        ending = asyncio.create_task(self.finished(run_id))
        try:
            async for frame in workflows.follow(
                lambda after: handle.query(
                    TurnWorkflow.frames, after, rpc_timeout=workflows.QUERY_TIMEOUT
                ),
                ending,
            ):
                seen += 1
                yield frame
            await ending
        finally:
            ending.cancel()
        with suppress(WorkflowFailureError):
            for frame in (await handle.result())[seen:]:
                yield frame

    async def finished(self, run_id: str) -> Turn:
        """Waits for the end, through an outage of Temporal too."""
        while turn := await asyncio.to_thread(self._store.threads.turn, run_id):
            if not turn.is_open:
                return turn
            try:
                with suppress(WorkflowFailureError):
                    await self._handle(run_id).result()
                await asyncio.to_thread(self._close_if_open, run_id)
            except RPCError:
                await asyncio.sleep(RETRY_SECONDS)
        raise NotFoundError(f"Não existe a execução {run_id}.")

    async def sweep(self) -> None:
        """End the turns that were terminated or lost, which would hold up their threads."""
        before = datetime.now(UTC) - START_GRACE
        for run_id in await asyncio.to_thread(self._store.threads.open_agent_runs, before):
            try:
                run = await self._handle(run_id).describe(rpc_timeout=workflows.RPC_TIMEOUT)
                if run.status == WorkflowExecutionStatus.RUNNING:
                    continue
            except RPCError as error:
                if error.status != RPCStatusCode.NOT_FOUND:
                    raise
            await asyncio.to_thread(self._close_if_open, run_id)

    def _close_if_open(self, run_id: str) -> None:
        lost = TurnEnding(turn_id=run_id, reply=None, details={"error": LOST}, usage=Usage())
        self._store.threads.end(lost)

    def _handle(self, run_id: str) -> WorkflowHandle[TurnWorkflow, list[Frame]]:
        return self._client.get_workflow_handle_for(TurnWorkflow.run, run_id)
