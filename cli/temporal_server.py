"""The embedded Temporal server: the development server, on a file in the home."""

import socket
import subprocess
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

from temporalio.client import Client

from advisor.errors import AdvisorError
from advisor.settings import Settings
from cli.programs import temporal_binary
from cli.shared_server import Launch, Ports, shared_server
from workflows.client import connect

HOST = "127.0.0.1"
START_SECONDS = 60
# A port found free may be taken before the server binds it.
START_ATTEMPTS = 3
# Together, WAL and eager activities halve the time that a run spends in Temporal.
TUNING = [
    "--sqlite-pragma=journal_mode=WAL",
    "--sqlite-pragma=synchronous=NORMAL",
    "--dynamic-config-value=system.enableActivityEagerExecution=true",
]


@asynccontextmanager
async def temporal_client(settings: Settings) -> AsyncIterator[tuple[Client, str | None]]:
    """A client of the configured or the embedded server, and the latter's Web UI address."""
    if settings.temporal_address:
        yield await connect(settings.temporal_address), None
        return
    folder = settings.advisor_home / "temporal"
    with shared_server(folder, partial(_start, await temporal_binary(), folder)) as ports:
        yield await connect(f"{HOST}:{ports['port']}"), f"http://{HOST}:{ports['ui-port']}"


def _start(binary: Path, folder: Path, launch: Launch) -> None:
    database = folder / "temporal.db"
    created = folder / "created"
    for _ in range(START_ATTEMPTS):
        if not created.exists():
            # Killed in its first start, the server leaves half a schema that it never repairs.
            for leftover in folder.glob("temporal.db*"):
                leftover.unlink()
        ports = _free_ports("port", "ui-port", "http-port", "metrics-port")
        command = [str(binary), "server", "start-dev", f"--ip={HOST}", f"--db-filename={database}"]
        command += [*TUNING, "--log-level=error", *(f"--{k}={port}" for k, port in ports.items())]
        if _becomes_ready(launch(command, ports), folder / "server.log"):
            created.touch()
            return
    log = (folder / "server.log").read_text(errors="replace").strip()
    raise AdvisorError(f"O servidor Temporal não iniciou: {log[-400:]}")


def _becomes_ready(server: subprocess.Popen[bytes], log: Path) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        # The port opens before the namespace exists; the banner comes after.
        if b"Metrics:" in log.read_bytes():
            return True
        time.sleep(0.02)
    server.kill()
    server.wait()
    return False


def _free_ports(*names: str) -> Ports:
    with ExitStack() as stack:
        return {
            name: stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1]
            for name in names
        }
