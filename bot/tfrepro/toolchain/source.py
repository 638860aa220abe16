"""What every source of programs offers."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from tfrepro.errors import Failure, Unavailable

Arch = Literal["amd64", "arm64"]
# A download's name, its bytes so far, and its size where that is known.
Progress = Callable[[str, int, int | None], None]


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


class Source(Protocol):
    """Programs are named `terraform`, `opentofu` or `namespace/name`."""

    @property
    def origin(self) -> str:
        """A host, or `conda-forge`."""

    @property
    def is_maker(self) -> bool:
        """Whether its lists hold every release that there is."""

    def releases(self, name: str) -> list[Release]: ...

    def download(self, name: str, version: str, scratch: Path) -> Path:
        """Fetch and verify a release, and return its executable, somewhere under `scratch`."""


def command_name(name: str) -> str:
    """What a program's executable is called, without a version."""
    if "/" in name:
        return f"terraform-provider-{name.partition('/')[2]}"
    return "tofu" if name == "opentofu" else name


def find_executable(name: str, unpacked: Path) -> Path:
    """The program in an unpacked release, where it may lie beside licences and wrappers."""
    found = [
        path
        for path in unpacked.rglob(f"{command_name(name)}*")
        if path.is_file() and not path.is_symlink()
    ]
    if not found:
        raise NotServed(f"the release of {name} holds no {command_name(name)}")
    return max(found, key=lambda path: path.stat().st_size)
