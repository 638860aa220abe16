"""How far clean runs on one build show that a bug, measured on another, is absent."""

import math
from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple

MAX_RUNS_A_BUILD = 3000
# A rate is not leant on until it rests on this many hits.
HITS_FOR_A_RATE = 5
# A race is rarer on some releases than on others. These are taken to be equally likely.
_RARER_BY = (1, 2, 4)


class Sample(NamedTuple):
    hits: int = 0
    misses: int = 0

    @property
    def runs(self) -> int:
        return self.hits + self.misses


def _log_beta(a: int, b: int) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


def slip_chance(measured: Sample, clean: int) -> float:
    """The chance that a build with the bug gets through `clean` runs without a hit.

    It is averaged over every rate that the measured runs allow (a beta distribution), so a
    rate that rests on few hits asks for more runs.
    """
    hits = measured.hits
    misses = (measured.runs * factor - hits + 1 for factor in _RARER_BY)
    chances = [math.exp(_log_beta(hits, m + clean) - _log_beta(hits, m)) for m in misses]
    return sum(chances) / len(chances)


@lru_cache(maxsize=256)
def clean_runs_needed(measured: Sample, doubt: float) -> int:
    """The fewest that bring the chance of a slip down to `doubt`, or else the most allowed."""
    return bisect_left(
        range(MAX_RUNS_A_BUILD), True, key=lambda clean: slip_chance(measured, clean) <= doubt
    )
