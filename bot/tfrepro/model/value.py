"""The base of every value that passes between stages."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def replace(self, **changes: Any) -> Self:
        """A changed copy, validated afresh."""
        return type(self)(**{**dict(self), **changes})
