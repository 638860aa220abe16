"""What a cache entry held when it was made, so that later damage is noticed without hashing."""

import os
import stat
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

RECEIPT = ".tfrepro-receipt.json"
# Manuals, headers and terminal descriptions: thousands of files that no run depends on.
_UNUSED = {"man", "doc", "include", "terminfo", "locale"}

_ELF_MAGIC = b"\x7fELF\x02\x01"
# Where the program headers and section headers start, and the size and count of each.
_ELF_HEADER = struct.Struct("<32xQQ6xHHHH2x")
# Where a segment starts in the file, and its size there.
_ELF_SEGMENT = struct.Struct("<8xQ16xQ16x")


class _Stamp(NamedTuple):
    size: int
    modified_ns: int
    crc32: int


class _Receipt(BaseModel):
    weak_signature: str | None = None
    files: dict[str, _Stamp]


def contents(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    for parent, _, names in os.walk(folder):
        for path in (Path(parent), *(Path(parent, name) for name in names)):
            yield path, path.lstat()


def write_receipt(folder: Path, weak_signature: str | None) -> None:
    files = {
        str(path.relative_to(folder)): _Stamp(status.st_size, status.st_mtime_ns, _crc32(path))
        for path, status in contents(folder)
        if stat.S_ISREG(status.st_mode) and _UNUSED.isdisjoint(path.relative_to(folder).parts[:4])
    }
    receipt = _Receipt(weak_signature=weak_signature, files=files)
    (folder / RECEIPT).write_text(receipt.model_dump_json(), encoding="utf-8")


def weak_signature(folder: Path) -> str | None:
    receipt = _read(folder)
    return receipt.weak_signature if receipt else None


def is_whole(folder: Path, *, thorough: bool = False) -> bool:
    """Unless it is `thorough`, only a file whose time has changed is read."""
    try:
        if receipt := _read(folder):
            stamps = receipt.files.items()
            return all(_matches(f"{folder}/{name}", stamp, thorough) for name, stamp in stamps)
        # An entry without a receipt has only its executables' own headers to go by.
        found = [*folder.iterdir(), *folder.glob("bin/*")]
        programs = (path for path in found if path.is_file() and os.access(path, os.X_OK))
        return bool(found) and not any(map(_is_cut_short, programs))
    except (OSError, ValidationError):
        return False


def _read(folder: Path) -> _Receipt | None:
    try:
        return _Receipt.model_validate_json((folder / RECEIPT).read_bytes())
    except FileNotFoundError:
        return None


def _matches(path: str, stamp: _Stamp, thorough: bool) -> bool:
    status = os.lstat(path)
    if status.st_size != stamp.size:
        return False
    if status.st_mtime_ns == stamp.modified_ns and not thorough:
        return True
    if _crc32(Path(path)) != stamp.crc32:
        return False
    # It was only copied or restored, and need not be read at the next start.
    with suppress(OSError):
        os.utime(path, ns=(status.st_atime_ns, stamp.modified_ns))
    return True


def _crc32(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return checksum


def _is_cut_short(path: Path) -> bool:
    size = path.stat().st_size
    with path.open("rb") as file:
        header = file.read(_ELF_HEADER.size)
        if not _ELF_MAGIC.startswith(header[: len(_ELF_MAGIC)]):
            return False
        try:
            segments, sections, width, count, section_width, section_count = _ELF_HEADER.unpack(
                header
            )
            file.seek(segments)
            ends = [sum(segment) for segment in _ELF_SEGMENT.iter_unpack(file.read(width * count))]
        except struct.error:
            return True
    return size < max(segments + width * count, sections + section_width * section_count, *ends)
