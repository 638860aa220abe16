"""The base of every value that passes between stages."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field


def about(description: str) -> object:
    """Says what a field means, to a reader of the code and of `tfrepro schema`."""
    return Field(description=description)


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def replace(self, **changes: Any) -> Self:
        """A changed copy, validated afresh."""
        return type(self)(**{**dict(self), **changes})
