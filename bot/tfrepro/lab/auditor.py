"""Checks the evidence of one result, with as few further runs as that takes."""

from collections.abc import Callable
from itertools import islice

from tfrepro.judge.evidence.departures import Origins
from tfrepro.judge.evidence.hit import Hit
from tfrepro.judge.evidence.variations import flipped
from tfrepro.judge.matching import Match
from tfrepro.judge.run_outcome import Judge, symptom_step
from tfrepro.judge.statistics import runs_to_rule_out
from tfrepro.judge.verdict import disowned
from tfrepro.lab.evidence import Probe, causes_of
from tfrepro.model.diffs import diff_of
from tfrepro.model.observation import Observation
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Note, Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result, Verdict
from tfrepro.model.symptoms import CrashSymptom, ErrorSymptom
from tfrepro.runner.stages import needed_providers

_MAX_CAUSES = 4
_MAX_FLIPS = 4
# A changed repro may hit less often, and still hit.
_RARER_BY = 2

Observed = Callable[[Repro, Request], tuple[Result, Observation | None]]


class Auditor:
    def __init__(self, run: Observed, parsed_report: ParsedReport, request: Request) -> None:
        self._run = run
        self._request = request.replace(explore=False, expect=None)
        self._chosen = request.expect is not None or parsed_report.chosen
        self._parsed_report = parsed_report

    def checked(self, result: Result, seen: Observation) -> Result:
        if not result.hits:
            return self._with_other_guesses(result)
        # What only provoking showed is looked for in the same way.
        self._request = self._request.replace(conditions=result.conditions)
        repro = result.repro
        run_outcome = Judge(repro).assess(seen)
        record = (
            seen.step(run_outcome.step if run_outcome.hit else symptom_step(repro))
            or seen.steps[-1]
        )
        match = run_outcome.match if run_outcome.hit and run_outcome.match else Match(True, "", "")
        rate = result.hits / result.runs / _RARER_BY
        runs = 1 if result.verdict == Verdict.REPRODUCED else runs_to_rule_out(rate)
        causes = causes_of(
            Hit(repro, seen, record, match),
            self._parsed_report,
            lambda changed: self._probe(changed, runs),
            chosen=self._chosen,
            emulated=bool(result.emulators),
        )
        return (
            disowned(result, [cause.note for cause in causes[:_MAX_CAUSES]]) if causes else result
        )

    def _probe(self, repro: Repro, runs: int) -> Probe:
        used = needed_providers(repro)
        pins = self._request.pins
        request = self._request.replace(
            runs=runs,
            enough_hits=1,
            keep_runs=False,
            pins=pins.replace(providers={n: v for n, v in pins.providers.items() if n in used}),
            provider_binaries={
                n: p for n, p in self._request.provider_binaries.items() if n in used
            },
        )
        result, seen = self._run(repro, request)
        if result.hits or seen is None:
            return Probe(hit=bool(result.hits), unrun=seen is None)
        last = seen.steps[-1]
        return Probe(hit=False, failure=last if last.failed or last.limit or seen.gaps else None)

    def _with_other_guesses(self, result: Result) -> Result:
        """A made-up boolean may have steered round the defect."""
        repro = result.repro
        if not isinstance(repro.symptom, CrashSymptom | ErrorSymptom):
            return result
        departures = Origins(repro, self._parsed_report, told_values=True).departures()
        for other in islice(
            flipped(repro, [d for d in departures if d.kind == "added"]), _MAX_FLIPS
        ):
            if self._probe(other, 1).hit:
                diff = diff_of(repro.files, other.files)
                note = Note(
                    kind="repair",
                    rule="other-guess",
                    text="Turned a made-up value round",
                    diff=diff,
                    doubt=True,
                )
                retried, seen = self._run(other.noted(note), self._request)
                if seen and retried.hits and (checked := self.checked(retried, seen)).hits:
                    return checked
        return result
