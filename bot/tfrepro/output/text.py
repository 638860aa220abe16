"""Takes the decoration off Terraform's output."""

import json
import re

# Pasted output often keeps a colour code and loses or mangles its escape character.
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[␛←\ufffd]?\[\d{1,2}(?:;\d{1,3}){0,4}m(?!\d+s\b)")
_TIME = r"\d{4}[/-]\d\d[/-]\d\d[ T]\d\d:\d\d:\d\d[\d.:+\-Z]{0,16}"
LOG_PREFIX = re.compile(rf"\s{{0,8}}{_TIME} \[(?:TRACE|DEBUG|INFO|WARN|ERROR|ERR)\] *")
_CI_STAMP = re.compile(rf"^{_TIME} (?!\[[A-Z]+\])", re.M)
_BOX_SIDE = re.compile(r"\s{0,12}│ ?")
SOURCE_LINE = re.compile(r"\s{0,12}\d{1,7}:(?: |$)")
# Control characters, and the marks that reorder text.
_STEERING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
BOX_EDGES = ("╷", "╵")


def uncoloured(raw: str) -> list[str]:
    """The lines, without colour or the time stamps that CI systems add."""
    return _CI_STAMP.sub("", _COLOUR.sub("", raw)).splitlines()


def unboxed(line: str) -> str:
    side = _BOX_SIDE.match(line)
    return (line[side.end() :] if side else line).rstrip()


def plain(raw: str) -> str:
    """The text without colour, boxes and log lines."""
    lines = (line for line in uncoloured(raw) if not LOG_PREFIX.match(line))
    return "\n".join("" if line.strip() in BOX_EDGES else unboxed(line) for line in lines)


def one_line(text: str) -> str:
    return " ".join(text.split())


def printable(text: str) -> str:
    """Text that can neither steer a terminal nor give a command to an Actions runner."""
    visible = _STEERING.sub("", text)
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", visible).replace("##[", "## [")


def safe_json(document: object) -> str:
    """JSON that is as harmless to print as `printable` text, and loses nothing."""
    return json.dumps(document, indent=2, ensure_ascii=True).replace("##[", "##\\u005b")
