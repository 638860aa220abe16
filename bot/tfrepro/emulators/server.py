"""What runs beside Terraform in a sandbox, and how its programs get there."""

import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path, PurePosixPath
from typing import ClassVar

from tfrepro.model.observation import Account
from tfrepro.model.replies import Reply
from tfrepro.sandbox.backend import SCRATCH, Mounts
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.toolchain.together import side_by_side
from tfrepro.toolchain.toolchain import Toolchain

# For the files that a reset leaves for the run, such as a certificate.
FOLDER = PurePosixPath(SCRATCH, "emulators")
# Programs lie here under their packages' names, so that one in Python can import another.
PROGRAMS = PurePosixPath("/opt/programs")
# pip writes bytecode for the Python that runs it, and none can be written in the sandbox.
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def python_prefix(toolchain: Toolchain) -> Path:
    """To be mounted at `/opt/python`."""
    return toolchain.environment([f"python={PYTHON}"])


def python_with(requirements: Sequence[str], toolchain: Toolchain) -> tuple[Path, Path]:
    """The prefix, and a folder of packages for `PYTHONPATH`."""
    prefix, packages = side_by_side(
        [lambda: python_prefix(toolchain), lambda: toolchain.wheels(requirements, PYTHON)]
    )
    return prefix, packages


@dataclass(frozen=True)
class Programs:
    """The `programs` folder of a package. Its `bin/NAME.sh` become commands, called `NAME`."""

    package: str

    @property
    def inside(self) -> PurePosixPath:
        return PROGRAMS.joinpath(*self.package.split("."), "programs")

    def files(self) -> Iterator[tuple[PurePosixPath, bytes]]:
        """They are copied, since the sandbox's user or engine may not see the installed ones."""
        folder = resources.files(self.package) / "programs"
        for file in folder.iterdir():
            if file.name.endswith((".py", ".sh", ".jq")):
                yield self.inside / file.name, file.read_bytes()
        for file in (folder / "bin").iterdir() if (folder / "bin").is_dir() else ():
            yield self.inside / "bin" / file.name.removesuffix(".sh"), file.read_bytes()

    def script(self, name: str, *arguments: object) -> str:
        """A line that runs one in the calling shell, which saves starting another."""
        return shlex.join(map(str, ("source", self.inside / name, *arguments)))


class Server:
    """One object serves every worker's sandbox at once, so it keeps no state about them."""

    programs: ClassVar[Programs]

    @property
    def mounts(self) -> Mounts:
        return {}

    @property
    def environment(self) -> Mapping[str, str]:
        """Variables for every step. `PATH` is added to the step's own."""
        return {}

    def start(self, sandbox: Sandbox) -> None:
        """Called once for each sandbox. Only what `Sandbox.serve` starts outlives a run."""

    def reset(self, sandbox: Sandbox) -> None:
        """Called before each run, with the scratch folder fresh: leave nothing of the last."""

    def give(self, sandbox: Sandbox, replies: Sequence[Reply]) -> None:
        """Called after the reset, if the repro has replies."""

    def gaps(self, sandbox: Sandbox) -> tuple[str, ...]:
        """The calls that it was asked for and does not have."""
        return ()

    def account(self, sandbox: Sandbox) -> Account:
        """Called after each run."""
        return Account(gaps=self.gaps(sandbox))


def with_servers(environment: Mapping[str, str], servers: Iterable[Server]) -> dict[str, str]:
    """A step's variables, with those that lead it to the servers."""
    merged = dict(environment)
    for server in servers:
        path = ":".join(filter(None, (merged["PATH"], server.environment.get("PATH"))))
        merged |= {**server.environment, "PATH": path}
    return merged
