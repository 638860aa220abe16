"""Where the first reading has no hit, its run may still have printed what the report shows."""

from collections.abc import Iterator, Sequence

from tfrepro.judge.checks import Checks, described
from tfrepro.judge.exhibits import steps_showing
from tfrepro.lab.candidates import Candidate, Tried
from tfrepro.lab.parsed_report import as_if_read
from tfrepro.model.claims import Exhibit
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro


def aligned(exhibit: Exhibit, repro: Repro, seen: Observation) -> Repro | None:
    """The repro with the exhibit as its symptom, at a step that printed it."""
    is_stated = not repro.notes_about("usual-steps")
    for number in steps_showing(exhibit, repro.steps, is_stated=is_stated):
        check = exhibit.check.replace(step=number)
        found = Checks(repro).matches(check, seen)
        if check != repro.symptom and any(match.exact for _, match in found):
            text = f"Step {number} printed what the report shows as wrong: {described(check)}"
            note = exhibit.note.replace(kind="guess", rule="aligned", subject="symptom", text=text)
            expected = [one.replace(step=number) for one in exhibit.expected]
            other = repro.without_notes_about("symptom").replace(symptom=check, expected=expected)
            return other.noted(note.replace(doubt=True))
    return None


def with_aligned_symptoms(tried: Sequence[Tried]) -> Iterator[Candidate]:
    """Each run so far is looked at. Only the rules' own check gives way, and no chosen one."""
    for one in list(tried):
        repro, request, told = one.facts.repro, one.candidate.request, one.parsed_report
        seen = one.facts.runs.observation
        if not (told and seen) or told.chosen or request.expect is not None or one.facts.hits:
            continue
        is_as_read = repro.symptom.replace(step=None) == told.read.symptom.replace(step=None)
        for exhibit in told.claims.exhibits if is_as_read and not repro.also else ():
            if other := aligned(exhibit, repro.replace(variants=()), seen):
                yield Candidate(
                    other, request.replace(parsed_report=as_if_read(told, other.symptom))
                )
                break
