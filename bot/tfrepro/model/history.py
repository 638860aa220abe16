"""What has been seen of one repro over time."""

from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, Field, NonNegativeInt, model_validator

from tfrepro.model.conditions import PLAIN, Conditions
from tfrepro.model.modules import Revision
from tfrepro.model.result import Verdict
from tfrepro.model.value import Value
from tfrepro.model.versions import Tool, is_version, order

MAX_CHECKS = 30
MAX_COUNT = 1_000_000

# `unclear` settles nothing: it has too few clean runs, or an obstacle.
Presence = Literal["present", "absent", "unclear"]
# Why no number of runs would settle it: an earlier check had a newer release, the same release
# has shown the symptom, the runs end in another error, the machine cannot show a race, or
# the symptom was seen only before stand-ins took the place of the repro's secrets.
Obstacle = Literal["older-release", "same-release", "other-error", "one-core", "stand-ins"]
Count = Annotated[NonNegativeInt, Field(le=MAX_COUNT)]
Line = Annotated[str, Field(max_length=200)]


class Check(Value):
    """A result, cut down to what is worth keeping."""

    time: AwareDatetime
    presence: Presence
    obstacle: Obstacle | None = None
    verdict: Verdict
    runs: Count
    reached: Count
    hits: Count
    misses: Count
    # Runs without our speed tuning. Older histories have none.
    untuned: Count = 0
    tool: Tool
    version: Line | None
    providers: Annotated[dict[Line, Line], Field(max_length=50)] = {}
    module: Revision | None = None
    conditions: Conditions = PLAIN
    # Of the repro as it ran.
    digest: Line = ""
    # Of the crash or error that the hits showed.
    signature: Line = ""
    label: Line = ""
    # Digests of what a hit meant, apart from its wording.
    meanings: Annotated[tuple[Line, ...], Field(max_length=20)] = ()
    # The ordinary error that stood in place of the reported crash. This is untrusted text.
    new_error: Annotated[str, Field(max_length=500)] = ""

    @model_validator(mode="after")
    def _counts_add_up(self) -> Self:
        if self.hits + self.misses > self.runs:
            raise ValueError("there are more hits and misses than runs")
        return self

    @property
    def setup(self) -> tuple[object, ...]:
        """Equal for checks that ran the same files on the same programs."""
        commit = self.module and self.module.commit
        return self.digest, commit, self.tool, self.version, *sorted(self.providers.items())

    def is_behind(self, other: Self) -> bool:
        """Whether it ran an older release of any program than the other did."""
        pairs = [(self.version, other.version)] if self.tool == other.tool else []
        pairs += [(version, other.providers.get(name)) for name, version in self.providers.items()]
        return any(
            order(ours) < order(theirs)
            for ours, theirs in pairs
            if ours and theirs and is_version(ours) and is_version(theirs)
        )


class History(Value):
    format: Literal[1] = 1
    # On the reported versions.
    baseline: Check | None = None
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
