"""The server that holds the recordings, and the launcher that leads Terraform to it."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self

from tfrepro.emulators.aws import PYTHON
from tfrepro.sandbox.backend import SCRATCH, Mounts
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.templating import render
from tfrepro.toolchain.toolchain import Toolchain

# Names the resource types to keep. Where it is not set, the launcher only starts the provider.
TYPES_VARIABLE = "TFREPRO_REPLAYED_TYPES"

_REQUIREMENTS = ("h2==4.4.1", "hpack==4.2.0", "hyperframe==6.2.1")
_PORT = 4578


def launcher(program: PurePosixPath) -> str:
    return render(
        "replay/launcher.sh.j2", program=str(program), port=_PORT, types_variable=TYPES_VARIABLE
    )


@dataclass(frozen=True)
class ReplayServer:
    python: Path
    packages: Path

    @classmethod
    def fetch(cls, toolchain: Toolchain) -> Self:
        return cls(
            toolchain.environment([f"python={PYTHON}"]), toolchain.wheels(_REQUIREMENTS, PYTHON)
        )

    @property
    def mounts(self) -> Mounts:
        return {"/opt/python": self.python, "/opt/h2": self.packages}

    def start(self, sandbox: Sandbox) -> None:
        sandbox.serve(
            render(
                "replay/serve.sh.j2",
                port=_PORT,
                types_variable=TYPES_VARIABLE,
                sockets=f"{SCRATCH}/tmp",
            )
        )
