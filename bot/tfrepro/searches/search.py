"""Finds both ends of the run of releases that show a flaky symptom. It runs nothing itself.

Releases are positions in a list. From one that shows the symptom, each side strides outward by
1, 2, 4, ... until a release does not show it, and then halves the stretch in between. Going
outward keeps near the reported version, and off other stretches with the same symptom.

One hit proves a release bad, while clean runs only make it likely to be good. So on the way a
few clean runs will do, and the runs that give the confidence are all spent on the release next
to the end. If that one hits after all, the search goes on from there.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import Literal, NamedTuple

from tfrepro.searches.confidence import (
    HITS_FOR_A_RATE,
    MAX_RUNS_A_BUILD,
    Sample,
    clean_runs_needed,
    slip_chance,
)

# For each end, so that both together are at least 96% sure.
END_DOUBT = 0.02
_PASSING_DOUBT = 0.25
# Each try is a download. After this many in vain, the inside of a dead stretch is left alone.
_MAX_STEPPED_ROUND = 8

Direction = Literal[-1, 1]


class Order(NamedTuple):
    """Run this release up to `runs` times, and stop at `hits` hits. Fewer runs will do."""

    position: int
    runs: int
    hits: int = 1


@dataclass(frozen=True)
class End:
    bad: int
    good: int | None
    # The positions beyond `bad`, as far as `good`, going outward.
    between: tuple[int, ...]
    # The chance that some release on this side has the bug and passed for good.
    doubt: float
    settled: bool


class Search:
    def __init__(
        self,
        count: int,
        start: int,
        samples: Mapping[int, Sample],
        sides: tuple[Direction, ...] = (-1, 1),
    ) -> None:
        """`samples` is what has been seen so far, and holds a hit at `start`."""
        self._count = count
        self._start = start
        self._sides = sides
        self._samples: dict[int, Sample] = {}
        self._dead: set[int] = set()
        self._turn: Direction = 1
        for position, sample in samples.items():
            self.record(position, sample)

    def record(self, position: int, sample: Sample) -> None:
        """Take all that a release has shown so far. One that adds nothing is stepped round."""
        if sample.runs <= self._samples.get(position, Sample()).runs:
            self._dead.add(position)
        self._samples[position] = max(sample, self._samples.get(position, sample))

    def next_order(self) -> Order | None:
        """None once there is no more to learn. The sides take turns, to share a short budget."""
        lacking = HITS_FOR_A_RATE - self._measured.hits
        room = MAX_RUNS_A_BUILD - self._samples[self._start].runs
        if lacking > 0 and room > 0 and self._start not in self._dead:
            return Order(self._start, room, lacking)
        for _ in range(2):
            self._turn = -1 if self._turn == 1 else 1
            if self._turn in self._sides and (order := self._order(self._turn)):
                return order
        return None

    def end(self, direction: Direction) -> End:
        inside, between, good = self._side(direction)
        doubt = 0.0
        if good is not None:
            slip = slip_chance(self._measured, self._samples[good].misses)
            doubt = min(1.0, slip * self._chances_to_slip(inside))
        return End(
            bad=inside[-1] if inside else self._start,
            good=good,
            between=tuple(between),
            doubt=doubt,
            settled=doubt <= END_DOUBT and self._order(direction) is None,
        )

    @property
    def _measured(self) -> Sample:
        bad = [sample for sample in self._samples.values() if sample.hits]
        return Sample(sum(s.hits for s in bad), sum(s.misses for s in bad))

    def _is_bad(self, position: int) -> bool:
        return self._samples.get(position, Sample()).hits > 0

    def _is_good(self, position: int) -> bool:
        return position in self._samples and not (position in self._dead or self._is_bad(position))

    def _chances_to_slip(self, inside: list[int]) -> int:
        """Each bad release that was tried might have passed, and so may the good one have."""
        return sum(map(self._is_bad, inside)) + 1

    def _side(self, direction: Direction) -> tuple[list[int], list[int], int | None]:
        """Going outward: as far as the last bad release, from there to a good one, and that."""
        outward = range(self._start + direction, self._count if direction > 0 else -1, direction)
        open_ = list(takewhile(lambda position: not self._is_good(position), outward))
        cut = max((n for n, position in enumerate(open_, 1) if self._is_bad(position)), default=0)
        return open_[:cut], open_[cut:], outward[len(open_)] if len(open_) < len(outward) else None

    def _order(self, direction: Direction) -> Order | None:
        inside, between, good = self._side(direction)
        if good is None:
            fresh = self._stride(inside + between)
            fresh = self._halve(between) if fresh is None else fresh
            return None if fresh is None else self._top_up(fresh, _PASSING_DOUBT)
        if order := self._top_up(good, _PASSING_DOUBT):
            return order
        if (fresh := self._halve(between)) is not None:
            return self._top_up(fresh, _PASSING_DOUBT)
        return self._top_up(good, END_DOUBT / self._chances_to_slip(inside))

    def _top_up(self, position: int, doubt: float) -> Order | None:
        done = self._samples.get(position, Sample()).misses
        lacking = clean_runs_needed(self._measured, doubt) - done
        return Order(position, lacking) if lacking > 0 else None

    def _stride(self, outward: list[int]) -> int | None:
        """Twice as far out as any release tried so far."""
        reach = max((n for n, at in enumerate(outward, 1) if at in self._samples), default=0)
        return outward[min(2 * reach or 1, len(outward)) - 1] if reach < len(outward) else None

    def _halve(self, between: list[int]) -> int | None:
        """The middle of an untried stretch. Those that touch a known release come first."""
        stretches = [
            list(stretch)
            for tried, stretch in groupby(between, key=self._samples.__contains__)
            if not tried
        ]
        touching = [s for s in stretches if s[0] == between[0] or s[-1] == between[-1]]
        hopeful = len(self._dead.intersection(between)) < _MAX_STEPPED_ROUND
        widest = max(touching or (stretches if hopeful else []), key=len, default=None)
        return widest[(len(widest) - 1) // 2] if widest else None
