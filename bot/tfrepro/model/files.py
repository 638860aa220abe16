"""File names and contents that are safe to write, and the limits on them."""

import base64
import posixpath
import re
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import AfterValidator

MAX_FILES = 500
MAX_TOTAL_CHARACTERS = 8_000_000
MAX_PATH_DEPTH = 12
MAX_NAME_BYTES = 200

MANIFEST = "repro.toml"
HISTORY = "history.json"
SAVED_REPORT = "tfrepro-report.json"
LOCK_FILE = ".terraform.lock.hcl"
# What a killed tfrepro may leave behind starts so.
SCRATCH_PREFIX = ".tfrepro-"
# A stranger's plugins would be run by whoever tries the folder with plain Terraform.
_RESERVED_FOLDERS = {".git", ".terraform", "terraform.d", ".venv"}


def folder_of(path: str) -> str:
    return posixpath.dirname(path) or "."


def is_safe_path(path: str) -> bool:
    """Whether a name stays inside a repro folder, and off the files that the folder reserves."""
    parts = path.lower().split("/")
    return (
        path.isprintable()
        and not any(character in path for character in "\\:")
        and len(parts) <= MAX_PATH_DEPTH
        and all(part not in ("", ".", "..") for part in parts)
        and all(len(part.encode()) <= MAX_NAME_BYTES for part in parts)
        and _RESERVED_FOLDERS.isdisjoint(parts)
        and parts[0] not in (MANIFEST, HISTORY, SAVED_REPORT)
    )


def _file_path(path: str) -> str:
    if not is_safe_path(path):
        raise ValueError(f"{path[:80]!r} is not a plain relative path inside the repro folder")
    return path


def _text(text: str) -> str:
    if "\0" in text:
        raise ValueError("text cannot hold a NUL character")
    if re.search("[\ud800-\udfff]", text):
        raise ValueError("text cannot hold half a surrogate pair, which UTF-8 has no bytes for")
    return text


def _base64(text: str) -> str:
    base64.b64decode(text, validate=True)
    return text


def check_layout(*sets: Collection[str]) -> None:
    """The paths of these sets can all be files of one folder."""
    paths = [path for paths in sets for path in paths]
    if len(set(paths)) < len(paths):
        twice = min(path for path in paths if paths.count(path) > 1)
        raise ValueError(f"{twice!r} is both a text file and a binary one")
    folders = {str(parent) for path in paths for parent in PurePosixPath(path).parents}
    if both := folders.intersection(paths):
        raise ValueError(f"{min(both)!r} is both a file and a folder")


def _within_limits(files: dict[str, str]) -> dict[str, str]:
    if len(files) > MAX_FILES:
        raise ValueError(f"{len(files)} files are past the limit of {MAX_FILES}")
    if sum(map(len, files.values())) > MAX_TOTAL_CHARACTERS:
        raise ValueError(f"the files are past the limit of {MAX_TOTAL_CHARACTERS:,} characters")
    check_layout(files)
    return files


Text = Annotated[str, AfterValidator(_text)]
FilePath = Annotated[str, AfterValidator(_file_path)]
Directory = Annotated[str, AfterValidator(lambda path: path if path == "." else _file_path(path))]
Files = Annotated[dict[FilePath, Text], AfterValidator(_within_limits)]
Base64 = Annotated[str, AfterValidator(_base64)]
Binaries = Annotated[dict[FilePath, Base64], AfterValidator(_within_limits)]
