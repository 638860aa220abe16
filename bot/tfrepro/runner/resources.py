"""What the trials of one tfrepro share: the sandboxes, the programs and their folder."""

from collections.abc import Callable, Collection
from functools import cache, cached_property, partial
from pathlib import Path, PurePosixPath

from tfrepro.emulators.choice import emulators_for, replayed_providers, shared_servers
from tfrepro.emulators.server import Server
from tfrepro.errors import Failure, Unavailable
from tfrepro.hcl.requirements import CLI
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.progress import doing
from tfrepro.runner.holds.kit import HoldKit
from tfrepro.runner.local import local_cli, local_provider
from tfrepro.runner.mirror import Mirror
from tfrepro.runner.pool import SandboxPool
from tfrepro.runner.replay.server import ReplayServer
from tfrepro.runner.shared_mount import SharedMount
from tfrepro.runner.stages import Stage
from tfrepro.runner.watcher import Watcher
from tfrepro.sandbox.backend import Backend
from tfrepro.sandbox.choice import choose_backend
from tfrepro.settings import Settings
from tfrepro.toolchain.cache import Cache
from tfrepro.toolchain.toolchain import Installed, Toolchain

_CLI_MEMORY_MB = 300
_MEMORY_SHARE = 0.75
_STRACE = "7.2"

Fetch = Callable[[Toolchain], Server]


class RunnerResources:
    def __init__(self, settings: Settings, watcher: Watcher) -> None:
        self.settings = settings
        self.watcher = watcher
        self.mount = SharedMount(settings.cache_dir)
        self._toolchain_for = cache(lambda arch: Toolchain(settings, arch))
        self._pool: SandboxPool | None = None
        self._builds: dict[tuple[str, Path], Installed] = {}

    @cached_property
    def backend(self) -> Backend:
        with doing("preparing the sandbox"):
            backend = choose_backend(self.settings, self._toolchain_for, self.mount.owner)
            self.mount.clear_abandoned(backend.clear)
        return backend

    @cached_property
    def toolchain(self) -> Toolchain:
        """For CLIs and providers. What the sandboxes have mounted is held by another."""
        return Toolchain(self.settings, self.backend.arch)

    @cached_property
    def mirror(self) -> Mirror:
        return Mirror(self.mount, self.backend.arch)

    @cached_property
    def tracer(self) -> PurePosixPath | None:
        """Where the sandboxes find `strace`. None if it cannot be had."""
        try:
            package = self._toolchain_for(self.backend.arch).package("strace", _STRACE)
        except (Failure, Unavailable):
            return None
        inside = self.mount.new_path("tracer") / "strace"
        self.mount.add_program(inside, package.path / "bin/strace")
        return inside

    @cached_property
    def hold_kit(self) -> HoldKit:
        arch = self.backend.arch
        return HoldKit(self.mount, self._toolchain_for(arch), arch, Cache(self.settings).lists)

    def pool_for(self, repro: Repro, providers: Collection[str], *more: Fetch) -> SandboxPool:
        """The sandboxes of the last trial, unless this one needs other emulators, or `more`."""
        toolchain = self._toolchain_for(self.backend.arch)
        emulators = emulators_for(repro, providers, toolchain, self.settings.profiles)
        if self._pool and (more or list(self._pool.emulators) != emulators):
            self._pool.close()
            self._pool = None
        if not self._pool:
            replayed = replayed_providers(repro, providers) if self.settings.tuning else ()
            replay = ReplayServer.fetch(replayed, toolchain) if replayed else None
            shared = [*shared_servers(emulators, toolchain), *(fetch(toolchain) for fetch in more)]
            self._pool = SandboxPool(self.backend, self.mount, emulators, shared, replay)
        return self._pool

    def fetches_for(self, repro: Repro, providers: Collection[str]) -> list[Callable[[], object]]:
        """These put in the cache what the first pool will need, and start nothing."""
        if self._pool:
            return []
        toolchain = self._toolchain_for(self.backend.arch)
        emulators = emulators_for(repro, providers, toolchain, self.settings.profiles)
        fetches: list[Callable[[], object]] = [partial(shared_servers, emulators, toolchain)]
        if self.settings.tuning and (replayed := replayed_providers(repro, providers)):
            fetches.append(partial(ReplayServer.fetch, replayed, toolchain))
        return fetches

    def workers(self, stage: Stage, pool: SandboxPool) -> int:
        # Terraform may start a provider twice over, and each takes about half its file's size.
        providers = sum(provider.path.stat().st_size for provider in stage.providers) >> 20
        needed = _CLI_MEMORY_MB + providers + sum(e.memory_mb for e in pool.emulators)
        room = int(self.backend.memory_mb * _MEMORY_SHARE) // needed
        return self.settings.jobs or max(1, min(self.backend.cores, room))

    def local_builds(self, request: Request) -> dict[str, Installed]:
        paths = {CLI: request.binary} if request.binary else {}
        paths |= request.provider_binaries
        for name, path in paths.items():
            if (name, path) not in self._builds:
                self._builds[name, path] = (
                    local_cli(path, self.mount, self._pool or self.pool_for(Repro(), ()))
                    if name == CLI
                    else local_provider(name, path, self.mount)
                )
        return {name: self._builds[name, path] for name, path in paths.items()}

    def release_programs(self) -> None:
        if "toolchain" in vars(self):
            self.mirror.clear()
            self.toolchain.release()

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        self.release_programs()
        if "backend" in vars(self):
            self.mount.close(self.backend.clear)
            self._toolchain_for(self.backend.arch).release()
        else:
            self.mount.close()
