"""Errors that a user can act on. Their messages are in Portuguese and name the cause."""


class AdvisorError(Exception):
    """A failure that repeating the same request at once cannot fix."""


class BadInputError(AdvisorError):
    """A question, argument or setting that cannot be used as given."""


class NoDataError(AdvisorError):
    """The data to answer does not exist: unknown asset, date out of range, too few quotes."""


class NotFoundError(BadInputError):
    """Nothing is stored under that id."""


class ConflictError(BadInputError):
    """The request is sound, but not in the present state of what it names."""


class BusyError(AdvisorError):
    """A stated limit is reached for now."""


class UnavailableError(AdvisorError):
    """A part that the product needs does not answer."""


class PassingError(UnavailableError):
    """The exception among these: another attempt may succeed."""


class UnusableReplyError(AdvisorError):
    """A role's reply cannot be used. The message goes back to the role, never to a client."""


class ModelUnavailableError(Exception):
    """A language model did not answer."""

    def __init__(
        self, cause: str, *, permanent: bool = False, retry_after: float | None = None
    ) -> None:
        super().__init__(cause)
        self.permanent = permanent
        self.retry_after = retry_after


class CodeFailedError(AdvisorError):
    """Generated code gave no usable result. `detail` may quote it, so is for its writer alone."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(f"O código gerado para um cálculo {kind}.")
        self.detail = detail
