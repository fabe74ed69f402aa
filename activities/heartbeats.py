"""What every activity does around its work."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor
from contextlib import asynccontextmanager
from contextvars import copy_context
from datetime import timedelta
from typing import TypeVar

from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities import EXPLAINED, OUTAGE
from advisor.errors import AdvisorError, ModelUnavailableError, PassingError
from advisor.store.database import OUTAGES, cause_of

T = TypeVar("T")

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 2
LONGEST_DATABASE_WAIT = 20


@asynccontextmanager
async def with_heartbeats() -> AsyncIterator[None]:
    """Heartbeat while the work runs, and tell Temporal which failures are worth a retry."""
    heartbeat = asyncio.create_task(_beat())
    try:
        yield
    except AdvisorError as error:
        raise ApplicationError(
            str(error), type=EXPLAINED, non_retryable=not isinstance(error, PassingError)
        ) from None
    except OUTAGES as error:
        # Longer waits than a step's own, so that its few attempts outlast a database's restart.
        wait = timedelta(seconds=min(2 * activity.info().attempt ** 2, LONGEST_DATABASE_WAIT))
        logger.warning("The database failed: %s", cause_of(error))
        raise ApplicationError(
            "O banco de dados não respondeu.", type=OUTAGE, next_retry_delay=wait
        ) from None
    except ModelUnavailableError as error:
        # `from None` keeps the vendor's reply, which may echo a key, out of the history.
        raise ApplicationError(
            str(error),
            type=EXPLAINED,
            non_retryable=error.permanent,
            next_retry_delay=timedelta(seconds=error.retry_after) if error.retry_after else None,
        ) from None
    finally:
        heartbeat.cancel()


async def in_thread(pool: Executor | None, work: Callable[..., T], *args: object) -> T:
    """Attended blocking work; with no pool, in the default one."""
    async with with_heartbeats():
        return await asyncio.get_running_loop().run_in_executor(
            pool, copy_context().run, work, *args
        )


async def _beat() -> None:
    while not activity.info().is_local:
        await asyncio.sleep(HEARTBEAT_SECONDS)
        activity.heartbeat()
