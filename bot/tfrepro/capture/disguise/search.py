"""Replaces everything private, and then finds the fewest originals that the symptom needs."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random, SystemRandom
from typing import NamedTuple

from pydantic import ValidationError

from tfrepro.capture.disguise.derived import Derivations, sources_in
from tfrepro.capture.disguise.masking import Kept, Masker
from tfrepro.capture.disguise.public import Public
from tfrepro.capture.disguise.repros import Copier, contents_of
from tfrepro.capture.disguise.stand_ins import StandIns
from tfrepro.capture.disguise.vocabulary import enumerated_values, likely_values, public_names
from tfrepro.model.repro import Repro
from tfrepro.searches.shrinking.passes import OutOfTime

# A bug may hang on the order of names, which one draw in a few keeps.
_DRAWS = 3


class Seen(NamedTuple):
    shows: bool
    # What the runs printed, whether or not they showed the symptom.
    output: str = ""


@dataclass(frozen=True)
class Original:
    # A word in lower case, a number, a network with all its addresses, or `contents of PATH`
    # for a binary file.
    text: str
    # These are private too.
    places: tuple[str, ...]


@dataclass(frozen=True)
class Disguise:
    # It holds nothing private but `originals`, and what the caller has allowed.
    repro: Repro
    originals: tuple[Original, ...]
    # A run of this very repro showed the symptom.
    confirmed: bool
    # The search came to its end, so the symptom goes without any one of the originals.
    finished: bool
    # With no original at all.
    bare: Repro
    # A provider lists them as valid, or else the symptom needs them and a public program has them.
    fixed_values: tuple[str, ...] = ()


def _fewest(needed: list[str], will_do: Callable[[frozenset[str]], bool]) -> None:
    """Try to do without all, then halves, then quarters, down to one at a time."""
    size = len(needed)
    while size:
        start = 0
        while start < len(needed):
            if will_do(frozenset(needed[start : start + size])):
                del needed[start : start + size]
            else:
                start += size
        size = min((size + 1) // 2, len(needed)) if size > 1 else 0


class _Search:
    def __init__(
        self, repro: Repro, public: Public, run: Callable[[Repro], Seen], random: Random
    ) -> None:
        self._repro = repro
        self._public = public
        self._run = run
        self._random = random
        self._names = public_names(repro, public)
        self._derivations = Derivations(sources_in(repro))
        self._stand_ins = StandIns((), (), random)
        # The first survey finds the networks, and the second counts each address to its network.
        for _ in range(2):
            survey = self._copier(Kept())
            survey.repro(repro)
            self._places = {original: tuple(places) for original, places in survey.places.items()}
            self._draw()
        self._unavoidable = frozenset(survey.foreign_in_absences(repro))
        # The last that showed the symptom, with what it keeps. One assignment sets both, so that
        # an interrupt cannot part them.
        self._best: tuple[Repro, Kept] | None = None
        self._output = ""

    def _draw(self) -> None:
        self._stand_ins = StandIns(self._places, self._names, self._random)
        self._refused: set[Kept] = set()

    def _copier(self, kept: Kept) -> Copier:
        return Copier(Masker(self._names, self._stand_ins, self._derivations, kept))

    def originals_in(self, texts: Iterable[str]) -> set[str]:
        copier = self._copier(Kept())
        for text in texts:
            copier.text(text, "")
        return set(copier.places)

    def _shows(self, kept: Kept) -> bool:
        if kept in self._refused:
            return False
        self._refused.add(kept)
        copier = self._copier(replace(kept, originals=kept.originals | self._unavoidable))
        try:
            copy = copier.repro(self._repro)
        except ValidationError:
            return False
        guess = copier.with_checks(copy, "", is_guess=True)
        seen = self._run(guess)
        self._output = seen.output
        # A private name may also be a word of the message, which then must not be replaced there.
        if (
            not seen.shows
            and (other := copier.with_checks(copy, seen.output, is_guess=True)) != guess
        ):
            guess, seen = other, self._run(other)
        final = copier.with_checks(copy, seen.output)
        if not seen.shows or (final != guess and not self._run(final).shows):
            return False
        self._best = final, kept
        return True

    def search(self, allowed: Collection[str]) -> None:
        if self._shows(Kept()):
            return
        listed = enumerated_values(self._repro, self._public, self._output)
        listed = {value for value in listed if self.originals_in([value])}
        if listed and self._shows(Kept(values=frozenset(listed))):
            return
        values = likely_values(self._repro, self._public, self._output)
        values = listed | {value for value in values if self.originals_in([value])}
        letters = frozenset(one for one in self._places if _is_a_letter(one))
        harmless = Kept(letters, frozenset(values))
        for draw in range(_DRAWS):
            if draw:
                self._draw()
            if self._shows(harmless):
                break
        else:
            if not self._shows(replace(harmless, originals=frozenset(self._places))):
                return
        private = self._kept.originals - letters
        for originals in (private.difference(allowed), private.intersection(allowed), letters):
            _fewest(sorted(originals), lambda gone: self._shows_without(originals=gone))
        _fewest(sorted(values - listed), lambda gone: self._shows_without(values=gone))

    @property
    def _kept(self) -> Kept:
        return self._best[1] if self._best else Kept()

    def _shows_without(
        self, originals: frozenset[str] = frozenset(), values: frozenset[str] = frozenset()
    ) -> bool:
        return self._shows(Kept(self._kept.originals - originals, self._kept.values - values))

    def result(self, allowed: Collection[str], *, finished: bool) -> Disguise:
        if self._best and self._best[1] == Kept() and not self._unavoidable:
            return Disguise(self._best[0], (), True, finished, self._best[0])
        copier = self._copier(Kept())
        bare = copier.with_checks(copier.repro(self._repro), "")
        if not self._best:
            return Disguise(bare, (), False, finished, bare)
        repro, kept = self._best
        # Until the end, a value may be there only because a program happens to hold the same word.
        unproven = set() if finished else self.originals_in(kept.values)
        texts = (kept.originals | self._unavoidable | unproven).difference(allowed)
        originals = tuple(
            Original(text, self._places.get(text, ("the symptom",)))
            for text in sorted(texts)
            if not (finished and _is_a_letter(text))
        )
        values = tuple(sorted(kept.values)) if finished else ()
        return Disguise(repro, originals, True, finished, bare, values)


def _is_a_letter(original: str) -> bool:
    """One that the bug needs is that of a zone, a flag or a pattern, and names nobody."""
    return len(original) == 1 and original.isascii()


def disguised(
    repro: Repro,
    public: Public,
    run: Callable[[Repro], Seen],
    allowed: Collection[str] = (),
    random: Random | None = None,
) -> Disguise:
    """`run` may raise `OutOfTime` or `KeyboardInterrupt`, to end the search with what it has."""
    search = _Search(repro, public, run, random or SystemRandom())
    agreed = search.originals_in(allowed) | {*allowed, *map(contents_of, allowed)}
    finished = False
    with suppress(OutOfTime, KeyboardInterrupt):
        search.search(agreed)
        finished = True
    return search.result(agreed, finished=finished)
