import asyncio

from temporalio import exceptions

from activities import FORESEEN, OUTAGE

# The second is the SDK's, for work that a stopping worker gave up.
_OUTAGES = (OUTAGE, "WorkerShutdown")


def explain(error: exceptions.FailureError, unforeseen: str = "{}") -> str:
    """The cause of a failed activity, fit for a user. `unforeseen` frames one with no message.

    A cancelled activity raises ActivityError too. That is passed on as a cancellation, or the
    caller would swallow the deadline.
    """
    if exceptions.is_cancelled_exception(error):
        raise asyncio.CancelledError from error
    # A local activity's failure comes with no ActivityError around it.
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, exceptions.ApplicationError):
            # An unforeseen exception's text may hold a draft or a secret.
            kind = unforeseen.format(f"erro interno ({cause.type})")
            return cause.message if cause.type in FORESEEN else kind
        cause = cause.__cause__
    return unforeseen.format("tempo esgotado")


def was_unattended(error: exceptions.FailureError) -> bool:
    """It ran out of time with no word from a worker, so the outage was ours and not a model's."""
    cause = error.cause
    while isinstance(cause, exceptions.TimeoutError) and cause.cause:
        cause = cause.cause
    return isinstance(cause, exceptions.TimeoutError)


def met_an_outage(error: exceptions.FailureError) -> bool:
    """Its last attempt lost its worker, Temporal or the database."""
    if isinstance(error.cause, exceptions.TimeoutError):
        return error.cause.type == exceptions.TimeoutType.HEARTBEAT
    return isinstance(error.cause, exceptions.ApplicationError) and error.cause.type in _OUTAGES
