"""The `serve` command, which runs until it is told to stop."""

import asyncio
import errno
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address

import uvicorn

from advisor.errors import AdvisorError, BadInputError
from advisor.settings import load_settings
from api.access import MAX_BODY, is_loopback
from api.app import create_app
from api.service import Service
from cli.working import announce, running, sweep_until

# Streams never end by themselves, and their clients resume.
CLOSING_SECONDS = 2


async def serve(host: str, port: int, *, with_worker: bool) -> None:
    settings = load_settings()
    if not (settings.auth_secret or is_loopback(host)):
        raise BadInputError(f"Para atender em {host}, fora desta máquina, defina AUTH_SECRET.")
    with _listener(host, port) as listener:
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        if not ip_address(listener.getsockname()[0]).is_unspecified:
            settings.public_url = settings.public_url or address
        async with running(settings, with_worker=with_worker) as (service, stopping):
            server = _Server(service)
            serving = asyncio.create_task(server.serve([listener]))
            serving.add_done_callback(lambda _: stopping.set())
            pages = {"API": address, "Página": f"{address}/", "Documentação": f"{address}/docs"}
            announce(pages, service)
            await sweep_until(stopping, service)
            server.should_exit = True
            await serving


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
