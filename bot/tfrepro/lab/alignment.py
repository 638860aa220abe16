"""Where the first reading has no hit, its run may still have printed what the report shows."""

import re
from collections.abc import Iterator, Sequence

from tfrepro.judge.causes import is_defect
from tfrepro.judge.checks import Checks, described
from tfrepro.judge.evidence.claims import telling_words
from tfrepro.judge.exhibits import steps_showing
from tfrepro.judge.rejection import fell_short
from tfrepro.lab.candidates import Candidate, Tried
from tfrepro.lab.parsed_report import as_if_read
from tfrepro.model.claims import Exhibit
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.symptoms import Check, CrashSymptom, ErrorSymptom
from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import errors

_SHARED_WORDS = 2
_KIND = re.compile(r"\bfails? with an? (\w+)")
_CALLED = re.compile(r"(\w+)\(\)")


def _is_sure(repro: Repro) -> bool:
    """Whether the files and the steps are the reporter's, with nothing left out or made up."""
    harmless = ("usual-steps", "symptom", "constraints", "remark")
    return all(note.subject in harmless for note in repro.notes if note.doubt)


def _as_printed(check: Check, repro: Repro, seen: Observation) -> Check | None:
    """A failure that is told with no message takes that of the run, if the two are akin."""
    if not isinstance(check, ErrorSymptom) or check.summary or check.detail:
        return check
    output = seen.steps[-1].output
    if crash := crash_in(output):
        return CrashSymptom(message=crash.message, quote=check.quote)
    # Words of four letters, such as "when" and "does", are in any sentence.
    told = {word for word in telling_words(f"{repro.title} {check.quote}") if len(word) > 4}
    called = _CALLED.findall(repro.title)
    for error in errors(output)[:1]:
        is_akin = len(told & telling_words(error.message)) >= _SHARED_WORDS or any(
            f'"{function}"' in error.message for function in called
        )
        # "It fails with a timeout" names the kind of failure.
        kinds = telling_words(" ".join(_KIND.findall(check.quote)))
        is_akin = is_akin and kinds <= telling_words(error.message)
        if is_defect(error) or (is_akin and not (fell_short(error) or repro.intermittent)):
            return check.replace(summary=error.summary, address=error.address)
    return None


def aligned(exhibit: Exhibit, repro: Repro, seen: Observation) -> Repro | None:
    """The repro with the exhibit as its symptom, at a step that printed it."""
    shown = _as_printed(exhibit.check, repro, seen)
    if shown is None or (exhibit.needs_sure_reading and not _is_sure(repro)):
        return None
    is_stated = not repro.notes_about("usual-steps")
    for number in steps_showing(exhibit, repro.steps, is_stated=is_stated):
        check = shown.replace(step=number)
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
