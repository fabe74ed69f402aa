"""Runs code on this machine under bubblewrap, watched from outside."""

import fcntl
import os
import platform
import select
import signal
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from advisor.sandbox import limits
from advisor.sandbox.base import CANCELLED, RUNNER, Sandbox
from advisor.sandbox.bubblewrap import PYTHON, confinement
from advisor.sandbox.execution import Execution, Failure
from advisor.sandbox.report import failed, read_report
from advisor.sandbox.seccomp import compile_filter

WATCH_SECONDS = 0.05
_slots = threading.BoundedSemaphore(os.cpu_count() or 1)


class LocalSandbox(Sandbox):
    name = "local"

    def __init__(self, bwrap: Path) -> None:
        self._command = [str(bwrap), *confinement(), "--ro-bind", str(RUNNER), "/runner.py"]
        self._filter = compile_filter(platform.machine())

    def _execute(self, job: bytes, timeout: float, cancelled: threading.Event) -> Execution:
        while not _slots.acquire(timeout=WATCH_SECONDS):
            if cancelled.is_set():
                return CANCELLED
        try:
            with self._start(job) as process:
                try:
                    return _watch(process, timeout, cancelled)
                finally:
                    # The group holds the namespace's first process, which takes the rest with it.
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
        finally:
            _slots.release()

    def _start(self, job: bytes) -> subprocess.Popen[bytes]:
        with _read_only(job) as stdin, _read_only(self._filter) as rules:
            last = ["--remount-ro", "/", "--seccomp", str(rules.fileno())]
            return subprocess.Popen(
                [*self._command, *last, PYTHON, "-S", "-P", "/runner.py"],
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[rules.fileno()],
                env={},
                start_new_session=True,
            )


def _read_only(content: bytes) -> IO[bytes]:
    """A file in memory, sealed so that the code cannot make it grow."""
    file = os.fdopen(os.memfd_create("sandbox", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING), "w+b")
    file.write(content)
    file.seek(0)
    fcntl.fcntl(file, fcntl.F_ADD_SEALS, fcntl.F_SEAL_GROW | fcntl.F_SEAL_WRITE)
    return file


def _watch(
    process: subprocess.Popen[bytes], timeout: float, cancelled: threading.Event
) -> Execution:
    assert process.stdout
    deadline = time.monotonic() + timeout + limits.GRACE_SECONDS
    output, pipe = bytearray(), select.poll()
    pipe.register(process.stdout, select.POLLIN)
    while not cancelled.is_set():
        if pipe.poll(WATCH_SECONDS * 1000):
            chunk = os.read(process.stdout.fileno(), 65536)
            output += chunk
            if not chunk or len(output) > limits.REPORT_BYTES:
                return read_report(bytes(output), timeout)
        if failure := "timeout" if time.monotonic() > deadline else _excess(process.pid):
            return failed(failure, timeout)
    return CANCELLED


def _excess(bwrap_pid: int) -> Failure | None:
    """The limits on sums over processes, which the kernel holds only through cgroups."""
    tasks = memory = files = 0
    for process in psutil.Process(bwrap_pid).children(recursive=True):
        with suppress(psutil.Error, OSError):
            tasks += process.num_threads()
            # Asked of the last thread, since a process whose first one has ended shows none.
            for thread in process.threads()[-1:]:
                memory += psutil.Process(thread.id).memory_info().rss
            disk = os.statvfs(f"/proc/{process.pid}/root/tmp")
            if disk.f_blocks * disk.f_frsize == limits.DISK_BYTES:  # Else it is still starting.
                files = disk.f_files - disk.f_ffree
    if tasks > limits.TASKS:
        return "processes"
    if memory > limits.MEMORY_BYTES:
        return "memory"
    return "disk" if files > limits.FILES else None
