"""All that a report shows as wrong. It is fixed here, before any draft runs."""

import re
from collections.abc import Iterator

from tfrepro.hcl.statements import spelling
from tfrepro.model.claims import Claims
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.symptoms import (
    Check,
    CrashSymptom,
    DiffSymptom,
    ErrorSymptom,
    NoCheck,
    OutputSymptom,
    Symptom,
    WarningSymptom,
)
from tfrepro.output.crashes import crash_in
from tfrepro.output.diagnostics import diagnostics, errors
from tfrepro.output.plans import changes
from tfrepro.output.text import one_line, plain
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.symptoms.aspects import aspects, exit_status, times
from tfrepro.readers.rules.symptoms.complaint import about_something_else, stems
from tfrepro.readers.rules.symptoms.failures import CONSEQUENCE, pastes_of_the_bad_run
from tfrepro.readers.rules.symptoms.messages import check_for
from tfrepro.readers.rules.symptoms.pastes import wanted_output
from tfrepro.readers.rules.symptoms.stance import Stance, last_sentence
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import words

_MAX_CLAIMS = 50
# "With 1.5.7 I get this instead:" shows another experiment than the one that is reported.
_OTHER_EXPERIMENT = words(
    r"if (?:I|we|you)|without|instead|tried|trying|older|earlier|newer|v?\d+\.\d+(?:\.\d+)?",
    r"or|sometimes|other (?:runs|times)|real|original|production",
)
# A warning or a plan comes with many an error. It is a claim where the title speaks of it.
_OF_A_WARNING = words(r"warn\w*|deprecat\w+")
_OF_A_PLAN = words(r"replac\w+|re-?creat\w+|destroy\w*|diff|drift")
# "Plan is fine, but apply gives this"
_WENT_THROUGH = words(
    r"(validate|plan|apply)\W+(?:(?:step|command|itself|is|was|runs?|looks?|still) ){0,3}"
    r"(?:fine|ok(?:ay)?|works?|worked|succe\w+|pass(?:es|ed)|(?:goes|went) through|completes)"
)
_AFTER_AN_APPLY = words(
    r"(?:second|next|subsequent)\W+(?:terraform )?(?:apply|run|one)", r"destroy\W+fails"
)
# No ordinary error makes a provider die, so that is a claim of its own.
_PLUGIN_DIED = re.compile(r"(?i)plugin did not respond|rpc error")
_ASSIGNMENT = re.compile(r"(?m)^([\w-]+) = \S.*")


def _in_terraforms_forms(told: ParsedReport) -> Iterator[Check]:
    for text in (*told.printed, told.prose):
        if (crash := crash_in(text)) and (crash.message or crash.frames):
            yield CrashSymptom(message=crash.message, frames=crash.frames, origin=crash.origin)
        for error in errors(text) if text != told.prose else ():
            yield ErrorSymptom(summary=error.summary, detail=error.detail, address=error.address)
        for change in changes(text):
            if change.action != "create":
                yield DiffSymptom(
                    address=change.address,
                    action=change.action,
                    attributes=change.attributes,
                    quote=change.text,
                )


def _shown(told: ParsedReport) -> list[Check]:
    """What is pasted of the gravest kind: a crash comes with errors, and an error with a plan."""
    pasted, read = list(_in_terraforms_forms(told)), told.read.symptom
    kinds = (CrashSymptom, ErrorSymptom, DiffSymptom)
    gravest = next(filter(None, ([s for s in pasted if isinstance(s, k)] for k in kinds)), [])
    printed = spelling(plain("\n".join(told.printed)))
    is_pasted = read.quote and spelling(plain(read.quote)) in printed
    return [*gravest, read] if is_pasted and not isinstance(read, NoCheck) else [*gravest]


def _checks_in(paste: Passage, symptom: Symptom, title: str) -> Iterator[Check]:
    """What a paste shows of the symptom's kind, or of the title's. Each has its whole text."""
    found = errors(paste.text) if isinstance(symptom, ErrorSymptom) else []
    if isinstance(symptom, WarningSymptom) or _OF_A_WARNING.search(title):
        found += [one for one in diagnostics(paste.text) if one.severity == "warning"]
    for one in found:
        only_follows = CONSEQUENCE.search(one.summary) and not _PLUGIN_DIED.search(one.summary)
        if one.message and not only_follows:
            yield check_for(one, paste.text).replace(quote=one.text[:4000])
    is_of_a_plan = isinstance(symptom, DiffSymptom) or _OF_A_PLAN.search(title)
    for change in changes(paste.text) if is_of_a_plan else ():
        if change.action in ("create", "update", "replace", "destroy"):
            yield DiffSymptom(address=change.address, action=change.action, quote=change.text)


def _wrong_values(paste: Passage, told: ParsedReport) -> Iterator[Check]:
    """The outputs for which Expected gives another value."""
    wanted = {line[1]: line[0] for line in _ASSIGNMENT.finditer(plain("\n".join(told.expected)))}
    for line in _ASSIGNMENT.finditer(plain(paste.text)):
        if wanted.get(line[1], line[0]) != line[0]:
            yield OutputSymptom(present=(line[0],))


def _of_the_same_run(
    report: Report, told: ParsedReport, pastes: list[Passage], main: Passage | None
) -> Iterator[Check]:
    """With rival configurations, or outcomes that vary, other pastes are of other runs."""
    read = told.read
    telling = stems(report.title) - stems(main.text if main else read.symptom.quote)
    for paste in pastes:
        is_beside = report.is_actual(paste) or paste.section == "steps"
        is_other = _OTHER_EXPERIMENT.search(last_sentence(paste.caption))
        counts = paste is main or (
            is_beside and not (is_other or read.variants or read.intermittent)
        )
        for check in _checks_in(paste, read.symptom, report.title):
            if counts or len(telling & stems(check.quote.partition("\n")[0])) > 1:
                yield check
        if counts and not isinstance(read.symptom, OutputSymptom):
            yield from _wrong_values(paste, told)


def _passed(report: Report) -> list[str]:
    said = report.said("title", "actual", "steps", "intro")
    passed = [name.lower() for name in _WENT_THROUGH.findall(said)]
    return passed + ["plan", "apply"] * bool(_AFTER_AN_APPLY.search(report.said("title", "actual")))


def _set_against_the_same_error(report: Report, symptom: Symptom) -> str:
    """Where both headings have one error and words beside it, the words hold the difference."""
    wanted = (error.message for paste in wanted_output(report) for error in errors(paste.text))
    is_same = any(error.message in wanted for error in errors(symptom.quote)[:1])
    return report.said("actual") if is_same and report.said("expected") else ""


def read_claims(report: Report, told: ParsedReport) -> Claims:
    symptom = told.read.symptom
    if not isinstance(symptom, ErrorSymptom | WarningSymptom | DiffSymptom | OutputSymptom):
        return Claims(shown=_shown(told))
    pastes = pastes_of_the_bad_run(report)
    opening = one_line(plain(symptom.quote))[:120]
    main = next((one for one in pastes if opening and opening in one_line(plain(one.text))), None)
    stance = Stance(report, symptom, main)
    pasted = list(dict.fromkeys(_of_the_same_run(report, told, pastes, main)))[:_MAX_CLAIMS]
    if isinstance(symptom, ErrorSymptom) and (status := exit_status(stance)) is not None:
        pasted.append(OutputSymptom(exit_status=status))
    objected_to = aspects(stance)
    other = about_something_else(stance) or _set_against_the_same_error(report, symptom)
    return Claims(
        shown=_shown(told),
        pasted=pasted,
        passed=_passed(report),
        aspects=objected_to,
        times=times(stance) if "count" in objected_to else 1,
        other_complaint=one_line(other)[:200],
    )
