"""Takes a report's passwords out of what outlasts it: a comment's state, and the artifact of logs.

A mask would make two passwords equal, and a valid one invalid. So each gets a stand-in of its own,
in every place where it occurs. A stand-in tells nothing of its password, not even the length.
"""

import re
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, TypeVar

from pydantic import ValidationError

from tfrepro.model.value import Value
from tfrepro.output.secrets import names_secret, secrets_in

V = TypeVar("V", bound=Value)

MAX_PASSWORDS = 99
# Anything shorter is also a number or a word elsewhere in the files.
MIN_LENGTH = 4

# Sixteen letters and digits, of both cases: most password policies take that, and it is base64.
_STAND_IN = "tfreproStandIn{:02}"
_STAND_INS = re.compile(r"tfreproStandIn\d\d")
# As in `password = "password"` or `secret_key = "test"`: attributes, blocks and their labels.
_NAMES = re.compile(r'^[ \t]*+([a-z][\w-]*+)[ \t]++[={]|"([a-z][\w-]*+)"[ \t]*+\{', re.MULTILINE)
# Their base64 has the shape of some key by chance.
_BINARIES = "binaries"


class Irreplaceable(Exception):
    """There are too many passwords, or what holds them is not valid without them."""


def _texts(document: object, keys: tuple[str, ...] = ("", "")) -> Iterator[tuple[str, str]]:
    """Each string of a JSON document, after the name of the variable or file that it fills."""
    if isinstance(document, str):
        yield keys[-1] if keys[-2] in ("env", "files") else "", document
    elif isinstance(document, dict):
        for key, part in document.items():
            if key != _BINARIES:
                yield from _texts(part, (*keys, key))
    elif isinstance(document, list):
        for part in document:
            yield from _texts(part)


def _rewritten(document: Any, change: Callable[[str], str]) -> Any:
    if isinstance(document, dict):
        return {k: v if k == _BINARIES else _rewritten(v, change) for k, v in document.items()}
    if isinstance(document, list):
        return [_rewritten(part, change) for part in document]
    return change(document) if isinstance(document, str) else document


def passwords_in(value: Value) -> set[str]:
    """What looks like a secret, less what the configuration shows as a name anyway."""
    found: set[str] = set()
    names: set[str] = set()
    for key, text in _texts(value.model_dump(mode="json")):
        found |= {text.strip()} if names_secret(key) else secrets_in(text)
        names.update(name for pair in _NAMES.findall(text) for name in pair)
    return {p for p in found - names if len(p) >= MIN_LENGTH and not _STAND_INS.search(p)}


def has_stand_ins(value: Value) -> bool:
    return _STAND_INS.search(value.model_dump_json()) is not None


def wildcarded(text: str) -> str:
    """Text to expect that matches the passwords as well as their stand-ins."""
    return _STAND_INS.sub("*", text)


def pattern_of(passwords: set[str]) -> re.Pattern[str]:
    """Finds each password where it is not part of a longer word."""
    if len(passwords) > MAX_PASSWORDS:
        raise Irreplaceable
    longest_first = "|".join(map(re.escape, sorted(passwords, key=len, reverse=True)))
    return re.compile(rf"(?<![^\W_])(?:{longest_first or '(?!)'})(?![^\W_])")


def with_stand_ins(value: V, passwords: set[str]) -> V:
    """Stand-ins are numbered as their passwords first occur, so a report always gets the same."""
    pattern, taken = pattern_of(passwords), set(_STAND_INS.findall(value.model_dump_json()))
    unused = (name for name in map(_STAND_IN.format, count(1)) if name not in taken)
    given: dict[str, str] = {}

    def stand_in(found: re.Match[str]) -> str:
        return given.get(found[0]) or given.setdefault(found[0], next(unused))

    document = _rewritten(value.model_dump(mode="json"), lambda text: pattern.sub(stand_in, text))
    try:
        return type(value).model_validate(document)
    except ValidationError as error:
        raise Irreplaceable from error
