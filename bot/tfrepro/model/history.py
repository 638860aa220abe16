"""What has been seen of one repro over time."""

from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, Field, NonNegativeInt, model_validator

from tfrepro.model.result import Verdict
from tfrepro.model.value import Value
from tfrepro.model.versions import Tool

MAX_CHECKS = 30
MAX_COUNT = 1_000_000

# `unclear` is no hit, in too few clean runs to call the symptom absent.
Presence = Literal["present", "absent", "unclear"]
Count = Annotated[NonNegativeInt, Field(le=MAX_COUNT)]
Line = Annotated[str, Field(max_length=200)]


class Check(Value):
    """A result, cut down to what is worth keeping."""

    time: AwareDatetime
    presence: Presence
    verdict: Verdict
    runs: Count
    reached: Count
    hits: Count
    misses: Count
    tool: Tool
    version: Line | None
    providers: Annotated[dict[Line, Line], Field(max_length=50)] = {}
    # Of the crash or error that the hits showed.
    signature: Line = ""
    label: Line = ""

    @model_validator(mode="after")
    def _counts_add_up(self) -> Self:
        if self.hits + self.misses > self.runs:
            raise ValueError("there are more hits and misses than runs")
        return self


class History(Value):
    format: Literal[1] = 1
    # On the reported versions, and a digest of the repro as it ran there.
    baseline: Check | None = None
    digest: Line = ""
    # The last check that showed the symptom, on any versions.
    sighting: Check | None = None
    # What the last check on a newest release that was not `unclear` found.
    presence: Literal["present", "absent"] | None = None
    # On the newest releases of their days, oldest first.
    checks: Annotated[tuple[Check, ...], Field(max_length=MAX_CHECKS)] = ()

    @property
    def newest(self) -> Check | None:
        return self.checks[-1] if self.checks else None

    @property
    def last_checked(self) -> float:
        """Seconds since the epoch, and 0 for never."""
        return self.newest.time.timestamp() if self.newest else 0
