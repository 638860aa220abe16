"""The references in a piece of HCL, with the attributes and keys that follow them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tfrepro.hcl.lexing import FILLER, lex

_NAME = r"[A-Za-z_][\w-]*+"
_STEP = re.compile(rf'\.({_NAME})|\.(\d+)|\[(\d+)\]|\["({FILLER}*)"\]')
_REFERENCE = re.compile(rf"(?<![\w.-])(?:(?:data|ephemeral)\.)?{_NAME}\.{_NAME}")
_OF_EACH = re.compile(rf"(?:\[[^\]\n]{{1,200}}\]|\.\*)\.({_NAME})")


class Reference(NamedTuple):
    # Such as `var.size` or `aws_vpc.main`.
    name: str
    # The attributes and constant keys that follow the name.
    steps: tuple[str | int, ...]
    # The attribute that is read after a splat or a computed key, as in `[*].id`.
    of_each: str | None
    # Where the name starts and ends, and where its steps end.
    start: int
    name_end: int
    end: int


def references(text: str) -> Iterator[Reference]:
    if not _REFERENCE.search(text):
        return
    # Each argument is looked at alone, and so many small texts would push whole files out of the
    # lexer's cache.
    code = lex.__wrapped__(text).code
    for found in _REFERENCE.finditer(code):
        steps: list[str | int] = []
        end = found.end()
        while step := _STEP.match(code, end):
            number = step[2] or step[3]
            steps.append(int(number) if number else step[1] or text[slice(*step.span(4))])
            end = step.end()
        of_each = _OF_EACH.match(code, end)
        yield Reference(found[0], tuple(steps), of_each[1] if of_each else None, *found.span(), end)
