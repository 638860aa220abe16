"""Counts hits as usual, then with one operation at a time, then with one thread too."""

import math

from tfrepro.judge.absence import absence
from tfrepro.judge.statistics import STEADY_RATE, runs_to_rule_out
from tfrepro.lab.lab import Lab
from tfrepro.model.conditions import Attempt, Conditions
from tfrepro.model.findings import Difference, Explanation, Ordering
from tfrepro.model.observation import Observation
from tfrepro.model.reasons import Trait
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Outcome, Result
from tfrepro.model.symptoms import NoCheck
from tfrepro.searches.explaining.cause import BOTH_WAYS, cause_of, is_rarer, is_settled
from tfrepro.searches.explaining.function import FunctionSearch
from tfrepro.searches.explaining.ordering import Run, separating_order
from tfrepro.searches.explaining.trace import events_in
from tfrepro.searches.probing import Prober

# Each series goes on until it can expect this many of the rarer outcome.
_TELLING = 10
_MAX_RUNS = 600
# If the counts tell nothing and there is time, they are doubled. Each look is a risk.
_MAX_DOUBLINGS = 2
_MAX_TRACED_RUNS = 200
# Of hits, and of misses.
_ENOUGH_TRACES, _MAX_TRACES = 15, 30
_MAX_LINES = 8


def _rarer(attempt: Attempt) -> int:
    return min(attempt.hits, attempt.runs - attempt.hits)


def _told(result: Result) -> int:
    """The runs that hit or did not. Here, an error that is nearly the reported one is a miss."""
    return result.misses if result.has(Trait.VOID) and not result.hits else result.reached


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
        self._functions = FunctionSearch(lab, self._prober, self._builds, request)
        baseline = self._prober.baseline
        made = sum(attempt.runs for attempt in baseline.attempts) or baseline.runs
        self._pace = max(baseline.seconds, 0.01) / max(made, 1)
        # Those under which a run has ended neither well nor as reported.
        self._troubled: set[Conditions] = set()

    def _more(self, so_far: Attempt, runs: int, share: float, *, traced: bool = False) -> Attempt:
        """Add runs, in a share of the time that is left. None are added if they tell nothing."""
        runs = min(runs, math.ceil(share * self._prober.seconds_left / self._pace))
        if runs <= 0:
            return so_far
        request = self._builds.replace(conditions=so_far.conditions, runs=runs, traced=traced)
        result = self._prober.run(request)
        self._pace = max(result.seconds, 0.01) / runs
        if absence(result) != "clean":
            self._troubled.add(so_far.conditions)
        return so_far.replace(runs=so_far.runs + _told(result), hits=so_far.hits + result.hits)

    def _usual(self) -> Attempt:
        prober = self._prober
        usual = Attempt(
            conditions=prober.conditions, runs=prober.measured.runs, hits=prober.measured.hits
        )
        # The serial runs take as long again, twice over.
        reserve = prober.seconds_left * 0.8
        while not self._runs and _rarer(usual) < _TELLING and prober.seconds_left > reserve:
            most = runs_to_rule_out(STEADY_RATE) if usual.hits == usual.runs else _MAX_RUNS
            wanted = math.ceil(usual.runs * _TELLING / _rarer(usual)) if _rarer(usual) else most
            share = 1 - reserve / prober.seconds_left
            if (more := self._more(usual, min(wanted, most) - usual.runs, share)) == usual:
                break
            usual = more
        return usual

    def _serial(self, conditions: Conditions, usual: Attempt) -> Attempt:
        """As many runs as were made as usual, or half that if they already go both ways."""
        most = self._runs or (usual.runs if _rarer(usual) else _TELLING)
        opening = most if self._runs else max(math.ceil(most / 2), min(most, _TELLING))
        serial = self._more(Attempt(conditions=conditions), opening, 0.3)
        if not serial.runs or _rarer(serial) > BOTH_WAYS:
            return serial
        return self._more(serial, most - serial.runs, 0.5)

    def _ordering(self, conditions: Conditions, usual: Attempt) -> Ordering | None:
        traces: dict[bool, list[Run]] = {True: [], False: []}

        def hear(observation: Observation, hit: bool) -> None:
            has_room = len(traces[hit]) < _MAX_TRACES
            if has_room and not observation.gaps and (events := events_in(observation.trace)):
                traces[hit].append(events)

        def wants_more() -> bool:
            runs = [*traces[True], *traces[False]]
            # Runs that all go in one order have nothing to show.
            differ = any(run != runs[0] for run in runs)
            return differ and min(map(len, traces.values())) < _ENOUGH_TRACES

        most = self._runs or _MAX_TRACED_RUNS
        # A trace of copies would have their addresses, and not the report's.
        traced = Attempt(conditions=conditions.replace(log=True, copies=None))
        batch = self._runs or _TELLING
        with self._lab.watcher.overheard(hear):
            while (more := self._more(traced, batch, 0.9, traced=True)) != traced and wants_more():
                traced, batch = more, min(max(usual.runs, _MAX_TRACES), most - more.runs)
        return separating_order(traces[True], traces[False])

    def explanation(self) -> Explanation:
        prober, baseline = self._prober, self._prober.baseline
        if not baseline.hits:
            return Explanation(cause="unknown", seconds=prober.seconds, baseline=baseline)
        usual = self._usual()
        first = self._serial(usual.conditions.replace(parallelism=1), usual)
        serial = [first] if first.runs else []
        one_thread = first.conditions.replace(gomaxprocs=1)
        if serial and _rarer(usual) and not is_settled(first, usual):
            serial += [second] if (second := self._serial(one_thread, usual)).runs else []

        for _ in range(0 if self._runs else _MAX_DOUBLINGS):
            if serial and cause_of(usual, serial) == "unknown":
                serial[-1] = self._more(serial[-1], max(serial[-1].runs, _TELLING), 0.7)
        cause, first = cause_of(usual, serial), serial[0] if serial else first
        is_cured = is_rarer(first, usual) and first.conditions not in self._troubled
        workaround = False if first.hits else is_cured or None
        # Every run hit under the chosen conditions, and not without them.
        if cause == "steady" and baseline.attempts:
            cause = "concurrency" if workaround else "unknown"
        has_check = not isinstance(baseline.repro.symptom, NoCheck)
        may_race = cause in ("concurrency", "unknown") or usual.conditions.hold
        function, hold = (has_check and may_race and self._functions.found()) or (None, None)
        if function:
            # A race inside a provider survives serial runs, and one that is held may never miss.
            cause = "concurrency"
        ordering = None
        if cause in ("concurrency", "chance") and has_check:
            ordering = self._ordering(one_thread if cause == "chance" else usual.conditions, usual)
        return Explanation(
            cause=cause,
            workaround=workaround,
            counts=(usual, *serial),
            function=function,
            hold=hold,
            ordering=ordering,
            difference=_difference(baseline),
            out_of_time=prober.seconds_left < self._pace * usual.runs,
            seconds=prober.seconds,
            baseline=baseline,
        )


def explain(lab: Lab, repro: Repro, request: Request) -> Explanation:
    """`request.runs` is for each series, and `request.budget` for all of them."""
    return _Inquiry(lab, repro, request).explanation()
