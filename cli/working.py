"""What `serve` and `worker` share. It imports no route, so that a worker starts sooner."""

import asyncio
import logging
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from temporalio.client import Client
from temporalio.service import RPCError

from advisor.settings import Settings, load_settings
from advisor.wiring import open_services
from api.errors import EXPECTED
from api.service import Service
from cli.logs import start_logging
from cli.runner import close_abandoned_runs
from cli.temporal_client import temporal_client
from worker import build_activities, build_worker, service_activities
from workflows.client import check_health
from workflows.timetable import Timetable

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 10
# A request waits this long for a busy thread, at each of its hundreds of turns.
SWITCH_SECONDS = 0.001


async def work() -> None:
    settings = load_settings()
    async with running(settings, with_worker=True) as (service, stopping):
        announce({"Worker na fila": settings.task_queue}, service)
        await sweep_until(stopping, service)


@asynccontextmanager
async def running(
    settings: Settings, *, with_worker: bool
) -> AsyncIterator[tuple[Service, asyncio.Event]]:
    start_logging()
    sys.setswitchinterval(SWITCH_SECONDS)
    stopping = asyncio.Event()

    def stop() -> None:
        stopping.set()
        # A second Ctrl-C doesn't wait for the drain, and loses nothing that a crash wouldn't.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop)
    async with AsyncExitStack() as stack:
        services = stack.enter_context(open_services(settings, is_shared=True))
        activities = build_activities(services) if with_worker else None
        client, web_ui = await stack.enter_async_context(temporal_client(settings))
        if activities:
            others, drain = service_activities(services), settings.worker_drain_seconds
            worker = build_worker(client, settings.task_queue, activities, others, drain)
            await stack.enter_async_context(worker)
            services.newsroom.embed_in_background()
            stack.callback(asyncio.create_task(_schedule_news(client, settings)).cancel)
        yield Service(client, services, web_ui), stopping


async def _schedule_news(client: Client, settings: Settings) -> None:
    minutes = settings.news_refresh_minutes if settings.refreshes_news else 0
    while True:
        try:
            return await Timetable(client, settings.task_queue).refresh_news_every(minutes)
        except RPCError as error:
            logger.warning("Could not schedule the news: %s", error.status.name)
            await asyncio.sleep(SWEEP_SECONDS)


async def sweep_until(stopping: asyncio.Event, service: Service) -> None:
    sweeping = asyncio.create_task(_sweep(service))
    await stopping.wait()
    sweeping.cancel()


async def _sweep(service: Service) -> None:
    home = service.settings.advisor_home
    while True:
        try:
            await check_health(service.client)
            # For a container's health check.
            (home / "run" / "alive").touch()
            await close_abandoned_runs(service.client, home, service.store)
            await service.runs.sweep()
            await service.turns.sweep()
        except (*EXPECTED, OSError) as error:
            logger.warning("Could not look for lost runs: %s", type(error).__name__)
        except Exception:
            logger.exception("Could not look for lost runs")
        await asyncio.sleep(SWEEP_SECONDS)


def announce(places: dict[str, str], service: Service) -> None:
    lines = places | {"Temporal": service.web_ui}
    print("\n".join(f"{name}: {where}" for name, where in lines.items() if where), flush=True)
