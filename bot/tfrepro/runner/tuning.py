"""The settings that make runs faster, and which runs go without them.

Tuning changes no decision of Terraform's, but it changes timing, and so it can hide a race or
make it commoner. Every second run of a series is therefore untuned. All series have this same
mix, so the rate that one measures holds for the clean runs of another.
"""

import threading

from tfrepro.judge.run_outcome import RunOutcome
from tfrepro.judge.statistics import MIN_RUNS
from tfrepro.judge.tally import Group, Tally
from tfrepro.model.reasons import Trait
from tfrepro.model.repro import Repro
from tfrepro.settings import Settings

TUNING = {
    # Making a certificate for each start of a provider costs more than a small plan.
    "TF_DISABLE_PLUGIN_TLS": "1",
    # The programs live for a second or so, and need hardly collect garbage.
    "GOGC": "800",
    "GOMEMLIMIT": "1GiB",
    # Providers otherwise send every trace line to Terraform, which parses it and drops it.
    "TF_LOG_SDK": "off",
    "TF_LOG_SDK_PROTO": "off",
    "TF_LOG_SDK_FRAMEWORK": "off",
    "TF_LOG_SDK_HELPER_SCHEMA": "off",
}
# Before 0.13, this does what leaving hashes out of the lock file does since. Untuned runs keep it,
# since they share an `init` that recorded no hashes, and would refuse every provider.
NO_HASHES = {"TF_SKIP_PROVIDER_VERIFY": "1"}

# A bug that hits in this many runs, tuned and untuned alike, does not depend on tuning.
RUNS_TO_BE_STEADY = 2 * MIN_RUNS
# Luck splits this many runs of each kind cleanly less than once in 30,000 series.
_RUNS_TO_BLAME_TUNING = 8


def is_tuned(repro: Repro, settings: Settings) -> bool:
    return settings.tuning and "lock-file" not in repro.involves


class Alternation:
    """Takes turns between tuned and untuned runs in one series, until its bug proves steady."""

    def __init__(self, *, is_tuned: bool) -> None:
        self._is_tuned = is_tuned
        self._lock = threading.Lock()
        self._turns = 0
        self._tuned, self._untuned = Tally(), Tally()

    @property
    def is_steady(self) -> bool:
        with self._lock:
            kinds = self._tuned.kinds + self._untuned.kinds
            has_both = not self._is_tuned or self._untuned.runs >= MIN_RUNS
        return has_both and kinds.keys() == {"hit"} and kinds["hit"] >= RUNS_TO_BE_STEADY

    @property
    def untuned_runs(self) -> int:
        """Those that told something."""
        groups = self._untuned.groups()
        return sum(group.count for group in groups if not group.run_outcome.has(Trait.VOID))

    def takes_tuning(self) -> bool:
        """Whether the run that is about to start does."""
        is_steady = self.is_steady
        with self._lock:
            self._turns += 1
            return self._is_tuned and (is_steady or self._turns % 2 == 1)

    def count(self, run_outcome: RunOutcome, *, tuned: bool) -> None:
        with self._lock:
            (self._tuned if tuned else self._untuned).add(run_outcome)

    def untuned_alone(self, groups: list[Group]) -> list[Group] | None:
        """The untuned runs, if all ended in one way and all tuned runs in another.

        The difference is then our doing, and only the untuned runs are what the reporter ran.
        """
        tuned, untuned = self._tuned.groups(), self._untuned.groups()
        if (len(groups), len(tuned), len(untuned)) != (2, 1, 1):
            return None
        if min(tuned[0].count, untuned[0].count) < _RUNS_TO_BLAME_TUNING:
            return None
        ending = untuned[0].run_outcome
        return [
            group
            for group in groups
            if (group.run_outcome.kind, group.run_outcome.outline) == (ending.kind, ending.outline)
        ]
