"""A run that waits for its turn on a thread sleeps in Temporal, until the one before it ends."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from typing import TypeVar

from temporalio.client import Client
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.service import RPCError

from activities import WAKE
from advisor.domain.assistant import TurnEnding
from advisor.store.threads import Threads

T = TypeVar("T")


async def wake_next(client: Client, threads: Threads, thread_id: str) -> None:
    """If the signal is lost, the run still looks by itself now and then."""
    if run_id := await asyncio.to_thread(threads.first_open, thread_id):
        with suppress(RPCError):
            await client.get_workflow_handle(run_id).signal(WAKE, rpc_timeout=timedelta(seconds=2))


async def end_and_wake(client: Client, threads: Threads, ending: TurnEnding) -> bool:
    """Whether this was the turn's first ending."""
    is_first = await asyncio.to_thread(threads.end, ending)
    if turn := await asyncio.to_thread(threads.turn, ending.turn_id):
        await wake_next(client, threads, turn.thread_id)
    return is_first


def due_or_retry(found: T | None) -> T:
    if found is None:
        raise ApplicationError(
            "An earlier turn is still open", category=ApplicationErrorCategory.BENIGN
        )
    return found
