"""Timeouts and retries, one policy per kind of activity."""

from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

from temporalio import workflow
from temporalio.common import RetryPolicy

T = TypeVar("T")

# How long a dead worker's activity waits before another worker takes it.
HEARTBEAT_TIMEOUT = timedelta(seconds=6)


@dataclass(frozen=True)
class Policy:
    retries: RetryPolicy
    per_attempt: timedelta | None = None
    in_all: timedelta | None = None

    async def execute(self, name: str, argument: object, returns: type[T], summary: str) -> T:
        result: T = await workflow.execute_activity(
            name,
            argument,
            result_type=returns,
            summary=summary,
            start_to_close_timeout=self.per_attempt,
            schedule_to_close_timeout=self.in_all,
            heartbeat_timeout=HEARTBEAT_TIMEOUT,
            retry_policy=self.retries,
        )
        return result


async def execute_locally(name: str, argument: object, returns: type[T], summary: str) -> T:
    """For `builtin`, which is pure and takes milliseconds: it needs no round trip to the server."""
    result: T = await workflow.execute_local_activity(
        name,
        argument,
        result_type=returns,
        summary=summary,
        start_to_close_timeout=TOOL.per_attempt,
        retry_policy=TOOL.retries,
    )
    return result


TOOL = Policy(
    RetryPolicy(initial_interval=timedelta(milliseconds=200), maximum_attempts=4),
    per_attempt=timedelta(seconds=60),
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


# Tried until the turns before it have ended; the run itself bounds the wait.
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
    return Policy(TOOL.retries, per_attempt=timedelta(seconds=2 * code_timeout + 120))


def chat_policy(call_timeout: float) -> Policy:
    """No `builtin` can take over a chat, so it outlasts any wait for a worker."""
    return Policy(
        model_policy(call_timeout).retries, per_attempt=timedelta(seconds=call_timeout + 20)
    )
