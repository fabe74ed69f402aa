"""A local server shared by the processes of one home: first in starts it, last out stops it.

Each user holds a shared lock on `users.lock`; `turn.lock` lets one at a time come or go. Each
user also leaves a watchdog, this module run as a program, which goes out in its place if it is
killed.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from advisor.locks import is_held, locked

HOST = "127.0.0.1"
STOP_SECONDS = 5

Ports = dict[str, int]
Launch = Callable[[list[str], Ports], subprocess.Popen[bytes]]


@contextmanager
def shared_server(folder: Path, start: Callable[[Launch], None]) -> Iterator[Ports]:
    """Yield the server's ports. `start` launches it and returns once it is ready."""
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
        stack.callback(_stop_if_unused, folder)
        with locked(folder / "turn.lock"):
            stack.enter_context(locked(folder / "users.lock", shared=True))
            if not (_recorded_process(folder) and (folder / "ready").exists()):
                _stop(folder)
                start(lambda command, ports: _launch(folder, command, ports))
                (folder / "ready").touch()
            ports: Ports = json.loads((folder / "server.json").read_text())["ports"]
        yield ports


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


def _stop(folder: Path) -> None:
    (folder / "ready").unlink(missing_ok=True)
    if process := _recorded_process(folder):
        # The whole group, in case a wrapper script started the real server.
        with suppress(ProcessLookupError, psutil.NoSuchProcess):
            os.killpg(process.pid, signal.SIGTERM)
            if not _exits(process):
                os.killpg(process.pid, signal.SIGKILL)
    (folder / "server.json").unlink(missing_ok=True)


def _exits(process: psutil.Process) -> bool:
    deadline = time.monotonic() + STOP_SECONDS
    # Started by another process, the server stays a zombie for as long as nobody reaps it.
    while process.status() != psutil.STATUS_ZOMBIE:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def _stop_if_unused(folder: Path) -> None:
    with locked(folder / "turn.lock"):
        if not is_held(folder / "users.lock"):
            _stop(folder)


if __name__ == "__main__":
    # The pipe closes when the command dies, a moment before or after its locks do.
    command = psutil.Process(os.getppid())
    sys.stdin.read()
    psutil.wait_procs([command], timeout=1)
    _stop_if_unused(Path(sys.argv[1]))
