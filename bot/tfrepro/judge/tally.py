"""Counts runs that ended alike, in memory that does not grow with their number."""

from collections import Counter
from dataclasses import dataclass, field

from tfrepro.judge.run_outcome import RunOutcome

_MAX_GROUPS = 50


@dataclass(frozen=True)
class Group:
    run_outcome: RunOutcome
    count: int


@dataclass
class _Alike:
    """Runs with one outline, told apart by the details of their errors."""

    counts: Counter[str] = field(default_factory=Counter)
    first: dict[str, RunOutcome] = field(default_factory=dict)

    def add(self, run_outcome: RunOutcome) -> bool:
        room = run_outcome.details in self.first or len(self.first) < _MAX_GROUPS
        details = run_outcome.details if room else next(iter(self.first))
        self.first.setdefault(details, run_outcome)
        self.counts[details] += 1
        return self.counts[details] == 1

    def groups(self) -> list[Group]:
        # Details that hardly ever come twice hold a random value, and are no real difference.
        if len(self.counts) >= min(_MAX_GROUPS, self.counts.total() // 2 + 1):
            return [Group(next(iter(self.first.values())), self.counts.total())]
        return [Group(self.first[details], count) for details, count in self.counts.items()]


class Tally:
    def __init__(self) -> None:
        self.kinds: Counter[str] = Counter()
        self._alike: dict[tuple[str, bool, str], _Alike] = {}

    @property
    def runs(self) -> int:
        return self.kinds.total()

    def add(self, run_outcome: RunOutcome) -> bool:
        """Whether it is the first of its sort, and so may come to stand for a group."""
        self.kinds[run_outcome.kind] += 1
        key = (run_outcome.kind, run_outcome.reached, run_outcome.outline)
        if key not in self._alike and len(self._alike) >= _MAX_GROUPS:
            key = (run_outcome.kind, run_outcome.reached, "")
        return self._alike.setdefault(key, _Alike()).add(run_outcome)

    def groups(self) -> list[Group]:
        """The commonest first. Of two as common, a clean one comes first."""
        groups = (group for alike in self._alike.values() for group in alike.groups())
        return sorted(groups, key=lambda group: (-group.count, group.run_outcome.kind != "clean"))
