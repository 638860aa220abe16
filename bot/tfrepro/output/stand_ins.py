"""Makes the text that stands in for a secret.

A stand-in has a letter for each letter and a digit for each digit, and keeps the punctuation and
the escapes. It is computed from that shape and from a count, and never from the secret's letters.
So it confirms no guess, needs no key, comes out the same at each reading of a report, and can be
told from a real secret.
"""

import base64
import hashlib
import re
from contextlib import suppress

from tfrepro.output.secrets import VENDOR_PREFIX

# What gives a value its structure, and tells nothing of the secret in it.
_STRUCTURE = rf"""
    \A(?:{VENDOR_PREFIX}) | \.(?:atlasv1\.|eyJ) | -----(?:BEGIN|END)[ A-Z0-9]{{0,40}}-----
    | [$%]\{{[^}}]{{0,300}}+(?:\}}|(?<=[(\[,\s])\Z)     # an interpolation, up to any string in it
    | \\+(?:u[0-9a-fA-F]{{4}}|.) | %[2-7][0-9A-F]     # escapes of strings and of URLs
"""
_PIECE = re.compile(rf"{_STRUCTURE} | (?P<hidden>[^\W_])", re.VERBOSE)

# Without `x`, since `xxx` reads as a redaction. The digits suit octal and base32 too.
_ASCII = {"a": "ghijkmnpqrstuvwyz", "A": "GHJKLMNPQRSTUVWYZ", "0": "234567"}
_HEXADECIMAL = {"h": "abcdef", "H": "ABCDEF"}
# Other letters keep their case and their number of bytes.
_ALPHABETS = (
    _ASCII | _HEXADECIMAL | {"é": "àéîõü", "É": "ÀÉÎÕÜ", "文": "文字山川", "𠀀": "𠀀𠀁𠀂𠀃"}
)
# The last few characters count the secrets of one shape.
_MAX_COUNTING = 4


def core_of(secret: str) -> str:
    """The characters that are to be hidden. However a secret is escaped, they are the same."""
    return "".join(_PIECE.findall(secret))


def _kind(character: str) -> str:
    match len(character.encode()):
        case 1:
            return "0" if character.isdigit() else "A" if character.isupper() else "a"
        case 2:
            return "É" if character.isupper() else "é"
        case size:
            return "文" if size == 3 else "𠀀"


def kinds_of(core: str) -> str:
    """Such as `Aaaa0aa` for `Pass0rd`."""
    kinds = "".join(map(_kind, core))
    is_hexadecimal = re.fullmatch(r"[0-9a-fA-F]{8,}", core)
    return kinds.replace("a", "h").replace("A", "H") if is_hexadecimal else kinds


def _counting(kinds: str) -> int:
    return max(1, min(_MAX_COUNTING, len(kinds) // 3))


def new_core(kinds: str, number: int) -> str:
    """For the secret that comes `number`th, from 0, among those with these kinds of character."""
    places = list(hashlib.shake_128(kinds.encode()).digest(len(kinds)))
    for at in range(len(kinds) - _counting(kinds), len(kinds)):
        number, step = divmod(number, len(_ALPHABETS[kinds[at]]))
        places[at] += step
    alphabets = [_ALPHABETS[kind] for kind in kinds]
    return "".join(one[place % len(one)] for one, place in zip(alphabets, places, strict=True))


def with_core(secret: str, core: str) -> str:
    characters = iter(core)
    return _PIECE.sub(lambda piece: next(characters) if piece["hidden"] else piece[0], secret)


def is_stand_in(text: str) -> bool:
    if not (core := core_of(text)):
        return False
    kinds = kinds_of(core)
    fixed = len(kinds) - _counting(kinds)
    return core[:fixed] == new_core(kinds, 0)[:fixed] and all(
        character in _ALPHABETS[kind] for character, kind in zip(core, kinds, strict=True)
    )


def in_base64(text: str) -> str:
    return base64.b64encode(text.encode(errors="replace")).decode()


def from_base64(secret: str) -> str | None:
    """The text that a secret encodes, as in a Kubernetes secret. Its stand-in has to decode too."""
    with suppress(ValueError):
        text = base64.b64decode(secret, validate=True).decode("ascii")
        if len(text) >= 6 and "".join(text.split()).isprintable() and in_base64(text) == secret:
            return text
    return None
