"""What every source of programs offers."""

import datetime
import errno
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from tfrepro.errors import Failure, Unavailable

Arch = Literal["amd64", "arm64"]

_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


class Unreachable(Failure):
    """A source does not answer, so the next one is asked."""


class NotServed(Unavailable):
    """A server answers, and does not hand out this file."""


@dataclass(frozen=True)
class Release:
    version: str
    # The release was out by this day. It may have been out for long.
    date: datetime.date | None = None
    # Major plugin protocol versions, where the source tells.
    protocols: tuple[int, ...] = ()
    # False for a release that exists and has no build for the sandbox's platform.
    built: bool = True


class Download(NamedTuple):
    path: Path
    # What is weak about its signature, where that was accepted all the same.
    weak_signature: str | None = None


class Source(Protocol):
    """Names are `terraform`, `opentofu`, a provider's `namespace/name`, or a package's own."""

    def releases(self, name: str) -> list[Release]: ...

    def download(self, name: str, version: str, scratch: Path) -> Download:
        """Fetch and verify a release under `scratch`: its executable, or a package's folder."""


def raise_disk_error(output: str) -> None:
    """pip and py-rattler report a full disk as a failed download, with the error's number."""
    for number in map(int, re.findall(r"(?:\(os error|\[Errno) (\d+)", output)):
        if number in _DISK_ERRORS:
            raise OSError(number, os.strerror(number))


def command_name(name: str) -> str:
    """What a program's executable is called, without a version."""
    if "/" in name:
        return f"terraform-provider-{name.partition('/')[2]}"
    return "tofu" if name == "opentofu" else name
