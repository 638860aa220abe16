"""Go panics, whether they ended a program or were caught and printed as an error."""

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from tfrepro.output.text import LOG_PREFIX, SOURCE_LINE, one_line, unboxed, uncoloured

MAX_FRAMES = 5
# Go prints at most 100 frames of a goroutine, on two lines each, and an error's box wraps them.
_MAX_TRACE_LINES = 400

_PLUGIN_LOG = re.compile(r"(?:plugin|provider)\.terraform-provider-\S+: ")
_PANIC = re.compile(r"(?:^|\s)(?:panic: |fatal error: (?=[a-z]))(.+)")
_CAUGHT = re.compile(r"(panic in function implementation: .*?)(?: goroutine \d.*)?$")
_BANNER = re.compile(r"!{5,80} ?(?:TERRAFORM|OPENTOFU) CRASH")
_PLUGIN_CRASH = re.compile(r"Stack trace from the \S+ plugin|terraform-provider-\S+ plugin crashed")
_GOROUTINE = re.compile(r"goroutine \d+ .{0,60}\[running")
_FRAME = re.compile(r"([\w.~%/-]{1,200}\.(?:\(\*?[\w\[\].]+\)\.)?[\w.\[\]-]+)\((?=[{.)]|0x|_)")
_PANIC_PLUMBING = re.compile(r"^runtime[./]|[pP]anicHandler|errorForPanic")
_PLACE = re.compile(r"(\S{1,1000}\.go):(\d{1,9})\b")
_TRAILER = re.compile(r" (?:\[recovered[\w, ]*\]|goroutine \d+ \[).*")


@dataclass(frozen=True)
class Call:
    """One frame of a trace. The function has its import path, and the file is as it was built."""

    function: str
    path: str
    line: int


@dataclass(frozen=True, kw_only=True)
class Crash:
    message: str = ""
    # Innermost first, as `package.Function`, which survives a move of the package.
    frames: tuple[str, ...] = ()
    origin: Literal["core", "provider"] | None = None
    # The panic and the top of its trace, as printed.
    text: str = ""
    # The goroutine that panicked, from the panic outwards.
    calls: tuple[Call, ...] = ()


def _unlogged(line: str) -> str:
    """Before 0.14 a provider's panic is only seen in log lines."""
    if prefix := LOG_PREFIX.match(line):
        plugin = _PLUGIN_LOG.match(line, prefix.end())
        return line[plugin.end() :] if plugin else ""
    # Quoted source is the reporter's text, and may well mention the panic in a comment.
    return "" if SOURCE_LINE.match(unboxed(line)) else unboxed(line)


def _panic(lines: list[str]) -> tuple[int, str] | None:
    """The line at which a panic is announced, and its message."""
    for index, line in enumerate(lines):
        if found := _PANIC.search(line):
            return index, _TRAILER.sub("", found[1])
        if "panic" in line:
            # A caught panic is wrapped, as any error is.
            paragraph = one_line(" ".join(takewhile(str.strip, lines[index : index + 6])))
            if caught := _CAUGHT.search(paragraph):
                return index, caught[1]
    banners = [index for index, line in enumerate(lines) if _BANNER.search(line)]
    traces = [index for index, line in enumerate(lines) if _GOROUTINE.search(line)]
    if not traces:
        return (banners[0], "") if banners else None
    # Some releases print the message bare, between the banner and the trace.
    start = max((index + 1 for index in banners if index < traces[0]), default=traces[0])
    return start, one_line(" ".join(lines[start : traces[0]][-5:]))


def _frames(lines: list[str]) -> list[str]:
    names = [found[1] for line in lines if (found := _FRAME.match(line.strip()))]
    # What comes before `panic(...)` is the handler that printed the trace.
    raised = next((i for i, line in enumerate(lines) if line.strip().startswith("panic(")), None)
    if raised is not None:
        names = _frames(lines[raised + 1 :]) or names
    return [name for name in names if not _PANIC_PLUMBING.search(name)]


def _calls(lines: list[str]) -> list[Call]:
    calls: list[Call] = []
    function = ""
    for line in map(str.strip, lines):
        if calls and line.startswith(("goroutine ", "created by ")):
            break
        if line.startswith("panic("):
            calls, function = [], ""
        elif found := _FRAME.match(line):
            function = found[1]
        elif function and (place := _PLACE.match(line)):
            calls.append(Call(function, place[1], int(place[2])))
            function = ""
    return [call for call in calls if not _PANIC_PLUMBING.search(call.function)]


def crash_in(raw: str) -> Crash | None:
    if not any(word in raw for word in ("panic", "CRASH", "goroutine", "fatal error", "crashed")):
        return None
    printed = uncoloured(raw)
    lines = [_unlogged(line) for line in printed]
    in_plugin = any(_PLUGIN_CRASH.search(line) for line in lines) or any(
        _PLUGIN_LOG.search(line) and ": panic: " in line for line in printed
    )
    if not (panic := _panic(lines)):
        return Crash(origin="provider") if in_plugin else None
    start, message = panic
    trace = [line for line in lines[start : start + 120] if line.strip()]
    frames = _frames(trace)
    origin: Literal["core", "provider"] | None = None
    if in_plugin or any("terraform-provider-" in frame for frame in frames):
        origin = "provider"
    elif frames:
        origin = "core"
    return Crash(
        message=message.strip(),
        frames=tuple(frame.rpartition("/")[2] for frame in frames[:MAX_FRAMES]),
        origin=origin,
        text="\n".join(trace[:16]),
        calls=tuple(_calls(lines[start : start + _MAX_TRACE_LINES])),
    )
