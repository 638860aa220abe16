"""From what was gathered to a repro and a report that hold no private word.

The order matters. Cuts come before the disguise, since a word lives on in what was computed from
it. And all that is written is built from the disguised repro and its own runs, field by field.
"""

import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from tfrepro.capture.confirming import NotCaptured, confirmed, ending_of, failure_of_apply
from tfrepro.capture.disguise.disguising import disguise
from tfrepro.capture.disguise.search import Original
from tfrepro.capture.gathering import Gathered
from tfrepro.capture.pasting import Sighting, report_of, restated, title_of
from tfrepro.errors import BadInput
from tfrepro.judge.provoking import best_conditions
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.judge.statistics import MIN_RUNS
from tfrepro.lab.lab import Lab
from tfrepro.lab.sources import with_parsed_report
from tfrepro.model.conditions import Conditions
from tfrepro.model.findings import Size
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result
from tfrepro.model.symptoms import Check
from tfrepro.model.versions import Versions
from tfrepro.progress import doing
from tfrepro.readers.rules.threads import read_thread
from tfrepro.readers.rules.topics import with_topics
from tfrepro.searches.probing import BUDGETS
from tfrepro.searches.shrinking.shrink import shrink

# Of what is left of the budget once the symptom is confirmed.
_SHRINKING_SHARE = 0.8
# With a large provider, one `budget` is only a few runs.
_BUDGETS_TO_DISGUISE = 5


@dataclass(frozen=True, kw_only=True)
class Captured:
    repro: Repro
    report: str
    # Neither the repro nor the report may be written unless the user agrees to these.
    originals: tuple[Original, ...]
    fixed_values: tuple[str, ...]
    before: Size
    is_finished: bool
    # Whether the rules reproduce it from the report alone. None if that was not tried to the end.
    reads_back: bool | None

    @property
    def after(self) -> Size:
        return Size.of(self.repro)


def _as_run(result: Result) -> Repro:
    versions = Versions(tool=result.tool, version=result.version, providers=result.providers)
    return result.repro.replace(versions=versions)


def _shrunk(lab: Lab, first: Result, request: Request) -> tuple[Repro, Conditions, bool]:
    """The smallest so far, the conditions that it shows under, and whether the search ended."""
    smallest, conditions = [_as_run(first)], best_conditions(first)

    def keep(repro: Repro) -> None:
        smallest[0] = repro

    with suppress(KeyboardInterrupt), doing("shrinking; Ctrl-C takes the smallest so far"):
        found = shrink(lab, first.repro, request.replace(conditions=conditions), keep)
        if found.result:
            return _as_run(found.result), found.result.conditions, not found.out_of_time
    return smallest[0], conditions, False


def _until_a_hit(repro: Repro, conditions: Conditions) -> Request:
    runs = None if repro.intermittent else MIN_RUNS
    return Request(conditions=conditions, runs=runs, enough_hits=1)


@doing("running the result")
def _sighting(lab: Lab, repro: Repro, conditions: Conditions) -> Sighting:
    outputs: list[str] = []

    def hear(observation: Observation, hit: bool) -> None:
        if hit and (record := observation.step(symptom_step(repro))):
            outputs.append(record.output)

    with lab.watcher.overheard(hear):
        result = lab.measure(repro, _until_a_hit(repro, conditions))
    if not (result.hits and outputs):
        raise NotCaptured(f"the symptom went when the names were replaced: {ending_of(result)}")
    return Sighting(result, outputs[0])


def _public(disguised: Repro, seen: Sighting) -> Repro:
    repro = Repro(
        intermittent=disguised.intermittent,
        versions=_as_run(seen.result).versions,
        symptom=restated(disguised.symptom, seen),
        steps=disguised.steps,
        replies=disguised.replies,
        files=disguised.files,
        binaries=disguised.binaries,
    )
    return with_topics(repro.replace(title=title_of(repro)))


@doing("checking that the report alone reproduces it")
def _reads_back(lab: Lab, report: str, conditions: Conditions) -> bool:
    try:
        repro, parsed_report = with_parsed_report(read_thread(report, ""))
    except BadInput:
        return False
    request = _until_a_hit(repro, conditions).replace(parsed_report=parsed_report)
    return lab.investigate(repro, request).verdict.shows_symptom


def capture(
    lab: Lab, gathered: Gathered, symptom: Check | None, budget: float | None, keep: Collection[str]
) -> Captured:
    """The disguise is made even after the budget's end, since nothing can be written without."""
    usual = lab.settings.budget
    end = time.monotonic() + (budget or usual * BUDGETS)
    symptom = symptom or failure_of_apply(lab, gathered)
    first = confirmed(lab, gathered, symptom, min(usual, budget or usual))
    left = max(end - time.monotonic(), 1)
    request = gathered.builds_for(first.repro).replace(budget=left * _SHRINKING_SHARE)
    small, conditions, is_finished = _shrunk(lab, first, request)
    if private := gathered.builds_for(small).provider_binaries:
        raise NotCaptured(f"what is left needs {min(private)}, which nobody else can install.")
    request = Request(
        budget=max(end - time.monotonic(), usual * _BUDGETS_TO_DISGUISE), conditions=conditions
    )
    hidden = disguise(lab, small, request, allowed=keep)
    try:
        seen = _sighting(lab, hidden.repro, conditions)
    except KeyboardInterrupt:
        # This is all that stands between the user and the result that they ask for.
        seen = _sighting(lab, hidden.repro, conditions)
    repro = _public(hidden.repro, seen)
    report, reads_back = report_of(repro, seen), None
    with suppress(KeyboardInterrupt):
        reads_back = _reads_back(lab, report, conditions) if is_finished else None
    return Captured(
        repro=repro,
        report=report,
        originals=hidden.originals,
        fixed_values=hidden.fixed_values,
        before=Size.of(first.repro),
        is_finished=is_finished and hidden.finished,
        reads_back=reads_back,
    )
