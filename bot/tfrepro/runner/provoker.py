"""Where plain runs stay clean or hit seldom, spends runs under other conditions."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tfrepro.judge.campaign import Campaign
from tfrepro.judge.provoking import best_attempt
from tfrepro.judge.statistics import STEADY_RATE, runs_to_rule_out
from tfrepro.judge.tally import Group, Tally
from tfrepro.model.conditions import Attempt, Conditions
from tfrepro.runner.repeat import RUNS_FOR_A_RATE, Keep, Run, Series, on_every_worker
from tfrepro.runner.watcher import Watcher

# The time that plain runs will take is guessed from the first few.
_MARGIN = 1.4


class Provoker:
    """Plain and provoked runs are never made at once, since load and stalls are felt by both."""

    def __init__(
        self, plain: Series, campaign: Campaign, max_runs: int | None, watcher: Watcher
    ) -> None:
        """`max_runs` is for plain and provoked runs together."""
        self._plain = plain
        self._campaign = campaign
        self._runs_allowed = max_runs - plain.quota.runs if max_runs else math.inf
        self._watcher = watcher
        self._lock = threading.Lock()
        self._tallies: defaultdict[Conditions, Tally] = defaultdict(Tally)

    @property
    def attempts(self) -> list[Attempt]:
        """The plain runs first. There are none if nothing else was tried."""
        tried = self._campaign.attempts
        return [self._plain.attempt, *tried] if tried else []

    @property
    def _runs_left(self) -> int:
        return int(min(self._campaign.runs_left, self._runs_allowed))

    def groups(self, conditions: Conditions) -> list[Group]:
        return self._tallies[conditions].groups()

    def narrow(
        self, run: Callable[[Conditions, int], Run], keep: Keep, workers: int, until: float
    ) -> None:
        """Provoke at once, however often plain runs hit. No more of those are made."""
        self._runs_allowed += self._plain.quota.runs - self._plain.tally.runs
        self._watcher.started(self._runs_left)
        self._provoke(run, keep, workers, pace=self._plain.attempt.seconds, until=until)

    def complete(
        self,
        run_plainly: Callable[[int], Run],
        run: Callable[[Conditions, int], Run],
        keep: Keep,
        workers: int,
    ) -> None:
        plain, deadline = self._plain, self._plain.quota.deadline
        go_on = partial(plain.complete, run_plainly, keep, workers)
        if deadline is None or self._runs_left <= 0:
            return go_on()
        began = time.monotonic()
        go_on(until_rare=True)
        if not plain.is_rare:
            return go_on()
        # The first run was made before.
        each = (time.monotonic() - began) / (plain.tally.runs - 1)
        provoke = partial(self._provoke, run, keep, workers, pace=each * workers)
        self._watcher.started(plain.quota.runs + self._runs_left)
        provoke(until=time.monotonic() + self._spare(deadline - time.monotonic(), each))
        if best_attempt(self.attempts):
            # The plain runs are now wanted only for their rate, and by a search hardly for that.
            enough = runs_to_rule_out(STEADY_RATE) if plain.quota.enough_hits else RUNS_FOR_A_RATE
            plain.quota = replace(plain.quota, runs=min(enough, plain.quota.runs))
        go_on()
        return provoke(until=deadline) if plain.is_rare else None

    def _spare(self, left: float, each: float) -> float:
        """Half the time, but none of what it takes to rule the bug out, if that is in reach."""
        plain = self._plain
        needed = 0 if plain.attempt.hits else (plain.quota.runs - plain.tally.runs) * each
        return left / 2 if needed > left * _MARGIN else min(left / 2, left - needed * _MARGIN)

    def _provoke(
        self,
        run: Callable[[Conditions, int], Run],
        keep: Keep,
        workers: int,
        *,
        pace: float,
        until: float,
    ) -> None:
        def work(worker: int) -> bool:
            conditions = self._begin(pace) if time.monotonic() + pace < until else None
            if conditions is None:
                return False
            made = run(conditions, worker)
            if self._count(conditions, made, pace):
                keep(made, worker)
            return True

        on_every_worker(work, workers)

    def _begin(self, pace: float) -> Conditions | None:
        with self._lock:
            if self._runs_left <= 0:
                return None
            self._runs_allowed -= 1
            return self._campaign.begin(pace)

    def _count(self, conditions: Conditions, run: Run, charged: float) -> bool:
        observation, run_outcome = run
        seconds = sum(record.seconds for record in observation.steps)
        with self._lock:
            self._campaign.count(conditions, run_outcome, observation.holding, seconds - charged)
            self._watcher.ran(observation, run_outcome.hit)
            return self._tallies[conditions].add(run_outcome)
