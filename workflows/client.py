"""Starts an analysis and follows it."""

import asyncio
from collections.abc import AsyncIterator
from datetime import timedelta

from temporalio.client import Client, WorkflowHandle
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.service import RPCError

from advisor.errors import AdvisorError
from advisor.models.analysis import Event
from advisor.models.run import Outcome, Request
from workflows.analysis import AnalysisWorkflow

Handle = WorkflowHandle[AnalysisWorkflow, Outcome]

POLL_SECONDS = 0.15
# A query with no live worker would otherwise wait half a minute.
QUERY_TIMEOUT = timedelta(seconds=5)


async def connect(address: str) -> Client:
    try:
        return await Client.connect(address, data_converter=pydantic_data_converter)
    except (RuntimeError, ValueError) as error:
        raise AdvisorError(f"O Temporal não responde em {address}.") from error


async def start(client: Client, request: Request, task_queue: str) -> Handle:
    try:
        return await client.start_workflow(
            AnalysisWorkflow.run,
            request,
            id=request.id,
            task_queue=task_queue,
            request_eager_start=True,
            # The Web UI reads summaries as Markdown; in a code span the question stays text.
            static_summary=f"`{' '.join(request.question.replace('`', ' ').split())[:90]}`",
        )
    except RPCError as error:
        raise AdvisorError(f"O Temporal não aceitou a análise: {error.message}") from error


async def follow(handle: Handle) -> AsyncIterator[Event]:
    """Each event once, in order, until the run ends."""
    ended = asyncio.ensure_future(handle.result())
    seen = 0
    try:
        while True:
            last_look = ended.done()
            try:
                progress = await handle.query(
                    AnalysisWorkflow.progress, seen, rpc_timeout=QUERY_TIMEOUT
                )
            except RPCError:
                events = []
            else:
                events = progress.events
            for event in events:
                yield event
            seen += len(events)
            if last_look or (events and events[-1].phase == "complete"):
                return
            await asyncio.wait([ended], timeout=POLL_SECONDS)
    finally:
        ended.cancel()
        await asyncio.gather(ended, return_exceptions=True)
