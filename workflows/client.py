"""Starts an analysis and follows it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any, TypeVar

from temporalio.client import Client, WorkflowHandle
from temporalio.common import WorkflowIDReusePolicy
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.exceptions import WorkflowAlreadyStartedError

from advisor.domain.run import Outcome, Request
from advisor.errors import UnavailableError
from advisor.store.payloads import Payloads
from workflows.analysis import AnalysisWorkflow
from workflows.codec import LargePayloads

T = TypeVar("T")
Handle = WorkflowHandle[AnalysisWorkflow, Outcome]

POLL_SECONDS = 0.15
# A server that is busy, or has just started, may take this long. One that is down is told sooner.
RPC_TIMEOUT = timedelta(seconds=30)
HEALTH_TIMEOUT = timedelta(seconds=3)
SUSPECT_SECONDS = 0.5
# A query with no live worker would otherwise wait half a minute.
QUERY_TIMEOUT = timedelta(seconds=5)


async def connect(address: str, stored: Payloads, **options: Any) -> Client:
    converter = replace(pydantic_data_converter, payload_codec=LargePayloads(stored))
    try:
        return await Client.connect(address, data_converter=converter, **options)
    except (RuntimeError, ValueError) as error:
        # The SDK's own text is a chain of Rust errors.
        hint = " Confira o certificado." if "certificate" in str(error).lower() else ""
        raise UnavailableError(f"O Temporal não responde em {address}.{hint}") from error


async def unless_down(client: Client, call: Awaitable[T]) -> T:
    """Fails at once if Temporal is down, which the SDK would go on retrying for ten seconds."""
    calling = asyncio.ensure_future(call)
    try:
        if not (await asyncio.wait([calling], timeout=SUSPECT_SECONDS))[0]:
            await client.service_client.check_health(timeout=HEALTH_TIMEOUT)
        return await calling
    finally:
        calling.cancel()


async def start(client: Client, request: Request, task_queue: str) -> Handle:
    """Starting the same request again gives the first run."""
    with suppress(WorkflowAlreadyStartedError):
        await client.start_workflow(
            AnalysisWorkflow.run,
            request,
            id=request.id,
            task_queue=task_queue,
            id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
            request_eager_start=True,
            static_summary=as_summary(request.question),
            rpc_timeout=RPC_TIMEOUT,
        )
    return client.get_workflow_handle_for(AnalysisWorkflow.run, request.id)


def as_summary(text: str) -> str:
    """The Web UI reads summaries as Markdown; in a code span a user's text stays text."""
    return f"`{' '.join(text.replace('`', ' ').split())[:90]}`"


async def follow(
    query: Callable[[int], Awaitable[list[T]]], until: asyncio.Future[Any]
) -> AsyncIterator[T]:
    """Polls for the items past those seen, while a run lasts. The last ones may come after."""
    seen = 0
    while not until.done():
        asking = asyncio.ensure_future(query(seen))
        try:
            await asyncio.wait([asking, until], return_when=asyncio.FIRST_COMPLETED)
        finally:
            asking.cancel()
        # With no worker, or no Temporal, the query fails and the next one is tried.
        if asking.done() and not asking.exception():
            for item in asking.result():
                seen += 1
                yield item
        await asyncio.wait([until], timeout=POLL_SECONDS)
