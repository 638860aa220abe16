"""Checks the evidence of a series, with as few further runs as that takes."""

from collections.abc import Callable, Sequence

from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.facts import Facts
from tfrepro.judge.result import result_of
from tfrepro.judge.statistics import runs_to_rule_out
from tfrepro.lab.evidence import Probe, causes_of, lacked_by_miss
from tfrepro.lab.parsed_report import vouched_for
from tfrepro.model.conditions import PLAIN
from tfrepro.model.observation import Access
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.reasons import Trait
from tfrepro.model.repro import Note, Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result, Verdict
from tfrepro.model.symptoms import HangSymptom
from tfrepro.progress import doing
from tfrepro.runner.stages import needed_providers

_MAX_CAUSES = 4
# A changed repro may hit less often, and still hit.
_RARER_BY = 2
# A step that hangs has soon reached for all that it waits on.
_HANG_SECONDS = 3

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


class FurtherRuns:
    """Runs repros on the versions, and under the conditions, of a series."""

    def __init__(self, result: Result, request: Request, run: Run) -> None:
        self._run = run
        is_steady = result.hits in (0, result.runs) and result.verdict != Verdict.FLAKY
        self._request = request.replace(
            runs=1 if is_steady else runs_to_rule_out(result.hits / result.runs / _RARER_BY),
            enough_hits=1,
            must_tell_steady=False,
            # What only provoking showed is looked for in the same way.
            conditions=result.conditions,
            keep_runs=False,
        )

    def series(self, repro: Repro) -> Facts:
        used = needed_providers(repro)
        builds = self._request.provider_binaries
        request = self._request.replace(
            pins=self._request.pins.only_for(used),
            provider_binaries={name: path for name, path in builds.items() if name in used},
        )
        return self._run(repro, request)

    def probe(self, repro: Repro) -> Probe:
        facts = self.series(repro)
        seen = facts.runs.observation
        if facts.hits or seen is None:
            return Probe(hit=bool(facts.hits), unrun=seen is None, observation=seen)
        last = seen.steps[-1]
        return Probe(hit=False, failure=last if last.failed or last.limit or seen.gaps else None)

    def trace(self, repro: Repro) -> Sequence[Access] | None:
        """The run need not hit. A race reaches for the same things when it goes well."""
        if isinstance(hang := repro.symptom, HangSymptom):
            repro = repro.replace(symptom=hang.replace(seconds=min(hang.seconds, _HANG_SECONDS)))
        request = self._request.replace(runs=1, with_accesses=True, conditions=PLAIN)
        seen = self._run(repro, request).runs.observation
        return seen.accesses if seen else None


def causes_of_hits(
    facts: Facts, parsed_report: ParsedReport, request: Request, run: Run
) -> tuple[Note, ...]:
    """Why the hits do not count. With no cause, they do."""
    result = result_of(facts)
    assert facts.runs.observation
    with doing("checking that the hit is not our doing"):
        causes = causes_of(
            Hit.of(facts.repro, facts.runs.observation),
            parsed_report,
            FurtherRuns(result, request, run),
            chosen=request.expect is not None or parsed_report.chosen,
            emulated=bool(result.emulators),
        )
    return tuple(cause.note for cause in causes[:_MAX_CAUSES])


def doubts_about_misses(
    facts: Facts, parsed_report: ParsedReport, request: Request, run: Run
) -> list[Note]:
    """What the runs lacked, where they speak against the report or fail in another way."""
    result, seen = result_of(facts), facts.runs.observation
    is_against = result.verdict in (Verdict.NOT_REPRODUCED, Verdict.DIFFERENT_FAILURE)
    if parsed_report.vouched or not (seen and (is_against or result.has(Trait.OTHER_FAILURE))):
        return []
    further = FurtherRuns(result, request, run)
    lacks = lacked_by_miss(
        Hit.of(facts.repro, seen), parsed_report, further, emulated=bool(result.emulators)
    )
    return [cause.doubt for cause in lacks[:_MAX_CAUSES]]
