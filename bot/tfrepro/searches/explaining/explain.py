"""Counts hits as usual, then with one operation at a time, then with one thread too."""

import math

from tfrepro.judge.statistics import STEADY_RATE, runs_to_rule_out
from tfrepro.model.conditions import Attempt, Conditions
from tfrepro.model.findings import Difference, Explanation, Ordering, Probe
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Outcome, Result
from tfrepro.model.symptoms import NoCheck
from tfrepro.reproduce.lab import Lab
from tfrepro.searches.explaining.cause import BOTH_WAYS, cause_of, is_rarer, is_settled
from tfrepro.searches.explaining.ordering import Run, separating_order
from tfrepro.searches.explaining.trace import events_in
from tfrepro.searches.probing import Prober, sample_of

# Each series goes on until it can expect this many of the rarer outcome.
_TELLING = 10
_MAX_RUNS = 600
_MAX_TRACED_RUNS = 200
_TRACED_HITS, _TRACED_MISSES = 15, 30
_MAX_LINES = 8


def _attempt(conditions: Conditions, probe: Probe) -> Attempt:
    return Attempt(conditions=conditions, runs=sample_of(probe).runs, hits=probe.hits)


def _rarer(probe: Probe) -> int:
    return min(probe.hits, probe.misses)


def _own_lines(outcome: Outcome, other: Outcome) -> list[str]:
    theirs = set(other.sample.splitlines())
    lines = [line[:200] for line in outcome.sample.splitlines() if line not in theirs]
    status = [f"exit status {outcome.exit_status}"] * (outcome.exit_status != other.exit_status)
    return [*status, *filter(str.strip, lines)][:_MAX_LINES]


def _difference(baseline: Result) -> Difference | None:
    hit = next((outcome for outcome in baseline.outcomes if outcome.hit), None)
    miss = next((outcome for outcome in baseline.outcomes if not outcome.hit), None)
    if not (hit and miss):
        return None
    return Difference(hit=_own_lines(hit, miss), miss=_own_lines(miss, hit))


class _Inquiry:
    def __init__(self, lab: Lab, repro: Repro, request: Request) -> None:
        self._lab = lab
        self._runs = request.runs
        self._builds = Request(binary=request.binary, provider_binaries=request.provider_binaries)
        self._prober = Prober(lab, repro, request)

    def _more(
        self, conditions: Conditions, probe: Probe | None, runs: int, *, traced: bool = False
    ) -> Probe | None:
        """None once the time is up, or if further runs tell nothing."""
        if runs <= 0 or self._prober.seconds_left <= 0:
            return None
        request = self._builds.replace(conditions=conditions, traced=traced)
        more = self._prober.more(request, probe, runs)
        return more if sample_of(more).runs > (sample_of(probe).runs if probe else 0) else None

    def _usual(self) -> Probe:
        probe = self._prober.measured
        while not self._runs and (lacking := _TELLING - _rarer(probe)) > 0:
            done = sample_of(probe).runs
            most = _MAX_RUNS if probe.misses else runs_to_rule_out(STEADY_RATE)
            expected = math.ceil(lacking * done / _rarer(probe)) if _rarer(probe) else most
            if not (more := self._more(self._prober.conditions, probe, min(expected, most - done))):
                break
            probe = more
        return probe

    def _serial(self, conditions: Conditions, usual: Probe) -> Probe | None:
        """It stops early if the runs go both ways about as often as usual."""
        done = sample_of(usual).runs
        most = self._runs or (done if usual.misses else _TELLING)
        batch = most if self._runs else max(math.ceil(most / 2), _TELLING)
        probe = None
        while more := self._more(
            conditions, probe, min(batch, most - (sample_of(probe).runs if probe else 0))
        ):
            probe = more
            if _rarer(probe) > BOTH_WAYS:
                break
        return probe

    def _ordering(self, conditions: Conditions, usual: Probe) -> Ordering | None:
        traces: dict[bool, list[Run]] = {True: [], False: []}

        def hear(observation: Observation, hit: bool) -> None:
            has_room = len(traces[hit]) < _TRACED_MISSES
            if has_room and not observation.gaps and (events := events_in(observation.trace)):
                traces[hit].append(events)

        most = self._runs or _MAX_TRACED_RUNS
        batch = self._runs or max(sample_of(usual).runs // 2, _TRACED_MISSES)
        probe, ordering = None, None
        with self._lab.watcher.overheard(hear):
            while more := self._more(
                conditions.replace(log=True),
                probe,
                min(batch, most - (probe.runs if probe else 0)),
                traced=True,
            ):
                probe, runs = more, [*traces[True], *traces[False]]
                ordering = separating_order(traces[True], traces[False])
                # Runs that all went in one order have nothing to show.
                is_alike = all(run == runs[0] for run in runs)
                if is_alike or min(map(len, traces.values())) >= _TRACED_HITS:
                    break
        return ordering

    def explanation(self) -> Explanation:
        prober, baseline = self._prober, self._prober.baseline
        if not baseline.hits:
            return Explanation(cause="unknown", seconds=prober.seconds, baseline=baseline)
        probe = self._usual()
        usual = _attempt(prober.conditions, probe)
        serial: list[Attempt] = []
        workaround = None
        one_at_a_time = prober.conditions.replace(parallelism=1)
        if first := self._serial(one_at_a_time, probe):
            serial.append(_attempt(one_at_a_time, first))
            is_cured = first.state == "clean" and is_rarer(serial[0], usual)
            workaround = False if first.hits else is_cured or None
        one_thread = one_at_a_time.replace(gomaxprocs=1)
        is_open = probe.misses and not any(is_settled(attempt, usual) for attempt in serial)
        if is_open and (second := self._serial(one_thread, probe)):
            serial.append(_attempt(one_thread, second))

        cause = cause_of(usual, serial)
        # Every run hit under the chosen conditions, and not without them.
        if cause == "steady" and baseline.attempts:
            cause = "concurrency" if workaround else "unknown"
        ordering = None
        if cause in ("concurrency", "chance") and not isinstance(baseline.repro.symptom, NoCheck):
            ordering = self._ordering(one_thread if cause == "chance" else usual.conditions, probe)
        return Explanation(
            cause=cause,
            workaround=workaround,
            counts=(usual, *serial),
            ordering=ordering,
            difference=_difference(baseline),
            out_of_time=prober.seconds_left <= 0,
            seconds=prober.seconds,
            baseline=baseline,
        )


def explain(lab: Lab, repro: Repro, request: Request) -> Explanation:
    """`request.runs` is for each series, and `request.budget` for all of them."""
    return _Inquiry(lab, repro, request).explanation()
