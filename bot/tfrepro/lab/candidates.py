"""The repros that the lab tries for one report, in order, and which of them gives the result."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

from tfrepro.judge.facts import Facts
from tfrepro.judge.result import result_of
from tfrepro.judge.statistics import MIN_RUNS
from tfrepro.lab.module.serving import ModuleServer
from tfrepro.model.diffs import diff_of
from tfrepro.model.modules import AS_REPORTED
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import MAX_VARIANTS, Note, Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result, Verdict
from tfrepro.model.symptoms import CrashSymptom, ErrorSymptom, OutputSymptom

_MAX_FLIPS = 4


@dataclass(frozen=True)
class Candidate:
    repro: Repro
    request: Request
    # A long shot is first run with this cheaper request, and in full only if that hits.
    screening: Request | None = None
    # The report can as well be read in this way, so `not-reproduced` needs this one clean too.
    is_rival: bool = False
    # Whatever error a model's draft sets off, the rules' result is still there to give.
    is_models: bool = False
    # It is tried again in full if nothing hits sooner, so its miss is forgotten.
    is_glance: bool = False
    # It replaces a release that could not take up the configuration, so its miss says more.
    has_fitting_release: bool = False


@dataclass(frozen=True)
class Tried:
    candidate: Candidate
    facts: Facts
    # What the hits were held to. There is none where nobody made or repaired the repro for us.
    parsed_report: ParsedReport | None = None

    @cached_property
    def result(self) -> Result:
        return result_of(self.facts)


def long_shot(repro: Repro, request: Request) -> Candidate:
    """One run tells, unless the bug comes and goes."""
    screening = None if repro.intermittent else request.replace(runs=1)
    return Candidate(repro, request, screening=screening)


def within(seconds: float, candidates: Iterator[Candidate]) -> Iterator[Candidate]:
    """No further one is looked for, once so long has passed since the first was."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and (candidate := next(candidates, None)):
        yield candidate


def best_of(tried: Sequence[Tried]) -> Tried:
    """The one that hit, or else the first, unless that would deny what a rival leaves open."""
    readings = [tried[0], *(one for one in tried if one.candidate.is_rival)]
    hit = (one for one in tried if one.result.hits)
    left_open = (one for one in readings if one.result.verdict != Verdict.NOT_REPRODUCED)
    fitting = (one for one in tried if one.candidate.has_fitting_release and one.facts.clean_runs)
    return next(chain(hit, fitting, left_open), tried[0])


def candidates_for(
    first: Candidate, modules: ModuleServer, tried: Sequence[Tried]
) -> Iterator[Candidate]:
    """One draft, and then the other choices that its reader might have made.

    The lab adds each candidate to `tried` before it asks for the next, and stops at a hit.
    """
    repro, older_refs = modules.adopted_with_older(first.repro, first.request.parsed_report)
    first, start = replace(first, repro=repro), len(tried)
    asked = first.request.module_ref or (older_refs and modules.checkout and modules.checkout.ref)
    states = [] if asked and asked != AS_REPORTED else [_on_module(repro, r) for r in older_refs]
    # A series that stays clean takes the whole budget, and most bugs show in their first run.
    for state in [repro, *states] if states and not repro.intermittent else ():
        once = first.request.replace(runs=1)
        yield replace(first, repro=state, screening=once, is_glance=True)
    yield from _with_other_guesses(first, tried, are_rivals=True)
    yield from _on_other_versions(first, tried, start)
    for state in states if states and best_of(tried[start:]).result.runs else ():
        yield from _with_other_guesses(replace(first, repro=state), tried, are_rivals=False)


def _with_other_guesses(
    first: Candidate, tried: Sequence[Tried], *, are_rivals: bool
) -> Iterator[Candidate]:
    for repro in variants_of(first.repro):
        yield replace(first, repro=repro, is_rival=are_rivals)
        yield from _flipped_booleans(tried[-1])


def _on_other_versions(first: Candidate, tried: Sequence[Tried], start: int) -> Iterator[Candidate]:
    """Each further version that the report calls bad. A denial needs a full series on each."""
    repro, request = first.repro, first.request
    if not request.is_as_reported or tried[start].facts.repro.missing or repro.unavailable:
        return
    few = request.replace(runs=min(request.runs or MIN_RUNS, MIN_RUNS))
    for pins in repro.other_versions:
        named = {pins.tool or repro.versions.tool: pins.version, **pins.providers}
        names = ", ".join(f"{name} {version}" for name, version in named.items() if version)
        text = f"Ran {names}, which the report also points to, as its first versions showed no hit"
        other = repro.replace(versions=repro.versions.pinned(pins), other_versions=())
        may_deny = best_of(tried[start:]).result.verdict == Verdict.NOT_REPRODUCED
        yield replace(
            first,
            repro=other.noted(Note(kind="guess", rule="other-version", text=text)),
            screening=None if may_deny else few,
            is_rival=may_deny,
        )


def variants_of(repro: Repro) -> Iterator[Repro]:
    """The report's first configuration, and then each that it pastes in the same place."""
    if repro.variants and isinstance(repro.symptom, OutputSymptom):
        # Other inputs rightly give other values, so any wrong value may be some rival's right one.
        text = "Of the report's configurations, only the first was run"
        yield repro.noted(Note(kind="guess", rule="variants-left", text=text, doubt=True))
        return
    if (count := len(repro.variants)) > MAX_VARIANTS:
        text = f"Of {count} rival configurations, only the first {MAX_VARIANTS} can be tried"
        repro = repro.noted(Note(kind="guess", rule="variants-left", text=text, doubt=True))
    yield repro
    for number, variant in enumerate(repro.variants[:MAX_VARIANTS], 2):
        text = f"Ran configuration {number} of the report, as the first showed no hit"
        rival = repro.replace(files=repro.files | variant, variants=())
        yield rival.noted(Note(kind="guess", rule="variant", text=text))


def _flipped_booleans(last: Tried) -> Iterator[Candidate]:
    """A boolean that we made up may have steered the run round the defect."""
    repro, parsed_report = last.facts.repro, last.parsed_report
    if last.facts.hits or not parsed_report:
        return
    if not isinstance(repro.symptom, CrashSymptom | ErrorSymptom):
        return
    from tfrepro.judge.evidence.departures import Origins
    from tfrepro.lab.variations import flipped

    departures = Origins(repro, parsed_report, told_values=True).departures()
    made_up = [departure for departure in departures if departure.kind == "added"]
    request = last.candidate.request.replace(parsed_report=parsed_report)
    for other in islice(flipped(repro, made_up), _MAX_FLIPS):
        text, diff = "Tried the opposite of a made-up value", diff_of(repro.files, other.files)
        note = Note(kind="repair", rule="other-guess", text=text, diff=diff, doubt=True)
        yield Candidate(
            other.noted(note),
            request,
            screening=request.replace(runs=1),
            is_models=last.candidate.is_models,
        )


def _on_module(repro: Repro, ref: str) -> Repro:
    assert repro.module
    text = (
        f"The report does not say which state of the module it had. "
        f"{_short(repro.module.ref)} showed no hit, so {_short(ref)} was run"
    )
    older = repro.replace(module=repro.module.replace(ref=ref)).without_notes_about("module-ref")
    return older.noted(
        Note(kind="guess", rule="module-ref", subject="module-ref", text=text, doubt=True)
    )


def _short(ref: str) -> str:
    return ref[:7] if len(ref) >= 40 and ref.isalnum() else ref
