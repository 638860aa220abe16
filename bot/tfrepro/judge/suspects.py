"""Which function decides a race, as far as runs that held some functions and not others tell.

The picture is that one function matters: runs that hold it hit at one rate, and the rest at a
lower one. Neither rate is known, so each function is weighed over many pairs of them. Each next run
holds about half of the weight, which makes it a bisection that can bear being misled.

A run counts for the functions that were chosen for it, whether or not a thread came to them. One
that is entered only after the bug has struck would otherwise go with every hit.
"""

import math
import random
from collections import Counter
from collections.abc import Sequence

from tfrepro.model.observation import Holding

# Of all functions, while nothing speaks for one. More would keep the racing threads apart.
SHARE = 0.25
# Of all runs, for a small group of functions: while nothing has hit, and at most.
GROUP_SHARE, _MOST_FOR_A_GROUP = 0.4, 0.8
_MOST_AT_ONCE = 20
_UNHELD_RATES = (0.002, 0.02, 0.1, 0.25, 0.5, 0.7)
_HELD_RATES = (0.05, 0.15, 0.35, 0.65, 0.95)
_PAIRS = [(low, high) for low in _UNHELD_RATES for high in _HELD_RATES if high > low]
_EVEN_PAIRS = [(rate, rate) for rate in (*_UNHELD_RATES, *_HELD_RATES)]
# A function that no thread came to in this many runs is not chosen again.
_TRIES = 2
_RUNS_FOR_ANY = 5
_SURE = 0.6
# Only runs without a function can show that the hits need it.
_WITHOUT_THE_LIKELIEST = 1 / 3


def _log_chance(hits: int, runs: int, rate: float) -> float:
    return hits * math.log(rate) + (runs - hits) * math.log1p(-rate)


class _Counts:
    """Of runs that differ only in what they held."""

    def __init__(self) -> None:
        self.runs = self.hits = 0
        self.runs_with: Counter[str] = Counter()
        self._hits_with: Counter[str] = Counter()

    def add(self, chosen: frozenset[str], hit: bool) -> None:
        self.runs += 1
        self.hits += hit
        self.runs_with.update(chosen)
        self._hits_with.update(chosen if hit else ())

    def _likelihood(self, hits: int, runs: int, pairs: Sequence[tuple[float, float]]) -> float:
        other_hits, other_runs = self.hits - hits, self.runs - runs
        logs = (
            _log_chance(hits, runs, high) + _log_chance(other_hits, other_runs, low)
            for low, high in pairs
        )
        return sum(map(math.exp, logs)) / len(pairs)

    def if_decided_by(self, name: str) -> float:
        return self._likelihood(self._hits_with[name], self.runs_with[name], _PAIRS)

    def if_decided_by_none(self) -> float:
        return self._likelihood(0, 0, _EVEN_PAIRS)


class Suspects:
    """`count` is for one thread at a time. The rest may be called beside it."""

    def __init__(self) -> None:
        # Copies change both rates, so runs with and without them are not held against each other.
        self._counts = {False: _Counts(), True: _Counts()}
        # For each function that was entered, the chance that it decides. They add up to less than
        # 1, since it may be that none does.
        self._chances: dict[str, float] = {}

    def count(self, holding: Holding, hit: bool, *, copied: bool = False) -> None:
        self._counts[copied].add(holding.chosen, hit)
        kinds = self._counts.values()
        weights = {
            name: math.prod(counts.if_decided_by(name) for counts in kinds)
            for name in sorted({*self._chances, *holding.entered})
        }
        # Before any run, it is as likely that no function decides as that one does.
        none = len(weights) * math.prod(counts.if_decided_by_none() for counts in kinds)
        total = sum(weights.values()) + none
        self._chances = {name: weight / total for name, weight in weights.items()}

    @property
    def leader(self) -> str | None:
        return next((name for name, chance in self._chances.items() if chance >= _SURE), None)

    @property
    def _has_hits(self) -> bool:
        return any(counts.hits for counts in self._counts.values())

    @property
    def has_none(self) -> bool:
        """Whether the steps seem to run nothing that could be held."""
        return not self._chances and sum(k.runs for k in self._counts.values()) >= _RUNS_FOR_ANY

    def share_for(self, group: Sequence[str]) -> float:
        """Of the next runs, how many are to hold functions of this group alone."""
        if not self._has_hits:
            return GROUP_SHARE
        weight = sum(self._chances.get(name, 0) for name in group if name != self.leader)
        return min(2 * weight / sum(self._chances.values()), _MOST_FOR_A_GROUP) if weight else 0

    def choose(self, names: Sequence[str], chance: random.Random) -> tuple[list[str], int]:
        """What the next run is to hold, and how many of those threads are known to enter."""
        entered, kinds = self._chances, self._counts.values()
        chances = dict(entered)
        # A leader has runs of its own, so these look for one that does better.
        if entered and (self.leader or chance.random() < _WITHOUT_THE_LIKELIEST):
            del chances[max(entered, key=entered.__getitem__)]
        # The likelier a function is, the likelier it is to come early.
        order = sorted(chances, key=lambda n: chance.expovariate(1) / max(chances[n], 1e-300))
        chosen: list[str] = []
        room = sum(chances.values()) * (0.5 if self._has_hits else SHARE)
        for name in order[:_MOST_AT_ONCE]:
            if room > 0:
                chosen.append(name)
                room -= chances[name]
        unentered = (name for name in names if name not in entered)
        untried = (n for n in unentered if sum(k.runs_with[n] for k in kinds) < _TRIES)
        return [*chosen, *(name for name in untried if chance.random() < SHARE)], len(chosen)
