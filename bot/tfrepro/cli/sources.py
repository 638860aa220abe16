"""From whatever the user names as SOURCE to a repro."""

import sys
from pathlib import Path
from typing import BinaryIO

from tfrepro.errors import BadInput
from tfrepro.github.reference import parse_reference
from tfrepro.model.decoding import ENCODINGS, decoded
from tfrepro.model.files import MANIFEST
from tfrepro.model.folder import read_folder
from tfrepro.model.repro import Repro
from tfrepro.model.testimony import Testimony
from tfrepro.model.thread import Thread
from tfrepro.settings import Settings

_MAX_BYTES = 16 << 20


def _text(stream: BinaryIO, name: str) -> str:
    content = stream.read(_MAX_BYTES + 1)
    if len(content) > _MAX_BYTES:
        raise BadInput(f"{name} is larger than the limit of {_MAX_BYTES >> 20} MB")
    if (text := decoded(content)) is None:
        raise BadInput(f"{name} is not text in {ENCODINGS}: save it as UTF-8")
    return text


def _thread(source: str, settings: Settings) -> Thread:
    from tfrepro.readers.rules.threads import read_thread

    if source == "-":
        return read_thread(_text(sys.stdin.buffer, "standard input"))
    if reference := parse_reference(source):
        from tfrepro.github.issues import fetch_thread

        return fetch_thread(reference, settings)
    with Path(source).open("rb") as file:
        return read_thread(_text(file, source), Path(source).name)


def _folder(source: str) -> Path | None:
    path = Path(source)
    try:
        is_manifest = path.name == MANIFEST and path.is_file()
        return path if path.is_dir() else path.parent if is_manifest else None
    except OSError as error:
        raise BadInput(f"cannot read {source}: {error.strerror}") from error


def load_thread(source: str, settings: Settings) -> Thread:
    from tfrepro.reproduce.threads import with_attachments

    if _folder(source):
        raise BadInput(f"{source} is a folder, and a report is needed here")
    try:
        thread = _thread(source, settings)
    except OSError as error:
        raise BadInput(f"cannot read {source}: {error.strerror}") from error
    return with_attachments(thread, settings)


def load(source: str, settings: Settings) -> Repro:
    """For a command that runs no series. It is pointed at the repository's module, if at all."""
    from tfrepro.reproduce.module.serving import ModuleServer

    return ModuleServer(settings).adopted(*load_with_report(source, settings))


def load_with_report(
    source: str, settings: Settings, report: str | None = None
) -> tuple[Repro, Testimony | None]:
    """The repro, and what its reporter said. A folder is trusted, unless there is a `report`."""
    folder = _folder(source)
    if report is None and folder:
        return read_folder(folder), None
    if report is not None and not folder:
        raise BadInput(f"--report judges a repro folder, and {source} is none")

    from tfrepro.readers.rules.reader import Rules
    from tfrepro.reproduce.drafts import held_to
    from tfrepro.reproduce.testimony import testimony_of

    thread = load_thread(source if report is None else report, settings)
    testimony = testimony_of(thread)
    if folder:
        return held_to(read_folder(folder), testimony), testimony
    saved_in = None if source == "-" or parse_reference(source) else Path(source).parent
    return Rules().draft(thread), testimony.replace(thread=thread, folder=saved_in)
