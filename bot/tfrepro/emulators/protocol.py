"""What a stand-in for a cloud or a server has to provide."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from tfrepro.model.result import Program
from tfrepro.sandbox.backend import Mounts
from tfrepro.sandbox.sandbox import Sandbox


@dataclass(frozen=True)
class Setting:
    """The files and programs of one step, for which overrides are wanted."""

    files: Mapping[str, str]
    # The root module's folder.
    directory: str
    cli: Program
    providers: Mapping[str, Program]
    # Runs a script of ours in an empty folder of a fresh sandbox that has this step's
    # `terraform` and providers, and returns its output. No file of the report is there.
    probe: Callable[[str], str]


class Emulator(Protocol):
    """One object serves every worker's sandbox at once, so it keeps no state about them."""

    @property
    def program(self) -> Program: ...

    @property
    def mounts(self) -> Mounts: ...

    @property
    def environment(self) -> Mapping[str, str]:
        """Variables for every step."""

    @property
    def memory_mb(self) -> int:
        """What it needs in each sandbox."""

    @property
    def is_real(self) -> bool:
        """Whether it is the real server, so that a clean run is evidence."""

    def overrides(self, setting: Setting) -> dict[str, str]:
        """Files to add, by path, that point the providers at the emulator."""

    def start(self, sandbox: Sandbox) -> None:
        """Called once for each sandbox. Only what `Sandbox.serve` starts outlives a run."""

    def reset(self, sandbox: Sandbox) -> None:
        """Called before each run, with the scratch folder fresh: leave nothing of the last."""

    def gaps(self, sandbox: Sandbox) -> tuple[str, ...]:
        """Called after each run: the calls that it was asked for and does not have."""
