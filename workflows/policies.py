"""Timeouts and retries, one policy per kind of activity."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, TypeVar

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, FailureError, is_cancelled_exception

from workflows.failures import met_an_outage

P = TypeVar("P")
T = TypeVar("T")
Activity = Callable[[Any, P], Awaitable[T]]
"""A method of a class in `activities`."""

# How long a dead worker's activity waits before another worker takes it.
HEARTBEAT_TIMEOUT = timedelta(seconds=6)
LOCAL_TIMEOUT = timedelta(seconds=3)


@dataclass(frozen=True)
class Policy:
    retries: RetryPolicy
    per_attempt: timedelta | None = None
    in_all: timedelta | None = None
    # Temporal counts an attempt lost to an outage like any other, so the count starts again.
    # Not for ever: the work itself may be what kills its workers.
    fresh_starts: int = 0

    async def execute(self, activity: Activity[P, T], argument: P, summary: str) -> T:
        for _ in range(self.fresh_starts):
            try:
                return await self._schedule(activity, argument, summary)
            except ActivityError as error:
                if not (met_an_outage(error) and is_current()):
                    raise
        return await self._schedule(activity, argument, summary)

    async def _schedule(self, activity: Activity[P, T], argument: P, summary: str) -> T:
        return await workflow.execute_activity_method(
            activity,
            argument,
            summary=summary,
            start_to_close_timeout=self.per_attempt,
            schedule_to_close_timeout=self.in_all,
            heartbeat_timeout=HEARTBEAT_TIMEOUT,
            retry_policy=self.retries,
        )

    async def execute_soon(
        self, activity: Activity[P, T], argument: P, summary: str, *, may_be_slow: bool = False
    ) -> T:
        """For idempotent work that is usually quick, and so not worth a round trip to the server.

        While it runs locally no signal or timer is seen, and it holds one of the worker's few
        places for workflow tasks. So it gets only one attempt that way, and usually a short one.
        """
        if is_current():
            try:
                return await workflow.execute_local_activity_method(
                    activity,
                    argument,
                    summary=summary,
                    start_to_close_timeout=self.per_attempt if may_be_slow else LOCAL_TIMEOUT,
                    retry_policy=RetryPolicy(maximum_attempts=1),
                )
            except FailureError as error:
                if is_cancelled_exception(error):
                    raise asyncio.CancelledError from error
        return await self.execute(activity, argument, summary)


def is_current() -> bool:
    """False in a run that began under release 0.1.0, whose commands were others."""
    return workflow.patched("0.2.0")


async def execute_locally(activity: Activity[P, T], argument: P, summary: str) -> T:
    """For `builtin`, which takes milliseconds, except in a process that has just started."""
    if is_current():
        return await TOOL.execute_soon(activity, argument, summary, may_be_slow=True)
    return await workflow.execute_local_activity_method(
        activity,
        argument,
        summary=summary,
        start_to_close_timeout=TOOL.per_attempt,
        retry_policy=TOOL.retries,
    )


TOOL = Policy(
    RetryPolicy(initial_interval=timedelta(milliseconds=200), maximum_attempts=4),
    per_attempt=timedelta(seconds=60),
    fresh_starts=2,
)

# The store is the record: its write outlasts nine minutes without a database.
STORE = Policy(
    RetryPolicy(
        initial_interval=timedelta(milliseconds=200),
        maximum_interval=timedelta(seconds=5),
        maximum_attempts=30,
    ),
    per_attempt=timedelta(seconds=60),
)


# Tried for as long as it takes; the run itself bounds the wait.
TURN = Policy(
    RetryPolicy(initial_interval=timedelta(milliseconds=50), maximum_interval=timedelta(seconds=1)),
    per_attempt=timedelta(seconds=60),
)


def model_policy(call_timeout: float) -> Policy:
    """Room for two silent calls or four quick failures; then `builtin` takes over."""
    return Policy(
        RetryPolicy(initial_interval=timedelta(milliseconds=500), maximum_attempts=4),
        in_all=timedelta(seconds=2 * call_timeout + 10),
    )


def code_policy(code_timeout: float) -> Policy:
    """Code runs twice, on the data and on a control, and may wait its turn for each."""
    return replace(TOOL, per_attempt=timedelta(seconds=2 * code_timeout + 120))


def chat_policy(call_timeout: float) -> Policy:
    """No `builtin` can take over a chat, so it outlasts any wait for a worker."""
    return Policy(
        model_policy(call_timeout).retries, per_attempt=timedelta(seconds=call_timeout + 20)
    )
