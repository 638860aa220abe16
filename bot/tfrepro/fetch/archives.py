"""The text files in a stranger's download. Nothing is written to disk."""

import gzip
import io
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from typing import IO

from tfrepro.fetch.hosts import NotFetched
from tfrepro.model.decoding import NotText, exact_text, readable_text
from tfrepro.model.files import is_safe_path

MAX_MEMBERS = 20_000
MAX_UNPACKED_BYTES = 100 * 2**20
MAX_TEXT_BYTES = 20 * 2**20
MAX_FILE_BYTES = 2 * 2**20
# tarfile reads a header whole, however long that claims to be.
MAX_READ_BYTES = 4 * 2**20

_CLUTTER = re.compile(r"(?:^|/)(?:__MACOSX/|\._|\.terraform\.(?:lock\.hcl|tfstate\.lock\.info)$)")
# GitHub refuses these as attachments, so people add `.txt`.
_DISGUISED = re.compile(r"(\.(?:tf|tofu|tfvars|tfstate|hcl|json|sh|ya?ml|tpl|tftpl))\.txt$", re.I)
_NEEDED = (".tf", ".tofu", ".tf.json", ".tfvars", ".tfstate")
# What a cut through UTF-8 leaves.
_REST_OF_A_CHARACTER = bytes(range(0x80, 0xC0))
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
)

_TOO_LARGE = f"it unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB"

_Member = tuple[str, IO[bytes] | gzip.GzipFile]


class _Inflated(gzip.GzipFile):
    """A gzip stream that stops a small download from growing without bound."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= MAX_READ_BYTES or self.tell() > MAX_UNPACKED_BYTES:
            raise NotFetched(_TOO_LARGE)
        return super().read(size)

    def seek(self, offset: int, whence: int = 0) -> int:
        if offset > MAX_UNPACKED_BYTES:
            raise NotFetched(_TOO_LARGE)
        return super().seek(offset, whence)


def unpack(name: str, data: bytes) -> dict[str, str]:
    """A zip, a tarball, a gzipped file or a plain one, by its name.

    Links, binaries, unsafe names and Terraform's own droppings are left out, and so is a folder
    that wraps all the rest.
    """
    try:
        if name.lower().endswith(".zip"):
            return _unwrapped(_texts(_zip_members(data)))
        if name.lower().endswith((".tar.gz", ".tgz")):
            return _unwrapped(_texts(_tar_members(data)))
        if name.lower().endswith(".gz"):
            return _texts([(name[:-3], gzip.GzipFile(fileobj=io.BytesIO(data)))])
    except _DAMAGE as error:
        raise NotFetched("the archive is damaged or encrypted") from error
    return _texts([(name, io.BytesIO(data))])


def _texts(members: Iterable[_Member]) -> dict[str, str]:
    found, unpacked, kept = {}, 0, 0
    for name, stream in members:
        path = _DISGUISED.sub(r"\1", name.replace("\\", "/").removeprefix("./"))
        if not is_safe_path(path) or _CLUTTER.search(path):
            continue
        data, size = _tail(stream, MAX_UNPACKED_BYTES - unpacked)
        unpacked += size
        if size > MAX_FILE_BYTES and path.endswith(_NEEDED):
            raise NotFetched(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB")
        if size > MAX_FILE_BYTES:
            # A log tells most at its end. Any other file is whole or not there.
            if not _is_log(path):
                continue
            data = data.lstrip(_REST_OF_A_CHARACTER)
        try:
            found[path] = readable_text(path, data) if _is_read(path) else exact_text(path, data)
            kept += len(data)
        except NotText as error:
            if path.endswith(_NEEDED):
                raise NotFetched(str(error)) from error
        if kept > MAX_TEXT_BYTES:
            raise NotFetched(f"it holds more than {MAX_TEXT_BYTES >> 20} MB of text")
    return found


def _is_read(path: str) -> bool:
    """Whether the file is there for people to read, and not for a run."""
    return _is_log(path) or path.lower().endswith(".md")


def _is_log(path: str) -> bool:
    suffix = path.rpartition("/")[2].partition(".")[2].lower()
    return not suffix or suffix.endswith(("log", "txt", "out"))


def _tail(stream: IO[bytes] | gzip.GzipFile, allowance: int) -> tuple[bytes, int]:
    """The end of a stream, and the size of all of it."""
    data, size = b"", 0
    while chunk := stream.read(MAX_FILE_BYTES):
        data, size = (data + chunk)[-MAX_FILE_BYTES:], size + len(chunk)
        if size > allowance:
            raise NotFetched(_TOO_LARGE)
    return data, size


def _check_count(count: int) -> None:
    if count > MAX_MEMBERS:
        raise NotFetched(f"it holds more than {MAX_MEMBERS:,} files")


def _zip_members(data: bytes) -> Iterator[_Member]:
    # Counted before zipfile builds an object for each.
    _check_count(data.count(b"PK\x01\x02"))
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.infolist():
            # zipfile inflates the rarer methods without a limit.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise NotFetched("the zip is compressed by another method than deflate")
            if not member.is_dir() and not stat.S_ISLNK(member.external_attr >> 16):
                with archive.open(member) as stream:
                    yield member.filename, stream


def _tar_members(data: bytes) -> Iterator[_Member]:
    with tarfile.TarFile(fileobj=_Inflated(fileobj=io.BytesIO(data))) as archive:
        for count, member in enumerate(archive, 1):
            _check_count(count)
            if member.isreg() and (stream := archive.extractfile(member)):
                yield member.name, stream


def _unwrapped(files: dict[str, str]) -> dict[str, str]:
    tops = {path.partition("/")[:2] for path in files}
    if len(tops) != 1 or not min(tops)[1]:
        return files
    inner = {path.partition("/")[2]: text for path, text in files.items()}
    return {path: text for path, text in inner.items() if is_safe_path(path)}
