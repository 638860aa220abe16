"""A repro on disk: `repro.toml`, and the files beside it."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from tfrepro.errors import BadInput
from tfrepro.model.files import (
    HISTORY,
    MANIFEST,
    MAX_FILES,
    MAX_TOTAL_CHARACTERS,
    SAVED_REPORT,
    SCRATCH_PREFIX,
    is_safe_path,
)
from tfrepro.model.manifest.reading import CONFIG_SUFFIXES, FORMAT, is_leftover, read_repro
from tfrepro.model.manifest.writing import write_repro
from tfrepro.model.repro import Repro
from tfrepro.model.saved_report import SavedReport

RUN_SCRIPT = "run.sh"
# Beside the files that a run starts with are those of its edits and variants, and the notes.
_MAX_FILES = 2 * MAX_FILES + 1
_MAX_BYTES = 3 * MAX_TOTAL_CHARACTERS


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(n for n in folders if is_safe_path(n) and not is_leftover(n))
        links = [name for name in folders if Path(parent, name).is_symlink()]
        yield from (Path(parent, name) for name in sorted(names + links))


def _read_files(folder: Path) -> dict[str, bytes | None]:
    """Each file's content, and None for what is no plain file."""
    files: dict[str, bytes | None] = {}
    size = 0
    for path in _walk(folder):
        name = path.relative_to(folder).as_posix()
        if name in (MANIFEST, HISTORY, SAVED_REPORT) or is_leftover(name):
            continue
        # A link could bring any file of the host into the sandbox, and from there into a comment.
        is_plain = not path.is_symlink() and path.is_file() and is_safe_path(name)
        size += path.stat().st_size if is_plain else 0
        if len(files) >= _MAX_FILES or size > _MAX_BYTES:
            raise BadInput(
                f"{folder} is past the limit of {MAX_FILES} files or {MAX_TOTAL_CHARACTERS:,} bytes"
            )
        files[name] = path.read_bytes() if is_plain else None
    return files


def _read_manifest(path: Path) -> str:
    if path.is_symlink() or not path.is_file() or path.stat().st_size > MAX_TOTAL_CHARACTERS:
        raise BadInput(f"{path} must be a plain file of at most {MAX_TOTAL_CHARACTERS:,} bytes")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text, which TOML has to be") from error


def read_folder(folder: Path) -> Repro:
    """Read a repro folder, or a plain folder of configuration."""
    path = folder / MANIFEST
    try:
        files = _read_files(folder)
        if path.exists():
            return read_repro(_read_manifest(path), files, str(path))
    except OSError as error:
        raise BadInput(f"cannot read {error.filename}: {error.strerror}") from error
    plain = (name for name, content in files.items() if content is not None)
    if not any(name.endswith(CONFIG_SUFFIXES) or name == RUN_SCRIPT for name in plain):
        raise BadInput(f"{folder} holds neither {MANIFEST} nor a .tf file, and no {RUN_SCRIPT}")
    return read_repro(f"format = {FORMAT}", files, str(folder)).replace(title=folder.resolve().name)


def read_saved_report(folder: Path) -> SavedReport | None:
    """None if a maintainer vouches for the folder, by having written it or deleted this file."""
    path = folder / SAVED_REPORT
    try:
        if path.is_symlink() or path.stat().st_size > _MAX_BYTES:
            raise BadInput(f"{path} must be a plain file of at most {_MAX_BYTES:,} bytes")
        return SavedReport.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    except ValidationError as error:
        raise BadInput.invalid(str(path), error) from error


def check_writable(folder: Path) -> None:
    """Asked before the runs, so that they are not made in vain."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    except OSError as error:
        raise BadInput(f"cannot write {folder}: {error.strerror}") from error
    if not nearest.is_dir():
        raise BadInput(f"cannot write {folder}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise BadInput(f"cannot write {folder}: you may not write in {nearest}")


def check_vacant(folder: Path) -> None:
    """A folder that holds anything is never overwritten."""
    check_writable(folder)
    try:
        if folder.exists() and not all(e.name.startswith(SCRATCH_PREFIX) for e in folder.iterdir()):
            raise BadInput(f"{folder} is not empty: remove it, or name another folder")
    except OSError as error:
        raise BadInput(f"cannot write {folder}: {error.strerror}") from error


def write_folder(repro: Repro, folder: Path, report: SavedReport | None = None) -> None:
    """Write a new folder, whole or not at all. With no `report`, it will be trusted."""
    check_vacant(folder)
    # Each run checks the evidence again, so deleting the report is all that it takes to vouch.
    manifest, files = write_repro(repro.without_notes_about("evidence") if report else repro)
    if report:
        files[SAVED_REPORT] = report.model_dump_json(indent=2) + "\n"
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=folder.parent) as scratch:
            draft = Path(scratch, "repro")
            for name, content in {**files, MANIFEST: manifest}.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                data = content if isinstance(content, bytes) else content.encode(errors="replace")
                (draft / name).write_bytes(data)
            if folder.exists():
                for entry in draft.iterdir():
                    shutil.move(entry, folder)
            else:
                draft.rename(folder)
    except OSError as error:
        raise BadInput(f"cannot write {folder}: {error.strerror}") from error


def repro_folder(source: str) -> Path | None:
    """The folder that a source names, by itself or by its manifest."""
    path = Path(source)
    try:
        is_manifest = path.name == MANIFEST and path.is_file()
        return path if path.is_dir() else path.parent if is_manifest else None
    except OSError as error:
        raise BadInput(f"cannot read {source}: {error.strerror}") from error
