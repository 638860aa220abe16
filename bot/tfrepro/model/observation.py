"""One run of all the steps."""

from typing import Literal

from tfrepro.model.symptoms import Document
from tfrepro.model.value import Value


class Answer(Value):
    """What one query found after its step."""

    of: Document
    jq: str
    # None where there was no document, or the query failed.
    holds: bool | None
    # Why there is no answer, or else an excerpt of what the query looked at. Untrusted text.
    shown: str = ""


class StepRecord(Value):
    number: int
    # The step as the repro has it.
    command: str = ""
    # None when the step was stopped at a limit.
    exit_status: int | None
    # Standard output and standard error together, as printed. This is untrusted text.
    output: str
    seconds: float
    limit: Literal["time", "output"] | None = None
    failed: bool = False
    # The step did not go as the repro says it must, so the run ended here, short of the symptom:
    # it succeeded in spite of `must_fail`, or the moment for its `signal` or `during` never came.
    unmet: Literal["must-fail", "signal", "during"] | None = None
    answers: tuple[Answer, ...] = ()


class Observation(Value):
    """The steps that ran, in order. A run ends at the first step that fails and may not."""

    steps: tuple[StepRecord, ...]
    # Calls that an emulator was asked for and does not have.
    gaps: tuple[str, ...] = ()
    # A part of the trace log, if the request was for that. This is untrusted text.
    trace: str = ""
    # A store, which only gives back what it was sent, answered in a cloud's place.
    improvised: bool = False

    def step(self, number: int) -> StepRecord | None:
        return next((record for record in self.steps if record.number == number), None)


class KeptDocument(Value):
    """What `terraform show -json` printed. Untrusted text."""

    of: Document
    # The step that made the plan, or after which the state was read.
    step: int | None = None
    text: str = ""
    # Why there is no text.
    lack: str = ""


class KeptRun(Value):
    """A whole run, with the last state and plan that it made."""

    observation: Observation
    documents: tuple[KeptDocument, ...]
