"""What goes into a sandbox: the runner, and the job that it reads."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

from advisor.domain.program import Program
from advisor.sandbox import limits

if TYPE_CHECKING:
    import pandas as pd

RUNNER = Path(__file__).with_name("runner.py")


def write_job(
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
