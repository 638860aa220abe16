"""Runs a baseline's repro on other versions, with all else as it was and within one budget."""

import re
import time
from collections.abc import Callable
from typing import TypeVar

from tfrepro.judge.absence import absence, failure_quote
from tfrepro.judge.provoking import best_attempt
from tfrepro.judge.rejection import cannot_parse
from tfrepro.judge.statistics import MIN_RUNS
from tfrepro.judge.tally import counts_disagreement
from tfrepro.lab.lab import Lab
from tfrepro.model.conditions import Conditions
from tfrepro.model.findings import Probe, State
from tfrepro.model.reasons import Trait
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result, Verdict
from tfrepro.model.symptoms import CrashSymptom
from tfrepro.model.versions import Pins, is_exact
from tfrepro.output.diagnostics import errors
from tfrepro.searches.confidence import HITS_FOR_A_RATE, Sample
from tfrepro.searches.narrowing import at_any_function, without_what_lacked

# With no budget named, a whole strategy may take as long as this many single runs may.
BUDGETS = 10
_BASELINE_SHARE = 0.25
_WIDER_RUNS = 20
_COUNTS = ("runs", "reached", "hits", "misses", "untuned")
_MISMATCH = re.compile(r"Incompatible\s+API\s+version")

T = TypeVar("T")


def _cannot_talk(result: Result) -> bool:
    """Whether the CLI and a provider have no plugin protocol in common."""
    return not result.hits and any(_MISMATCH.search(o.sample) for o in result.outcomes)


def _stand_in(result: Result, pins: Pins) -> str:
    """What could not be had of the versions asked for."""
    asked = {**pins.providers, result.tool: pins.version}
    ran = {**result.providers, result.tool: result.version}
    return ", ".join(
        f"{p.name} {p.stands_in_for} is not available; the nearest is {p.version}"
        for p in result.programs
        if p.stands_in_for and (p.stands_in_for, p.version) == (asked.get(p.name), ran.get(p.name))
    )


def _judged(result: Result, pins: Pins) -> tuple[State, str]:
    if not result.runs:
        return "unavailable", "; ".join(reason.subject for reason in result.reasons)
    if lacking := _stand_in(result, pins):
        return "unavailable", lacking
    if result.hits:
        return "shows", ""
    found = absence(result)
    if unprovoked := [reason for reason in result.reasons if reason.has(Trait.UNPROVOKED)]:
        return "untestable", unprovoked[0].subject
    if any(reason.code == "only-reworded" for reason in result.reasons):
        return "untestable", "only the wording differs from that of the reported version"
    if found is None or _cannot_talk(result):
        why = [outcome.label for outcome in result.outcomes if outcome.exit_status]
        return "untestable", [*why, *(reason.subject for reason in result.reasons), ""][0]
    return ("clean", "") if found == "clean" else ("other-error", failure_quote(result))


def probe_of(result: Result, pins: Pins) -> Probe:
    """What one series of runs says of the versions that `pins` asked for."""
    state, quote = _judged(result, pins)
    if state == "unavailable":
        return _unrun(result, pins, state).replace(quote=quote)
    failure = failure_quote(result)
    lacks_a_feature = not result.hits and any(map(cannot_parse, errors(failure)))
    # Where disagreement is the symptom, the first run has nothing to disagree with.
    misses = max(result.misses - counts_disagreement(result.repro), 0)
    return Probe(
        tool=result.tool,
        version=result.version,
        providers=result.providers,
        module=result.module,
        state=state,
        runs=result.runs,
        hits=result.hits,
        misses=0 if state == "untestable" else misses,
        quote=failure if lacks_a_feature else quote,
        crash_gone=state == "other-error" and absence(result) == "crash-gone",
        lacks_a_feature=lacks_a_feature,
    )


def as_a_fix(probe: Probe, repro: Repro) -> Probe:
    """A later release or a build has not fixed a crash by failing before it gets that far."""
    is_crash = isinstance(repro.symptom, CrashSymptom)
    if is_crash and probe.state == "other-error" and not probe.crash_gone:
        return probe.replace(state="untestable", misses=0)
    return probe


def audited(lab: Lab, result: Result, request: Request) -> Result:
    """Hits with no counted hit before them may be our doing, which only `investigate` checks."""
    if not result.hits or not request.parsed_report:
        return result
    return lab.investigate(result.repro, request.replace(expect=None))


def remeasured(lab: Lab, result: Result, request: Request, *, narrow: bool = False) -> Result:
    """With the counts of fresh runs, under the conditions that provoking found best, if any.

    The runs that chose them were lucky more often than not, and would ask for too few clean runs.
    Unless they may be `narrow`, conditions that name no function are tried first.
    """
    if not (best := best_attempt(result.attempts)):
        return result
    again = request.replace(expect=None, enough_hits=2 * HITS_FOR_A_RATE)
    wide = [] if narrow else [at_any_function(best.conditions, result.attempts)]
    for conditions in dict.fromkeys((*wide, best.conditions)):
        fresh = lab.measure(result.repro, again.replace(conditions=conditions))
        if fresh.hits:
            counts = {name: getattr(fresh, name) for name in (*_COUNTS, "interval", "conditions")}
            return result.replace(**counts)
    if result.conditions != best.conditions:
        return result
    return result.replace(**{n: getattr(result, n) + getattr(fresh, n) for n in _COUNTS})


def _unrun(like: Result, pins: Pins, state: State) -> Probe:
    return Probe(
        tool=pins.tool or like.tool,
        version=pins.version or like.version,
        providers=like.providers | pins.providers,
        state=state,
    )


def _together(earlier: Probe, later: Probe) -> Probe:
    if later.state in ("untestable", "unavailable") and not earlier.hits:
        return later.replace(runs=earlier.runs + later.runs)
    leading = earlier if earlier.hits or later.state == "clean" else later
    counts = {n: getattr(earlier, n) + getattr(later, n) for n in ("runs", "hits", "misses")}
    others = [probe for probe in (earlier, later) if probe.state == "other-error"]
    gone = leading.crash_gone and all(probe.crash_gone for probe in others)
    return leading.replace(crash_gone=gone, **counts)


def sample_of(probe: Probe) -> Sample:
    return Sample(probe.hits, probe.misses)


class _Unprovoked(Exception):
    """A release could not be run under the search's conditions, and could be under these."""

    def __init__(self, instead: Conditions) -> None:
        self.instead = instead


class Prober:
    """Making one runs the baseline, which is also when the repro is repaired."""

    def __init__(
        self,
        lab: Lab,
        repro: Repro,
        request: Request,
        *,
        full: bool = False,
        baseline: Result | None = None,
        narrow: bool = False,
    ) -> None:
        """The baseline stops once it has a rate to go by, unless it is to be `full` or is given.

        With `narrow`, threads may be held at one function. The search then goes through `searched`.
        """
        self._lab = lab
        self._began = time.monotonic()
        self._budget = request.budget or lab.settings.budget * BUDGETS
        self._asked = request.pins
        self._module_ref = request.module_ref
        self._parsed_report = request.parsed_report
        self._pace = 0.0
        first = request.replace(
            budget=min(lab.settings.budget, self._budget * _BASELINE_SHARE),
            enough_hits=None if full or request.runs else 2 * HITS_FOR_A_RATE,
        )
        self.baseline = baseline or lab.investigate(repro, first)
        measured, self._first = self.baseline, first
        if not baseline and (not full or measured.conditions.function):
            measured = remeasured(lab, measured, first, narrow=narrow)
        self._may_change = narrow and not request.conditions
        # Every other run is made under the same conditions, and held against these counts.
        self.conditions = measured.conditions
        self.measured = probe_of(measured, Pins())

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self._began, 2)

    @property
    def seconds_left(self) -> float:
        return self._budget - (time.monotonic() - self._began)

    def searched(self, search: Callable[[], T]) -> T:
        """It starts again, under fewer conditions, if it meets a release that cannot have them.

        Clean runs say something only against a rate that was measured in the same way.
        """
        while True:
            try:
                return search()
            except _Unprovoked as unprovoked:
                conditions = unprovoked.instead
            again = self._first.replace(expect=None, conditions=conditions)
            fresh = self._lab.measure(self.baseline.repro, again)
            if fresh.hits:
                self.conditions, self.measured = conditions, probe_of(fresh, Pins())
            else:
                self._may_change = False

    def not_run(self, pins: Pins) -> Probe:
        return _unrun(self.baseline, pins, "not-run")

    def run(self, request: Request) -> Result:
        """Run with only what the request names changed."""
        baseline = self.baseline
        request = request.replace(
            module_ref=request.module_ref or self._module_ref,
            conditions=request.conditions or self.conditions,
            meanings_of_hit=baseline.meanings,
        )
        if not baseline.runs:
            # The reported versions cannot be had, so nothing has been repaired yet.
            pins = self._over({}, request.pins)
            anew = request.replace(pins=pins, parsed_report=self._parsed_report)
            return self._lab.investigate(baseline.repro, anew)
        self._lab.release()
        held = self._over(baseline.providers, request.pins)
        result = self._lab.measure(self._repro(held), request.replace(pins=held))
        stated = {n: v for n, v in baseline.providers.items() if n in baseline.reported.providers}
        freed = self._over(stated, request.pins)
        if _cannot_talk(result) and freed != held:
            # A provider whose version nobody named is chosen afresh, to suit this CLI.
            held = freed
            result = self._lab.measure(self._repro(held), request.replace(pins=held))
        if baseline.hits:
            return result
        return audited(
            self._lab, result, request.replace(pins=held, parsed_report=self._parsed_report)
        )

    def more(self, request: Request, earlier: Probe | None, runs: int) -> Probe:
        """Add up to `runs` runs to a probe, or as many as there is time for."""
        # A few runs come first, because those that tell nothing can be very slow.
        most = self.seconds_left / self._pace if earlier and self._pace else MIN_RUNS
        runs = max(1, min(runs + counts_disagreement(self.baseline.repro), int(most)))
        if self.baseline.verdict != Verdict.REPRODUCED:
            # A flaky bug's rate is that of as many tuned runs as untuned ones, which take turns.
            runs += runs % 2
        result = self.run(request.replace(runs=runs))
        self._pace = result.seconds / result.runs if result.runs else self._pace
        if self._may_change and result.has(Trait.UNPROVOKED) and result.misses and not result.hits:
            raise _Unprovoked(without_what_lacked(self.conditions, result))
        probe = probe_of(result, request.pins)
        return _together(earlier, probe) if earlier else self._looked_wider(request, probe)

    def _looked_wider(self, request: Request, probe: Probe) -> Probe:
        """A release may have the function, and have its race at another. Only hits are added."""
        is_ours = self.conditions.function and self.baseline.attempts
        if not is_ours or probe.state != "clean":
            return probe
        wide = at_any_function(self.conditions, self.baseline.attempts)
        result = self.run(request.replace(conditions=wide, runs=_WIDER_RUNS, enough_hits=1))
        return _together(probe, probe_of(result, request.pins)) if result.hits else probe

    def _over(self, providers: dict[str, str], pins: Pins) -> Pins:
        return Pins(
            tool=pins.tool or self._asked.tool or self.baseline.tool,
            version=pins.version or self.baseline.version or self._asked.version,
            providers=providers | self._asked.providers | pins.providers,
        )

    def _repro(self, pins: Pins) -> Repro:
        """Unstated versions are written in, or pins would also move where an upgrade starts."""
        repro, baseline = self.baseline.repro, self.baseline
        chosen = {
            n: v for n, v in baseline.providers.items() if n in pins.providers and is_exact(v)
        }
        versions = repro.versions.replace(
            version=repro.versions.version or baseline.version,
            providers=chosen | repro.versions.providers,
        )
        return repro.replace(versions=versions)
