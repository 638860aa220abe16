"""What one run showed."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from tfrepro.judge import causes
from tfrepro.judge.matching import Match, crash_match, error_match, find, tail
from tfrepro.judge.phrases import Vocabulary, contains
from tfrepro.judge.taint import derived_from
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.repro import Repro
from tfrepro.model.result import Reason, ReasonCode
from tfrepro.model.steps import Command, Edit, Outside, Shell, Switch
from tfrepro.model.symptoms import (
    CrashSymptom,
    DiffSymptom,
    ErrorSymptom,
    HangSymptom,
    NoCheck,
    OutputSymptom,
)
from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import Diagnostic, diagnostics, errors
from tfrepro.output.plans import changes
from tfrepro.output.text import plain

_SAMPLE_LINES = 30
_SAMPLE_CHARACTERS = 3000
_LABEL_CHARACTERS = 200
_TOTALS = re.compile(r"(?m)^(?:Plan: \d|No changes\.|Apply complete!|Destroy complete!|Success!).*")
_NEVER_SILENT = ("init", "plan", "apply", "destroy")

# A run that ends for one of these says nothing for or against the symptom.
VOID: frozenset[ReasonCode] = frozenset(
    {"needs-network", "emulator-gap", "time-limit", "output-limit", "lost-output", "repair-error"}
)


@dataclass(frozen=True, kw_only=True)
class Sighting:
    hit: bool = False
    reached: bool
    # Why a run with no hit was not simply clean.
    reason: Reason | None = None
    label: str
    step: int
    exit_status: int | None
    sample: str
    signature: str = ""
    # Exit statuses, summaries and planned actions; and apart from them, the errors' details.
    outline: str = ""
    details: str = ""

    @property
    def kind(self) -> Literal["hit", "clean"] | ReasonCode:
        return "hit" if self.hit else self.reason.code if self.reason else "clean"


def symptom_step(repro: Repro) -> int:
    """The step that a run has to get to: the one named, or else the last that runs anything."""
    running = (n for n, step in enumerate(repro.steps, 1) if isinstance(step, Command | Shell))
    return repro.symptom.step or max(running, default=0)


def symptom_window(repro: Repro) -> range:
    """The steps at which the symptom counts."""
    symptom, step = repro.symptom, symptom_step(repro)
    # `init` succeeds in any run, and a first plan holds changes in any.
    succeeds = isinstance(symptom, OutputSymptom) and symptom.is_mere_success
    if symptom.step is None and not (succeeds or isinstance(symptom, DiffSymptom)):
        return range(1, len(repro.steps) + 1)
    if not isinstance(symptom, ErrorSymptom | CrashSymptom):
        return range(step, step + 1)
    # The same files on the same versions may well fail one command earlier than was reported.
    turns = [n for n, s in enumerate(repro.steps, 1) if isinstance(s, Edit | Switch | Outside)]
    first = max((turn for turn in turns if turn < step), default=0) + 1
    return range(first, min((turn for turn in turns if turn > step), default=len(repro.steps) + 1))


class Judge:
    """Judges the runs of one repro. `remote` says that its providers talk to a server."""

    def __init__(self, repro: Repro, *, remote: bool = False, version: str = "") -> None:
        self._never_silent = _NEVER_SILENT + (() if version.startswith("0.11.") else ("validate",))
        self._repro = repro
        self._remote = remote
        self._step = symptom_step(repro)
        self._window = symptom_window(repro)
        self._vocabulary = Vocabulary.of(
            [*(text for _, text in repro.every_file()), *map(str, repro.steps)]
        )
        reported = repro.symptom.model_dump_json()
        self._invented = [text for note in repro.notes for text in note.invented if len(text) > 3]
        self._unreported = [text for text in self._invented if text not in reported]
        self._invented += derived_from(repro, self._invented)

    def sight(self, observation: Observation) -> Sighting:
        sighting = self._sight(observation)
        if sighting.hit or not (sighting.reason or isinstance(self._repro.symptom, NoCheck)):
            return sighting
        outline, details = self.describe(observation)
        return replace(sighting, outline=outline, details=details)

    def describe(self, observation: Observation) -> tuple[str, str]:
        """A sighting's `outline` and `details`, which are equal for runs that went alike."""
        outline, details = zip(*map(self._describe, observation.steps), strict=True)
        return "\n".join(outline), "\n".join(details)

    def _sight(self, observation: Observation) -> Sighting:
        last = observation.steps[-1]
        reached = last.number >= self._step
        if observation.gaps:
            return self._seen(last, reached, "emulator-gap", ", ".join(observation.gaps))
        for record in observation.steps:
            if record.failed and (lack := causes.lack_of_network(record.output)):
                return self._seen(record, reached, "needs-network", lack)
            if self._is_cut_short(record):
                return self._seen(record, reached, "lost-output", self._name(record))
        found = [
            (record, match)
            for record in observation.steps
            if record.number in self._window
            and (match := find(self._repro.symptom, record, self._vocabulary))
        ]
        for record, match in found:
            if match.exact and not (self._is_ours(match.error) or self._proves_nothing()):
                return self._seen(record, True, None, match=match)
        if last.limit:
            limit: ReasonCode = "time-limit" if last.limit == "time" else "output-limit"
            return self._seen(last, reached, limit, self._name(last))
        for record, match in found:
            code: ReasonCode = "repair-error" if match.exact else "similar-error"
            return self._seen(record, reached, code, match=match)
        return self._without_symptom(observation, reached)

    def _without_symptom(self, observation: Observation, reached: bool) -> Sighting:
        record = observation.step(self._step) or observation.steps[-1]
        # A report that names no step may fail at one that was allowed to.
        failures = [r for r in observation.steps if r.failed and r.number in self._window]
        record = record if record.failed else next(iter(failures), record)
        if not record.failed:
            return self._seen(record, reached, None)
        if isinstance(self._repro.symptom, ErrorSymptom | CrashSymptom):
            early = find(self._repro.symptom, record, self._vocabulary)
            if early and early.exact:
                return self._seen(record, reached, "early-symptom", self._name(record), early)
        found = errors(record.output)
        if ours := next(filter(self._is_ours, found), None):
            return self._seen(record, reached, "repair-error", match=error_match(ours))
        if lacking := next(filter(causes.shows_incomplete_config, found), None):
            return self._seen(record, reached, "missing", lacking.message, error_match(lacking))
        if not reached and (broken := next(filter(causes.is_syntax_error, found), None)):
            wanted = f"a configuration that parses ({broken.file}: {broken.summary})"
            return self._seen(record, reached, "missing", wanted, error_match(broken))
        return self._seen(record, reached, "other-error" if reached else "setup-failed")

    def _is_cut_short(self, record: StepRecord) -> bool:
        if record.failed:
            return causes.lost_plugin(record.output)
        # The crash handler of old releases sometimes drops both the trace and the status.
        return not record.output.strip() and self._name(record) in self._never_silent

    def _is_ours(self, error: Diagnostic | None) -> bool:
        # No value may make a provider break its contract, so such an error only echoes ours.
        if error is None or error.summary.startswith("Provider produced"):
            return False
        if any(contains(error.snippet, invented) for invented in self._invented):
            return True
        # An API's errors name the object in brackets, whatever went wrong with it.
        text = re.sub(r"\([^\s()]+\):", "", f"{error.message} {error.address}")
        return any(contains(text, invented) for invented in self._unreported)

    def _proves_nothing(self) -> bool:
        symptom = self._repro.symptom
        if isinstance(symptom, OutputSymptom) and symptom.is_mere_success:
            # What should have made it fail may be the part that was left out.
            notes = self._repro.notes
            return any(n.doubt and (n.kind == "repair" or n.rule == "unread-step") for n in notes)
        # A provider waits for ever on a server that is not there, or that only pretends.
        return self._remote and isinstance(symptom, HangSymptom)

    def _name(self, record: StepRecord) -> str:
        step = self._repro.steps[record.number - 1]
        return step.name if isinstance(step, Command) else f"step {record.number}"

    def _seen(
        self,
        record: StepRecord,
        reached: bool,
        code: ReasonCode | None,
        subject: str = "",
        match: Match | None = None,
    ) -> Sighting:
        hit = match is not None and code is None
        match = match or _ending(record)
        label = f"{self._name(record)}: {match.label}"[:_LABEL_CHARACTERS]
        return Sighting(
            hit=hit,
            reached=reached,
            reason=Reason(code=code, subject=(subject or label)[:500]) if code else None,
            label=label,
            step=record.number,
            exit_status=record.exit_status,
            sample="\n".join(match.sample.splitlines()[:_SAMPLE_LINES])[:_SAMPLE_CHARACTERS],
            signature=match.signature,
        )

    def _describe(self, record: StepRecord) -> tuple[str, str]:
        steady = self._vocabulary.fingerprint
        found = diagnostics(record.output)
        outline = {f"{d.severity} {steady(d.summary)}" for d in found}
        outline |= {f"{c.action} {steady(c.address)}" for c in changes(record.output)}
        details = {steady(d.message) for d in found if d.severity == "error"}
        return f"{record.exit_status} {sorted(outline)}", str(sorted(details))


def _ending(record: StepRecord) -> Match:
    """How a step ended, for a run that is no hit."""
    if record.limit:
        return Match(False, f"stopped at the {record.limit} limit", tail(record.output))
    if record.failed and (crash := crash_in(record.output)):
        return crash_match(crash)
    if record.failed and (found := errors(record.output)):
        return error_match(found[0])
    label = f"exit status {record.exit_status}" if record.exit_status else "succeeded"
    totals = [] if record.failed else _TOTALS.findall(plain(record.output[-20_000:]))
    return Match(False, label, "\n".join(totals) or tail(record.output, 6))
