"""Sets the copies of one trial up, puts them through the controls, and judges their runs."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from tfrepro.errors import Failure
from tfrepro.judge.run_outcome import Judge
from tfrepro.model.conditions import Conditions
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.result import Reason
from tfrepro.model.symptoms import DiffSymptom, OutputSymptom
from tfrepro.runner.copies.control import shared_by_copies
from tfrepro.runner.copies.layout import NotCopied, copied
from tfrepro.runner.copies.views import merged, views
from tfrepro.runner.repeat import Run
from tfrepro.runner.step_runner import StepRunner

# A bug that is a matter of chance can hit in a control too.
_TRIES = 3
_FEWEST = 2
_SERIAL = Conditions(parallelism=1)

# Makes a runner for a repro under conditions. With true, its runs are traced.
SetUp = Callable[[Repro, Conditions, bool], StepRunner]


class Copies(NamedTuple):
    repro: Repro
    # It has run the opening `init`.
    runner: StepRunner


def refused(run: Run, reason: Reason) -> Run:
    """A run that says nothing, in the place of one that could not be made."""
    observation, run_outcome = run
    return observation, replace(run_outcome, hit=False, reason=reason, replaces_crash=False)


class Copier:
    """No run is made under copies until two controls have passed, each one operation at a time.

    - A traced run of two copies shows that they share nothing, as `control.py` says.
    - That run, and one of as many copies as were asked for, end clean. So neither the move into a
      module nor the mere number of copies causes the symptom, or any other failure.
    """

    def __init__(self, repro: Repro, judge: Judge, set_up: SetUp, step_seconds: float) -> None:
        self._repro = repro
        self._judge = judge
        self._set_up = set_up
        self._step_seconds = step_seconds
        self._lock = threading.Lock()
        self._runners = ExitStack()
        self._refusals: dict[int, Reason | None] = {}
        self._seconds_each = 0.0
        self.passed: dict[int, Copies] = {}

    def refusal(self, count: int, worker: int) -> Reason | None:
        """With none, the copies are in `passed`. The controls take the worker's sandbox."""
        with self._lock:
            return self._refusal(_FEWEST, worker) or self._refusal(count, worker)

    def give_up(self, count: int, why: Exception) -> Reason:
        self._refusals[count] = reason = Reason(code="not-copied", subject=str(why)[:500])
        return reason

    def _refusal(self, count: int, worker: int) -> Reason | None:
        if count not in self._refusals:
            try:
                self.passed[count] = self._controlled(count, worker)
                self._refusals[count] = None
            except (NotCopied, Failure) as why:
                self.give_up(count, why)
        return self._refusals[count]

    def _controlled(self, count: int, worker: int) -> Copies:
        repro, is_traced = copied(self._repro, count), count == _FEWEST
        if self._seconds_each * count > self._step_seconds:
            raise NotCopied(f"{count} copies would take too long")
        runner = self._set_up(repro, _SERIAL, is_traced)
        self._runners.callback(runner.close)
        runner.prepare(worker)
        for _ in range(_TRIES):
            observation = runner.run(worker)
            if is_traced:
                self._check_trace(observation)
                self._seconds_each = observation.steps[-1].seconds / count
            _, run_outcome = self.judged(observation, count)
            if run_outcome.kind == "clean":
                return Copies(repro, runner.untraced())
            if not run_outcome.hit:
                raise NotCopied(f"a run of them did not end well ({run_outcome.label})")
        raise NotCopied("they show the symptom even one at a time, and so could be its cause")

    def _check_trace(self, observation: Observation) -> None:
        if observation.accesses is None:
            raise NotCopied("no run could be traced, to see what they would share")
        if shared := shared_by_copies(observation.accesses):
            raise NotCopied(shared)

    def judged(self, observation: Observation, count: int) -> Run:
        """The run of a copy that hit, or else of the first that was not clean."""
        # Most runs are clean, and where the symptom is a failure, one look at all copies tells.
        if not any(isinstance(check, OutputSymptom | DiffSymptom) for check in self._repro.checks):
            whole = merged(observation)
            if (run_outcome := self._judge.assess(whole)).kind == "clean":
                return whole, run_outcome
        runs = []
        for view in views(observation, count):
            runs.append((view, run_outcome := self._judge.assess(view)))
            if run_outcome.hit:
                return runs[-1]
        return next((run for run in runs if run[1].kind != "clean"), runs[0])

    def close(self) -> None:
        self._runners.close()
