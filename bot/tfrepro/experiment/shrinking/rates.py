"""When enough runs of a smaller repro have been made to keep it or to drop it.

For a flaky bug this is Wald's sequential test, of a usable rate against a quarter of that. A cut
that is wrongly dropped only leaves a few more lines. One that is wrongly kept costs the bug, so
keeping asks for far more evidence.
"""

import math
from dataclasses import dataclass

from tfrepro.experiment.evidence import Sample

# A bug that is commoner than this may fall to it.
_USABLE_RATE = 0.3
_POORER_BY = 4
_TO_KEEP = math.log(50)
_TO_DROP = math.log(1 / 10)


@dataclass(frozen=True)
class Standard:
    """Set by the original, and never by a smaller repro, so that losses cannot add up."""

    original: Sample

    @property
    def is_steady(self) -> bool:
        return not self.original.misses

    @property
    def _usable(self) -> float:
        return min(self.original.hits / self.original.runs, _USABLE_RATE)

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
        """For the fresh runs at the end."""
        return (
            seen.hits > 0 and seen.hits / seen.runs >= (1 if self.is_steady else self._usable) / 2
        )
