"""Statements and words of a line for the shell.

Reports hold single lines of loops and commands inside sentences, which a full grammar refuses.
"""

import io
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from tfrepro.readers.rules.text.code import HEREDOC

_PUNCTUATION = "<>|&;\n"
# `shlex` slows down on longer words.
_MAX_COMMAND = 50_000
PLACEHOLDER = re.compile(r"<([A-Za-z][\w-]{0,40})>")
_TYPOGRAPHIC = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "–": "-", "—": "--"})


def filled(text: str) -> str:
    """`<name>` becomes `name`, alike in a file's name and in the command that uses it."""
    return PLACEHOLDER.sub(r"\1", text)


@dataclass(frozen=True)
class Statement:
    """One pipeline, with the text of its heredoc."""

    text: str
    heredoc: str | None = None

    @cached_property
    def tokens(self) -> list[str]:
        """Words with their quotes, and operators."""
        return [self.text[start:end] for start, end in _spans(self.text)]

    @property
    def script(self) -> str:
        marker = HEREDOC.search(self.text)
        if self.heredoc is None or not marker:
            return self.text
        quoted = self.text.replace(marker[0], f"<<'{marker[2]}'")
        return f"{quoted}\n{self.heredoc}{marker[2]}"


@dataclass(frozen=True)
class Write:
    path: str
    text: str
    appends: bool


def is_operator(token: str) -> bool:
    return token[-1] in _PUNCTUATION and not token.lstrip("12").strip(_PUNCTUATION)


def word(token: str) -> str:
    """A token without its quotes."""
    try:
        return "".join(shlex.split(token))
    except ValueError:
        return token.strip("'\"")


def _spans(text: str) -> list[tuple[int, int]]:
    """Where each token is. The tokens that `shlex` gives have lost their quotes."""
    stream = io.StringIO(f"{text[:_MAX_COMMAND]} ")
    lexer = shlex.shlex(stream, posix=True, punctuation_chars=_PUNCTUATION)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t", True, ""
    spans: list[tuple[int, int]] = []
    end = 0
    # What is left from a quote that is never closed is one word.
    with suppress(ValueError):
        for _ in lexer:
            # The lexer is one character ahead.
            previous, end = end, stream.tell() - 1
            start = end - len(text[previous:end].lstrip(" \t"))
            if (
                spans
                and text[start : start + 1] == ">"
                and text[spans[-1][0] : start] in ("1", "2")
            ):
                start = spans.pop()[0]
            spans.append((start, end))
    rest = text[end:].lstrip()
    return [*spans, (len(text) - len(rest), len(text))] if rest else spans


def _split(line: str) -> Iterator[str]:
    """The statements of a line, up to a comment. A command substitution stays whole."""
    first, depth = 0, 0
    for start, end in _spans(line):
        token = line[start:end]
        if token.startswith("#"):
            yield line[first:start]
            return
        if "'" not in token and '"' not in token:
            depth = max(depth + token.count("$(") - token.count(")"), 0)
        if not depth and token.strip(";\n") in ("", "&&"):
            yield line[first:start]
            first = end
    yield line[first:]


def statements(command: str) -> list[Statement]:
    head, _, rest = command.partition("\n")
    body = None
    if marker := HEREDOC.search(head):
        lines = rest.split("\n")
        body = "".join(f"{line}\n" for line in lines if line.strip("> \t") != marker[2])
        body = body if marker[1] else re.sub(r"\\([$`\\])", r"\1", body)
    else:
        head = command.replace("\\\n", " ")
    if not head.startswith(("echo", "printf")):
        head = filled(head.translate(_TYPOGRAPHIC))
    texts = (re.sub(r"^(?:do|time|sudo) +", "", text.strip()) for text in _split(head))
    return [Statement(text, body if HEREDOC.search(text) else None) for text in texts if text]


def echoed(tokens: list[str]) -> str | None:
    """What `echo` or `printf` prints, where no shell is needed to tell."""
    program, *arguments = tokens or [""]
    computed = any(re.search(r"(?<!\\)[$`]", token) for token in arguments if token[0] != "'")
    if program not in ("echo", "printf") or computed:
        return None
    flags = [token for token in arguments if token in ("-n", "-e", "-ne")]
    text = " ".join(word(token) for token in arguments if token not in flags).replace("\\$", "$")
    if program == "printf" or any("e" in flag for flag in flags):
        if program == "printf" and "%" in text:
            return None
        text = text.replace("\\n", "\n").replace("\\t", "\t")
    return text if program == "printf" or any("n" in flag for flag in flags) else f"{text}\n"


def written(statement: Statement) -> Write | None:
    tokens = statement.tokens
    if tokens[:1] == ["touch"] and len(tokens) == 2:
        return Write(word(tokens[1]), "", appends=True)
    arrow = next((i for i, token in enumerate(tokens[:-1]) if token in (">", ">>", "tee")), None)
    if arrow is None:
        return None
    if tokens[0] in ("cat", "tee"):
        text = statement.heredoc
    else:
        text = None if "|" in tokens else echoed(tokens[:arrow])
    return None if text is None else Write(word(tokens[arrow + 1]), text, tokens[arrow] == ">>")
