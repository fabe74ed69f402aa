"""A local server shared by the processes of one home: first in starts it, last out stops it.

Each user holds a shared lock on `users.lock`; `turn.lock` lets one at a time come or go. Each
user also leaves a watchdog, this module run as a program, which goes out in its place if it is
killed.
"""

import json
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil

from advisor.errors import AdvisorError
from advisor.locks import is_held, locked

HOST = "127.0.0.1"
STOP_SECONDS = 5
WATCH_SECONDS = 1

Ports = dict[str, int]
Launch = Callable[[list[str], Ports], subprocess.Popen[bytes]]
Start = Callable[[Launch, Ports | None], None]
"""Launches a server, on those ports or else on any, and returns once it is ready."""

logger = logging.getLogger(__name__)


@contextmanager
def shared_server(folder: Path, start: Start, patience: float = STOP_SECONDS) -> Iterator[Ports]:
    """Yield the server's ports, on which it is started again if it dies.

    When it is told to stop, it has `patience` seconds before it is killed.
    """
    with ExitStack() as stack:
        watchdog = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        stack.enter_context(watchdog)
        stack.callback(watchdog.kill)
        stack.callback(_stop_if_unused, folder, patience)
        with locked(folder / "turn.lock"):
            # Its other users know only the ports that it had.
            kept = _recorded_ports(folder) if is_held(folder / "users.lock") else None
            stack.enter_context(locked(folder / "users.lock", shared=True))
            _ensure_running(folder, start, kept)
            ports = _recorded_ports(folder)
        assert ports
        leaving = threading.Event()
        keeper = threading.Thread(
            target=_keep_up, args=(folder, start, ports, leaving), daemon=True
        )
        keeper.start()
        stack.callback(keeper.join)
        stack.callback(leaving.set)
        yield ports


def _is_running(folder: Path) -> bool:
    return bool(_recorded_process(folder)) and (folder / "ready").exists()


def _ensure_running(folder: Path, start: Start, ports: Ports | None) -> None:
    if not _is_running(folder):
        _stop(folder)
        start(partial(_launch, folder), ports)
        (folder / "ready").touch()


def _keep_up(folder: Path, start: Start, ports: Ports, leaving: threading.Event) -> None:
    while not leaving.wait(WATCH_SECONDS):
        try:
            if not _is_running(folder):
                logger.warning("The server of %s is down; starting it again", folder.name)
                with locked(folder / "turn.lock"):
                    _ensure_running(folder, start, ports)
        except (AdvisorError, OSError) as error:
            logger.warning("It did not start: %s", error)


def _recorded_ports(folder: Path) -> Ports | None:
    with suppress(FileNotFoundError):
        ports: Ports = json.loads((folder / "server.json").read_text())["ports"]
        return ports
    return None


def free_ports(*names: str) -> Ports:
    with ExitStack() as stack:
        return {
            name: stack.enter_context(socket.create_server((HOST, 0))).getsockname()[1]
            for name in names
        }


def _launch(folder: Path, command: list[str], ports: Ports) -> subprocess.Popen[bytes]:
    with (folder / "server.log").open("wb") as log:
        # Temporal doesn't start for a user id that has neither an account nor a name.
        env = {"USER": "advisor", **os.environ}
        # In a session of its own, so that Ctrl-C on one command spares the others' server.
        server = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=env,
            start_new_session=True,
        )
    record = folder / "server.json.new"
    about = {"pid": server.pid, "command": command, "ports": ports, "folder": str(folder)}
    record.write_text(json.dumps(about))
    record.replace(folder / "server.json")
    return server


def _recorded_process(folder: Path) -> psutil.Process | None:
    with suppress(FileNotFoundError, psutil.Error):
        record = json.loads((folder / "server.json").read_text())
        process = psutil.Process(record["pid"])
        # After a reboot the id may belong to a stranger. A wrapper script shifts the arguments.
        arguments = record["command"][1:]
        is_same_command = process.cmdline()[-len(arguments) :] == arguments
        # In a copy of a home, the record is of the original's server.
        if is_same_command and record.get("folder") == str(folder):
            return process
    return None


def _stop(folder: Path, patience: float = STOP_SECONDS) -> None:
    (folder / "ready").unlink(missing_ok=True)
    if process := _recorded_process(folder):
        # The whole group, in case a wrapper script started the real server.
        with suppress(ProcessLookupError, psutil.NoSuchProcess):
            os.killpg(process.pid, signal.SIGTERM)
            if not _exits(process, patience):
                os.killpg(process.pid, signal.SIGKILL)
                _exits(process, STOP_SECONDS)
    (folder / "server.json").unlink(missing_ok=True)


def _exits(process: psutil.Process, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    # Started by another process, the server stays a zombie for as long as nobody reaps it.
    while process.status() != psutil.STATUS_ZOMBIE:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def _stop_if_unused(folder: Path, patience: float = STOP_SECONDS) -> None:
    with locked(folder / "turn.lock"):
        if not is_held(folder / "users.lock"):
            _stop(folder, patience)


if __name__ == "__main__":
    # The pipe closes when the command dies, a moment before or after its locks do.
    command = psutil.Process(os.getppid())
    sys.stdin.read()
    psutil.wait_procs([command], timeout=1)
    _stop_if_unused(Path(sys.argv[1]))
