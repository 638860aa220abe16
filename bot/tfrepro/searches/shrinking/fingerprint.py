"""Whether a run of a smaller repro went wrong in the very way that the original does.

The judge is lenient, since a reporter's paste comes from another setup. Here both runs are our
own, so they can be held to much more.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from tfrepro.hcl.statements import handle_of
from tfrepro.judge.causes import is_defect
from tfrepro.judge.matching import crash_match, error_match
from tfrepro.judge.phrases import Vocabulary, contains
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.repro import Repro
from tfrepro.model.result import Outcome
from tfrepro.model.steps import Command
from tfrepro.model.symptoms import DiffSymptom, HangSymptom, OutputSymptom, Symptom
from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import errors
from tfrepro.output.plans import Change, changes
from tfrepro.searches.shrinking.state import is_state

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


def marked_lines(change: Change) -> tuple[str, ...]:
    """What would change, less the lines that follow from destroying the old object."""
    lines = (" ".join(line.split()) for line in change.text.split("\n")[1:])
    marked = [line for line in lines if line.startswith(("+", "-", "~"))]
    if change.action in ("replace", "destroy"):
        marked = [
            line
            for line in marked
            if "forces replacement" in line
            or not (line.startswith("-") or line.endswith(("(known after apply)", "{", "[")))
        ]
    return tuple(marked)


def _plan_in(record: StepRecord) -> dict[tuple[str, str], tuple[str, ...]]:
    return {(c.address, c.action): marked_lines(c) for c in changes(record.output)}


def _plans_from_given_state(repro: Repro) -> bool:
    earlier = repro.steps[: symptom_step(repro) - 1]
    return any(map(is_state, repro.files)) and all(
        isinstance(step, Command) and step.name in ("init", "workspace", "validate", "plan")
        for step in earlier
    )


@dataclass(frozen=True, kw_only=True)
class FailureFingerprint:
    exit_status: int | None
    fault: Fault | None
    # The address and action of the reported diff.
    change: tuple[str, str] | None
    # The lines that show it.
    sample: str
    # Where a diff comes from a given state, its values are the same in every run. This is then what
    # the whole plan would change, by address and action.
    plan: Mapping[tuple[str, str], tuple[str, ...]] | None = None

    @classmethod
    def of(cls, repro: Repro, outcome: Outcome, record: StepRecord) -> Self:
        symptom = repro.symptom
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
            plan=_plan_in(record) if planned and _plans_from_given_state(repro) else None,
            exit_status=record.exit_status,
            fault=faults[0] if faults else None,
            change=(planned[0].address, planned[0].action) if planned else None,
            sample=faults[0].text if faults else outcome.sample,
        )

    def has_its_block_in(self, repro: Repro) -> bool:
        """Whether the header of the block that the error or the change is about can be found."""
        header = self.fault.place if self.fault and not self.fault.is_evident else ""
        if self.change:
            header = " ".join(f'"{label}"' for label in handle_of(self.change[0]).split(".")[-2:])
        return any(header in text for _, text in repro.every_file())

    def is_in(self, record: StepRecord) -> bool:
        if record.exit_status != self.exit_status:
            return False
        if self.change:
            plan = _plan_in(record)
            if self.plan is None or self.change not in plan:
                return self.change in plan
            # The reported change is the very same, and no cut has added a change of its own.
            return plan[self.change] == self.plan.get(self.change) and all(
                key in self.plan and (key[1] == "create" or set(lines) <= set(self.plan[key]))
                for key, lines in plan.items()
            )
        ours = self.fault
        return ours is None or any(
            fault.signature == ours.signature and (ours.is_evident or fault.place == ours.place)
            for fault in faults_in(record)
        )
