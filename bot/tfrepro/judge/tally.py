"""Counts runs that ended alike, in memory that does not grow with their number."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tfrepro.judge.run_outcome import RunOutcome
from tfrepro.model.observation import KeptRun
from tfrepro.model.reasons import Trait
from tfrepro.model.repro import Repro
from tfrepro.model.symptoms import NoCheck

_MAX_GROUPS = 50


@dataclass(frozen=True)
class Group:
    """Runs that ended alike. The first of them stands for all."""

    run_outcome: RunOutcome
    count: int
    # All that the first of them printed and left, if the request was to keep runs.
    kept: KeptRun | None = field(default=None, compare=False)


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


def counts_disagreement(repro: Repro) -> bool:
    """Whether the symptom is that identical runs end differently."""
    return isinstance(repro.symptom, NoCheck) and (repro.intermittent or not repro.symptom.quote)


def _quoted_names(run_outcome: RunOutcome) -> set[str]:
    """What an error blames, whichever instance it struck."""
    error = run_outcome.match.error if run_outcome.match else None
    message = re.sub(r'\["[^"]*"\]', "", error.message) if error else ""
    return set(re.findall(r'"([^"]*)"', message))


def _is_reworded(other: RunOutcome, hit: RunOutcome) -> bool:
    """Whether a run failed as a hit did, only in other words."""
    if not other.failure or (other.step, other.failure) != (hit.step, hit.failure):
        return False
    if other.failure != "error":
        return True
    return other.kind == "similar-error" and _quoted_names(other) == _quoted_names(hit)


def with_hits_marked(repro: Repro, groups: Sequence[Group]) -> list[Group]:
    """One failure in two wordings is a hit in both. Where disagreement is the symptom, so is
    every outcome but the commonest."""
    valid = [group for group in groups if not group.run_outcome.has(Trait.VOID)]
    hits = [group.run_outcome for group in valid if group.run_outcome.hit]
    more = [g for g in valid if any(_is_reworded(g.run_outcome, hit) for hit in hits)]
    if counts_disagreement(repro) and not any(note.causes_symptom for note in repro.notes):
        more = valid[1:]
    return [
        replace(g, run_outcome=replace(g.run_outcome, hit=True, reached=True)) if g in more else g
        for g in groups
    ]
