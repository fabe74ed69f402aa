"""The embedded Temporal server: the development server, on a file in the home."""

import sqlite3
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from advisor.errors import AdvisorError
from advisor.home import check_home, check_room
from advisor.local_programs.download import find_program
from advisor.local_programs.shared_server import HOST, Launch, Ports, free_ports, shared_server
from advisor.locks import is_held, locked
from advisor.settings import Settings

PACKAGE = "temporalio-cli >=1.7,<2"
START_SECONDS = 60
# Its own shutdown idles for a second. All that it has acknowledged is on disk by then.
STOP_SECONDS = 0.05
# A port found free may be taken before the server binds it.
START_ATTEMPTS = 3
TUNING = [
    # Together, WAL and eager activities halve the time that a run spends in Temporal.
    "--sqlite-pragma=journal_mode=WAL",
    "--sqlite-pragma=synchronous=NORMAL",
    "--dynamic-config-value=system.enableActivityEagerExecution=true",
    # Temporal waits longer each time that a run's worker dies on it, by default up to ten minutes.
    '--dynamic-config-value=history.workflowTaskRetryMaxInterval="5s"',
]


@contextmanager
def embedded_server(home: Path) -> Iterator[Ports]:
    check_home(home)
    check_room(home)
    folder = home / "temporal"
    with shared_server(folder, partial(_start, temporal_binary(), folder), STOP_SECONDS) as ports:
        yield ports
    # As the server would have, so that the one file holds all.
    with locked(folder / "turn.lock"), suppress(sqlite3.Error):
        if not is_held(folder / "users.lock"):
            with closing(sqlite3.connect(folder / "temporal.db")) as database:
                database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def head_start(settings: Settings) -> Iterator[None]:
    """Starts the server while a command still imports. If that fails, connecting tells why."""
    with ExitStack() as stack, ThreadPoolExecutor(1) as thread:
        if not settings.temporal_address:
            thread.submit(stack.enter_context, embedded_server(settings.advisor_home))
        yield


def _start(binary: Path, folder: Path, launch: Launch, kept: Ports | None) -> None:
    database = folder / "temporal.db"
    unfinished = folder / "first-start"
    if not database.exists():
        unfinished.touch()
    for _ in range(START_ATTEMPTS):
        if unfinished.exists():
            # Killed in its first start, the server leaves half a schema that it never repairs.
            for leftover in folder.glob("temporal.db*"):
                leftover.unlink()
        ports = kept or free_ports("port", "ui-port", "http-port", "metrics-port")
        command = [str(binary), "server", "start-dev", f"--ip={HOST}", f"--db-filename={database}"]
        command += [*TUNING, "--log-level=error", *(f"--{k}={port}" for k, port in ports.items())]
        if _becomes_ready(launch(command, ports), folder / "server.log"):
            unfinished.unlink(missing_ok=True)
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
