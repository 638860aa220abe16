"""Builds a new repro from the masked parts of another. A part that is not named here is dropped."""

import base64
import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any, TypeVar

from tfrepro.capture.disguise.masking import Masker
from tfrepro.model.repro import Repro
from tfrepro.model.value import Value
from tfrepro.output.text import one_line, plain

V = TypeVar("V", bound=Value)

# The model allows only words of its own in these.
_OUR_WORDS = {"kind", "of", "origin", "name", "tool"}
_SERVERS = ("kubernetes", "postgresql", "vault", "consul")
_VERSION = re.compile(r"latest|v?\d+(?:\.\d+){0,2}(?:-(?:alpha|beta|rc)[\d.]*)?")
# What a run prints has the program's own words around the private ones.
_PRINTED = {"summary", "detail", "message", "frames", "present", "marker"}
# No run can show that the words in these are the program's own.
_UNPRINTED = {"absent", "expected"}


def contents_of(path: str) -> str:
    """The original that a binary file is."""
    return f"contents of {path}"


class Copier:
    """`places` has each original that the copy was made from, whether it was replaced or kept."""

    def __init__(self, masker: Masker) -> None:
        self._masker = masker
        self.places: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def text(self, text: str, place: str) -> str:
        segments = list(self._masker.segments(text))
        for segment in segments:
            for original in segment.originals:
                self.places[original][place] = None
        return "".join(segment.new for segment in segments)

    def _files(self, files: dict[str, str]) -> dict[str, str]:
        return {self.text(p, f"the name {p}"): self.text(text, p) for p, text in files.items()}

    def _binaries(self, binaries: dict[str, str]) -> dict[str, str]:
        copies = {}
        for path, content in binaries.items():
            self.places[contents_of(path)][path] = None
            is_kept = contents_of(path) in self._masker.kept.originals
            name = self.text(path, f"the name {path}")
            copies[name] = content if is_kept else base64.b64encode(b"\0").decode()
        return copies

    def _field(self, name: str, value: Any, place: str) -> Any:
        if name in ("files", "binaries"):
            return self._files(value) if name == "files" else self._binaries(value)
        if name in _OUR_WORDS or name == "quote":
            return value if name in _OUR_WORDS else ""
        if name == "on":
            method, path = value.split()
            return f"{method} {self.text(path, place)}"
        if name in ("version", "providers", "services", "stand_ins"):
            return self._versions(value, place)
        return self._any(value, place)

    def _versions(self, value: Any, place: str) -> Any:
        if isinstance(value, dict):
            return {
                key if key in _SERVERS else self.text(key, place): self._versions(v, place)
                for key, v in value.items()
            }
        return value if not value or _VERSION.fullmatch(value) else self.text(value, place)

    def _any(self, value: Any, place: str) -> Any:
        if isinstance(value, Value):
            return self.value(value, place)
        if isinstance(value, dict):
            return {self.text(key, place): self._any(one, place) for key, one in value.items()}
        if isinstance(value, tuple):
            return tuple(self._any(one, place) for one in value)
        return self.text(value, place) if isinstance(value, str) else value

    def value(self, value: V, place: str, skipped: Collection[str] = ()) -> V:
        fields = {name: one for name, one in value if name not in skipped}
        return value.replace(**{n: self._field(n, one, place) for n, one in fields.items()})

    def repro(self, repro: Repro) -> Repro:
        """The printed words of its checks are still the original's: `with_checks` follows."""

        def check(one: V) -> V:
            return self.value(one, "the symptom", _PRINTED | _UNPRINTED | {"action"})

        return Repro(
            date=repro.date,
            provider=self._any(repro.provider, "the versions"),
            intermittent=repro.intermittent,
            involves=repro.involves,
            versions=self.value(repro.versions, "the versions"),
            good=self._any(repro.good, "the versions"),
            symptom=check(repro.symptom),
            also=tuple(map(check, repro.also)),
            steps=self._any(repro.steps, "the steps"),
            replies=self._any(repro.replies, "the replies"),
            files=self._files(repro.files),
            binaries=self._binaries(repro.binaries),
        )

    def with_checks(self, repro: Repro, output: str, *, is_guess: bool = False) -> Repro:
        """Mask the printed words of the checks, by what a run of this very repro has printed.

        A word that it prints without having been given it is the program's own. A guess also keeps
        the words that the repro does not hold, and so is only fit to be run.
        """
        printed = one_line(plain(output))

        def is_printed(text: str) -> bool:
            start = r"(?<![^\W_])" * text[:1].isalnum()
            return re.search(rf"{start}{re.escape(text)}(?![^\W_])", printed) is not None

        def fitted(text: str) -> str:
            segments, done = list(self._masker.segments(one_line(text))), ""
            for at, (old, new, originals) in enumerate(segments):
                is_foreign = bool(originals) and self.places.keys().isdisjoint(originals)
                # Where both are printed, the word before or the word after tells which is meant.
                before = " ".join(done.rsplit(" ", 2)[-2:])
                after = "".join(one.old for one in segments[at + 1 : at + 3])
                around = [sides for sides in ((before, ""), ("", after)) if any(sides)]
                seen = (
                    word
                    for left, right in (*around, ("", ""))
                    for word in (new, old)
                    if old != new and is_printed(left + word + right)
                )
                done += next(seen, old if is_guess and is_foreign else new)
            return done

        def check(one: V) -> V:
            changes = {
                name: each(value) if isinstance(value, str) else tuple(map(each, value))
                for name, value in one
                if name in _PRINTED | _UNPRINTED
                for each in [fitted if name in _PRINTED else self._masker.text]
            }
            return one.replace(**changes)

        return repro.replace(symptom=check(repro.symptom), also=tuple(map(check, repro.also)))

    def foreign_in_absences(self, repro: Repro) -> set[str]:
        """Words that a run must not print, and that the repro does not hold.

        With stand-ins for them the check would hold as a matter of course, so they have to stay.
        """
        texts = [text for check in repro.checks for text in getattr(check, "absent", ())]
        found = {o for text in texts for one in self._masker.segments(text) for o in one.originals}
        return found - self.places.keys()
