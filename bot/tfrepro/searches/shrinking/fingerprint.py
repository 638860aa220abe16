"""Whether a run of a smaller repro went wrong in the very way that the original does.

The judge is lenient, since a reporter's paste comes from another setup. Here both runs are our
own, so they can be held to much more.
"""

from dataclasses import dataclass
from typing import Self

from tfrepro.judge.causes import is_defect
from tfrepro.judge.matching import crash_match, error_match
from tfrepro.judge.phrases import Vocabulary, contains
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.result import Outcome
from tfrepro.model.symptoms import DiffSymptom, HangSymptom, OutputSymptom, Symptom
from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import errors
from tfrepro.output.plans import changes

_NO_NAMES = Vocabulary(frozenset())


@dataclass(frozen=True, kw_only=True)
class Fault:
    """A crash or an error."""

    signature: str
    # The block that it points at, if any.
    place: str = ""
    message: str
    text: str
    # No configuration deserves it: it is a crash, or says itself that it is a bug.
    is_evident: bool


def faults_in(record: StepRecord) -> list[Fault]:
    if not record.failed:
        return []
    found = [
        Fault(
            signature=error_match(error).signature,
            place=error.context,
            message=error.message,
            text=error.text,
            is_evident=is_defect(error),
        )
        for error in errors(record.output)
    ]
    if crash := crash_in(record.output):
        signature = crash_match(crash).signature
        found.insert(
            0, Fault(signature=signature, message=crash.message, text=crash.text, is_evident=True)
        )
    return found


def troubles_in(observation: Observation, symptom: Symptom) -> set[str]:
    """Each kind of error in a run, at any step. A cut must not add to these."""
    found: set[str] = set()
    for record in observation.steps:
        if record.limit and not isinstance(symptom, HangSymptom):
            found.add(f"{record.limit} limit")
        elif record.failed and not crash_in(record.output):
            summaries = {_NO_NAMES.fingerprint(error.summary) for error in errors(record.output)}
            found |= summaries or {f"exit status {record.exit_status}"}
    return found


@dataclass(frozen=True, kw_only=True)
class FailureFingerprint:
    exit_status: int | None
    fault: Fault | None
    # The address and action of the reported diff.
    change: tuple[str, str] | None
    # The lines that show it.
    sample: str

    @classmethod
    def of(cls, symptom: Symptom, outcome: Outcome, record: StepRecord) -> Self:
        # `--expect` makes an output symptom, even of the words of an error.
        texts = symptom.present if isinstance(symptom, OutputSymptom) and not symptom.absent else ()
        faults = [
            fault
            for fault in faults_in(record)
            if fault.signature == outcome.signature
            or (texts and all(contains(fault.text, text) for text in texts))
        ]
        planned = changes(outcome.sample) if isinstance(symptom, DiffSymptom) else []
        return cls(
            exit_status=record.exit_status,
            fault=faults[0] if faults else None,
            change=(planned[0].address, planned[0].action) if planned else None,
            sample=faults[0].text if faults else outcome.sample,
        )

    def is_in(self, record: StepRecord) -> bool:
        if record.exit_status != self.exit_status:
            return False
        if self.change:
            return any(self.change == (c.address, c.action) for c in changes(record.output))
        ours = self.fault
        return ours is None or any(
            fault.signature == ours.signature and (ours.is_evident or fault.place == ours.place)
            for fault in faults_in(record)
        )
