"""The unit that every rule reads."""

from dataclasses import dataclass
from typing import Literal

from tfrepro.model.repro import Span
from tfrepro.readers.rules.text.headings import Section

# `text` is code that is none of the others: YAML, a value, a fragment, prose in a fence.
Kind = Literal["prose", "hcl", "shell", "console", "output", "text"]


@dataclass(frozen=True)
class Piece:
    """Lines of one kind. `first` is the index of the first in its post."""

    kind: Kind
    first: int
    lines: list[str]
    name: str = ""
    tag: str = ""
    # For output, the command or console input that it follows.
    command: str = ""


@dataclass(frozen=True, eq=False)
class Passage:
    kind: Kind
    text: str
    where: Span
    section: Section
    # The file that it is, where a command, a fence or a link says so.
    name: str = ""
    # The language of its fence, or `quote`.
    tag: str = ""
    command: str = ""
    # The prose just before and after code.
    caption: str = ""
    postscript: str = ""
    # The link that it was fetched from.
    url: str = ""
