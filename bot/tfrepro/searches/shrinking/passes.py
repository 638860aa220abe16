"""The order in which cuts are tried. It runs nothing itself."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from typing import TypeVar

from tfrepro.model.repro import Repro
from tfrepro.searches.news import digest
from tfrepro.searches.shrinking.cut_policy import CutPolicy
from tfrepro.searches.shrinking.cuts import (
    without_files,
    without_pieces,
    without_replies,
    without_steps,
)
from tfrepro.searches.shrinking.inventory import Inventory

T = TypeVar("T")


class OutOfTime(Exception):
    """Raised in place of an answer, to end the search with what it has."""


class Shrinker:
    """Large cuts come first: replies, steps, files, blocks, and then each level inside them."""

    def __init__(self, repro: Repro, policy: CutPolicy, keeps: Callable[[Repro], bool]) -> None:
        # Each repro that was kept, the smallest last.
        self.history = [repro]
        self._policy = policy
        self._keeps = keeps
        self._seen = {digest(repro)}

    @property
    def best(self) -> Repro:
        return self.history[-1]

    @property
    def tried(self) -> int:
        return len(self._seen) - 1

    def attempt(self, repro: Repro) -> bool:
        """No repro is tried twice, which would give a poor one a second chance to be lucky."""
        if digest(repro) in self._seen:
            return False
        kept = self._keeps(repro)
        self._seen.add(digest(repro))
        if kept:
            self.history.append(repro)
        return kept

    def shrink(self) -> bool:
        """Whether it got to the end, where no single cut is left to keep."""
        with suppress(OutOfTime):
            # The symptom often names its block, and then one try does most of the work.
            if bystanders := self._policy.bystanders(self.best):
                self.attempt(without_pieces(self.best, bystanders))
            before = None
            while before is not self.best:
                before = self.best
                self._round()
            return True
        return False

    def _round(self) -> None:
        self._thin(lambda repro: repro.replies, without_replies)
        self._thin(self._policy.steps, without_steps)
        self._thin(self._policy.files, without_files)
        for depth in count(1):
            if not Inventory(self.best).at_depth(depth):
                return
            self._thin(partial(self._policy.pieces, depth=depth), without_pieces)

    def _thin(
        self, listed: Callable[[Repro], Sequence[T]], without: Callable[[Repro, Sequence[T]], Repro]
    ) -> None:
        """Try to cut all, then halves, then quarters, down to one at a time."""
        things = listed(self.best)
        size = len(things)
        while size:
            start = 0
            while start < len(things):
                if self.attempt(without(self.best, things[start : start + size])):
                    things = listed(self.best)
                else:
                    start += size
            size = min((size + 1) // 2, len(things)) if size > 1 else 0
