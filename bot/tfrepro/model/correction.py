"""What a maintainer puts in the place of parts of a report."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from tfrepro.model.files import Text
from tfrepro.model.replies import Replies
from tfrepro.model.steps import MAX_STEPS, Step
from tfrepro.model.symptoms import MAX_CHECKS, Check, Symptom
from tfrepro.model.value import Value
from tfrepro.model.versions import Pins

Part = Literal["files", "steps", "checks", "versions", "replies"]

_Checks = Annotated[tuple[Check, ...], Field(max_length=MAX_CHECKS)]


class Correction(Value):
    """Whatever is empty or None stays as it is."""

    # By their names as typed, which may lead out of the root module.
    files: dict[str, Text] = {}
    root: str = "."
    # A block had no name, so it stands for all the configuration of the root module.
    is_whole: bool = False
    # What the repro's edits write, in turn.
    later: tuple[dict[str, Text], ...] = ()
    steps: Annotated[tuple[Step, ...], Field(min_length=1, max_length=MAX_STEPS)] | None = None
    symptom: Symptom | None = None
    also: _Checks | None = None
    expected: _Checks | None = None
    versions: Pins | None = None
    replies: Replies | None = None
    expect: str | None = None
    step: PositiveInt | str | None = None

    @property
    def parts(self) -> tuple[Part, ...]:
        """Those of the repro that it replaces. `expect` belongs to the request."""
        checks = (self.symptom, self.also, self.expected)
        given: dict[Part, object] = {
            "files": self.files,
            "steps": self.steps,
            "checks": any(check is not None for check in checks),
            "versions": self.versions,
            "replies": self.replies is not None,
        }
        return tuple(part for part in given if given[part])
