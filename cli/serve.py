"""The `serve` and `worker` commands, which run until they are told to stop."""

import asyncio
import errno
import logging
import os
import signal
import socket
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from ipaddress import ip_address

import uvicorn
from temporalio.client import Client
from temporalio.service import RPCError

from advisor.errors import AdvisorError, BadInputError
from advisor.settings import Settings, load_settings
from advisor.wiring import open_services
from api.access import MAX_BODY, is_loopback
from api.app import create_app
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
# Streams never end by themselves, and their clients resume.
CLOSING_SECONDS = 2
# A request waits this long for a busy thread, at each of its hundreds of turns.
SWITCH_SECONDS = 0.001


async def serve(host: str, port: int, *, with_worker: bool) -> None:
    settings = load_settings()
    if not (settings.auth_secret or is_loopback(host)):
        raise BadInputError(f"Para atender em {host}, fora desta máquina, defina AUTH_SECRET.")
    with _listener(host, port) as listener:
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        if not ip_address(listener.getsockname()[0]).is_unspecified:
            settings.public_url = settings.public_url or address
        async with _running(settings, with_worker=with_worker) as (service, stopping):
            server = _Server(service)
            serving = asyncio.create_task(server.serve([listener]))
            serving.add_done_callback(lambda _: stopping.set())
            pages = {"API": address, "Página": f"{address}/", "Documentação": f"{address}/docs"}
            _announce(pages, service)
            await _sweep_until(stopping, service)
            server.should_exit = True
            await serving


async def work() -> None:
    settings = load_settings()
    async with _running(settings, with_worker=True) as (service, stopping):
        _announce({"Worker na fila": settings.task_queue}, service)
        await _sweep_until(stopping, service)


@asynccontextmanager
async def _running(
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


async def _sweep_until(stopping: asyncio.Event, service: Service) -> None:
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


def _listener(host: str, port: int) -> socket.socket:
    """Taken first, so that a port in use is told before anything starts."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
        # asyncio sets this only on sockets of its own making. Without it a reply may wait 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise AdvisorError(
                f"A porta {port} já está em uso. Escolha outra com --port."
            ) from error
        raise AdvisorError(f"Não foi possível atender em {host}:{port}: {error}") from error


def _announce(places: dict[str, str], service: Service) -> None:
    lines = places | {"Temporal": service.web_ui}
    print("\n".join(f"{name}: {where}" for name, where in lines.items() if where), flush=True)


class _Server(uvicorn.Server):
    def __init__(self, service: Service) -> None:
        config = uvicorn.Config(
            create_app(service),
            log_config=None,
            access_log=False,
            server_header=False,
            # Or any client on this machine could claim another address.
            proxy_headers="FORWARDED_ALLOW_IPS" in os.environ,
            ws_max_size=MAX_BODY,
            timeout_graceful_shutdown=CLOSING_SECONDS,
        )
        super().__init__(config)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Left to the command, which has a worker and servers to stop after this one."""
        yield
