"""Checks the evidence of a series that hit, with as few further runs as that takes."""

from collections.abc import Callable

from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.facts import Facts
from tfrepro.judge.matching import Match
from tfrepro.judge.result import result_of
from tfrepro.judge.run_outcome import Judge, symptom_step
from tfrepro.judge.statistics import runs_to_rule_out
from tfrepro.lab.evidence import Probe, causes_of
from tfrepro.lab.parsed_report import vouched_for
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Note, Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Verdict
from tfrepro.runner.stages import needed_providers

_MAX_CAUSES = 4
# A changed repro may hit less often, and still hit.
_RARER_BY = 2

Run = Callable[[Repro, Request], Facts]


def report_to_hold_to(
    facts: Facts, draft: Repro, unfetched: Repro, request: Request
) -> ParsedReport | None:
    """None if there is nothing to check: nothing ran, or a maintainer's folder ran unchanged.

    `draft` is the repro before its repairs, and `unfetched` the same without its remote modules.
    """
    is_repaired = (facts.repro.files, facts.repro.steps) != (draft.files, draft.steps)
    if not facts.groups or not (request.parsed_report or is_repaired):
        return None
    parsed_report = request.parsed_report or vouched_for(draft)
    # A module that the reporter calls is theirs.
    own = dict(unfetched.every_file())
    fetched = [text for path, text in draft.every_file() if path not in own]
    return parsed_report.replace(code=(*parsed_report.code, *fetched))


def causes_of_hits(
    facts: Facts, parsed_report: ParsedReport, request: Request, run: Run
) -> tuple[Note, ...]:
    """The parts of ours that the hits rest on. With none, the hits count."""
    result = result_of(facts)
    rate = result.hits / result.runs / _RARER_BY
    # What only provoking showed is looked for in the same way.
    probing = request.replace(
        runs=1 if result.verdict == Verdict.REPRODUCED else runs_to_rule_out(rate),
        enough_hits=1,
        conditions=result.conditions,
        keep_runs=False,
    )
    causes = causes_of(
        _hit_in(facts),
        parsed_report,
        lambda changed: _probe(changed, probing, run),
        chosen=request.expect is not None or parsed_report.chosen,
        emulated=bool(result.emulators),
    )
    return tuple(cause.note for cause in causes[:_MAX_CAUSES])


def _hit_in(facts: Facts) -> Hit:
    repro, seen = facts.repro, facts.runs.observation
    assert seen
    run_outcome = Judge(repro).assess(seen)
    step = run_outcome.step if run_outcome.hit else symptom_step(repro)
    match = run_outcome.match if run_outcome.hit and run_outcome.match else Match(True, "", "")
    return Hit(repro, seen, seen.step(step) or seen.steps[-1], match)


def _probe(repro: Repro, request: Request, run: Run) -> Probe:
    used, pins = needed_providers(repro), request.pins
    request = request.replace(
        pins=pins.replace(providers={n: v for n, v in pins.providers.items() if n in used}),
        provider_binaries={n: p for n, p in request.provider_binaries.items() if n in used},
    )
    facts = run(repro, request)
    seen = facts.runs.observation
    if facts.hits or seen is None:
        return Probe(hit=bool(facts.hits), unrun=seen is None)
    last = seen.steps[-1]
    return Probe(hit=False, failure=last if last.failed or last.limit or seen.gaps else None)
