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


def load(source: str, settings: Settings) -> Repro:
    path = Path(source)
    try:
        if path.is_dir() or (path.name == MANIFEST and path.is_file()):
            return read_folder(path if path.is_dir() else path.parent)
        thread = _thread(source, settings)
    except OSError as error:
        raise BadInput(f"cannot read {source}: {error.strerror}") from error

    from tfrepro.readers.rules.reader import Rules
    from tfrepro.reproduce.threads import with_attachments

    return Rules().draft(with_attachments(thread, settings))
