"""The holds of one trial: where its programs can be held, and what a run is told of that."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tfrepro.errors import Unavailable
from tfrepro.judge.provoking import THREADS
from tfrepro.model.go_names import short_name
from tfrepro.model.go_source import Frame, frame_in
from tfrepro.model.observation import Holding
from tfrepro.model.result import Program
from tfrepro.runner.holds.go_binary import OUTSIDE_LOCKS, GoFunction, Unreadable
from tfrepro.runner.holds.kit import HoldKit
from tfrepro.runner.interpreter import call
from tfrepro.runner.local import ORIGIN
from tfrepro.runner.shared_mount import with_functions
from tfrepro.runner.stages import Stage
from tfrepro.sandbox.backend import SCRATCH
from tfrepro.sandbox.sandbox import Sandbox

_LOG = f"{SCRATCH}/holds.log"
_LOG_SECONDS = 30
_LOG_BYTES = 1 << 20


@dataclass(frozen=True)
class Hold:
    """Of one run. With no `line`, it only says what it lacks."""

    names: Sequence[str] = ()
    chosen: frozenset[str] = frozenset()
    frame: Frame | None = None
    line: str = ""
    lack: str = ""

    def around(self, script: str) -> str:
        return with_functions(f"{self.line}\n{script}") if self.line else script

    def account(self, sandbox: Sandbox) -> Holding:
        """The steps can write to the log too, and can then only name a function that was chosen."""
        if not self.line:
            return Holding(lack=self.lack)
        log = sandbox.execute(f'printf "%s\\n" "$(<{_LOG})"', _LOG_SECONDS, _LOG_BYTES).output
        lines = set(log.splitlines())
        if "refused" in lines:
            return Holding(lack="the kernel allows no tracing (ptrace) in the sandbox")
        entered = {name for number, name in enumerate(self.names) if f"entered {number}" in lines}
        return Holding(chosen=self.chosen, entered=self.chosen & entered, frame=self.frame)


class Holds:
    def __init__(self, kit: HoldKit, stages: Sequence[Stage]) -> None:
        self._mount = kit.mount
        self._folder = kit.mount.new_path("holds")
        self._numbers: dict[str, int] = {}
        self._first_sites: dict[str, tuple[Program, GoFunction]] = {}
        self._holder: tuple[object, ...] = ()
        # Why there can be none.
        self.lack = ""
        try:
            self._lay_out(kit, stages)
        except Unavailable as error:
            self.lack = str(error)
        self.names = tuple(self._numbers)
        # Those at which a provider turns to a file or a server.
        self.outside = [name for name in self.names if name in map(short_name, OUTSIDE_LOCKS)]

    def _lay_out(self, kit: HoldKit, stages: Sequence[Stage]) -> None:
        """All programs or none: a release that went without would seem to hit less often."""
        holder, lines = kit.holder, []
        programs = dict.fromkeys(one for stage in stages for one in (stage.cli, *stage.providers))
        for position, installed in enumerate(programs):
            try:
                sites = kit.sites(installed)
            except Unreadable as error:
                raise Unavailable(f"{installed.program.name} {error}") from error
            if not sites:
                raise Unavailable(f"no lock was found in {installed.program.name}")
            if any(installed == stage.cli for stage in stages):
                # It opens hundreds of files before any two threads could race, and logs to more.
                sites = tuple(site for site in sites if site.symbol not in OUTSIDE_LOCKS)
            # The holder knows a program by its inode, under whatever name it is started.
            words: list[object] = [link := self._folder / str(position)]
            self._mount.add_program(link, installed.path)
            for site in sites:
                name = short_name(site.symbol)
                self._first_sites.setdefault(name, (installed.program, site))
                words += [self._numbers.setdefault(name, len(self._numbers)), site.distance]
            lines.append(" ".join(map(str, words)))
        self._mount.add_file(self._folder / "sites", "\n".join(lines).encode())
        self._holder = (*holder, self._folder / "sites", _LOG)

    def at(self, chosen: Collection[str], seconds: float, eager: int) -> Hold:
        """One hold lasts up to `seconds`. A function has `eager` of them, and then ever fewer."""
        mask = sum(1 << self._numbers[name] for name in chosen)
        line = call("holding", THREADS, *self._holder, f"{mask:x}", seconds, eager)
        frame = self._frame(*chosen) if len(chosen) == 1 else None
        return Hold(self.names, frozenset(chosen), frame, line)

    def _frame(self, name: str) -> Frame | None:
        program, site = self._first_sites[name]
        version = "" if program.origin == ORIGIN else program.version
        return frame_in(program.name, version, site.symbol, site.path, site.line)

    def close(self) -> None:
        self._mount.discard_folder(self._folder)
