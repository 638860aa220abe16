"""Decides, run by run, whether the replay is to be believed."""

import re
import threading

from tfrepro.judge.run_outcome import Judge
from tfrepro.runner.repeat import Run, one_run
from tfrepro.runner.step_runner import StepRunner

_PLUGIN_TROUBLE = re.compile(r"plugin|rpc error", re.I)


class Shortcut:
    """Runs are made in full until a replayed one has ended just as the first did."""

    def __init__(self, full: StepRunner, replayed: StepRunner, judge: Judge, first: Run) -> None:
        self._full = full
        self._replayed = replayed
        self._judge = judge
        self._first = first
        self._rehearsed = threading.Lock()
        self._trusted = False

    def run(self, worker: int, instead: tuple[StepRunner, StepRunner] | None = None) -> Run:
        """`instead` are the full and the replayed runner for other conditions."""
        full, replayed = instead or (self._full, self._replayed)
        if self._rehearsed.acquire(blocking=False):
            # It is never counted. Counting it only when it agrees would bend the rate.
            rehearsal = one_run(self._replayed, self._judge, worker)
            self._trusted = self._course(rehearsal) == self._course(self._first)
        if self._trusted:
            observation, run_outcome = one_run(replayed, self._judge, worker)
            if not any(r.failed and _PLUGIN_TROUBLE.search(r.output) for r in observation.steps):
                return observation, run_outcome
            # That may be our doing, and so it is no run.
            self._trusted = False
        return one_run(full, self._judge, worker)

    def _course(self, run: Run) -> tuple[str, ...]:
        observation, run_outcome = run
        return run_outcome.kind, *self._judge.describe(observation)
