"""Whole runs as plain text, and the folder that `run --logs` writes."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from tfrepro.errors import BadInput
from tfrepro.model.folder import check_writable
from tfrepro.model.observation import KeptDocument, Observation, StepRecord
from tfrepro.model.result import Outcome, Result
from tfrepro.model.steps import Edit, Step, Switch
from tfrepro.output.escapes import without_escapes
from tfrepro.output.text import printable, safe_json

INDEX = "outcomes.txt"
LOG = "run.log"

_OURS = re.compile(rf"{INDEX}|\d+-(?:hit|miss)(?:/(?:{LOG}|state\.json|plan\.json))?")


def _ending(record: StepRecord) -> str:
    if record.exit_status is not None:
        return f"exit status {record.exit_status}, {record.seconds:.2f} s"
    return f"stopped at the {record.limit} limit" if record.limit else "never started"


def _lines(observation: Observation, steps: Sequence[Step]) -> Iterator[str]:
    done = 0
    for record in observation.steps:
        for number, step in enumerate(steps[done : record.number - 1], done + 1):
            if isinstance(step, Edit | Switch):
                yield f"--- step {number}: {step}\n"
        done = record.number
        yield f"--- step {done}: {record.command}"
        if output := without_escapes(record.output).rstrip("\n"):
            yield output
        yield from (f"--- {a.of} query {a.jq}: {a.holds} ({a.shown})" for a in record.answers)
        yield f"--- {_ending(record)}\n"
    if observation.exchanges:
        yield "--- requests, and who answered each"
        yield from (exchange.transcript for exchange in observation.exchanges)
        yield ""
    yield from (f"--- the emulator lacks {gap}" for gap in observation.gaps)


def run_as_text(observation: Observation, steps: Sequence[Step] = ()) -> str:
    """Each command, its whole output and its end. Of `steps`, the edits are shown between them."""
    return printable("\n".join(_lines(observation, steps)) + "\n")


def _as_json(document: KeptDocument) -> str | None:
    with suppress(ValueError, RecursionError):
        return safe_json(json.loads(document.text)) + "\n"
    return None


def _files_of(outcome: Outcome, steps: Sequence[Step]) -> dict[str, str]:
    if not outcome.kept:
        return {}
    files: dict[str, str] = {}
    remarks = ""
    for document in outcome.kept.documents:
        name = f"{document.of}.json"
        if text := _as_json(document):
            files[name] = text
            remarks += f"{name} is from step {document.step}\n"
        else:
            remarks += f"no {name}: {document.lack or '`show -json` printed no JSON'}\n"
    return {LOG: run_as_text(outcome.kept.observation, steps) + printable(remarks), **files}


def folder_name(number: int, outcome: Outcome) -> str:
    return f"{number}-{'hit' if outcome.hit else 'miss'}"


def log_files(result: Result) -> dict[str, str]:
    """A folder for each outcome, in the result's order, and an index."""
    files: dict[str, str] = {}
    index = [f"{result.verdict}: {result.hits} hits in {result.runs} runs"]
    for number, outcome in enumerate(result.outcomes, 1):
        folder = folder_name(number, outcome)
        own = _files_of(outcome, result.repro.steps)
        files |= {f"{folder}/{name}": text for name, text in own.items()}
        name = folder if own else f"{folder} (not kept)"
        index.append(f"{name}: {outcome.count} of the runs, step {outcome.step}, {outcome.label}")
    return {INDEX: printable("\n".join(index)) + "\n", **files}


def _earlier_logs(folder: Path) -> list[Path]:
    """The deepest first."""
    found = []
    for path in folder.rglob("*"):
        if path.is_symlink() or not _OURS.fullmatch(path.relative_to(folder).as_posix()):
            raise BadInput(f"{folder} holds more than logs: name another folder")
        found.append(path)
    return sorted(found, reverse=True)


def check_replaceable(folder: Path) -> None:
    """Earlier logs give way, since mending a draft takes many runs. Nothing else does."""
    check_writable(folder)
    _earlier_logs(folder)


def write_logs(result: Result, folder: Path) -> None:
    try:
        for path in _earlier_logs(folder):
            (path.rmdir if path.is_dir() else path.unlink)()
        for name, text in log_files(result).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise BadInput(f"cannot write {folder}: {error.strerror}") from error
