"""When enough runs of a smaller repro have been made to keep it or to drop it.

For a flaky bug this is Wald's sequential test, of a usable rate against a quarter of that. A cut
that is wrongly kept costs the bug, and one that is wrongly dropped has to be made again in parts.
"""

import math
from dataclasses import dataclass

from tfrepro.judge.statistics import interval
from tfrepro.searches.confidence import Sample

# A bug that is commoner than this may fall to it.
_USABLE_RATE = 0.2
# The original's rate rests on few hits, and may have been measured too high.
_MARGIN = 0.75
_POORER_BY = 4
_TO_KEEP = math.log(50)
_TO_DROP = math.log(1 / 30)


@dataclass(frozen=True)
class Standard:
    """Set by the original, and never by a smaller repro, so that losses cannot add up."""

    original: Sample

    @property
    def is_steady(self) -> bool:
        return not self.original.misses

    @property
    def _usable(self) -> float:
        return min(_MARGIN * self.original.hits / self.original.runs, _USABLE_RATE)

    @property
    def _miss_weight(self) -> float:
        return math.log((1 - self._usable) / (1 - self._usable / _POORER_BY))

    def _weight(self, seen: Sample) -> float:
        return seen.hits * math.log(_POORER_BY) + seen.misses * self._miss_weight

    def lacking(self, seen: Sample) -> Sample:
        """The hits that would keep it, and the misses that would drop it. A zero decides."""
        if self.is_steady:
            return Sample(int(not seen.hits or seen.misses > 0), int(not seen.misses))
        weight = self._weight(seen)
        return Sample(
            max(0, math.ceil((_TO_KEEP - weight) / math.log(_POORER_BY))),
            max(0, math.ceil((_TO_DROP - weight) / self._miss_weight)),
        )

    def is_met(self, seen: Sample) -> bool:
        """For the fresh runs at the end. They have to rule out half the usable rate to fail."""
        if self.is_steady:
            return seen.hits >= max(seen.misses, 1)
        return seen.hits > 0 and interval(seen.hits, seen.runs)[1] >= self._usable / 2
