"""Where the first reading has no hit, its run may still have printed what the report shows."""

from collections.abc import Iterator, Sequence

from tfrepro.judge.checks import Checks, described
from tfrepro.lab.candidates import Candidate, Tried
from tfrepro.model.claims import Exhibit
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Note, Repro
from tfrepro.model.steps import Command, Edit, Outside, Shell, Switch
from tfrepro.output.text import one_line


def _is_typed_as(step: Command | Shell, typed: str) -> bool:
    if isinstance(step, Shell):
        return one_line(step.script) == typed
    return one_line(step.stdin or "") == typed or typed.split()[1:] == list(step.args)


def _steps_for(exhibit: Exhibit, repro: Repro) -> list[int]:
    """The steps that the reporter can have meant. An earlier one may print the same, rightly."""
    meant: list[int] = []
    is_stated = not repro.notes_about("usual-steps")
    for number, step in enumerate(repro.steps, 1):
        if isinstance(step, Edit | Switch | Outside):
            meant = []
        elif exhibit.typed:
            meant = [number] if _is_typed_as(step, exhibit.typed) else meant
        elif isinstance(step, Command) and step.name in (exhibit.commands or [step.name]):
            meant = [number] if is_stated and step.name in ("plan", "apply") else [*meant, number]
    return meant


def aligned(exhibit: Exhibit, repro: Repro, seen: Observation) -> Repro | None:
    """The repro with the exhibit as its symptom, at a step that printed it."""
    for number in _steps_for(exhibit, repro):
        check = exhibit.check.replace(step=number)
        found = Checks(repro).matches(check, seen)
        if check != repro.symptom and any(match.exact for _, match in found):
            text = f"Step {number} printed what the report shows as wrong: {described(check)}"
            note = Note(kind="guess", rule="aligned", text=text, where=exhibit.where, doubt=True)
            other = repro.without_notes_about("symptom").replace(symptom=check, expected=())
            return other.noted(note)
    return None


def with_aligned_symptoms(tried: Sequence[Tried]) -> Iterator[Candidate]:
    """Only the rules' own check gives way. One that somebody chose or drafted stays."""
    first, told = tried[0], tried[0].parsed_report
    repro, request, seen = first.facts.repro, first.candidate.request, first.facts.runs.observation
    if not (told and seen) or told.chosen or request.expect is not None or first.facts.hits:
        return
    is_as_read = repro.symptom.replace(step=None) == told.read.symptom.replace(step=None)
    # Without a step that was not read, the output that is called wrong may well be right.
    if not is_as_read or repro.also or repro.notes_about("unread-step"):
        return
    for exhibit in told.claims.exhibits:
        if other := aligned(exhibit, repro, seen):
            yield Candidate(other, request.replace(parsed_report=told))
