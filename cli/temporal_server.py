"""The embedded Temporal server: the development server, on a file in the home."""

import os
import subprocess
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from dotenv import dotenv_values
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.service import RPCError

from advisor.errors import AdvisorError, BadInputError, UnavailableError
from advisor.home import check_home, check_room
from advisor.local.programs import find_program
from advisor.local.shared_server import HOST, Launch, free_ports, shared_server
from advisor.settings import Settings
from workflows.client import RPC_TIMEOUT, connect

PACKAGE = "temporalio-cli >=1.7,<2"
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
    """A client of the configured or the embedded server, and the address of its Web UI."""
    if settings.temporal_address:
        yield await _outside(settings.temporal_address), settings.temporal_ui_url
        return
    check_home(settings.advisor_home)
    check_room(settings.advisor_home)
    folder = settings.advisor_home / "temporal"
    with shared_server(folder, partial(_start, temporal_binary(), folder)) as ports:
        yield await connect(f"{HOST}:{ports['port']}"), f"http://{HOST}:{ports['ui-port']}"


async def _outside(address: str) -> Client:
    """Namespace, TLS and API key come from the SDK's own settings, which `.env` may hold too."""
    variables = {
        name: value for name, value in (dotenv_values(".env") | os.environ).items() if value
    }
    try:
        options = dict(ClientConfig.load_client_connect_config(override_env_vars=variables))
    except RuntimeError as error:
        raise BadInputError(f"Configuração do Temporal inválida: {error}") from error
    options.pop("target_host", None)
    client = await connect(address, **options)
    try:
        request = DescribeNamespaceRequest(namespace=client.namespace)
        await client.workflow_service.describe_namespace(request, retry=True, timeout=RPC_TIMEOUT)
    except RPCError as error:
        raise UnavailableError(
            f"O Temporal em {address} recusou o namespace {client.namespace} ({error.status.name})."
        ) from error
    return client


def _start(binary: Path, folder: Path, launch: Launch) -> None:
    database = folder / "temporal.db"
    created = folder / "created"
    for _ in range(START_ATTEMPTS):
        if not created.exists():
            # Killed in its first start, the server leaves half a schema that it never repairs.
            for leftover in folder.glob("temporal.db*"):
                leftover.unlink()
        ports = free_ports("port", "ui-port", "http-port", "metrics-port")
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


def temporal_binary() -> Path:
    return find_program("temporal", PACKAGE, otherwise=_from_sdk)


async def _from_sdk(folder: Path) -> Path:
    from temporalio.testing import WorkflowEnvironment

    # The SDK downloads its binary only as a part of starting a server.
    folder.mkdir(exist_ok=True)
    environment = await WorkflowEnvironment.start_local(download_dest_dir=str(folder))
    await environment.shutdown()
    return max(folder.glob("temporal*"), key=lambda path: path.stat().st_mtime)
