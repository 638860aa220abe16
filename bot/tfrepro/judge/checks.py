"""A repro's checks, each looked for at its own steps."""

import re
from functools import cached_property

from tfrepro.judge.matching import Match, answer_to, find, warnings
from tfrepro.judge.phrases import Vocabulary, contains
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Edit, Outside, Shell, Switch
from tfrepro.model.symptoms import (
    CrashSymptom,
    DiffSymptom,
    ErrorSymptom,
    HangSymptom,
    OutputSymptom,
    QuerySymptom,
    Symptom,
    WarningSymptom,
)
from tfrepro.output import narration
from tfrepro.output.plans import changes_at, outputs
from tfrepro.output.text import plain, shortened
from tfrepro.output.values import style_of

# A quote fits whole in a description, and a description in the sentence of a note.
_QUOTE_LENGTH, _DESCRIPTION_LENGTH = 180, 200


def step_of(repro: Repro, check: Symptom) -> int:
    """The step that a run has to get to: the one named, or else the last that runs anything."""
    running = (n for n, step in enumerate(repro.steps, 1) if isinstance(step, Command | Shell))
    return check.step or max(running, default=0)


def window_of(repro: Repro, check: Symptom) -> range:
    """The steps at which a check counts."""
    step = step_of(repro, check)
    # `init` succeeds in any run, and a first plan holds changes in any.
    succeeds = isinstance(check, OutputSymptom) and check.is_mere_success
    if check.step is None and not (succeeds or isinstance(check, DiffSymptom | QuerySymptom)):
        return range(1, len(repro.steps) + 1)
    if not isinstance(check, ErrorSymptom | CrashSymptom):
        return range(step, step + 1)
    # The same files on the same versions may well fail one command earlier than was reported.
    turns = [n for n, s in enumerate(repro.steps, 1) if isinstance(s, Edit | Switch | Outside)]
    first = max((turn for turn in turns if turn < step), default=0) + 1
    return range(first, min((turn for turn in turns if turn > step), default=len(repro.steps) + 1))


def _quoted(text: str) -> str:
    return f"“{shortened(text, _QUOTE_LENGTH)}”"


def described(check: Symptom) -> str:
    """What a check looks for, in one line."""
    match check:
        case ErrorSymptom() | WarningSymptom():
            # Many errors share a summary, so the detail is often what was not found.
            message = ": ".join(filter(None, (check.summary, check.detail)))
            text = f"the {check.kind} {_quoted(message)}"
        case CrashSymptom():
            text = f"the panic {_quoted(check.message)}" if check.message else "a panic"
        case DiffSymptom():
            text = f"a plan to {check.action or 'change'} {check.address or 'anything'}"
            text += f" ({', '.join(check.attributes)})" if check.attributes else ""
        case OutputSymptom():
            parts = [_quoted(one.strip("*") or one) for one in check.present]
            parts += [f"no {_quoted(one)}" for one in check.absent]
            parts += [f"exit status {check.exit_status}"] if check.exit_status is not None else []
            parts += [f"equal values in {', '.join(check.identical)}"] if check.identical else []
            text = " and ".join(parts) or "success"
        case QuerySymptom():
            text = f"{check.jq} on the {check.of}"
        case HangSymptom():
            text = f"a step that outlasts {check.seconds:g} s"
        case _:
            return ""
    return shortened(text, _DESCRIPTION_LENGTH)


def deciding_lines(check: Symptom, record: StepRecord) -> list[str]:
    """What a step printed where a check looked and did not find its text."""
    lines = [warning.text for warning in warnings(record.output)[:3]]
    if isinstance(check, QuerySymptom) and (answer := answer_to(check, record)):
        return [answer.shown, *lines]
    if isinstance(check, DiffSymptom):
        return [change.text for change in changes_at(record)[:2]] + lines
    if isinstance(check, OutputSymptom):
        names = [
            *check.identical,
            *re.findall(r"(?m)^[ +~-]*([\w-]+) +=", "\n".join(check.present)),
        ]
        values = outputs(record.output)
        found = [f"{name} = {values[name]}" for name in names if name in values]
        printed = plain(record.output[-20_000:]).splitlines()
        return found + [p for p in printed if any(contains(p, t) for t in check.absent)] + lines
    return lines


def results_in(observation: Observation) -> list[str]:
    """The outputs and the planned changes of the last step that printed any."""
    for record in reversed(observation.steps):
        values = [f"{name} = {value}" for name, value in outputs(record.output).items()]
        if found := values + [change.text for change in changes_at(record)[:3]]:
            is_last = record is observation.steps[-1]
            return found if is_last else [f"At step {record.number}:", *found, "At the last step:"]
    return []


class Checks:
    def __init__(self, repro: Repro, version: str = "") -> None:
        """`version` is that of the CLI which ran."""
        self._repro = repro
        self._styles = style_of(repro.versions.version or version), style_of(version)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        repro = self._repro
        return Vocabulary.of([*(text for _, text in repro.every_file()), *map(str, repro.steps)])

    def matches(self, check: Symptom, observation: Observation) -> list[tuple[StepRecord, Match]]:
        window = window_of(self._repro, check)
        return [
            (record, match)
            for record in observation.steps
            if record.number in window
            and not self._is_planned_failure(check, record)
            and (match := find(check, self._telling(check, record), self.vocabulary, self._styles))
        ]

    def _is_planned_failure(self, check: Symptom, record: StepRecord) -> bool:
        """Another step that is meant to fail may give the same error with or without the bug."""
        step = self._repro.steps[record.number - 1]
        is_elsewhere = isinstance(check, ErrorSymptom) and check.step not in (None, record.number)
        return is_elsewhere and isinstance(step, Command | Shell) and step.goes_on_failure

    def _telling(self, check: Symptom, record: StepRecord) -> StepRecord:
        """Less what any healthy run prints, where a check could find that by accident."""
        if not isinstance(check, OutputSymptom) or not check.present or check.absent:
            return record
        step = self._repro.steps[record.number - 1]
        if not (check.whole_lines or any(map(str.isalnum, "".join(check.present)))):
            # A mere mark is in most of Terraform's own sentences.
            is_narrated = isinstance(step, Command) and step.name in narration.NARRATING
            if is_narrated and not record.failed:
                return record.replace(output=narration.without_narration(record.output))
            return record.replace(output=narration.without_banners(record.output))
        is_in_passing = check.step is None and record.number != step_of(self._repro, check)
        if is_in_passing and "initialized!" in record.output:
            return record.replace(output=narration.without_greeting(record.output))
        return record

    def holds(self, check: Symptom, observation: Observation) -> bool:
        return any(match.exact for _, match in self.matches(check, observation))

    def first_failed(self, observation: Observation) -> Symptom | None:
        """Of the further checks of what was seen."""
        return next((c for c in self._repro.also if not self.holds(c, observation)), None)

    def as_expected(self, observation: Observation) -> bool:
        expected = self._repro.expected
        return bool(expected) and all(self.holds(check, observation) for check in expected)

    def unanswered(self, observation: Observation) -> str | None:
        """Why a check of what was seen told nothing either way."""
        for check in (self._repro.symptom, *self._repro.also):
            record = observation.step(step_of(self._repro, check))
            if isinstance(check, QuerySymptom) and record:
                answer = answer_to(check, record)
                if answer is None or answer.holds is None:
                    return f"{check.jq}: {answer.shown if answer else 'no answer'}"
            if isinstance(check, OutputSymptom) and check.identical:
                window = window_of(self._repro, check)
                records = (one for one in observation.steps if one.number in window)
                printed = {name for one in records for name in outputs(one.output)}
                if unseen := [name for name in check.identical if name not in printed]:
                    return f"{described(check)}: no output is named {', '.join(unseen)}"
        return None
