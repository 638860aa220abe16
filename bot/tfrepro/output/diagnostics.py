"""Errors and warnings, in the layouts of every release since 0.11."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from tfrepro.output.text import (
    BOX_EDGES,
    LOG_PREFIX,
    SOURCE_LINE,
    one_line,
    unboxed_lines,
    uncoloured,
)

_HEADING = re.compile(r"\s{0,12}(?:[a-z]:)?(Error|Warning): ?(.*)")
# Before 0.12, and in a few commands since, an error is a bare sentence.
_BARE_HEADING = re.compile(r"(?:Error [a-z]+ing\b|Failed to [a-z]+\b|Invalid value for flag).*")
# `init` prints this as an error of its own, before the real ones.
_PREAMBLE = re.compile(r"(?:Terraform|OpenTofu) encountered problems during initiali[sz]ation")
_ADDRESS = re.compile(r"\s{0,12}with (\S.*),")
_PLACE = re.compile(r"\s{0,12}on (\S.{0,300}?) line (\d{1,7})(?:, in (.*))?:")
_VALUES = re.compile(r"\s{0,12}(?:[├│|]|\(source code not available\))")
# Without a box, a diagnostic ends where other output begins.
_OTHER_OUTPUT = re.compile(
    r"\S+(?: \(.{1,40}\))?: (?:Still |Creat|Destr|Modif|Read|Refreshing|Provisioning)"
    r"|(?:Apply|Destroy) complete!|Plan: \d|Outputs:|Stack trace from|!{10}|panic: |goroutine \d"
    r"|(?:Terraform|OpenTofu) (?:will perform|used the selected|does not automatically)"
    r"|(?:Failure|Success)! |\S+\.\.\. (?:pass|fail|skip|tearing down|in progress)"
    r"|\s+run \".*\"\.\.\. |Releasing state lock|No changes\."
)


@dataclass(frozen=True, kw_only=True)
class Diagnostic:
    severity: Literal["error", "warning"]
    summary: str
    # Paragraphs are unwrapped, one to a line.
    detail: str = ""
    address: str = ""
    file: str = ""
    line: int | None = None
    # The enclosing block, such as `resource "null_resource" "gate"`.
    context: str = ""
    # The quoted source, without its line numbers.
    snippet: str = ""
    # The lines as they were printed.
    text: str = ""

    @property
    def message(self) -> str:
        return one_line(f"{self.summary} {self.detail}")


def _groups(raw: str) -> Iterator[list[str]]:
    group: list[str] = []
    boxed = False
    lines = [line for line in uncoloured(raw) if not LOG_PREFIX.match(line)]
    for printed, line in zip(lines, unboxed_lines(lines), strict=True):
        edge = printed.strip() in BOX_EDGES
        inside = boxed and bool(group)
        opens = not inside and (_HEADING.match(line) or (not group and _BARE_HEADING.match(line)))
        if edge or opens or (not inside and _OTHER_OUTPUT.match(line)):
            if group:
                yield group
            group = [line] if opens else []
            boxed = printed.strip() == "╷" if edge else boxed
        elif group:
            group.append(line)
    if group:
        yield group


def _diagnostic(lines: list[str]) -> Diagnostic:
    heading = _HEADING.match(lines[0])
    address, place = "", None
    snippet: list[str] = []
    detail: list[str] = []
    for line in lines[1:]:
        if not address and (named := _ADDRESS.fullmatch(line)):
            address = named[1]
        elif not place and (place := _PLACE.fullmatch(line)):
            continue
        elif place and (source := SOURCE_LINE.match(line)):
            snippet.append(line[source.end() :])
        elif not (place and _VALUES.match(line)):
            detail.append(line)
    paragraphs = (one_line(paragraph) for paragraph in "\n".join(detail).split("\n\n"))
    return Diagnostic(
        severity="warning" if heading and heading[1] == "Warning" else "error",
        summary=one_line(heading[2] if heading else lines[0]),
        detail="\n".join(filter(None, paragraphs)),
        address=address,
        file=place[1] if place else "",
        line=int(place[2]) if place else None,
        context=(place[3] or "") if place else "",
        snippet="\n".join(snippet),
        text="\n".join(lines).strip(),
    )


# Judging one run asks about the same output several times.
@lru_cache(maxsize=8)
def _parsed(raw: str) -> tuple[Diagnostic, ...]:
    return tuple(map(_diagnostic, _groups(raw)))


def diagnostics(raw: str) -> list[Diagnostic]:
    return list(_parsed(raw))


def errors(raw: str) -> list[Diagnostic]:
    found = [one for one in diagnostics(raw) if one.severity == "error"]
    return [error for error in found if not _PREAMBLE.match(error.summary)] or found
