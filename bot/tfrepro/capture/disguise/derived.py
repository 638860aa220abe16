"""Values that Terraform has made from a text, such as its SHA-1 or its base64.

The state holds them and the configuration makes them anew, so each has to be made from the
stand-in of its source. Otherwise the plan would show a change that is our doing.
"""

import base64
import hashlib
import json
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from tfrepro.model.repro import Repro
from tfrepro.searches.shrinking.inventory import is_hcl, scope_of
from tfrepro.searches.shrinking.references import references
from tfrepro.searches.shrinking.values import Values

# Of a hash that `substr` has cut short.
_SHORTEST_HASH = 7
_HASHES = ("md5", "sha1", "sha256", "sha512")
_QUOTED = re.compile(r'"(?:[^"\\\n]|\\.)*+"')
_HEREDOC = re.compile(r"<<(-?)([\w-]+)\r?\n(.{0,100000}?)^[ \t]*\2\r?$", re.S | re.M)
_PLAIN = r'"((?:[^"\\$\n]|\\.)*+)"'
_CALL = re.compile(rf"\b(upper|lower|trimspace|base64encode|{'|'.join(_HASHES)})\({_PLAIN}\)")
_WRAPPED = re.compile(rf"\$\{{{_PLAIN}\}}|(?<!\w)\(({_PLAIN})\)")
_ARGUMENT = re.compile(rf"\(({_PLAIN})\)")
_MAX_NESTING = 8


def _base64(raw: bytes) -> str:
    return base64.b64encode(raw).decode()


def _result(function: str, text: str) -> str:
    if function in _HASHES:
        return hashlib.new(function, text.encode()).hexdigest()
    if function == "base64encode":
        return _base64(text.encode())
    return {"upper": text.upper(), "lower": text.lower()}.get(function, text.strip())


def _values(quoted: Iterable[str]) -> Iterator[str]:
    for one in quoted:
        with suppress(ValueError):
            yield json.loads(one).encode(errors="replace").decode()


def strings_in(text: str) -> Iterator[str]:
    """What stands in quotes, in HCL or JSON."""
    return _values(_QUOTED.findall(text))


def _computed(text: str) -> Iterator[str]:
    """The strings of HCL that has no references left, as its simplest functions are worked out."""
    for _ in range(_MAX_NESTING):
        before, text = text, _WRAPPED.sub(lambda found: found[2] or found[1], text)
        yield from strings_in(text)
        yield from _values(found[1] for found in _ARGUMENT.finditer(text))
        for dash, _, body in _HEREDOC.findall(text):
            yield textwrap.dedent(body) if dash else body
        text = _CALL.sub(lambda found: f'"{_result(found[1], found[2])}"', text)
        if text == before:
            return


def sources_in(repro: Repro) -> set[str]:
    """The texts that something may have been made from."""
    values, found = Values(repro), set[str]()
    for path, text in repro.every_file():
        found.update((text, *strings_in(text)))
        if is_hcl(path):
            found.update(_computed(values.filled(scope_of(path), text, list(references(text)))))
    return found


class Derivation(NamedTuple):
    source: str
    algorithm: str
    in_base64: bool

    def of(self, text: str) -> str:
        digest = hashlib.new(self.algorithm, text.encode()).digest()
        return _base64(digest) if self.in_base64 else digest.hex()


class Derivations:
    def __init__(self, sources: Iterable[str]) -> None:
        variants = {one for text in sources for one in (text, text.upper(), text.lower())}
        found = (Derivation(*one) for one in product(sorted(variants), _HASHES, (False, True)))
        self._by_start = {one.of(one.source)[:_SHORTEST_HASH]: one for one in found}

    def remade(self, value: str, disguised: Callable[[str], str]) -> str | None:
        """The same hash of the source's stand-in, if the value is a hash of a known text."""
        for form in (str, str.lower):
            found = self._by_start.get(form(value)[:_SHORTEST_HASH])
            if found and found.of(found.source).startswith(form(value)):
                new = found.of(disguised(found.source))[: len(value)]
                return new if form is str else new.upper()
        return None


def text_in_base64(blob: str) -> str | None:
    """What it encodes, if that is plainly text. An ordinary word may be valid base64 too."""
    is_word = blob.isalpha() and (blob.islower() or blob.isupper() or blob.istitle())
    with suppress(ValueError):
        text = base64.b64decode(blob, validate=True).decode()
        is_text = "".join(text.split()).isprintable() and re.search("[A-Za-z0-9]{3}", text)
        if is_text and not is_word and _base64(text.encode()) == blob:
            return text
    return None
