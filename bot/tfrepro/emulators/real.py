"""What the real servers have in common: PostgreSQL, Consul and Vault."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from tfrepro.emulators.declaration import Emulator
from tfrepro.emulators.server import FOLDER
from tfrepro.model.repro import Repro
from tfrepro.model.result import Program
from tfrepro.model.versions import is_version, numbers
from tfrepro.sandbox.backend import Mounts
from tfrepro.sandbox.sandbox import Sandbox


def stated_version(repro: Repro, service: str) -> str | None:
    stated = repro.versions.services.get(service, "")
    return stated if is_version(stated) else None


def named(program: Program, name: str, stated: str | None, series: int) -> Program:
    """It stands in for the stated version unless their first `series` numbers agree."""
    wanted = numbers(stated)[:series] if stated else ()
    differs = wanted != numbers(program.version)[: len(wanted)]
    return program.replace(name=name, stands_in_for=stated if differs else None)


def is_faithful(repro: Repro) -> bool:
    """False where the bug may lie in the login, rights or contents, which are ours."""
    return "server-setup" not in repro.involves


@dataclass(frozen=True, kw_only=True)
class RealServer(Emulator):
    """Each starts within a second or so, so each run gets a new one."""

    # A folder with a `bin`, which shell steps get too.
    package: Path
    port: int

    service: ClassVar[str]

    @property
    def mounts(self) -> Mounts:
        return {f"/opt/{self.service}": self.package}

    @property
    def path(self) -> str:
        return f"/opt/{self.service}/bin"

    def script(self, name: str, *arguments: object) -> str:
        return self.programs.script(f"{name}.sh", FOLDER / self.service, self.port, *arguments)

    def gaps(self, sandbox: Sandbox) -> tuple[str, ...]:
        """What a client says of a server that went away could be anything."""
        listens = sandbox.execute(f": <>/dev/tcp/127.0.0.1/{self.port}", 30).exit_status == 0
        return () if listens else (f"{self.program.name} stopped during the run",)
