"""Whether a version that no longer prints the reported text really behaves differently.

A release may reword a warning, hide an unchanged attribute or rephrase "No changes". The text is
then gone, and the bug is not. So a hit records the meaning of the part that it was found in, and a
run on another version speaks for a fix only if it has no part with that meaning:

| The text was in | Its meaning |
|---|---|
| an error or a warning | the place that it points at, and what sort of complaint it is |
| a change in a plan | the action, and what happens to the attributes that the text names |
| one of Terraform's own sentences | the exit status, the planned actions and the totals |

Values, crashes, plans and queries need none of this, since their checks compare meaning already.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfrepro.judge.causes import is_defect
from tfrepro.judge.checks import Checks, window_of
from tfrepro.judge.phrases import contains, words
from tfrepro.judge.rejection import fell_short
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command
from tfrepro.model.symptoms import ErrorSymptom, OutputSymptom, WarningSymptom
from tfrepro.output import narration
from tfrepro.output.diagnostics import Diagnostic, diagnostics, errors
from tfrepro.output.plans import Change, changed_attributes, changes_at
from tfrepro.output.text import one_line, plain
from tfrepro.output.values import with_one_placeholder

MAX_MEANINGS = 20
_TOTAL = re.compile(r"\b[1-9]\d* (?:added|changed|destroyed|imported)\b|Changes to Outputs")


class _Part(NamedTuple):
    text: str
    meaning: object


def _digest(text: str, meaning: object) -> str:
    return hashlib.sha256(repr((text, meaning)).encode()).hexdigest()[:12]


def _of_diagnostic(found: Diagnostic) -> object:
    place = (found.file, found.line) if found.file else found.address or words(found.summary)
    return found.severity, place, is_defect(found), fell_short(found)


def _of_change(change: Change, text: str) -> object:
    """Unchanged lines do not count, since releases differ in which of them they hide."""
    changed = {line: changed_attributes([line]) for line in change.text.splitlines()[1:]}
    named = set(re.findall(r'([\w./-]+)"? *[={]', text))
    lines = [line for line, names in changed.items() if names and (names[0] in named or not named)]
    return change.address, change.action, sorted(with_one_placeholder(one_line(x)) for x in lines)


def _parts(repro: Repro, record: StepRecord, text: str) -> Iterator[_Part]:
    for found in diagnostics(record.output):
        yield _Part(found.text, _of_diagnostic(found))
    planned = changes_at(record)
    for change in planned:
        yield _Part(change.text, _of_change(change, text))
    step = repro.steps[record.number - 1]
    if isinstance(step, Command) and step.name in narration.NARRATING:
        printed = plain(record.output)
        is_data = contains(narration.without_narration(record.output), text)
        actions = sorted((c.address, c.action) for c in planned if c.action != "drift")
        outcome = step.name, record.exit_status, actions, _TOTAL.findall(printed)
        yield _Part("" if is_data else printed, outcome)


def meanings_of_hit(repro: Repro, observation: Observation, version: str) -> tuple[str, ...]:
    """Digests, which a history can keep and which give away nothing of the output."""
    symptom, found = repro.symptom, []
    for record, match in Checks(repro, version).matches(symptom, observation):
        if match.error:
            found.append(_digest("", _of_diagnostic(match.error)))
        for text in symptom.present if isinstance(symptom, OutputSymptom) else ():
            parts = (part for part in _parts(repro, record, text) if contains(part.text, text))
            found += [_digest(text, part.meaning) for part in parts]
    return tuple(dict.fromkeys(found))[:MAX_MEANINGS]


def only_printing_differs(
    repro: Repro, observation: Observation, version: str, of_hit: Sequence[str]
) -> bool:
    """`observation` is a run with no hit, and `of_hit` the meanings of a hit on other versions."""
    symptom, checks = repro.symptom, Checks(repro, version)
    if not of_hit or checks.as_expected(observation):
        return False
    records = [record for record in observation.steps if record.number in window_of(repro, symptom)]
    if isinstance(symptom, OutputSymptom):
        gone = [
            t for t in symptom.present if not any(contains(plain(r.output), t) for r in records)
        ]
        return bool(gone) and all(
            any(_digest(t, part.meaning) in of_hit for r in records for part in _parts(repro, r, t))
            for t in gone
        )
    if isinstance(symptom, ErrorSymptom) and symptom.expected:
        said = (f"error {error.message}" for record in records for error in errors(record.output))
        if any(checks.vocabulary.share(symptom.expected, message) == 1 for message in said):
            return False
    return isinstance(symptom, ErrorSymptom | WarningSymptom) and any(
        _digest("", _of_diagnostic(found)) in of_hit
        for record in records
        for found in diagnostics(record.output)
    )
