"""Takes the decoration off Terraform's output."""

import json
import re
from collections.abc import Iterable, Iterator

# Pasted output often keeps a colour code and loses or mangles its escape character.
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[␛←\ufffd]?\[\d{1,2}(?:;\d{1,3}){0,4}m(?!\d+s\b)")
_TIME = r"\d{4}[/-]\d\d[/-]\d\d[ T]\d\d:\d\d:\d\d[\d.:+\-Z]{0,16}"
LOG_PREFIX = re.compile(rf"\s{{0,8}}{_TIME} \[(?:TRACE|DEBUG|INFO|WARN|ERROR|ERR)\] *")
_CLOCK = r"\d\d:\d\d:\d\d(?:\.\d{1,9})?"
_CI_STAMP = rf"(?:{_TIME}|\[{_TIME}\]|\[{_CLOCK}\]|{_CLOCK} (?! *STD))(?: (?!\[[A-Z]+\])|$)"
# For example `14:02:11.123 STDERR [unit] tofu: `.
_TERRAGRUNT = rf"{_CLOCK} STD(?:OUT|ERR) +(?:\[[^\]\n]{{1,200}}\] )?[\w.-]{{1,40}}:(?: |$)"
# For example `runner-1  | `, as Docker Compose prints it.
_CONTAINER = r"[\w.-]{1,60}[-_]\d{1,3} {1,40}\|(?: |$)"
_WRAPPERS_PREFIX = re.compile(rf"^(?:{_TERRAGRUNT}|{_CI_STAMP}|{_CONTAINER})", re.M)
_BOX_SIDE = re.compile(r"\s{0,12}│ ?")
SOURCE_LINE = re.compile(r"\s{0,12}\d{1,7}:(?: |$)")
# Control characters, and the marks that reorder text.
_STEERING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
BOX_EDGES = ("╷", "╵")


def uncoloured(raw: str) -> list[str]:
    """The lines, without colour or what CI systems and wrappers put before each."""
    return _WRAPPERS_PREFIX.sub("", _COLOUR.sub("", raw)).splitlines()


def unboxed(line: str) -> str:
    side = _BOX_SIDE.match(line)
    return (line[side.end() :] if side else line).rstrip()


def unboxed_lines(lines: Iterable[str]) -> Iterator[str]:
    """The values under a quoted source line have a bar of their own, which is no box's side."""
    values_at = None
    for line in lines:
        is_value = line.find("│") == values_at
        if not is_value:
            values_at = line.find("├") if line.lstrip().startswith("├") else None
        yield line.rstrip() if is_value else unboxed(line)


def plain(raw: str) -> str:
    """The text without colour, boxes and log lines."""
    lines = (line for line in uncoloured(raw) if not LOG_PREFIX.match(line))
    return "\n".join("" if line.strip() in BOX_EDGES else line for line in unboxed_lines(lines))


def one_line(text: str) -> str:
    return " ".join(text.split())


def shortened(text: str, length: int) -> str:
    """As one line of at most that length, the ellipsis included."""
    line = one_line(text)
    return line if len(line) <= length else f"{line[: length - 1]}…"


def printable(text: str) -> str:
    """Text that can neither steer a terminal nor give a command to an Actions runner."""
    visible = _STEERING.sub("", text)
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", visible).replace("##[", "## [")


def safe_json(document: object) -> str:
    """JSON that is as harmless to print as `printable` text, and loses nothing."""
    return json.dumps(document, indent=2, ensure_ascii=True).replace("##[", "##\\u005b")
