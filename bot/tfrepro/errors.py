"""The failures that end in a message and an exit status, never a traceback."""

from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from pydantic import ValidationError

_PLAINLY = {"extra_forbidden": "there is no such key", "tuple_type": "this has to be a list"}


class TfreproError(Exception):
    exit_status = 3


class BadInput(TfreproError):
    """The user can mend this: a wrong flag, a missing file, input past a limit."""

    exit_status = 2

    @classmethod
    def invalid(cls, subject: str, error: "ValidationError") -> Self:
        """Name the first few fields at fault. Lists are counted from 1, as people count them."""
        faults = []
        for fault in error.errors()[:3]:
            place = ".".join(str(at + 1 if isinstance(at, int) else at) for at in fault["loc"])
            message = _PLAINLY.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
            faults.append(f"{place}: {message}" if place else message)
        return cls(f"{subject}: {'; '.join(faults)}")


class Failure(TfreproError):
    """Our own machinery broke. This is never a verdict and never counts as a run."""


class Unavailable(TfreproError):
    """A program, version or service cannot be had. A run reports it as `unsupported`."""


class ProviderUnavailable(Unavailable):
    def __init__(self, message: str, provider: str) -> None:
        super().__init__(message)
        self.provider = provider
