"""The errors that end a call or a run early."""

from reelier_tui.base.errors import ReelierError
from reelier_tui.base.network import refused_certificate
from reelier_tui.receipts.record import Fault
from reelier_tui.replay.options import MAX_RESULT_BYTES


class NoAnswer(Exception):
    """A call that gave no result."""

    def __init__(
        self,
        fault: Fault,
        message: str,
        *,
        left: bool = True,
        transient: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.fault = fault
        self.left = left
        """Whether the request may have left this machine."""
        self.transient = transient
        """Whether the same call may well succeed in a moment: after a reset, a rate limit or a gateway's error."""
        self.retry_after = retry_after
        """The seconds that the server asked us to wait."""


class SessionExpired(NoAnswer):
    """A remote server has forgotten the session, and wants a new one."""

    def __init__(self) -> None:
        super().__init__(Fault.CONNECTION_LOST, "the server has ended the session")


class Aborted(ReelierError):
    """The run cannot go on, through no fault of a step. It gets a record that is neither a pass nor a failure."""


class NeedsLogin(Aborted):
    """A remote server wants a person to log in."""


def too_large(what: str) -> NoAnswer:
    return NoAnswer(Fault.TOO_LARGE, f"{what} is larger than the limit of {MAX_RESULT_BYTES >> 20} MB")


def root_cause(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def explain(error: BaseException) -> str:
    """The message of an error's innermost cause. Outer ones are as vague as "All connection attempts failed"."""
    words, seen = "", 0
    cause: BaseException | None = error
    while cause is not None and seen < 10:
        cause, seen = root_cause(cause), seen + 1
        if isinstance(cause, ConnectionRefusedError):
            return "the connection was refused"
        words = (cause.strerror if isinstance(cause, OSError) else "") or str(cause).partition("\n")[0] or words
        if refusal := refused_certificate(cause):
            return refusal
        cause = cause.__cause__ or cause.__context__
    return words or type(error).__name__
