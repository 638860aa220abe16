"""The verdict as a GitHub comment."""

import base64
import shlex
from dataclasses import dataclass
from pathlib import PurePosixPath

from tfrepro.fetch.calls import is_config
from tfrepro.judge.provoking import best_conditions
from tfrepro.model.manifest.writing import write_correction
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result
from tfrepro.model.steps import Edit, Outside
from tfrepro.origin import install_command
from tfrepro.report import markdown, wording
from tfrepro.report.commands import Commands
from tfrepro.report.fixed import fixed
from tfrepro.report.record import Record
from tfrepro.templating import render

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


def _named(binaries: dict[str, str]) -> dict[str, str]:
    return {
        path: f"(a binary file of {len(base64.b64decode(content)):,} bytes)"
        for path, content in binaries.items()
    }


def files_of(repro: Repro) -> list[tuple[str, int, str, str]]:
    """Each file's path, the step that writes it (0 for none), its text and its language."""
    written = [(0, repro.files | _named(repro.binaries))]
    for number, step in enumerate(repro.steps, 1):
        if isinstance(step, Edit | Outside):
            written.append((number, step.files | _named(getattr(step, "binaries", {}))))
    return [
        (path, number, text, _LANGUAGES.get(PurePosixPath(path).suffix, "text"))
        for number, files in written
        for path, text in files.items()
    ]


def steps_of(repro: Repro) -> str:
    lines = []
    for number, step in enumerate(repro.steps, 1):
        variables = [f"{k}={shlex.quote(v)}" for k, v in getattr(step, "env", {}).items()]
        folder = getattr(step, "directory", ".")
        line = " ".join([f"{number}.", *variables, str(step)])
        ways = "; ".join(filter(None, [f"in {folder}" * (folder != "."), repro.manner(number)]))
        lines.append(f"{line}  ({ways})" if ways else line)
        if stdin := getattr(step, "stdin", None):
            lines += [f"   < {typed}" for typed in stdin.splitlines()]
    return "\n".join(lines)


def rerun_command(record: Record) -> str:
    """Under the conditions that show it most often."""
    result = record.result
    source = record.source or result.repro.source or "."
    words = ["tfrepro", "run", source]
    if record.report:
        words += ["--report", record.report]
    elif wording.draft_notes(result):
        words = ["tfrepro", "run", "DRAFT", "--report", source]
    if result.version:
        words += ["--tofu" if result.tool == "opentofu" else "--terraform", result.version]
    for name, version in result.providers.items():
        words += ["--provider", f"{name}={version}"]
    if result.module and result.repro.module:
        words += ["--module", f"{result.repro.module.address}=.@{result.module.commit[:12]}"]
    if record.request.expect:
        words += ["--expect", record.request.expect]
        words += ["--step", str(step)] if (step := result.repro.symptom.step) else []
    if conditions := best_conditions(result):
        words += ["--under", str(conditions)]
    return " && ".join(shlex.join(command) for command in (record.fetch, words) if command)


def _editable(repro: Repro) -> str:
    """A command that gives the steps and checks as they are. Empty if a mask would change it."""
    manifest = write_correction(repro)
    ticks = markdown.ticks(manifest, 3)
    text = render("github/editable.j2", manifest=manifest, symptom=repro.symptom, ticks=ticks)
    return text if manifest and markdown.inert(text, _ROOMS[0].file) == text else ""


def _lacks_code(repro: Repro) -> bool:
    """Whether a request is for the configuration, or for a part of it."""
    has_config = any(is_config(path) for path, _ in repro.every_file())
    return not has_config or any(note.asks for note in repro.notes)


def _version_command(result: Result) -> str:
    """What prints the versions that the report does not state."""
    stated, asked = result.reported, " ".join(result.repro.missing)
    if stated.version and "the version of the" not in asked:
        return ""
    return "tofu version" if stated.tool == "opentofu" else "terraform version"


def comment(
    record: Record, limit: int = MAX_BYTES, not_stored: bool = False, form: str = "comment"
) -> str:
    """The fullest form that fits in `limit` bytes. What is `not_stored` gets no reruns."""
    result = record.result
    files = files_of(result.repro)
    answered = frozenset(section.action for section in record.sections)
    values = {
        "record": record,
        "result": result,
        "headline": wording.headline(result),
        "main_points": wording.main_points(result),
        "crash_site": wording.crash_site(result),
        "fixed": None if record.elsewhere else fixed(record.history, record.fix),
        "for_the_reporter": wording.for_the_reporter(result),
        "for_a_maintainer": wording.for_a_maintainer(result, Commands(None, answered)),
        "install": install_command(),
        "lacks_code": _lacks_code(result.repro),
        "version_command": _version_command(result),
        "editable": _editable(result.repro) if record.source else "",
        "fine_print": wording.fine_print(result),
        "draft_notes": wording.draft_notes(result),
        "notes": wording.own_notes(result),
        "uncounted": wording.is_uncounted(result),
        "files_of": files_of,
        "steps_of": steps_of,
        "command": rerun_command(record),
        "not_stored": not_stored,
    }
    for room in _ROOMS:
        if sum(min(len(content), room.file) for _, _, content, _ in files[: room.entries]) > limit:
            continue
        text = markdown.render(form, room=room, **values)
        if len(text.encode()) <= limit:
            break
    return text


def record_of(result: Result, source: str, expect: str | None, report: str | None) -> Record:
    return Record(result=result, source=source, report=report or "", request=Request(expect=expect))


def as_markdown(
    result: Result, source: str = "", expect: str | None = None, report: str | None = None
) -> str:
    return comment(record_of(result, source, expect, report))
