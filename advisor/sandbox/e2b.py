"""Runs code at E2B, in a virtual machine that lives for one run."""

import logging
import math
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import e2b_code_interpreter as sdk  # type: ignore[import-untyped]

from advisor.errors import PassingError
from advisor.sandbox.base import CANCELLED, RUNNER, Sandbox, SandboxUnavailableError
from advisor.sandbox.execution import Execution
from advisor.sandbox.limits import GRACE_SECONDS, REPORT_BYTES
from advisor.sandbox.report import RunnerNotStartedError, failed, read_report

FOLDER = "/tmp/advisor"
REQUEST_SECONDS = 15
PERMANENT_STATUSES = (400, 402, 403, 404)
# The SDK buffers all that a cell prints, so the report goes to a file, which can be read in part.
LAUNCHER = """\
import subprocess, sys
with open("{folder}/job", "rb") as job, open("{folder}/report", "wb") as report:
    command = [sys.executable, "{folder}/runner.py"]
    subprocess.run(command, stdin=job, stdout=report, stderr=report, timeout={seconds})
"""

logger = logging.getLogger(__name__)


class E2BSandbox(Sandbox):
    name = "e2b"

    def __init__(self, key: str) -> None:
        self._key = key

    def _execute(self, job: bytes, timeout: float, cancelled: threading.Event) -> Execution:
        try:
            return self._in_new_machine(job, timeout, cancelled)
        except Exception as error:
            # Unchained, since a service's message may quote the key.
            cause = f"{type(error).__name__}: {error}".replace(self._key, "***")[:300]
            if isinstance(error, sdk.AuthenticationException):
                raise SandboxUnavailableError("O E2B recusou a chave em E2B_API_KEY.") from None
            if getattr(error, "status_code", None) in PERMANENT_STATUSES:
                raise SandboxUnavailableError(f"O E2B recusou o pedido ({cause}).") from None
            logger.warning("E2B failed: %s", cause)
            raise PassingError("O E2B, que executa o código gerado, está fora do ar.") from None

    def _in_new_machine(self, job: bytes, timeout: float, cancelled: threading.Event) -> Execution:
        machine = sdk.Sandbox.create(
            # E2B ends the machine by itself after this long, should the worker die.
            timeout=math.ceil(timeout) + GRACE_SECONDS + 4 * REQUEST_SECONDS,
            allow_internet_access=False,
            api_key=self._key,
            request_timeout=REQUEST_SECONDS,
            retries=0,
            debug=False,  # E2B_DEBUG would send the code to a server on this machine.
        )
        # The SDK's calls block, so they run in a thread that a cancellation leaves behind.
        thread = ThreadPoolExecutor(1)
        try:
            work = thread.submit(_run, machine, job, timeout)
            while not wait([work], timeout=0.05).done:
                if cancelled.is_set():
                    return CANCELLED
            return work.result()
        finally:
            thread.shutdown(wait=False)
            try:
                machine.kill()
            except Exception as error:
                logger.warning("A máquina do E2B expirará sozinha (%s).", type(error).__name__)


def _run(machine: sdk.Sandbox, job: bytes, timeout: float) -> Execution:
    machine.files.write_files(
        [
            {"path": f"{FOLDER}/runner.py", "data": RUNNER.read_bytes()},
            {"path": f"{FOLDER}/job", "data": job},
        ]
    )
    seconds = timeout + GRACE_SECONDS
    launcher = LAUNCHER.format(folder=FOLDER, seconds=seconds)
    if error := machine.run_code(launcher, timeout=seconds + REQUEST_SECONDS).error:
        if error.name == "TimeoutExpired":
            return failed("timeout", timeout)
        raise RunnerNotStartedError(f"{error.name}: {error.value}")
    report = bytearray()
    with machine.files.read(
        f"{FOLDER}/report", format="stream", request_timeout=REQUEST_SECONDS
    ) as chunks:
        for chunk in chunks:
            report += chunk
            if len(report) > REPORT_BYTES:
                break
    return read_report(bytes(report), timeout)
