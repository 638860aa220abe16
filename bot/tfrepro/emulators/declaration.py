"""What a stand-in for a cloud or a server says of itself, and what it has to provide."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from tfrepro.emulators.proxy import Site
from tfrepro.emulators.server import Server
from tfrepro.model.repro import Repro
from tfrepro.model.result import Program
from tfrepro.toolchain.toolchain import Toolchain


@dataclass(frozen=True, kw_only=True)
class Emulator(Server):
    """Trials whose emulators compare equal share their sandboxes."""

    # As results name it.
    program: Program
    # Whether it is the real server, so that a clean run is evidence.
    is_real: bool
    # Its place behind the TLS proxy, which then starts it, resets it and asks it for gaps.
    site: Site | None = None

    # What it needs in each sandbox.
    memory_mb: ClassVar[int]

    def overrides(self, files: Mapping[str, str], cli: Program) -> dict[str, str]:
        """Files to add to those of a step, by path, so that its providers reach the emulator."""
        return {}


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """All that is known of an emulator before anything is fetched."""

    # It is needed when one of these may make a call before the symptom's step is over.
    providers: tuple[str, ...] = ()
    # Variables that these providers insist on before they make any call, emulator or none.
    placeholders: Mapping[str, str] = field(default_factory=dict)
    # Whether their schemas are so large that replaying them pays.
    replays_schemas: bool = False
    # For a need that providers do not tell of, such as a backend's or a shell step's.
    is_also_needed: Callable[[Repro], bool] = lambda repro: False
    # With none, there are only the placeholders.
    fetch: Callable[[Repro, Toolchain], Emulator] | None = None
