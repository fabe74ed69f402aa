from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from advisor.domain.program import Program
from advisor.errors import AdvisorError
from advisor.sandbox.execution import Execution
from advisor.sandbox.job import write_job

if TYPE_CHECKING:
    import pandas as pd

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
        return self._execute(write_job(program, frames, values, timeout), timeout, cancelled)

    @abstractmethod
    def _execute(self, job: bytes, timeout: float, cancelled: threading.Event) -> Execution:
        """Feeds the job to the runner and reads its report."""
