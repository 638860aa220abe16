"""One run of all the steps."""

from typing import Literal

from tfrepro.model.value import Value


class StepRecord(Value):
    number: int
    # None when the step was stopped at a limit.
    exit_status: int | None
    # Standard output and standard error together, as printed. This is untrusted text.
    output: str
    seconds: float
    limit: Literal["time", "output"] | None = None
    failed: bool = False


class Observation(Value):
    """The steps that ran, in order. A run ends at the first step that fails and may not."""

    steps: tuple[StepRecord, ...]
    # Calls that an emulator was asked for and does not have.
    gaps: tuple[str, ...] = ()

    def step(self, number: int) -> StepRecord | None:
        return next((record for record in self.steps if record.number == number), None)
