"""What a report says goes wrong, as something that a run can be checked for."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from tfrepro.model.value import Value

Action = Literal["create", "update", "replace", "destroy", "read", "drift"]


class _Symptom(Value):
    # Counted from 1. With none, an error, crash, hang or output may come at any step, and a
    # diff or a mere success is looked for at the last.
    step: PositiveInt | None = None
    # The reporter's own few lines, to show beside the observed ones. They are never matched.
    quote: str = ""


class ErrorSymptom(_Symptom):
    """One error. With no summary, `detail` is a fragment from anywhere in an error."""

    kind: Literal["error"] = "error"
    summary: str = ""
    detail: str = ""
    address: str = ""
    # The error that the reporter wanted instead. An error that matches it is no hit.
    expected: str = ""


class CrashSymptom(_Symptom):
    """A panic, caught or not. With no message and no frames, any panic is a hit."""

    kind: Literal["crash"] = "crash"
    message: str = ""
    # Function names, innermost first, without those of Go's runtime and the panic handlers.
    frames: tuple[str, ...] = ()
    origin: Literal["core", "provider"] | None = None


class DiffSymptom(_Symptom):
    """The plan that a step prints holds a change. Whatever is given narrows which one."""

    kind: Literal["diff"] = "diff"
    # A full address, or its start: a resource without its key, or only a resource type.
    address: str = ""
    action: Action | None = None
    attributes: tuple[str, ...] = ()


class OutputSymptom(_Symptom):
    """A wrong value, a missing line or a wrong exit status. All that is given must hold.

    Texts match as whole words, whatever the spacing. A `*` stands for any part of a word. Where
    `present` is empty and no exit status is given, the step must also succeed.
    """

    kind: Literal["output"] = "output"
    present: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()
    exit_status: int | None = None
    # Each of `present` has to fill its lines, so that "9" is not found in "9 days".
    whole_lines: bool = False
    # `present` has to come in its order.
    in_order: bool = False
    # Root outputs whose values, or whose elements, all come out the same.
    identical: tuple[str, ...] = ()

    @property
    def is_mere_success(self) -> bool:
        """Whether any healthy run would show it."""
        return not (self.present or self.identical or self.exit_status)


class HangSymptom(_Symptom):
    """The step is still going after `seconds`, having printed `marker`."""

    kind: Literal["hang"] = "hang"
    seconds: PositiveFloat = 20
    marker: str = ""


class NoCheck(_Symptom):
    """No symptom was named, or `quote` describes one that cannot be turned into a check.

    Runs are compared with each other. Their disagreement counts as the symptom where nothing
    was described, or where the report says that the trouble comes and goes.
    """

    kind: Literal["none"] = "none"


Symptom = Annotated[
    ErrorSymptom | CrashSymptom | DiffSymptom | OutputSymptom | HangSymptom | NoCheck,
    Field(discriminator="kind"),
]
