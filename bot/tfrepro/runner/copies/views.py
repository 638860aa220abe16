"""A run of many copies, as one of them saw it: without the others, and at the original's addresses.

Each copy is judged by itself, so that no hit is pieced together from several.
"""

import re
from collections.abc import Iterator

from tfrepro.model.observation import Observation, StepRecord
from tfrepro.output.diagnostics import diagnostics
from tfrepro.output.text import LOG_PREFIX, unboxed_lines, uncoloured
from tfrepro.runner.copies.layout import PREFIX

_COPY = re.compile(rf"{PREFIX}(\d{{1,3}})")
# A copy's name in an address, in an output's name and in a path.
_QUALIFIER = re.compile(rf"module\.{PREFIX}\d+\.|{PREFIX}\d+_|(?:(?<=on )|(?<=/)){PREFIX}\d+/")
_HEREDOC = re.compile(r".* = <<-?(\w+)")

# A line, and the number of the copy that it is about.
Line = tuple[str, int | None]


def _copy_in(text: str) -> int | None:
    return int(found[1]) if (found := _COPY.search(text)) else None


def _at_original(text: str) -> str:
    """What is left of a copy's name is the value of `path.module`, which in a root is a dot."""
    return _COPY.sub(".", _QUALIFIER.sub("", text).replace(f"module.{PREFIX}", PREFIX))


def _in_diagnostics(output: str, lines: list[str]) -> dict[int, int | None]:
    """The owner of each line of an error or a warning, which names its copy only further down."""
    numbers = [number for number, line in enumerate(lines) if not LOG_PREFIX.match(line)]
    bare = [line.strip() for line in unboxed_lines(lines[number] for number in numbers)]
    owners: dict[int, int | None] = {}
    end = 0
    for diagnostic in diagnostics(output):
        own = diagnostic.text.split("\n")
        first = bare.index(own[0].strip(), end)
        end = first + len(own)
        while end < len(bare) and bare[end] in ("", "╵"):
            end += 1
        is_boxed = first > 0 and bare[first - 1] == "╷"
        owners |= dict.fromkeys(numbers[first - is_boxed : end], _copy_in(diagnostic.text))
    return owners


def _owned(output: str) -> Iterator[Line]:
    """A line that names a copy is that copy's, and so is what is nested beneath it."""
    lines = uncoloured(output)
    in_diagnostics = _in_diagnostics(output, lines)
    owner, closer = None, ""
    for number, line in enumerate(lines):
        if number in in_diagnostics:
            yield line, in_diagnostics[number]
            owner, closer = None, ""
            continue
        if closer:
            closer = "" if line.strip(" ,") == closer else closer
        else:
            is_nested = line[:1] in ("", " ", "\t", "}", "]", ")")
            owner = _copy_in(line) or (owner if is_nested else None)
            closer = heredoc[1] if (heredoc := _HEREDOC.fullmatch(line)) else ""
        yield line, owner


def _seen_by(copy: int, record: StepRecord, lines: list[Line]) -> StepRecord:
    output = "".join(f"{line}\n" for line, owner in lines if owner in (None, copy))
    planned = record.planned and tuple(
        (_at_original(address), action)
        for address, action in record.planned
        if _copy_in(address) == copy
    )
    return record.replace(output=_at_original(output), planned=planned)


def merged(observation: Observation) -> Observation:
    """All the copies at once. It can show that none had an error, and proves no hit."""
    steps = [record.replace(output=_at_original(record.output)) for record in observation.steps]
    return observation.replace(steps=steps)


def views(observation: Observation, count: int) -> Iterator[Observation]:
    """One for each copy. Those that have an error or a warning come first."""
    records = [(record, list(_owned(record.output))) for record in observation.steps]
    blamed = [_copy_in(one.text) for one in diagnostics(observation.steps[-1].output)]
    for copy in dict.fromkeys((*filter(None, blamed), *range(1, count + 1))):
        yield observation.replace(steps=[_seen_by(copy, *record) for record in records])
