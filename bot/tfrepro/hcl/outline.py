"""The shape of HCL by lines and brackets.

The parser loses whole blocks around an elision or a line of prose, and finding where pasted HCL
starts and ends is exactly the job of reading such text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

_TOKEN = re.compile(r'\\.|\$\$\{|%%\{|[$%]\{|"|#|//|/\*|\*/|<<-?[A-Za-z_]\w*\s*$|[{}\[\]()]')
_HEADER = re.compile(r'\s*([A-Za-z_][\w-]*)((?:\s+(?:"[^"]{0,200}"|[\w-]{1,200})){0,2})\s*\{')
_ASSIGNMENT = re.compile(r'\s*"?([A-Za-z_][\w./-]{0,200})"?\s*=(?![=>])\s*(.*)')


@dataclass
class Nesting:
    """Follows brackets from line to line, past strings, comments and heredocs."""

    open: list[str] = field(default_factory=list)
    # What ends the heredoc or comment that the next line is in.
    until: str = ""
    deepest: int = 0

    @property
    def depth(self) -> int:
        return len(self.open) + bool(self.until)

    def feed(self, line: str) -> None:
        if self.until and self.until != "*/":
            self.until = "" if line.strip() == self.until else self.until
            return
        for token in _TOKEN.findall(line):
            if self.until:
                self.until = "" if token == "*/" else self.until
            elif self.open[-1:] == ['"']:
                self._in_string(token)
            elif token in ("#", "//"):
                break
            else:
                self._in_code(token)
        if self.open[-1:] == ['"']:
            self.open.pop()

    def _in_string(self, token: str) -> None:
        if token == '"':
            self.open.pop()
        elif token in ("${", "%{"):
            self.open.append("{")

    def _in_code(self, token: str) -> None:
        if token == "/*":
            self.until = "*/"
        elif token.startswith("<<"):
            self.until = token.strip("<- \t")
        elif token[-1] in '"{[(' and token[0] != "\\":
            self.open.append(token[-1])
            self.deepest = max(self.deepest, len(self.open))
        elif token in ("}", "]", ")") and self.open:
            self.open.pop()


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
        """As Terraform would refer to it: `aws_vpc.main`, `var.size`, `module.net`."""
        prefix = {"resource": (), "variable": ("var",)}.get(self.name, (self.name,))
        return ".".join((*prefix, *self.labels))


@lru_cache(maxsize=64)
def entries(text: str) -> tuple[Entry, ...]:
    """Every block and attribute that starts a line, at any depth, in the order of the text."""
    nesting = Nesting()
    found: list[Entry] = []
    unfinished: list[tuple[str, tuple[str, ...], str | None, int, int]] = []
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if not nesting.until:
            if assigned := _ASSIGNMENT.match(line):
                unfinished.append((assigned[1], (), assigned[2].rstrip(), number, nesting.depth))
            elif header := _HEADER.match(line):
                labels = tuple(label.strip('"') for label in header[2].split())
                unfinished.append((header[1], labels, None, number, nesting.depth))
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
