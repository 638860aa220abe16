"""The values in one resource's pasted plan, before and after."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

Shape = Literal["value", "block", "map", "list", "unread"]

_MAX_LINES = 500
_MAX_DEPTH = 12
_SCALAR = r'"(?:[^"\\]|\\.)*"|-?\d[\d.]*|true|false|null|\[\]|\{\}'
_NAME = r'"[^"]*"|[A-Za-z_][\w-]*'
# As in `~ name = "a" -> "b"`, `- rule {` or `+ "element",`.
_LINE = re.compile(
    rf"\s*(?:(?P<sign>[-+~]) +)?(?:(?P<name>{_NAME}) *= *)?(?P<rest>.*?),?(?: # forces .*)?"
)
_VALUES = re.compile(rf"(?P<first>{_SCALAR})(?: -> (?P<second>{_SCALAR}))?")
_BLOCK = re.compile(r"([\w-]+) \{")
_OPENERS: dict[str, Shape] = {"{": "map", "[": "list", "(": "unread"}


@dataclass
class Part:
    """An attribute, a block or an element. What is sensitive, unknown or encoded is `unread`."""

    name: str
    shape: Shape
    sign: str = ""
    old: JsonValue = None
    new: JsonValue = None
    parts: list["Part"] = field(default_factory=list)
    # It takes the lines from `first` up to but not including `end`.
    first: int = 0
    end: int = 0
    hides_some: bool = False

    @property
    def before(self) -> JsonValue:
        if self.sign == "+" or self.shape in ("value", "unread"):
            return self.old
        kept = [part for part in self.parts if part.sign != "+" and part.shape != "unread"]
        if self.shape == "list":
            return [part.before for part in kept]
        members: dict[str, JsonValue] = {p.name: p.before for p in kept if p.shape != "block"}
        for name in {part.name for part in kept if part.shape == "block"}:
            members[name] = [part.before for part in kept if part.name == name]
        return members

    def walk(self, names: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], "Part"]]:
        """Each part inside this one, with the names that lead to it."""
        for part in self.parts if self.shape != "unread" else ():
            path = (*names, part.name) if part.name else names
            yield path, part
            yield from part.walk(path)


def _part(sign: str, name: str, rest: str) -> Part:
    if block := not name and _BLOCK.fullmatch(rest):
        return Part(block[1], "block", sign)
    if values := _VALUES.fullmatch(rest):
        try:
            first, last = (json.loads(text) for text in (values[1], values[2] or values[1]))
        except ValueError:
            return Part(name, "unread", sign)
        old, new = None if sign == "+" else first, None if sign == "-" else last
        return Part(name, "value", sign, old, new)
    return Part(name, _OPENERS.get(rest[-1:], "unread"), sign)


def read_plan(text: str) -> Part:
    """`text` is one resource's change, with or without its heading."""
    around = [Part("", "block")]
    in_heredoc = False
    for number, line in enumerate(text.split("\n")[:_MAX_LINES]):
        found = _LINE.fullmatch(line.rstrip()[:4000])
        assert found
        rest = found["rest"]
        if in_heredoc:
            in_heredoc = not rest.startswith("EOT")
        elif rest.startswith(("}", "]", ")")):
            around[-1].end = number + 1
            if "(known after apply)" in rest and around[1:]:
                around[-1].shape = "unread"
            del around[max(1, len(around) - 1) :]
        elif rest.startswith("#"):
            around[-1].hides_some |= "hidden" in rest
        elif rest and 'resource "' not in rest:
            part = _part(found["sign"] or "", (found["name"] or "").strip('"'), rest)
            part.first, part.end, in_heredoc = number, number + 1, rest.startswith("<<")
            around[-1].parts.append(part)
            if rest[-1] in _OPENERS:
                if len(around) > _MAX_DEPTH:
                    break
                around.append(part)
    return around[0]
