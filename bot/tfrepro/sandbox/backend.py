"""What Docker and bubblewrap each have to provide: an isolated process, and a pipe to it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Protocol

from tfrepro.errors import Failure

Arch = Literal["amd64", "arm64"]
# Docker gives the kernel's name for a processor, and Podman gives Go's.
ARCHES: dict[str, Arch] = {
    "x86_64": "amd64",
    "amd64": "amd64",
    "aarch64": "arm64",
    "arm64": "arm64",
}

# Paths in the sandbox, and the folders of the host that are seen there, read-only.
Mounts = Mapping[str, Path]

NOBODY = 65534
SCRATCH = "/scratch"


class NoEngine(Failure):
    """The machine has no container engine, as opposed to one that will not do."""


class Channel(Protocol):
    """The standard input and output of the driver, which is the sandbox's first process.

    If the driver does not start, what comes is the complaint of whatever was to start it.
    """

    def send(self, message: bytes) -> None: ...

    def receive(self, seconds: float) -> bytes:
        """Whatever comes within `seconds`, which may be nothing. Raises EOFError at the end."""

    def close(self) -> None:
        """End the sandbox and all in it. Any thread may call this, any number of times."""


class Backend(Protocol):
    name: str
    arch: Arch
    cores: int
    memory_mb: int

    def launch(self, mounts: Mounts) -> Channel: ...

    def clear(self, owner: str) -> None:
        """Remove what a tfrepro that has ended left behind."""
