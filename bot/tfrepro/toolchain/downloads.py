"""HTTP for the sources: retried, streamed to disk, and checked against a checksum."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import requests
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential
from urllib3.exceptions import ProtocolError

from tfrepro.errors import Failure
from tfrepro.progress import doing
from tfrepro.toolchain.source import NotServed, Unreachable
from tfrepro.toolchain.trust import UNTRUSTED, trust_the_system_store

ATTEMPTS = 3
CONNECT_SECONDS = 3
READ_SECONDS = 60
CHUNK_BYTES = 1 << 18
MAX_DOCUMENT_BYTES = 30_000_000
MAX_ARCHIVE_BYTES = 2_000_000_000
# Not 403, which is also what a rate limit, a lapsed link or a proxy answers.
_ABSENT = (404, 410)

T = TypeVar("T")


class _Passing(Failure):
    """Another attempt may go better."""


def read(url: str) -> tuple[bytes, str]:
    """A small document, and the address that it came from after redirects."""

    def attempt() -> tuple[bytes, str]:
        with _get(url) as reply:
            return b"".join(_chunks(reply, MAX_DOCUMENT_BYTES)), reply.url

    try:
        return _retried(attempt)
    except _Passing as error:
        raise Unreachable(f"{urlsplit(url).hostname} cannot be reached: {error}") from error


def save(url: str, target: Path, sha256: str, label: str) -> None:
    def attempt() -> None:
        checksum = hashlib.sha256()
        with doing(f"downloading {label}") as wait, _get(url) as reply, target.open("wb") as file:
            length = reply.headers.get("Content-Length", "")
            total = int(length) if length.isdecimal() else None
            for chunk in _chunks(reply, MAX_ARCHIVE_BYTES):
                file.write(chunk)
                checksum.update(chunk)
                wait.received(file.tell(), total)
        if checksum.hexdigest() != sha256.lower():
            raise _Passing(f"its checksum is {checksum.hexdigest()}, and should be {sha256}")

    try:
        _retried(attempt)
    except _Passing as error:
        host = urlsplit(url).hostname
        raise Failure(
            f"the download of {label} from {host} failed {ATTEMPTS} times: {error}"
        ) from error


def _retried(attempt: Callable[[], T]) -> T:
    return Retrying(
        retry=retry_if_exception_type(_Passing),
        stop=stop_after_attempt(ATTEMPTS),
        wait=wait_exponential(multiplier=0.2),
        reraise=True,
    )(attempt)


@contextmanager
def _get(url: str) -> Iterator[requests.Response]:
    host = urlsplit(url).hostname
    trust_the_system_store()
    try:
        reply = requests.get(url, stream=True, timeout=(CONNECT_SECONDS, READ_SECONDS))
    except requests.exceptions.SSLError as error:
        raise Unreachable(f"{host} cannot be reached: {UNTRUSTED}") from error
    except requests.RequestException as error:
        if any(isinstance(cause, ProtocolError) for cause in error.args):
            raise _Passing("the connection was dropped") from error
        raise Unreachable(f"{host} cannot be reached") from error
    with reply:
        if reply.status_code in _ABSENT:
            raise NotServed(f"{host} answers {reply.status_code} for {urlsplit(url).path}")
        if not reply.ok:
            raise _Passing(f"it answers {reply.status_code}")
        yield reply


def _chunks(reply: requests.Response, limit: int) -> Iterator[bytes]:
    size = 0
    try:
        for chunk in reply.iter_content(CHUNK_BYTES):
            size += len(chunk)
            if size > limit:
                raise Failure(f"{reply.url} is larger than the limit of {limit:,} bytes")
            yield chunk
    except requests.RequestException as error:
        raise _Passing("it was cut off") from error
