"""The blocks and attributes of pasted HCL, by the lines that they take.

Given an elision or a line of prose, the grammar loses whole blocks, or joins the prose to the next
one as labels. So it is given the head of each line alone, completed so that it parses.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from tfrepro.hcl.lexing import Nesting
from tfrepro.hcl.syntax import address_of, parse

# Up to the first `=` or `{` outside quotes. The bounds keep the grammar's errors cheap.
_HEAD = re.compile(r'\s*+(?="?[A-Za-z_])((?:[\w./ \t-]|"[^"]{0,200}"){1,500}+)(?:\{|=(?![=>])(.*))')


@dataclass(frozen=True)
class Entry:
    """A block or an attribute, on the lines `first` up to but not including `end`."""

    name: str
    labels: tuple[str, ...]
    # What follows `=` on the first line. A block has none.
    value: str | None
    first: int
    end: int
    depth: int

    @property
    def address(self) -> str:
        return address_of(self.name, self.labels)


@lru_cache(maxsize=4096)
def _named(head: str, is_block: bool) -> tuple[str, tuple[str, ...]] | None:
    # After its first member, an object takes every key: quoted ones, and `for` too.
    root = parse.__wrapped__(f"{head} {{}}" if is_block else f"_ = {{ _ = 0, {head} = 0 }}")
    if root.node.has_error:
        return None
    if is_block:
        return next(((b.type, b.labels) for b in root.blocks() if len(b.labels) <= 2), None)
    return list(root.attributes["_"].members)[-1], ()


@lru_cache(maxsize=64)
def entries(text: str) -> tuple[Entry, ...]:
    """Every block and attribute that starts a line, at any depth, in the order of the text."""
    nesting, lines = Nesting(), text.split("\n")
    found: list[Entry] = []
    unfinished: list[tuple[str, tuple[str, ...], str | None, int, int]] = []
    for number, line in enumerate(lines):
        head = None if nesting.until else _HEAD.match(line)
        if head and (named := _named(head[1].rstrip(), head[2] is None)):
            unfinished.append((*named, head[2] and head[2].strip(), number, nesting.depth))
        nesting.feed(line)
        while unfinished and (nesting.depth <= unfinished[-1][4] or number == len(lines) - 1):
            name, labels, value, first, depth = unfinished.pop()
            found.append(Entry(name, labels, value, first, number + 1, depth))
    return tuple(sorted(found, key=lambda entry: entry.first))


def top_level(text: str) -> list[Entry]:
    return [entry for entry in entries(text) if entry.depth == 0]


def top_level_texts(text: str) -> Iterator[tuple[Entry, str]]:
    lines = text.split("\n")
    return ((entry, "\n".join(lines[entry.first : entry.end])) for entry in top_level(text))


def replaced(text: str, entry: Entry, new: list[str]) -> str:
    lines = text.split("\n")
    return "\n".join([*lines[: entry.first], *new, *lines[entry.end :]])
