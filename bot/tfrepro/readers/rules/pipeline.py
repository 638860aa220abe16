"""From a thread to a repro. This is the one place where the findings of rules are put together."""

import re
from collections.abc import Iterator
from functools import lru_cache

from pydantic import ValidationError

from tfrepro.errors import BadInput
from tfrepro.model.correction import Part
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Note, Repro, Way
from tfrepro.model.steps import Command, Shell, Step
from tfrepro.model.thread import Thread
from tfrepro.readers.rules.files.layout import (
    Layout,
    needs_no_files,
    read_files,
    why_no_config,
    with_borrowed_config,
)
from tfrepro.readers.rules.findings import Finding, Found, Missing, Unavailable
from tfrepro.readers.rules.links import failed_links
from tfrepro.readers.rules.parsed_report import sorted_by_shape
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.stacks import stacks_in
from tfrepro.readers.rules.steps.implied import add_inits
from tfrepro.readers.rules.steps.script import Move, Script, edit_between
from tfrepro.readers.rules.steps.sequence import read_steps
from tfrepro.readers.rules.steps.settings import note_unused
from tfrepro.readers.rules.symptoms.choice import is_intermittent, read_symptom
from tfrepro.readers.rules.symptoms.claims import read_claims
from tfrepro.readers.rules.symptoms.diffs import is_perpetual
from tfrepro.readers.rules.symptoms.failures import failure_in
from tfrepro.readers.rules.topics import with_topics
from tfrepro.readers.rules.unused import unused_in_files, unused_in_steps, unused_versions
from tfrepro.readers.rules.versions.choice import good_versions, read_versions
from tfrepro.readers.rules.versions.others import other_bad_versions
from tfrepro.readers.rules.versions.providers import filed_against
from tfrepro.repair.tidy import tidy

_PAST_A_LIMIT = "the report is past a limit"


def _steps(script: Script, focus: Move | None) -> Iterator[Step]:
    """A step that is said to fail, or is one of several expressions, must not end the run."""
    for move in script.moves:
        passing = (move.fails or move.name == "console") and move not in (focus, script.last_run)
        step = move.step
        yield step.replace(may_fail=True) if passing and isinstance(step, Command | Shell) else step


def _completed(script: Script) -> Script:
    """With its `init`s, or with a request for the configuration that it lacks."""
    report, layout = script.report, script.layout
    if needs_no_files(report, layout) and not script.unstated:
        return script
    typed = script.named("console")
    writes = any(".tf" in str(move.step) for move in script.having(Shell))
    if not (layout.has_config or typed or writes):
        script = script.noting(Missing(why_no_config(report, layout)))
    return script if typed and not script.initial else add_inits(script)


def _asking_for_versions(repro: Repro) -> Repro:
    """Where a request has to be made anyway, the unstated versions are part of it."""
    if not repro.missing:
        return repro
    tool = "OpenTofu" if repro.versions.tool == "opentofu" else "Terraform"
    wanted = [] if repro.versions.version else [f"the {tool} version"]
    blamed = re.findall(r'in (?:resource|data) "([a-z0-9]+)_', repro.symptom.quote)
    stated = {name.partition("/")[2] for name in repro.versions.providers} | {"terraform"}
    wanted += [f"the version of the {name} provider" for name in blamed if name not in stated]
    return repro.replace(missing=tuple(dict.fromkeys([*repro.missing, *wanted])))


def _draft(report: Report, files: Found[Layout], *earlier: Finding) -> ParsedReport:
    stated, failure = read_versions(report, files.value.text), failure_in(report)
    perpetual = failure.value is None and is_perpetual(report)
    empty = Script.of(report, files.value, stated.value)
    stepped = read_steps(empty, failure.value, perpetual=perpetual)
    seen = read_symptom(stepped, failure.value)
    why = [seen.note.replace(subject="symptom")] if seen.note else []
    script = note_unused(_completed(seen.script.noting(*why)))
    good, intermittent = good_versions(script.stated), is_intermittent(script)
    others = other_bad_versions(script)
    in_versions = unused_versions(script, (good.value, *others.value))
    in_files = unused_in_files(script, files.findings)
    in_steps = unused_in_steps(script)
    findings = dict.fromkeys(
        (
            *earlier,
            *(files.findings + stated.findings + failure.findings + script.findings),
            *failed_links(report),
            *stacks_in(report),
            *(good.findings + others.findings + intermittent.findings),
            *in_versions,
            *in_files,
            *in_steps,
        )
    )
    step, created = script.number(seen.move) if seen.move else None, report.thread.opening.created
    read = Repro(
        title=report.title,
        source=report.thread.source,
        date=created.date() if created else None,
        provider=filed_against(report, script.stated.providers),
        intermittent=intermittent.value,
        missing=tuple(one.text for one in findings if isinstance(one, Missing)),
        unavailable=tuple(one.text for one in findings if isinstance(one, Unavailable)),
        versions=script.stated.versions,
        good=good.value,
        other_versions=others.value,
        symptom=seen.symptom.replace(step=step),
        expected=tuple(check.replace(step=step) for check in seen.expected),
        steps=tuple(_steps(script, seen.move)),
        files=script.initial,
        variants=tuple(edit_between(script.initial, one).files for one in files.value.variants),
        notes=tuple(one for one in findings if isinstance(one, Note)),
    )
    added = [one for one in script.findings if one not in stepped.findings]
    lacking = [one for one in added if isinstance(one, Missing)]
    grounds: dict[Part, tuple[Finding, ...]] = {
        "files": (*earlier, *files.findings, *failed_links(report), *lacking, *in_files),
        "steps": (*stepped.findings, *in_steps),
        "checks": (*failure.findings, *(one for one in added if one not in lacking)),
        "versions": (*stated.findings, *others.findings, *in_versions),
    }
    texts = {part: tuple(one.text for one in found) for part, found in grounds.items()}
    told = sorted_by_shape(report, files.value).replace(read=read, grounds=texts)
    return told.replace(claims=read_claims(report, told).replace(exhibits=seen.exhibits))


# The draft and the parsed report of a thread come from one reading.
@lru_cache(maxsize=4)
def _read(own: Report, way: Way | None) -> ParsedReport:
    report = with_borrowed_config(own)
    files = read_files(report.value, way)
    try:
        return _draft(report.value, files, *report.findings)
    except ValidationError as error:
        raise BadInput.invalid(_PAST_A_LIMIT, error) from error


def parsed_report(thread: Thread, way: Way | None = None) -> ParsedReport:
    return _read(Report(thread), way)


def finished(read: Repro) -> Repro:
    """A reading with the repairs that need no run."""
    try:
        tidied = tidy(read)
        # No answer of the reporter's would let it run.
        return with_topics(
            tidied.replace(missing=()) if read.unavailable else _asking_for_versions(tidied)
        )
    except ValidationError as error:
        raise BadInput.invalid(_PAST_A_LIMIT, error) from error


def extract(thread: Thread) -> Repro:
    return finished(parsed_report(thread).read)
