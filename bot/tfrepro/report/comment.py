"""The verdict as a GitHub comment."""

import shlex
from dataclasses import dataclass
from pathlib import PurePosixPath

from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result
from tfrepro.model.steps import Edit, Outside
from tfrepro.report import markdown, wording
from tfrepro.report.record import Record

# GitHub takes 65,536 characters. Counting bytes is safe however it counts them.
MAX_BYTES = 65_000

_LANGUAGES = {".tf": "hcl", ".tofu": "hcl", ".tfvars": "hcl", ".hcl": "hcl", ".json": "json"}


@dataclass(frozen=True)
class Room:
    """How many characters a file and a sample may take, and how many entries a list may have."""

    file: int
    sample: int
    entries: int


# Tried in turn until the comment fits. With no entries, little but the first line is left.
_ROOMS = (
    Room(40_000, 2500, 60),
    Room(8000, 2500, 30),
    Room(2000, 1200, 12),
    Room(500, 500, 4),
    Room(0, 0, 0),
)


def _files(repro: Repro) -> list[tuple[str, int, str, str]]:
    """Each file's path, the step that writes it (0 for none), its text and its language."""
    written = [(0, repro.files)]
    written += [(n, s.files) for n, s in enumerate(repro.steps, 1) if isinstance(s, Edit | Outside)]
    return [
        (path, step, text, _LANGUAGES.get(PurePosixPath(path).suffix, "text"))
        for step, files in written
        for path, text in files.items()
    ]


def _steps(repro: Repro) -> str:
    lines = []
    for number, step in enumerate(repro.steps, 1):
        variables = [f"{k}={shlex.quote(v)}" for k, v in getattr(step, "env", {}).items()]
        folder = getattr(step, "directory", ".")
        line = " ".join([f"{number}.", *variables, str(step)])
        lines.append(line if folder == "." else f"{line}  (in {folder})")
        if stdin := getattr(step, "stdin", None):
            lines += [f"   < {typed}" for typed in stdin.splitlines()]
    return "\n".join(lines)


def _rerun_command(record: Record) -> str:
    result = record.result
    words = ["tfrepro", "run", record.source or result.repro.source or "."]
    if result.version:
        words += ["--tofu" if result.tool == "opentofu" else "--terraform", result.version]
    for name, version in result.providers.items():
        words += ["--provider", f"{name}={version}"]
    if record.request.expect:
        words += ["--expect", record.request.expect]
    return " && ".join(shlex.join(command) for command in (record.fetch, words) if command)


def comment(record: Record, limit: int = MAX_BYTES, not_stored: str = "") -> str:
    """The fullest form that fits in `limit` bytes. `not_stored` is why there will be no reruns."""
    result = record.result
    files = _files(result.repro)
    values = {
        "record": record,
        "result": result,
        "headline": wording.headline(result),
        "explanation": wording.explanation(result),
        "files_of": _files,
        "steps_of": _steps,
        "command": _rerun_command(record),
        "not_stored": not_stored,
    }
    for room in _ROOMS:
        if sum(min(len(content), room.file) for _, _, content, _ in files[: room.entries]) > limit:
            continue
        text = markdown.render("comment", room=room, **values)
        if len(text.encode()) <= limit:
            break
    return text


def as_markdown(result: Result, source: str = "", expect: str | None = None) -> str:
    return comment(Record(result=result, source=source, request=Request(expect=expect)))
