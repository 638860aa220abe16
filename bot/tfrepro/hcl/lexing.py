"""Tells code from strings and comments, in one pass, in text that may not parse at all."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

# `inner` is code inside an interpolation, with its `${` and `}`.
Kind = Literal["code", "inner", "text", "comment"]
# The start and end of some text, and what takes its place.
Change = tuple[int, int, str]

# Stands for each character of literal text in a mask.
FILLER = "\x01"

_IN_CODE = re.compile(r'(?:#|//)[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|<<-?([A-Za-z_][\w-]*)(?=\r?\n)|["{}]')
_IN_STRING = re.compile(r'\\.|\$\$\{|%%\{|[$%]\{|["\n]')
_IN_HEREDOC = re.compile(r"\$\$\{|%%\{|[$%]\{|^[ \t]*([\w-]+)[ \t\r]*$", re.M)
_QUOTE, _BRACE, _INTERPOLATION = '"', "{", "${"


@dataclass(frozen=True)
class Lexed:
    """Masks as long as the text, in which comments are blank and literal text is `FILLER`."""

    # Interpolations are kept, so every reference shows.
    code: str
    # Interpolations are filled too, so only the file's own structure shows.
    outline: str
    comments: tuple[str, ...]
    # Where a quoted string meets the end of its line.
    open_strings: tuple[int, ...]
    open_heredoc: str | None


class _Lexer:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        # What is open: a quote, a brace inside an interpolation, or a heredoc's marker.
        self.stack: list[str] = []
        self.open_strings: list[int] = []

    def pieces(self) -> Iterator[tuple[Kind, str]]:
        while self.position < len(self.text):
            if not self.stack or self.stack[-1] in (_BRACE, _INTERPOLATION):
                yield from self._code()
            else:
                yield from self._template()

    def _advance(self, pattern: re.Pattern[str]) -> tuple[str, re.Match[str] | None]:
        found, start = pattern.search(self.text, self.position), self.position
        self.position = found.end() if found else len(self.text)
        return self.text[start : found.start() if found else None], found

    def _code(self) -> Iterator[tuple[Kind, str]]:
        kind: Kind = "inner" if self.stack else "code"
        before, found = self._advance(_IN_CODE)
        yield kind, before
        if not found:
            return
        yield "comment" if found[0][0] in "#/" else kind, found[0]
        if found[1] or found[0] == _QUOTE or (self.stack and found[0] == _BRACE):
            self.stack.append(found[1] or found[0])
        elif self.stack and found[0] == "}":
            self.stack.pop()

    def _template(self) -> Iterator[tuple[Kind, str]]:
        in_string = self.stack[-1] == _QUOTE
        before, found = self._advance(_IN_STRING if in_string else _IN_HEREDOC)
        yield "text", before
        if not found:
            return
        if found[0] in ("${", "%{"):
            self.stack.append(_INTERPOLATION)
            yield "inner", found[0]
        elif found[0] in '"\n' if in_string else found[1] == self.stack[-1]:
            self.stack.pop()
            if found[0] == "\n":
                self.open_strings.append(found.start())
            yield "inner" if self.stack else "code", found[0]
        else:
            yield "text", found[0]


@lru_cache(maxsize=256)
def lex(text: str) -> Lexed:
    lexer = _Lexer(text)
    code, outline, comments = [], [], []
    for kind, piece in lexer.pieces():
        if kind == "comment":
            comments.append(piece)
            piece = re.sub(r".", " ", piece)
        code.append(FILLER * len(piece) if kind == "text" else piece)
        outline.append(FILLER * len(piece) if kind in ("text", "inner") else piece)
    outermost = lexer.stack[0] if lexer.stack else None
    return Lexed(
        code="".join(code),
        outline="".join(outline),
        comments=tuple(comments),
        open_strings=(*lexer.open_strings, *([len(text)] if outermost == _QUOTE else [])),
        open_heredoc=None if outermost == _QUOTE else outermost,
    )


def changed(text: str, changes: Iterable[Change]) -> str:
    """Make the changes. Of those that overlap, the outermost wins."""
    pieces, position = [], 0
    for start, end, new in sorted(changes, key=lambda change: (change[0], -change[1])):
        if start >= position:
            pieces += [text[position:start], new]
            position = end
    return "".join([*pieces, text[position:]])
