"""Puts stand-ins for the secrets of a report as it comes in, so that no later part has any.

`without_secrets` is called wherever a stranger's text enters: on a thread as it is read, and on
what joins it later, such as a linked file or a correction. A second call changes nothing.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus

from pydantic import BaseModel

from tfrepro.model.thread import Thread
from tfrepro.output.ordinary import MIN_LENGTH, is_ordinary, names_in
from tfrepro.output.secrets import names_secret, secret_spans
from tfrepro.output.stand_ins import (
    core_of,
    from_base64,
    in_base64,
    is_stand_in,
    kinds_of,
    new_core,
    with_core,
)

T = TypeVar("T")

# Fields that hold our own words, names or versions, and base64 that looks like some key by chance.
_NOT_TEXT = {
    *("kind", "rule", "code", "stand_ins"),
    *("author", "repository", "source", "providers", "services"),
    "binaries",
}
# This bounds the time that a text made of near misses can take.
_MAX_LENGTHS_A_START = 32
# Its quotes are escaped where it is itself in a string.
_JSON_OBJECT = re.compile(r'\{\s*\\?"')
_JSON_VALUE = re.compile(r':\s*\\?"((?:[^"\\]|\\[^"])++)')


def _as_go_writes_json(text: str) -> str:
    return re.sub("[<>&]", lambda sign: f"\\u{ord(sign[0]):04x}", _in_a_string(text))


def _in_a_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def _out_of_a_string(text: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", text)


# The ways in which a report's output may spell a secret of its configuration.
_SPELLINGS: tuple[Callable[[str], str], ...] = (
    _in_a_string,
    _out_of_a_string,
    _as_go_writes_json,
    lambda text: _in_a_string(_as_go_writes_json(text)),
    lambda text: quote(text, safe="", errors="replace"),
    lambda text: quote_plus(text, errors="replace"),
    in_base64,
    str.upper,
    str.lower,
)


def _rewritten(value: Any, change: Callable[[str, str], str], name: str = "") -> Any:
    """`change` gets each text, and the name of the variable or file that it fills, if any."""
    if type(value) is str:
        return change(value, name)
    if isinstance(value, tuple | list):
        return type(value)(_rewritten(part, change) for part in value)
    if isinstance(value, dict):
        return {key: _rewritten(part, change, str(key)) for key, part in value.items()}
    if isinstance(value, BaseModel):
        old = {key: part for key, part in value if key not in _NOT_TEXT}
        new = {key: _rewritten(part, change) for key, part in old.items()}
        return value if new == old else value.model_copy(update=new)
    return value


def _texts(value: object) -> list[tuple[str, str]]:
    texts: list[tuple[str, str]] = []

    def keep(text: str, name: str) -> str:
        texts.append((text, name))
        return text

    _rewritten(value, keep)
    return texts


def _places(text: str, name: str) -> list[tuple[int, int]]:
    """Where a secret or a stand-in is. Of a document of JSON, only the values are secret."""
    spans = secret_spans(text)
    if names_secret(name) and (whole := re.fullmatch(r"\s*+(\S.*+)\s*", text)):
        spans.insert(0, whole.span(1))
    places = []
    for start, end in spans:
        if _JSON_OBJECT.match(text, start, end):
            places += [value.span(1) for value in _JSON_VALUE.finditer(text, start, end)]
        else:
            places.append((start, end))
    return sorted(set(places), key=lambda span: (span[0], -span[1]))


def _secrets_at(text: str, places: list[tuple[int, int]]) -> Iterator[str]:
    covered = 0
    for start, end in places:
        if end <= covered or is_ordinary(value := text[start:end]):
            continue
        if _has_stand_in(value):
            # What looks like a secret inside a stand-in is none.
            covered = end
        else:
            yield value


def _has_stand_in(text: str) -> bool:
    return is_stand_in(text) or is_stand_in(from_base64(text) or "")


def stand_ins_in(value: object) -> list[str]:
    """Those that stand where a secret would."""
    found = (text[a:b] for text, name in _texts(value) for a, b in _places(text, name))
    return [one for one in dict.fromkeys(found) if not is_ordinary(one) and _has_stand_in(one)]


def _is_plain_word(secret: str) -> bool:
    """Such as `wrong` or `8080`, which elsewhere in a report means something else."""
    return len(secret) < 8 and (secret.isdigit() or (secret.isalpha() and secret[1:].islower()))


def _stands_alone(text: str, start: int, end: int) -> bool:
    secret, before, after = text[start:end], text[start - 1 : start], text[end : end + 1]
    if _is_plain_word(secret):
        return before in ('"', "'", "`") and after in (before, "\\")
    if len(secret) >= 8 and re.search(r"\d", secret) and not secret.isdigit():
        return True
    is_escape = re.search(r"(?:\\[nrt]|%[0-9A-F]{2}|\[\d*m)\Z", text[max(start - 5, 0) : start])
    return not re.match(r"\w", after) and bool(is_escape or not re.match(r"\w", before))


class _Replacements:
    """The stand-in of each secret of one report."""

    def __init__(self, known: dict[str, str]) -> None:
        self.by_secret: dict[str, str] = {}
        self._cores: dict[str, str] = {}
        self._counts: Counter[str] = Counter()
        for secret, stand_in in known.items():
            self.adopt(secret, stand_in)

    def adopt(self, secret: str, stand_in: str) -> None:
        self.by_secret[secret] = stand_in
        if (core := core_of(secret)) not in self._cores and not from_base64(secret):
            self._cores[core] = core_of(stand_in)
            self._counts[kinds_of(core)] += 1

    def add(self, secret: str) -> str:
        if secret not in self.by_secret:
            if inner := from_base64(secret):
                stand_in = inner if is_ordinary(inner) else self.add(inner)
                self.adopt(secret, in_base64(stand_in))
            else:
                kinds = kinds_of(core := core_of(secret))
                new = self._cores.get(core) or new_core(kinds, self._counts[kinds])
                self.adopt(secret, with_core(secret, new))
        return self.by_secret[secret]

    def in_every_spelling(self) -> dict[str, str]:
        spelled = {
            spell(secret): spell(stand_in)
            for secret, stand_in in self.by_secret.items()
            for spell in ((in_base64,) if _is_plain_word(secret) else _SPELLINGS)
        }
        return {old: new for old, new in (spelled | self.by_secret).items() if old != new}


class _Search:
    """Finds any of thousands of texts in one pass, by their first characters."""

    def __init__(self, wanted: Iterable[str]) -> None:
        self._wanted = {text for text in wanted if len(text) >= MIN_LENGTH}
        lengths = defaultdict(set)
        for text in self._wanted:
            lengths[text[:MIN_LENGTH]].add(len(text))
        self._lengths = {start: sorted(n)[:_MAX_LENGTHS_A_START] for start, n in lengths.items()}
        columns = ("".join(set(column)) for column in zip(*lengths, strict=True))
        classes = "".join(f"[{re.escape(column)}]" for column in columns)
        self._start = re.compile(f"(?=({classes or '(?!)'}))")

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        for found in self._start.finditer(text):
            for length in self._lengths.get(found[1], ()):
                start, end = found.start(), found.start() + length
                is_there = end <= len(text) and text[start:end] in self._wanted
                if is_there and _stands_alone(text, start, end):
                    yield start, end


def _shape(stand_in: str) -> str | None:
    """A pattern for the secret behind a stand-in, unless common words would fit it too."""
    classes = [
        next((c for c in ("[a-z]", "[A-Z]", "[0-9]") if re.match(c, one)), re.escape(one))
        for one in stand_in
    ]
    runs = [(kind, len(list(same))) for kind, same in groupby(classes)]
    is_mixed = "[0-9]" in classes and not stand_in.isdigit()
    if not (len(stand_in) >= 16 or (len(stand_in) >= 7 and (is_mixed or len(runs) >= 4))):
        return None
    return "".join(f"{kind}{{{count}}}" for kind, count in runs)


def _lookalikes(
    texts: list[str], stand_ins: list[str], earlier: object
) -> Iterator[tuple[str, str]]:
    """What was stored no longer knows its secrets, so they have to be known by their shapes."""
    by_shape = defaultdict(list)
    for stand_in in stand_ins:
        if shape := _shape(stand_in):
            by_shape[shape].append(stand_in)
    # The earlier words are no secrets, or they would have been replaced.
    public = "\n".join(text for text, _ in _texts(earlier)) if by_shape else ""
    for shape, alike in by_shape.items():
        pattern = re.compile(rf"(?<![A-Za-z0-9]){shape}(?![A-Za-z0-9])")
        words = dict.fromkeys(word for text in texts for word in pattern.findall(text))
        unknown = (word for word in words if not is_stand_in(word) and word not in public)
        for number, word in enumerate(unknown):
            yield word, alike[number] if number < len(alike) else ""


def _hidden(value: T, earlier: tuple[object, ...]) -> tuple[T, dict[str, str]]:
    texts = _texts(value)
    places = {one: _places(*one) for one in texts}
    known = next((one.stand_ins for one in earlier if isinstance(one, Thread)), {})
    replacements = _Replacements(known)
    forgotten = [one for one in stand_ins_in(earlier) if one not in known.values()]
    for word, stand_in in _lookalikes([text for text, _ in texts], forgotten, earlier):
        if stand_in:
            replacements.adopt(word, stand_in)
        else:
            replacements.add(word)
    names = names_in(text for text, _ in texts) if any(places.values()) else set()
    for (text, _), spans in places.items():
        for secret in _secrets_at(text, spans):
            if secret not in names:
                replacements.add(secret)
    if not (spelled := replacements.in_every_spelling()):
        return value, {}
    search = _Search(spelled)

    def replace(text: str, name: str) -> str:
        parts, done = [], 0
        spans = [*places[text, name], *search.spans(text)]
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= done and (stand_in := spelled.get(text[start:end])):
                parts += [text[done:start], stand_in]
                done = end
        return "".join(parts) + text[done:]

    return _rewritten(value, replace), replacements.by_secret


def without_secrets(value: T, *earlier: object) -> T:
    """Any text, value or collection of them, with a stand-in for each secret.

    `earlier` is what came in before, such as the thread. Its secrets keep their stand-ins.
    """
    hidden, stand_ins = _hidden(value, earlier)
    if stand_ins and isinstance(hidden, Thread):
        return hidden.model_copy(update={"stand_ins": stand_ins})
    return hidden
