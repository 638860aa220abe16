"""Finds the function at which a hold decides a race, and checks that with fresh runs."""

from tfrepro.judge.provoking import THREADS
from tfrepro.lab.lab import Lab
from tfrepro.model.conditions import Attempt, Conditions
from tfrepro.model.findings import DecidingHold
from tfrepro.model.observation import Holding, Observation
from tfrepro.model.request import Request
from tfrepro.progress import doing
from tfrepro.searches.explaining.cause import is_rarer
from tfrepro.searches.narrowing import at_one_function
from tfrepro.searches.probing import Prober

_RUNS = 20
# If the first runs lean the right way and do not settle it, there are as many again.
_LOOKS = 2
# Of the time that is left.
_NARROWING_SHARE = 0.4
# Where each series has a given number of runs, narrowing may take as many as this many series.
_NARROWING_SERIES = 4


class FunctionSearch:
    def __init__(self, lab: Lab, prober: Prober, builds: Request, asked: Request) -> None:
        self._lab = lab
        self._prober = prober
        self._builds = builds
        self._asked = asked

    def _suspect(self) -> Conditions | None:
        prober, asked = self._prober, self._asked
        if asked.conditions.function:
            return asked.conditions
        if found := at_one_function(prober.baseline.attempts):
            return found
        narrowing = self._builds.replace(
            conditions=asked.conditions.replace(hold=True),
            narrowing=True,
            budget=max(prober.seconds_left * _NARROWING_SHARE, 0.01),
            max_runs=asked.runs and asked.runs * _NARROWING_SERIES,
        )
        return at_one_function(prober.run(narrowing).attempts)

    def _runs(self, conditions: Conditions) -> list[tuple[Holding, bool]]:
        """Those that were held as the conditions say, and ended in time."""
        runs: list[tuple[Holding, bool]] = []

        def hear(observation: Observation, hit: bool) -> None:
            is_whole = not any(record.limit for record in observation.steps)
            holding = observation.holding or Holding()
            if is_whole and bool(holding.entered) == bool(conditions.hold):
                runs.append((holding, hit))

        with self._lab.watcher.overheard(hear):
            self._prober.run(
                self._builds.replace(conditions=conditions, runs=self._asked.runs or _RUNS)
            )
        return runs

    @doing("looking for the function that decides it")
    def found(self) -> tuple[str, DecidingHold] | None:
        """The runs that found it were picked for their hits, so none of them is counted."""
        if self._prober.seconds_left <= 0 or not (narrow := self._suspect()):
            return None
        wide = narrow.replace(hold=True)
        # Holds at many functions can hide a race, and any one function would then seem to help.
        unheld = narrow.replace(hold=False, gomaxprocs=narrow.gomaxprocs or THREADS)
        there: list[tuple[Holding, bool]] = []
        elsewhere: list[tuple[Holding, bool]] = []
        nowhere: list[tuple[Holding, bool]] = []
        for _ in range(1 if self._asked.runs else _LOOKS):
            there += self._runs(narrow)
            if not there or len(names := there[0][0].chosen) > 1:
                return None
            elsewhere += (run for run in self._runs(wide) if run[0].chosen.isdisjoint(names))
            nowhere += self._runs(unheld)
            hold = DecidingHold(
                there=_attempt(narrow, there),
                elsewhere=_attempt(wide, elsewhere),
                nowhere=_attempt(unheld, nowhere),
                source=there[0][0].frame,
            )
            held, against = hold.there, (hold.elsewhere, hold.nowhere)
            if all(is_rarer(other, held) for other in against):
                return min(names), hold
            is_leaning = all(held.hits * one.runs > one.hits * held.runs for one in against)
            if not is_leaning or self._prober.seconds_left <= 0:
                break
        return None


def _attempt(conditions: Conditions, runs: list[tuple[Holding, bool]]) -> Attempt:
    return Attempt(conditions=conditions, runs=len(runs), hits=sum(hit for _, hit in runs))
