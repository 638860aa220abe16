"""The order in which cuts are tried. It runs nothing itself."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from typing import TypeVar

from tfrepro.model.repro import Repro
from tfrepro.searches.news import digest
from tfrepro.searches.shrinking.cut_policy import CutPolicy
from tfrepro.searches.shrinking.cuts import (
    with_rewrite,
    without_files,
    without_pieces,
    without_places,
    without_replies,
    without_steps,
)
from tfrepro.searches.shrinking.documents import Keys, Place
from tfrepro.searches.shrinking.expressions import Rewrite
from tfrepro.searches.shrinking.inventory import Piece, inventory_of
from tfrepro.searches.shrinking.state import State

T = TypeVar("T")


class OutOfTime(Exception):
    """Raised in place of an answer, to end the search with what it has."""


class Shrinker:
    """Large cuts come first: replies, steps, files, blocks, and each level inside them. Then come
    the state's own parts, those of other JSON files, and expressions.
    """

    def __init__(self, repro: Repro, policy: CutPolicy, keeps: Callable[[Repro], bool]) -> None:
        # Each repro that was kept, the smallest last.
        self.history = [repro]
        self.policy = policy
        self._keeps = keeps
        self._seen = {digest(repro)}
        # These are many, and one that failed alone seldom works in a later round.
        self._refused: set[Place | Rewrite] = set()

    @property
    def best(self) -> Repro:
        return self.history[-1]

    @property
    def tried(self) -> int:
        return len(self._seen) - 1

    def attempt(self, repro: Repro) -> bool:
        """No repro is tried twice, which would give a poor one a second chance to be lucky."""
        if (mark := digest(repro)) in self._seen:
            return False
        has_block = self.policy.fingerprint.has_its_block_in
        if has_block(self.best) and not has_block(repro):
            return False
        kept = self._keeps(repro)
        self._seen.add(mark)
        if kept:
            self.history.append(repro)
        return kept

    def slice(self) -> None:
        """The symptom often names its block, and then one try does most of the work."""
        start, policy = self.best, self.policy
        may_fill = policy.filling(start)
        slices = (without_pieces(start, gone, may_fill) for gone in policy.slices(start))
        with suppress(OutOfTime):
            if any(self.attempt(self._without_strays(smaller)) for smaller in slices):
                return
            if bystanders := policy.bystanders(start):
                self.attempt(self._without_strays(without_pieces(start, bystanders)))

    def halve(self, until: Callable[[Repro], bool]) -> None:
        """Cut whole blocks, and no more than it takes."""
        with suppress(OutOfTime):
            self._thin(lambda r: [] if until(r) else self.policy.pieces(r, 1), self._filled)

    def _filled(self, repro: Repro, pieces: Sequence[Piece]) -> Repro:
        return without_pieces(repro, pieces, self.policy.filling(repro))

    def _without_strays(self, repro: Repro) -> Repro:
        return without_places(repro, self.policy.strays(repro))

    def shrink(self) -> bool:
        """Whether it got to the end, where no single cut is left to keep."""
        with suppress(OutOfTime):
            before = None
            while before is not self.best:
                before = self.best
                self._round()
            return True
        return False

    def _round(self) -> None:
        self._thin(lambda repro: repro.replies, without_replies)
        self._thin(self.policy.steps, without_steps)
        self._thin(self.policy.files, without_files)
        self._thin(self.policy.strays, without_places)
        self._thin_configuration()
        self._thin_documents()
        self._shorten_expressions()

    def _thin_configuration(self) -> None:
        self._thin(partial(self.policy.pieces, depth=1), self._filled)
        for depth in count(1):
            if not inventory_of(self.best).at_depth(depth):
                return
            self._thin(partial(self.policy.pieces, depth=depth), without_pieces)

    def _thin_documents(self) -> None:
        def in_states(listed: Callable[[State], Iterable[Keys]]) -> bool:
            return self._thin_places(partial(self.policy.places, listed=listed))

        for listed in (State.whole_entries, State.instances, State.nulls):
            in_states(listed)
        for depth in count(1):
            has_attributes = in_states(partial(State.attributes, depth=depth))
            if not (self._thin_places(partial(self.policy.members, depth=depth)) or has_attributes):
                return

    def _thin_places(self, listed: Callable[[Repro], list[Place]]) -> bool:
        """Whether any are left."""
        self._thin(lambda r: [p for p in listed(r) if p not in self._refused], without_places)
        left = listed(self.best)
        # A position in a list comes to mean another element.
        self._refused.update(place for place in left if isinstance(place.keys[-1], str))
        return bool(left)

    def _shorten_expressions(self) -> None:
        def untried() -> Iterator[Rewrite]:
            return iter([r for r in self.policy.rewrites(self.best) if r not in self._refused])

        rewrites = untried()
        while rewrite := next(rewrites, None):
            if self.attempt(with_rewrite(self.best, rewrite)):
                rewrites = untried()
            else:
                self._refused.add(rewrite)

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
