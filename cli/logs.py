"""Where log lines go. Those of a run carry its id."""

import asyncio
import logging
from pathlib import Path

from temporalio import activity, runtime
from temporalio.exceptions import ApplicationError

from activities import FORESEEN

FORMAT = "%(asctime)s %(levelname)s %(name)s%(run)s: %(message)s"
OURS = ("activities", "advisor", "api", "cli", "workflows")


def start_logging(file: Path | None = None) -> None:
    """To a file, or else to stderr. Temporal's core logs there too, not to the terminal."""
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
    handler = logging.FileHandler(file) if file else logging.StreamHandler()
    handler.addFilter(_prepare)
    # Libraries log addresses, which may hold keys, below this level.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, format=FORMAT)
    for name in OURS:
        logging.getLogger(name).setLevel(logging.INFO)
    core = runtime.LoggingConfig(
        filter=runtime.LoggingConfig.default.filter,
        forwarding=runtime.LogForwardingConfig(logging.getLogger("temporalio.core")),
    )
    telemetry = runtime.TelemetryConfig(logging=core)
    runtime.Runtime.set_default(runtime.Runtime(telemetry=telemetry), error_if_already_set=False)


def _prepare(record: logging.LogRecord) -> bool:
    record.run = f" [{activity.info().workflow_id}]" if activity.in_activity() else ""
    # A watcher's query that its run's end overtook.
    if record.name.startswith("temporalio") and "query not found" in record.getMessage().lower():
        return False
    error = record.exc_info[1] if record.exc_info else None
    # A foreseen failure needs its cause, and no traceback.
    if isinstance(error, ApplicationError) and error.type in FORESEEN:
        record.msg, record.args = f"{record.getMessage()}: {error.message}", None
        record.exc_info = None
    # Cancelling an activity is no fault, though the SDK logs it as one.
    return not isinstance(error, asyncio.CancelledError)
