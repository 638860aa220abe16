"""What a stand-in for a cloud or a server has to provide."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Protocol

from tfrepro.model.result import Program
from tfrepro.sandbox.backend import SCRATCH, Mounts
from tfrepro.sandbox.sandbox import Sandbox

# For the files that a reset leaves for the run, such as a certificate.
FOLDER = PurePosixPath(SCRATCH, "emulators")


class Emulator(Protocol):
    """One object serves every worker's sandbox at once, so it keeps no state about them.

    Trials whose emulators compare equal share their sandboxes.
    """

    @property
    def program(self) -> Program: ...

    @property
    def mounts(self) -> Mounts: ...

    @property
    def environment(self) -> Mapping[str, str]:
        """Variables for every step. `PATH` is added to the step's own."""

    @property
    def memory_mb(self) -> int:
        """What it needs in each sandbox."""

    @property
    def is_real(self) -> bool:
        """Whether it is the real server, so that a clean run is evidence."""

    def overrides(self, files: Mapping[str, str], cli: Program) -> dict[str, str]:
        """Files to add to those of a step, by path, so that its providers reach the emulator."""

    def start(self, sandbox: Sandbox) -> None:
        """Called once for each sandbox. Only what `Sandbox.serve` starts outlives a run."""

    def reset(self, sandbox: Sandbox) -> None:
        """Called before each run, with the scratch folder fresh: leave nothing of the last."""

    def gaps(self, sandbox: Sandbox) -> tuple[str, ...]:
        """Called after each run: the calls that it was asked for and does not have."""
