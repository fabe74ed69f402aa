"""Timeouts and retries, one policy per kind of activity."""

from datetime import timedelta

from temporalio.common import RetryPolicy
from temporalio.workflow import ActivityConfig

# How long a dead worker's activity waits before another worker takes it.
HEARTBEAT_TIMEOUT = timedelta(seconds=6)

TOOL = ActivityConfig(
    start_to_close_timeout=timedelta(seconds=60),
    heartbeat_timeout=HEARTBEAT_TIMEOUT,
    retry_policy=RetryPolicy(initial_interval=timedelta(milliseconds=200), maximum_attempts=4),
)

# The store is the record: its write outlasts a database restart.
STORE = ActivityConfig(
    start_to_close_timeout=timedelta(seconds=60),
    heartbeat_timeout=HEARTBEAT_TIMEOUT,
    retry_policy=RetryPolicy(
        initial_interval=timedelta(milliseconds=200),
        maximum_interval=timedelta(seconds=5),
        maximum_attempts=30,
    ),
)


def model_policy(call_timeout: float) -> ActivityConfig:
    """Room for two silent calls or four quick failures; then `builtin` takes over."""
    return ActivityConfig(
        schedule_to_close_timeout=timedelta(seconds=2 * call_timeout + 10),
        heartbeat_timeout=HEARTBEAT_TIMEOUT,
        retry_policy=RetryPolicy(initial_interval=timedelta(milliseconds=500), maximum_attempts=4),
    )
