"""Replaces every word of a text that is not known to be public.

One function serves HCL, JSON, paths and commands, and takes no notice of their syntax. So a name
gets the same stand-in as a label, in a reference, as a key and inside a string, and what `upper`,
`join` or a template makes of stand-ins is the stand-in of what it made before.
"""

import base64
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tfrepro.capture.disguise.derived import Derivations, text_in_base64
from tfrepro.capture.disguise.public import listed
from tfrepro.capture.disguise.stand_ins import StandIns, in_case_of, is_well_known, network_of

# Any character beyond ASCII may be part of a name, but for a few spaces and the lines of boxes.
_LETTER = r"[A-Za-z0-9\xa1-\u24ff\u2580-\ufefe\uff00-\U0010ffff]"
_WORD = re.compile(f"{_LETTER}+")
# The letter of an escape or a verb is no part of the word that follows it.
_MARKS = (
    r"\\+(?:u00[0-7][0-9a-fA-F]|[nrtbfdswDSW])",
    r"%[-+#0]?\d{0,2}(?:\.\d)?(?:\[\d\])?[sdvqtfxXb]",
    r"%(?:2[0-9A-F]|3[A-F]|40|5[B-F]|7[B-E]|0[9AD])",
    r"\[\^?(?:a-[zf]|A-[ZF]|[01]-9|\\+[dsw]|[^\w\]\[\"\s]|[_ ]){1,40}\]",
    r"\[:(?:alpha|alnum|digit|lower|upper|space|punct|xdigit):\]|\(\?(?:[imsU]{1,4}[):]|P<)",
)
_COMPASS = "(?:north|south|east|west|central){1,2}"
_SHAPES = (
    rf"(?:us|eu|ap|sa|ca|me|af|il|mx|cn)(?:-gov)?-{_COMPASS}-\d[a-f]?",
    rf"(?:us|europe|asia|australia|northamerica|southamerica)-{_COMPASS}\d\d?(?:-[a-f])?",
    # A duration, a size, and a number with an exponent.
    r"(?:\d{1,3}(?:ms|[smh])){1,3}|\d{1,3}[KMGT][iB]|\de[-+]?\d\d?",
)
_UNITS = {
    "date": r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?Z?)?",
    "address": r"\d{1,3}(?:\.\d{1,3}){3}(?:/\d\d?)?"
    r"|(?<!:)(?=[\da-fA-F:]{0,39}::|(?:[\da-fA-F]{1,4}:){7}[\da-fA-F]{1,4}(?![\w:]))"
    r"(?:[\da-fA-F]{0,4}:){2,7}[\da-fA-F]{0,4}(?:/\d{1,3})?",
    # Small numbers tell nothing, but a row of them may be a version, a telephone or a device.
    "row": r"[\da-fA-F]{2}(?:[ :-][\da-fA-F]{2}){3,}|\d\d?(?:[./-]\d\d?){2,}",
}
_BLOB = re.compile(r"\\+[nrt]|([A-Za-z0-9+/]{2,}+={0,2})")
_ESCAPED = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|U(000[0-9a-fA-F]{5}))")
_IN_A_URL = r"(?:%[0-9A-F]{2})+"


class Segment(NamedTuple):
    old: str
    new: str
    # What would have to be kept for it to stay.
    originals: tuple[str, ...] = ()


def _unescaped(found: re.Match[str]) -> str:
    """A letter may be spelt as an escape in one file, and as itself in another."""
    letter = chr(int(found[1] or found[2], 16))
    if "\ud800" <= letter <= "\udfff":
        return "x"
    return letter if _WORD.fullmatch(letter) or not letter.isascii() else found[0]


def _any_of(texts: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(texts, key=lambda text: (-len(text), text)))) or "(?!)"


def _pattern(names: Iterable[str], values: Iterable[str]) -> re.Pattern[str]:
    end = f"(?!{_LETTER})"
    units = "|".join(f"(?P<{kind}>{pattern}){end}" for kind, pattern in _UNITS.items())
    # These go first, since a date or a row of numbers may be public.
    long = _any_of(name for name in names if not name.isalnum())
    return re.compile(
        rf"(?:{_any_of(values)}|(?i:{long})){end}(?!\.\d)|{'|'.join(_MARKS)}"
        rf"|(?P<url>{_IN_A_URL})|{units}|(?:(?i:{'|'.join(_SHAPES[:2])})|{_SHAPES[2]}){end}"
        rf"|(?:{_any_of(listed('calls'))})(?=\()|(?P<word>{_LETTER}+)"
    )


@dataclass(frozen=True)
class Kept:
    """Single originals, in lower case, and whole values as they are written."""

    originals: frozenset[str] = frozenset()
    values: frozenset[str] = frozenset()


class Masker:
    def __init__(
        self, names: Collection[str], stand_ins: StandIns, derivations: Derivations, kept: Kept
    ) -> None:
        self._words = {name.lower() for name in names}
        self._pattern = _pattern(names, kept.values)
        self._stand_ins = stand_ins
        self._derivations = derivations
        self.kept = kept

    def text(self, text: str) -> str:
        return "".join(segment.new for segment in self.segments(text))

    def segments(self, text: str) -> Iterator[Segment]:
        text, done = _ESCAPED.sub(_unescaped, text), 0
        for found in _BLOB.finditer(text):
            if found[1] and (segment := self._encoded(found[1])):
                yield from self._split(self._pattern, text[done : found.start()])
                yield segment
                done = found.end()
        yield from self._split(self._pattern, text[done:])

    def _encoded(self, blob: str) -> Segment | None:
        if len(blob) % 4 or blob.lower() in self._words:
            return None
        if (text := text_in_base64(blob)) is None:
            return self._hashed(blob)
        inner = list(self.segments(text))
        new = base64.b64encode("".join(one.new for one in inner).encode()).decode()
        return Segment(blob, new, tuple(word for one in inner for word in one.originals))

    def _hashed(self, value: str) -> Segment | None:
        new = self._derivations.remade(value, self.text)
        return Segment(value, new) if new else None

    def _split(self, pattern: re.Pattern[str], text: str) -> Iterator[Segment]:
        done = 0
        for found in pattern.finditer(text):
            # A pattern with no groups matches words only.
            if kind := found.lastgroup if pattern.groups else "word":
                yield Segment(text[done : found.start()], text[done : found.start()])
                yield from self._private(kind, found[0])
                done = found.end()
        yield Segment(text[done:], text[done:])

    def _private(self, kind: str, text: str) -> Iterator[Segment]:
        stand_ins = self._stand_ins
        is_small = text.isascii() and text.isdigit() and len(text.lstrip("0")) <= 2
        if is_small or text.lower() in self._words or (kind == "address" and is_well_known(text)):
            yield Segment(text, text)
        elif kind == "date":
            day, time = text[:10], text[10:]
            yield from (self._replaced(day, stand_ins.date), Segment(time, time))
        elif kind == "url":
            yield self._replaced(text, lambda _: "%78" * text.count("%"))
        elif kind != "address":
            yield self._hashed(text) or self._replaced(text, stand_ins.word)
        elif network_of(text):
            # What moves together stays together.
            original = stand_ins.network_around(text)
            is_kept = original in self.kept.originals
            yield Segment(text, text if is_kept else stand_ins.address(text), (original,))
        elif "." in text:
            yield self._replaced(text, stand_ins.word)
        else:
            yield from self._split(_WORD, text)

    def _replaced(self, text: str, stand_in: Callable[[str], str]) -> Segment:
        if (original := text.lower()) in self.kept.originals:
            return Segment(text, text, (original,))
        return Segment(text, in_case_of(text, stand_in(original)), (original,))
