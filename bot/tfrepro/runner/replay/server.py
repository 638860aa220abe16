"""The server that holds the recordings, and the launcher that leads Terraform to it."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

from tfrepro.emulators.server import Programs, Server, python_with
from tfrepro.sandbox.backend import SCRATCH, Mounts
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.toolchain.toolchain import Toolchain

# Names the resource types to keep. Where it is not set, the launcher only starts the provider.
TYPES_VARIABLE = "TFREPRO_REPLAYED_TYPES"

_REQUIREMENTS = ("h2==4.4.1", "hpack==4.2.0", "hyperframe==6.2.1")
_PORT = 4578


def launcher(program: PurePosixPath) -> str:
    return f'#!/bin/bash\n{ReplayServer.programs.script("launcher.sh", _PORT, program)} "$@"\n'


@dataclass(frozen=True)
class ReplayServer(Server):
    providers: tuple[str, ...]
    python: Path
    packages: Path

    programs = Programs(__package__)

    @classmethod
    def fetch(cls, providers: tuple[str, ...], toolchain: Toolchain) -> Self:
        return cls(providers, *python_with(_REQUIREMENTS, toolchain))

    @property
    def mounts(self) -> Mounts:
        return {"/opt/python": self.python, "/opt/h2": self.packages}

    def start(self, sandbox: Sandbox) -> None:
        sandbox.serve(self.programs.script("serve.sh", _PORT, f"{SCRATCH}/tmp"))
