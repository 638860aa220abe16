"""Repeats a run on every worker until enough is known, or the time is up."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt

from tfrepro.errors import Failure
from tfrepro.judge.provoking import OPENING_RUNS
from tfrepro.judge.run_outcome import Judge, RunOutcome
from tfrepro.judge.statistics import MIN_RUNS, STEADY_RATE, runs_to_rule_out
from tfrepro.judge.tally import Tally, with_hits_marked
from tfrepro.model.conditions import Attempt
from tfrepro.model.observation import Observation
from tfrepro.model.reasons import Trait
from tfrepro.model.repro import Repro
from tfrepro.runner.step_runner import StepRunner
from tfrepro.runner.watcher import Watcher

_ATTEMPTS = 3
# Once hits and misses have both been seen, more runs only sharpen the rate.
RUNS_FOR_A_RATE = 100

T = TypeVar("T")
Run = tuple[Observation, RunOutcome]
# Is given the first run of each sort, while the worker's sandbox still holds what that left.
Keep = Callable[[Run, int], None]


def persistently(action: Callable[[], T]) -> T:
    """A failure of ours is no run: try again in a new sandbox, a few times."""
    retrying = Retrying(
        retry=retry_if_exception_type(Failure), stop=stop_after_attempt(_ATTEMPTS), reraise=True
    )
    return retrying(action)


def one_run(step_runner: StepRunner, judge: Judge, worker: int) -> Run:
    for _ in range(_ATTEMPTS):
        observation = persistently(lambda: step_runner.run(worker))
        run_outcome = judge.assess(observation)
        if run_outcome.kind != "lost-output":
            break
    return observation, run_outcome


def is_lasting_void(run_outcome: RunOutcome) -> bool:
    """Whether the run told nothing, for a reason that the next run would meet too."""
    return run_outcome.has(Trait.VOID) and run_outcome.kind != "lost-output"


def on_every_worker(work: Callable[[int], bool], workers: int) -> None:
    """Each worker repeats `work` until that returns false, or fails on any of them."""
    stopped = threading.Event()

    def repeat(worker: int) -> None:
        try:
            while not stopped.is_set() and work(worker):
                pass
        except BaseException:
            stopped.set()
            raise

    pool = ThreadPoolExecutor(workers)
    try:
        for repeating in [pool.submit(repeat, worker) for worker in range(workers)]:
            repeating.result()
    finally:
        stopped.set()
        # After Ctrl-C the workers end when the lab closes their sandboxes.
        pool.shutdown(wait=False)


@dataclass(frozen=True, kw_only=True)
class Quota:
    runs: int
    # None for exactly `runs` runs.
    deadline: float | None
    enough_hits: int | None = None
    must_tell_steady: bool = False
    # Runs that have all been alike stop here, unless they have all been clean.
    usual: int | None = None

    def has_room_for(self, runs: int, seconds: float) -> bool:
        """Whether it may take that many runs, and that much time."""
        in_time = self.deadline is None or time.monotonic() + seconds < self.deadline
        return runs <= self.runs and in_time


class Series:
    def __init__(self, repro: Repro, quota: Quota, watcher: Watcher) -> None:
        self.tally = Tally()
        self._repro = repro
        self.quota = quota
        self._watcher = watcher
        self._lock = threading.Lock()
        self._under_way = 0
        self._pace = 0.0
        self._seconds = 0.0
        watcher.started(quota.runs)

    def count(self, observation: Observation, run_outcome: RunOutcome) -> bool:
        """Whether the run is the first of its sort."""
        with self._lock:
            is_first = self.tally.add(run_outcome)
            self._pace = sum(record.seconds for record in observation.steps)
            self._seconds += self._pace
            self._watcher.ran(observation, run_outcome.hit)
        return is_first

    @property
    def attempt(self) -> Attempt:
        groups = with_hits_marked(self._repro, self.tally.groups())
        told = [group for group in groups if not group.run_outcome.has(Trait.VOID)]
        return Attempt(
            runs=sum(group.count for group in told),
            hits=sum(group.count for group in told if group.run_outcome.hit),
            seconds=round(self._seconds, 3),
        )

    @property
    def is_rare(self) -> bool:
        """Whether the runs have stayed clean, or hit seldom."""
        runs, hits = self.tally.runs, self.tally.kinds["hit"]
        if not hits:
            return runs >= OPENING_RUNS and self._is_clean()
        is_seldom = runs >= runs_to_rule_out(STEADY_RATE) and hits < runs * STEADY_RATE
        return is_seldom and hits < (self.quota.enough_hits or runs) and self._is_mixed()

    def _has_enough_hits(self, begun: int) -> bool:
        quota = self.quota
        if not quota.enough_hits or self.tally.kinds["hit"] < quota.enough_hits:
            return False
        is_told = begun >= runs_to_rule_out(STEADY_RATE) or self._is_mixed()
        return is_told or not quota.must_tell_steady

    def _wants_more(self) -> bool:
        quota, tally = self.quota, self.tally
        begun = tally.runs + self._under_way
        if begun >= quota.runs:
            return False
        if self._has_enough_hits(begun):
            return False
        if quota.deadline is None:
            return True
        outcomes = (group.run_outcome for group in tally.groups())
        if all(is_lasting_void(one) or one.kind == "missing" for one in outcomes):
            # These come back every time, and some take minutes to.
            return False
        if begun >= runs_to_rule_out(STEADY_RATE) and tally.kinds.keys() == {"setup-failed"}:
            return False
        if quota.usual and begun >= quota.usual and not self._is_clean() and not self._is_mixed():
            return False
        if begun >= RUNS_FOR_A_RATE and self._is_mixed():
            return False
        return begun < MIN_RUNS or time.monotonic() + self._pace < quota.deadline

    def _is_clean(self) -> bool:
        return self.tally.kinds.keys() <= {"clean", "lost-output"}

    def _is_mixed(self) -> bool:
        groups = with_hits_marked(self._repro, self.tally.groups())
        return len({g.run_outcome.hit for g in groups if not g.run_outcome.has(Trait.VOID)}) > 1

    def complete(
        self, run: Callable[[int], Run], keep: Keep, workers: int, *, until_rare: bool = False
    ) -> None:
        def work(worker: int) -> bool:
            with self._lock:
                if not self._wants_more() or (until_rare and self.is_rare):
                    return False
                self._under_way += 1
            made = run(worker)
            if self.count(*made):
                keep(made, worker)
            with self._lock:
                self._under_way -= 1
            return True

        on_every_worker(work, workers)
