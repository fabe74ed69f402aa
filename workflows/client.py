"""Connects to Temporal, starts a run and follows it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any, TypeVar

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import DeleteWorkflowExecutionRequest
from temporalio.client import (
    Client,
    WorkflowExecutionDescription,
    WorkflowFailureError,
    WorkflowHandle,
)
from temporalio.common import WorkflowIDReusePolicy
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from advisor.domain.assistant import TurnRequest
from advisor.domain.run import Outcome, Request
from advisor.errors import UnavailableError
from advisor.store.payloads import Payloads
from workflows.analysis import AnalysisWorkflow
from workflows.codec import LargePayloads

T = TypeVar("T")
R = TypeVar("R", Request, TurnRequest)
Handle = WorkflowHandle[AnalysisWorkflow, Outcome]

POLL_SECONDS = 0.15
RETRY_SECONDS = 0.5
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


async def check_health(client: Client) -> None:
    """Tells an outage at once, where other calls would wait out their timeout."""
    await client.service_client.check_health(timeout=HEALTH_TIMEOUT)


@contextmanager
def if_present() -> Iterator[None]:
    """Leaves the block if Temporal doesn't know the run or the schedule."""
    try:
        yield
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise


async def unless_down(client: Client, call: Awaitable[T]) -> T:
    """Fails at once if Temporal is down, which the SDK would go on retrying for ten seconds."""
    calling = asyncio.ensure_future(call)
    try:
        if not (await asyncio.wait([calling], timeout=SUSPECT_SECONDS))[0]:
            await check_health(client)
        return await calling
    finally:
        calling.cancel()


async def start(
    client: Client, request: Request, task_queue: str, *, is_new: bool = False
) -> Handle:
    """One that `is_new` to the store runs even if a deleted analysis had its id."""
    policy = WorkflowIDReusePolicy["ALLOW_DUPLICATE" if is_new else "REJECT_DUPLICATE"]
    await start_once(client, AnalysisWorkflow.run, request, task_queue, request.question, policy)
    return client.get_workflow_handle_for(AnalysisWorkflow.run, request.id)


async def start_once(
    client: Client,
    workflow: Callable[[Any, R], Awaitable[object]],
    request: R,
    task_queue: str,
    summary: str,
    policy: WorkflowIDReusePolicy = WorkflowIDReusePolicy.REJECT_DUPLICATE,
) -> None:
    """Starting the same request again leaves the first run as it is."""
    starting = client.start_workflow(
        workflow,
        request,
        id=request.id,
        task_queue=task_queue,
        id_reuse_policy=policy,
        request_eager_start=True,
        static_summary=as_summary(summary),
        rpc_timeout=RPC_TIMEOUT,
    )
    with suppress(WorkflowAlreadyStartedError):
        await unless_down(client, starting)


async def describe(client: Client, id: str) -> WorkflowExecutionDescription | None:
    """None if Temporal doesn't know the run."""
    with if_present():
        handle = client.get_workflow_handle(id)
        return await unless_down(client, handle.describe(rpc_timeout=RPC_TIMEOUT))
    return None


async def running_analyses(client: Client) -> set[str]:
    """Their ids, from an index that may lag by a moment."""
    query = "WorkflowType = 'Analysis' AND ExecutionStatus = 'Running'"
    return {run.id async for run in client.list_workflows(query, rpc_timeout=RPC_TIMEOUT)}


async def forget(client: Client, id: str) -> None:
    """Deletes a run's history. If Temporal can't be told, the history expires by itself."""
    request = DeleteWorkflowExecutionRequest(
        namespace=client.namespace, workflow_execution=WorkflowExecution(workflow_id=id)
    )
    with suppress(RPCError):
        await client.workflow_service.delete_workflow_execution(request, timeout=HEALTH_TIMEOUT)


async def wait_for_close(handle: WorkflowHandle[Any, Any]) -> bool:
    """Whether the run has closed. If Temporal fails it pauses, so that a caller may ask again."""
    try:
        with suppress(WorkflowFailureError):
            await handle.result()
    except RPCError:
        await asyncio.sleep(RETRY_SECONDS)
        return False
    return True


def as_summary(text: str) -> str:
    """The Web UI reads summaries as Markdown; in a code span a user's text stays text."""
    return f"`{' '.join(text.replace('`', ' ').split())[:90]}`"


async def follow(
    query: Callable[[int], Awaitable[list[T]]], ending: Awaitable[object]
) -> AsyncIterator[tuple[int, T]]:
    """Polls for the items past those seen, and numbers them. The last may come after `ending`."""
    seen, until = 0, asyncio.ensure_future(ending)
    try:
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
                    yield seen, item
            await asyncio.wait([until], timeout=POLL_SECONDS)
        await until
    finally:
        until.cancel()
