"""What one run showed."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from tfrepro.hcl.statements import Configuration
from tfrepro.judge import causes
from tfrepro.judge.anchors import anchors
from tfrepro.judge.answers import has_replied, stopped_by
from tfrepro.judge.checks import Checks, deciding_lines, described, results_in, step_of, window_of
from tfrepro.judge.endings import clipped, ending, failure_of, outline_of
from tfrepro.judge.matching import Match, crash_match, error_match, find
from tfrepro.judge.phrases import contains
from tfrepro.judge.rejection import replaces_crash
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.reasons import ReasonCode, Trait
from tfrepro.model.repro import Repro
from tfrepro.model.result import Reason
from tfrepro.model.steps import Command, Shell
from tfrepro.model.symptoms import (
    CrashSymptom,
    ErrorSymptom,
    HangSymptom,
    NoCheck,
    OutputSymptom,
    Symptom,
)
from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import Diagnostic, errors

_MAX_NAMED = 3
_LABEL_CHARACTERS = 200
_NEVER_SILENT = ("init", "plan", "apply", "destroy")
_UNMET = {
    "must-fail": "had to fail, and succeeded",
    "signal": "ended before its signal was due",
    "during": "could not start before the step beside it had ended",
}


@dataclass(frozen=True, kw_only=True)
class RunOutcome:
    hit: bool = False
    reached: bool
    # Why a run with no hit was not simply clean.
    reason: Reason | None = None
    label: str
    step: int
    exit_status: int | None
    sample: str
    signature: str = ""
    failed_check: str = ""
    # An ordinary error stands where the reported crash would be.
    replaces_crash: bool = False
    # What the sample was cut from.
    match: Match | None = None
    # Empty for a step that succeeded. For a crash, equal whatever errors come with it.
    failure: str = ""
    # Exit statuses, summaries and planned actions; and apart from them, the errors' details.
    outline: str = ""
    details: str = ""

    @property
    def kind(self) -> Literal["hit", "clean"] | ReasonCode:
        return "hit" if self.hit else self.reason.code if self.reason else "clean"

    @property
    def is_miss(self) -> bool:
        """Whether the run surely ended without the symptom."""
        return self.kind == "clean" or self.has(Trait.MISS)

    def has(self, traits: Trait) -> bool:
        """Whether it is no hit, for a reason with any of these traits."""
        return not self.hit and self.reason is not None and self.reason.has(traits)


def symptom_step(repro: Repro) -> int:
    return step_of(repro, repro.symptom)


def symptom_window(repro: Repro) -> range:
    return window_of(repro, repro.symptom)


class Judge:
    """Judges the runs of one repro. `remote` says that its providers talk to a server."""

    def __init__(self, repro: Repro, *, remote: bool = False, version: str = "") -> None:
        self._never_silent = _NEVER_SILENT + (() if version.startswith("0.11.") else ("validate",))
        self._repro = repro
        self._remote = remote
        self._step = symptom_step(repro)
        self._window = symptom_window(repro)
        self._checks = Checks(repro, version)
        reported = repro.symptom.model_dump_json()
        self._invented = [text for note in repro.notes for text in note.invented if len(text) > 3]
        self._unreported = [text for text in self._invented if text not in reported]
        if self._invented:
            # An error far from a made-up value is still ours.
            self._invented += Configuration(repro.every_file()).derived_from(self._invented)

    def assess(self, observation: Observation) -> RunOutcome:
        run_outcome = self._assess(observation)
        if observation.improvised and (reason := self._store_may_explain(run_outcome, observation)):
            run_outcome = replace(run_outcome, hit=False, reason=reason, replaces_crash=False)
        if run_outcome.hit or not (run_outcome.reason or isinstance(self._repro.symptom, NoCheck)):
            return run_outcome
        outline, details = self.describe(observation)
        return replace(run_outcome, outline=outline, details=details)

    def _store_may_explain(self, outcome: RunOutcome, observation: Observation) -> Reason | None:
        """Set if a store's answers could account for what the run would be counted as."""
        is_in_question = outcome.kind != "clean" and not outcome.has(Trait.NAMES_A_LACK)
        if is_in_question and (lacked := stopped_by(observation)):
            requests = list(dict.fromkeys(map(str, lacked)))[-_MAX_NAMED:]
            return Reason(code="emulator-gap", subject=", ".join(requests)[:500])
        if outcome.hit and outcome.match:
            # The evidence check decides about a hit that needs a reply.
            may_be = not (anchors(self._repro, outcome.match) or has_replied(observation))
        elif outcome.kind == "clean":
            # With nothing to check for, any difference between runs would be a hit.
            may_be = isinstance(self._repro.symptom, NoCheck)
        else:
            may_be = outcome.has(Trait.STORE_MAY_CAUSE)
        return Reason(code="improvised", subject=outcome.label) if may_be else None

    def describe(self, observation: Observation) -> tuple[str, str]:
        """An outcome's `outline` and `details`, which are equal for runs that went alike."""
        steps = (outline_of(record, self._checks.vocabulary) for record in observation.steps)
        outline, details = zip(*steps, strict=True)
        return "\n".join(outline), "\n".join(details)

    def _assess(self, observation: Observation) -> RunOutcome:
        last = observation.steps[-1]
        reached = last.number >= self._step
        if faulty := next((one for one in observation.exchanges if one.fault), None):
            said = f"the edit of reply {faulty.reply} {faulty.fault}"
            return self._seen(last, reached, "bad-reply", said)
        if observation.gaps:
            return self._seen(last, reached, "emulator-gap", ", ".join(observation.gaps))
        for record in observation.steps:
            if record.failed and (lack := causes.lack_of_network(record.output)):
                return self._seen(record, reached, _reason_for(lack), lack)
            if self._is_cut_short(record):
                return self._seen(record, reached, "lost-output", self._name(record))
            if record.unmet:
                return self._seen(
                    record, False, "step-unmet", f"step {record.number} {_UNMET[record.unmet]}"
                )
        found = self._checks.matches(self._repro.symptom, observation)
        for record, match in found:
            # Only the expected outcome can tell a wrong path from one that is merely ours.
            same = match.exact or (match.but_for_paths and bool(self._repro.expected))
            if same and not (self._is_ours(match.error) or self._proves_nothing()):
                return self._with_symptom(observation, record, match)
        if last.limit:
            limit: ReasonCode = "time-limit" if last.limit == "time" else "output-limit"
            return self._seen(last, reached, limit, self._name(last))
        for record, match in found:
            if match.exact or not self._checks.as_expected(observation):
                code: ReasonCode = "repair-error" if match.exact else "similar-error"
                seen = self._seen(record, reached, code, match=match)
                failed = "" if match.exact else described(self._repro.symptom)
                return replace(seen, failed_check=failed)
        return self._without_symptom(observation, reached)

    def _with_symptom(
        self, observation: Observation, record: StepRecord, match: Match
    ) -> RunOutcome:
        if failed := self._checks.first_failed(observation):
            number = step_of(self._repro, failed)
            seen = self._seen(
                observation.step(number) or record, True, "partly-seen", described(failed)
            )
            return self._explained(seen, failed, observation)
        if self._checks.as_expected(observation):
            return self._seen(record, True, "weak-check", described(self._repro.symptom), match)
        if cause := next((note for note in self._repro.notes if note.causes_symptom), None):
            return self._seen(record, True, "our-doing", cause.text, match)
        return self._seen(record, True, None, match=match)

    def _without_symptom(self, observation: Observation, reached: bool) -> RunOutcome:
        failure = next(filter(self._is_unplanned_failure, observation.steps), None)
        if failure and not (reached and self._checks.as_expected(observation)):
            seen = self._failure(failure, reached)
        else:
            record = observation.step(self._step) or observation.steps[-1]
            if why := self._checks.unanswered(observation):
                seen = self._seen(record, reached, "unanswered", why)
            elif self._repro.expected and not self._checks.as_expected(observation):
                seen = self._seen(record, reached, "neither-outcome")
            elif passed := self._error_passed_over(observation):
                script, error = passed
                said = f"{self._name(script)} went on past {error.label}"
                seen = self._seen(script, reached, "neither-outcome", said, error)
            else:
                seen = self._seen(record, reached, None)
        return self._explained(seen, self._repro.symptom, observation) if seen.reached else seen

    def _error_passed_over(self, observation: Observation) -> tuple[StepRecord, Match] | None:
        """A script's status is its last command's, so it can end well with its work undone."""
        if self._repro.expected or isinstance(self._repro.symptom, NoCheck):
            return None
        for record in observation.steps:
            step = self._repro.steps[record.number - 1]
            if isinstance(step, Shell) and not step.goes_on_failure and record.number <= self._step:
                if crash := crash_in(record.output):
                    return record, crash_match(crash)
                if found := errors(record.output):
                    return record, error_match(found[0])
        return None

    def _is_unplanned_failure(self, record: StepRecord) -> bool:
        step = self._repro.steps[record.number - 1]
        if not record.failed or not (isinstance(step, Command | Shell) and step.goes_on_failure):
            return record.failed
        # The step was to fail, but with the reported error, and never with a crash.
        symptom = self._repro.symptom
        is_its_step = (
            isinstance(symptom, ErrorSymptom | CrashSymptom) and symptom.step == record.number
        )
        if is_its_step or record.number not in self._window:
            return is_its_step
        # The reported error is no hit here, and yet the run is not clear of it.
        early = isinstance(symptom, ErrorSymptom) and find(symptom, record, self._checks.vocabulary)
        return bool(crash_in(record.output) or (early and early.exact))

    def _failure(self, record: StepRecord, reached: bool) -> RunOutcome:
        if isinstance(self._repro.symptom, ErrorSymptom | CrashSymptom):
            early = find(self._repro.symptom, record, self._checks.vocabulary)
            if early and early.exact:
                return self._seen(record, reached, "early-symptom", self._name(record), early)
        step = self._repro.steps[record.number - 1]
        if isinstance(step, Command) and causes.refuses_command_line(record.output):
            return self._seen(record, False, "step-unmet", f"this release does not take `{step}`")
        found = errors(record.output)
        if ours := next(filter(self._is_ours, found), None):
            return self._seen(record, reached, "repair-error", match=error_match(ours))
        if lacking := next(filter(causes.shows_incomplete_config, found), None):
            wanted = f"the part that this error is about: {lacking.message}"
            return self._seen(record, reached, "missing", wanted, error_match(lacking))
        if not reached and (broken := next(filter(causes.is_syntax_error, found), None)):
            said = f"{broken.file or 'a file'} does not parse as it was read ({broken.summary})"
            return self._seen(record, reached, "unread", said, error_match(broken))
        if replaces_crash(self._repro, record, self._invented):
            return replace(self._seen(record, True, "other-error"), replaces_crash=True)
        return self._seen(record, reached, "other-error" if reached else "setup-failed")

    def _explained(self, seen: RunOutcome, check: Symptom, observation: Observation) -> RunOutcome:
        """A miss names the check that failed, and shows the lines that decided it."""
        record = observation.step(seen.step)
        lines = deciding_lines(check, record) if record else []
        if not lines and not seen.failure and isinstance(check, NoCheck | OutputSymptom):
            # A reader needs more than "Apply complete!" to see what the check could not.
            lines = results_in(observation)
        parts = [line for line in lines if line not in seen.sample]
        parts.insert(0 if record and record.failed else len(parts), seen.sample)
        return replace(seen, failed_check=described(check), sample=clipped("\n".join(parts)))

    def _is_cut_short(self, record: StepRecord) -> bool:
        if record.failed:
            return causes.lost_plugin(record.output)
        # The crash handler of old releases sometimes drops both the trace and the status.
        return not record.output.strip() and self._name(record) in self._never_silent

    def _is_ours(self, error: Diagnostic | None) -> bool:
        # No value may set off a defect, so such an error only echoes ours.
        if error is None or causes.is_defect(error):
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
            return any(
                n.doubt and (n.kind == "repair" or n.subject == "unread-step") for n in notes
            )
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
    ) -> RunOutcome:
        hit = match is not None and code is None
        match = match or ending(record)
        label = f"{self._name(record)}: {match.label}"[:_LABEL_CHARACTERS]
        return RunOutcome(
            hit=hit,
            reached=reached,
            reason=Reason(code=code, subject=(subject or label)[:500]) if code else None,
            label=label,
            step=record.number,
            exit_status=record.exit_status,
            sample=clipped(match.sample),
            signature=match.signature,
            match=match,
            failure=failure_of(record),
        )


def _reason_for(lack: str) -> ReasonCode:
    return "needs-program" if causes.lacks_a_program(lack) else "needs-network"
