"""Errors, named for the action they need. Adapters convert other libraries' errors once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing that is wrong with a candidate. The repair call and the operator both read it."""

    code: str
    message: str
    field: str | None = None


class GlosslineError(Exception):
    """An error with a stable code and a sentence that names its cause.

    The message may quote record text, so logs take the code alone.
    """

    status: int | None = None
    """The HTTP status, if `Client` got this error as a reply."""

    def __init__(self, code: str, message: str, *, findings: Sequence[Finding] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.findings = tuple(findings)

    def __reduce__(self) -> tuple[Any, ...]:
        """Make errors picklable, for process pools. The default would pass only the message."""
        return _empty, (type(self),), {**vars(self), "args": self.args}


def _empty(kind: type[GlosslineError]) -> GlosslineError:
    return kind.__new__(kind)


class Wait(GlosslineError):
    """Come back later; no attempt is used."""

    def __init__(self, code: str, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(code, message)
        self.retry_after = retry_after


class Retry(GlosslineError):
    """Try again, using one of a bounded number of attempts."""


class Park(GlosslineError):
    """This input cannot succeed: record a failure and move on."""

    def __init__(
        self, code: str, message: str, *, findings: Sequence[Finding] = (), candidate: Any = None
    ) -> None:
        super().__init__(code, message, findings=findings)
        self.candidate = candidate


class Alert(GlosslineError):
    """The set-up is broken: the work waits until a person fixes it. The message says how."""


class Denied(Alert):
    """The caller may not do this. Whoever runs the stack must allow it."""


class Invalid(GlosslineError):
    """The caller must fix the request."""


class TooLarge(Invalid):
    """The request is past a stated limit of size."""


class NotFound(GlosslineError):
    """The caller named something that does not exist."""


class Conflict(GlosslineError):
    """The request lost to a newer one, or belongs to somebody else."""


class Unavailable(GlosslineError):
    """An AWS call failed or timed out. A write may still have landed."""


class NewerFormat(Unavailable):
    """A later release wrote the record. It is left as it is, and its saves wait in their queue."""


class BadConfig(GlosslineError):
    """The configuration cannot be used."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__("bad_config", f"{key}: {cause}")
        self.key = key
        self.cause = cause
