"""What every sandbox offers, and what goes into one: the runner, and the job that it reads."""

import json
import threading
from abc import ABC, abstractmethod
from pathlib import Path

import pandas as pd

from advisor.domain.program import Program
from advisor.errors import AdvisorError
from advisor.sandbox import limits
from advisor.sandbox.execution import Execution

RUNNER = Path(__file__).with_name("runner.py")
CANCELLED = Execution(failure="timeout", detail="A execução foi cancelada.")


class SandboxUnavailableError(AdvisorError):
    """No code can run until a setting or the machine changes."""


class Sandbox(ABC):
    name: str

    def run(
        self,
        program: Program,
        frames: dict[str, pd.DataFrame],
        values: dict[str, float],
        timeout: float,
        cancelled: threading.Event | None = None,
    ) -> Execution:
        """Blocks until the code ends or `cancelled` is set. Threads may share a sandbox.

        Whatever the code does comes back as an `Execution`. Only a fault of the back end raises.
        """
        cancelled = cancelled or threading.Event()
        if cancelled.is_set():
            return CANCELLED
        return self._execute(_job(program, frames, values, timeout), timeout, cancelled)

    @abstractmethod
    def _execute(self, job: bytes, timeout: float, cancelled: threading.Event) -> Execution:
        """Feeds the job to the runner and reads its report."""


def _job(
    program: Program, frames: dict[str, pd.DataFrame], values: dict[str, float], timeout: float
) -> bytes:
    """JSON, since it keeps every bit of a float and suits any version of pandas."""
    job = {
        "language": program.language,
        "code": program.text,
        "frames": {asset: _plain(frame) for asset, frame in frames.items()},
        "values": {name: float(value) for name, value in values.items()},
        "timeout": timeout,
        "output_bytes": limits.OUTPUT_BYTES,
        "report_bytes": limits.REPORT_BYTES,
        # Ceilings that the kernel holds. Those on memory and tasks leave room above the limits,
        # for address space that is never touched and for the local watch to see the excess.
        "rlimits": {
            "AS": 2 * limits.MEMORY_BYTES,
            "NPROC": 2 * limits.TASKS,
            "FSIZE": limits.DISK_BYTES,
            "NOFILE": 128,
            "CORE": 0,
        },
    }
    return json.dumps(job).encode()


def _plain(frame: pd.DataFrame) -> dict[str, object]:
    return {
        "dates": [stamp.isoformat().removesuffix("T00:00:00") for stamp in frame.index],
        "columns": {str(name): column.astype(float).tolist() for name, column in frame.items()},
    }
