"""Runs smaller repros, and holds them to what the original did."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from tfrepro.errors import Failure
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.judge.statistics import MIN_RUNS
from tfrepro.lab.lab import Lab
from tfrepro.model.findings import Probe
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Outcome, Result
from tfrepro.model.symptoms import NoCheck
from tfrepro.model.versions import Pins
from tfrepro.runner.stages import needed_providers
from tfrepro.searches.confidence import HITS_FOR_A_RATE, Sample
from tfrepro.searches.probing import probe_of
from tfrepro.searches.shrinking.fingerprint import FailureFingerprint, faults_in, troubles_in
from tfrepro.searches.shrinking.rates import Standard

# Most cuts that fail do so with a new error, which the first runs show.
_OPENING_RUNS = 2


@dataclass
class _Seen:
    sample: Sample = field(default_factory=Sample)
    troubles: set[str] = field(default_factory=set)


class Checker:
    """`outcome` is the hit that the original is known to have had. Start it from a repro first."""

    def __init__(self, lab: Lab, request: Request, outcome: Outcome) -> None:
        self._lab = lab
        self._outcome = outcome
        self._builds = Request(
            binary=request.binary,
            provider_binaries=request.provider_binaries,
            conditions=request.conditions,
        )
        self.fingerprint: FailureFingerprint | None = None
        self.control: Probe | None = None
        self.runs = 0

    def start_from(self, repro: Repro, request: Request) -> None:
        """Measure the repro that smaller ones are held to."""
        seen = _Seen()
        enough = None if request.runs else 2 * HITS_FOR_A_RATE
        result = self._run(
            repro, seen, runs=request.runs, budget=request.budget, enough_hits=enough
        )
        self._hold_to(repro, result, seen)

    def start_from_one_hit(self, repro: Repro, result: Result, hit: Observation) -> None:
        """Take the bug for steady, with no further run."""
        self._count(repro, seen := _Seen(), hit, True)
        self.runs -= 1
        self._hold_to(repro, result.replace(repro=repro), seen)

    def _hold_to(self, repro: Repro, result: Result, seen: _Seen) -> None:
        self.baseline = result
        self.standard = Standard(seen.sample)
        self._troubles = seen.troubles
        self._providers = set(needed_providers(repro))

    def _count(self, repro: Repro, seen: _Seen, observation: Observation, hit: bool) -> None:
        record = observation.step(symptom_step(repro))
        if record and isinstance(repro.symptom, NoCheck):
            # Which of two outcomes is the rarer is only known at the end.
            signatures = [fault.signature for fault in faults_in(record)] or [""]
            hit = self._outcome.signature in signatures
        if hit and record and self.fingerprint is None:
            self.fingerprint = FailureFingerprint.of(repro, self._outcome, record)
        hit = bool(hit and record and self.fingerprint and self.fingerprint.is_in(record))
        seen.sample = Sample(seen.sample.hits + hit, seen.sample.misses + (not hit))
        seen.troubles |= troubles_in(observation, repro.symptom)
        self.runs += 1

    def _run(self, repro: Repro, seen: _Seen, **limits: float | None) -> Result:
        needed = needed_providers(repro)
        builds = {n: path for n, path in self._builds.provider_binaries.items() if n in needed}
        request = self._builds.replace(provider_binaries=builds, **limits)
        with self._lab.watcher.overheard(partial(self._count, repro, seen)):
            return self._lab.measure(repro, request)

    def find_control(self) -> None:
        """Look for versions that run the original clean: those said to be good, or the newest."""
        repro = self.baseline.repro
        # A newer provider first upgrades a given state, so its plan says little of this one's.
        is_from_state = self.fingerprint and self.fingerprint.plan is not None
        newest = None if is_from_state else Pins.newest(self._providers)
        for pins in filter(None, (repro.good, newest)):
            if pins.providers.keys() <= self._providers:
                # Shrinking can do without a control that cannot be fetched.
                with suppress(Failure):
                    if (probe := self._on(repro, pins, MIN_RUNS)).state == "clean":
                        self.control = probe
                        return

    def _on(self, repro: Repro, pins: Pins, runs: int) -> Probe:
        request = Request(pins=pins, runs=runs, enough_hits=1)
        result = self._lab.measure(repro, request.replace(conditions=self._builds.conditions))
        self.runs += result.runs
        return probe_of(result, pins)

    def _passes_control(self, repro: Repro) -> bool:
        if not (control := self.control):
            return True
        providers = {name: control.providers[name] for name in needed_providers(repro)}
        pins = Pins(tool=control.tool, version=control.version, providers=providers)
        return self._on(repro, pins, 1).state == "clean"

    def _lacks_a_miss(self, repro: Repro, seen: _Seen) -> bool:
        """What came and went, and now comes every time, has likely become the right answer."""
        fault = self.fingerprint and self.fingerprint.fault
        may_steady = fault and fault.is_evident and not isinstance(repro.symptom, NoCheck)
        return not (seen.sample.misses or self.standard.is_steady or may_steady)

    def keeps(self, repro: Repro, affordable_runs: Callable[[], int]) -> bool:
        """Run a smaller repro until it is known whether it has the symptom, often enough."""
        if not self._providers.issuperset(needed_providers(repro)):
            return False
        seen, most = _Seen(), _OPENING_RUNS
        original = self.standard.original
        # So many hits in a row would be a surprise from the original.
        streak = 3 * original.runs // max(original.misses, 1)
        while (lacking := self.standard.lacking(seen.sample)).hits or self._lacks_a_miss(
            repro, seen
        ):
            runs = min(lacking.misses if lacking.hits else streak - seen.sample.runs, most)
            if runs <= 0:
                return False
            before = seen.sample
            self._run(repro, seen, runs=runs, enough_hits=lacking.hits or None)
            if seen.sample == before or not seen.troubles <= self._troubles:
                return False
            most = affordable_runs()
        return self._passes_control(repro)

    def measured(self, repro: Repro, runs: int | None, budget: float) -> Result | None:
        """Fresh runs, which had no part in choosing the repro. None if they fall short."""
        seen = _Seen()
        result = self._run(repro, seen, runs=runs, budget=budget)
        sound = result.hits and self.standard.is_met(seen.sample)
        return result if sound and not self._lacks_a_miss(repro, seen) else None
