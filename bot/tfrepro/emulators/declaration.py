"""What a stand-in for a cloud or a server says of itself, and what it has to provide."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from tfrepro.emulators.proxy import Site
from tfrepro.emulators.server import Server
from tfrepro.model.observation import StepRecord
from tfrepro.model.repro import Repro
from tfrepro.model.result import Program
from tfrepro.output.text import one_line, plain
from tfrepro.sandbox.sandbox import Sandbox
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
    # The report names no version of this server, and another might behave otherwise.
    is_unstated: bool = False
    # It is started in case a provider calls it, and a result names it only if one did.
    may_go_unused: bool = False

    # What it needs in each sandbox.
    memory_mb: ClassVar[int]
    # Patterns of what clients print only because of how we set it up, with what it then lacks.
    own_errors: ClassVar[Mapping[str, str]] = {}

    @property
    def defaults(self) -> Mapping[str, str]:
        """Variables for every step that does not set them itself."""
        return {}

    @property
    def host_names(self) -> tuple[str, ...]:
        """Names that are to resolve to loopback, for clients that use no proxy."""
        return ()

    def resume(self, sandbox: Sandbox) -> None:
        """Called before a swept run's state is read: serve it again, as the run left it."""

    def lacked(self, records: Iterable[StepRecord]) -> tuple[str, ...]:
        """The gaps that failed steps tell of."""
        failed = [one_line(plain(r.output)) for r in records if r.failed and self.own_errors]
        signs = self.own_errors.items()
        return tuple(gap for sign, gap in signs if any(re.search(sign, text) for text in failed))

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
    # It knows too little of these providers to be sure that all their calls come to it.
    is_generic: bool = False
    # It gives the emulator as an exported script carries it, if that takes only Python.
    portable: Callable[[Repro], Emulator] | None = None
    # With none, there are only the placeholders.
    fetch: Callable[[Repro, Toolchain], Emulator] | None = None
