"""Tells code from strings and comments, and counts brackets, in text that may not parse.

The grammar cannot do this for pasted HCL. It needs a whole file, where a reader has yet to find
the line on which the HCL stops; around an elision or an open quote it takes code for text; and
its recovery from errors can take quadratic time. Nothing here knows of blocks or attributes.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import AnyStr, Literal

# `inner` is code inside an interpolation, with its `${` and `}`.
Kind = Literal["code", "inner", "text", "comment"]
# The start and end of some text, and what takes its place.
Change = tuple[int, int, str]

# Stands for each character of literal text in a mask.
FILLER = "\x01"

# By what is innermost: the kind of text there, and the tokens that matter in it.
_CODE: tuple[Kind, re.Pattern[str]]
_CODE = "code", re.compile(r'\\.|(?:#|//).*|/\*|<<-?[A-Za-z_][\w-]*+\s*$|["{}\[\]()]')
_INSIDE: dict[str, tuple[Kind, re.Pattern[str]]] = {
    "${": ("inner", _CODE[1]),
    '"': ("text", re.compile(r'\\.|\$\$\{|%%\{|[$%]\{|"')),
    "<<": ("text", re.compile(r"\$\$\{|%%\{|[$%]\{")),
    "/*": ("comment", re.compile(r"\*/")),
}


@dataclass
class Nesting:
    """Follows what is open from line to line: brackets, strings, comments and heredocs."""

    open: list[str] = field(default_factory=list)
    deepest: int = 0
    # The marker of the heredoc that the next line is in.
    heredoc: str = ""
    ended_in_string: bool = False

    @property
    def depth(self) -> int:
        return len(self.open)

    @property
    def until(self) -> str:
        """What ends the heredoc or comment that the next line is in."""
        return self.heredoc or ("*/" if self.open[-1:] == ["/*"] else "")

    @property
    def context(self) -> tuple[Kind, re.Pattern[str]]:
        return _INSIDE.get(self.open[-1], _CODE) if self.open else _CODE

    def feed(self, line: str) -> list[tuple[Kind, str]]:
        """Takes a line without its break, and gives it back in pieces."""
        if self.heredoc and line.strip() == self.heredoc:
            self.heredoc = ""
            while self.open.pop() != "<<":
                pass
            return [(self.context[0], line)]
        pieces: list[tuple[Kind, str]] = []
        position, (kind, tokens) = 0, self.context
        while found := tokens.search(line, position):
            pieces += [(kind, line[position : found.start()]), (self._take(found[0]), found[0])]
            position, (kind, tokens) = found.end(), self.context
            self.deepest = max(self.deepest, len(self.open))
        self.ended_in_string = self.open[-1:] == ['"']
        if self.ended_in_string:
            self.open.pop()
        return [*pieces, (kind, line[position:])]

    def _take(self, token: str) -> Kind:
        kind = self.context[0]
        if token in ("${", "%{") or (kind, token) == ("inner", "{"):
            self.open.append("${")
            return "inner"
        if (kind, token) in (("text", '"'), ("inner", "}"), ("comment", "*/")):
            self.open.pop()
            return self.context[0] if kind == "text" else kind
        if token in ('"', "/*") or (kind == "code" and token in "{[("):
            self.open.append(token)
        elif kind == "code" and token in "}])":
            del self.open[-1:]
        elif token.startswith("<<") and not self.heredoc:
            self.heredoc = token[2:].strip().removeprefix("-")
            self.open.append("<<")
        return "comment" if token[0] in "#/" else kind


@dataclass(frozen=True)
class Lexed:
    """Masks as long as the text, in which comments are blank and literal text is `FILLER`."""

    # Interpolations are kept, so every reference shows.
    code: str
    # Interpolations are filled too, so only the file's own structure shows.
    outline: str
    # Where a quoted string meets the end of its line.
    open_strings: tuple[int, ...]
    open_heredoc: str


@lru_cache(maxsize=256)
def lex(text: str) -> Lexed:
    nesting, end = Nesting(), -1
    code, outline, open_strings = [], [], []
    for line in text.split("\n"):
        end += len(line) + 1
        for kind, piece in (*nesting.feed(line), (nesting.context[0], "\n")):
            shown = " " * len(piece) if kind == "comment" and piece != "\n" else piece
            code.append(FILLER * len(piece) if kind == "text" else shown)
            outline.append(FILLER * len(piece) if kind in ("text", "inner") else shown)
        if nesting.ended_in_string or (end == len(text) and '"' in nesting.open):
            open_strings.append(end)
    return Lexed("".join(code)[:-1], "".join(outline)[:-1], tuple(open_strings), nesting.heredoc)


def changed(text: AnyStr, changes: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    """Make the changes. Of those that overlap, the outermost wins."""
    pieces: list[AnyStr] = []
    position = 0
    for start, end, new in sorted(changes, key=lambda change: (change[0], -change[1])):
        if start >= position:
            pieces += [text[position:start], new]
            position = end
    return text[:0].join(pieces) + text[position:]
