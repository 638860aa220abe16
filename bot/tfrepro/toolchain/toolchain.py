"""The one door to programs: choose a version, and find it in the cache or fetch it."""

import datetime
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tfrepro.errors import Unavailable
from tfrepro.model.result import Program
from tfrepro.model.versions import Tool, is_exact, is_prerelease, is_version
from tfrepro.settings import Settings
from tfrepro.toolchain import eras
from tfrepro.toolchain.cache import Cache, Key, digest
from tfrepro.toolchain.choice import Wish, choices
from tfrepro.toolchain.conda import CondaForge
from tfrepro.toolchain.listings import Listings
from tfrepro.toolchain.source import Arch, NotServed, Progress, command_name


@dataclass(frozen=True)
class Installed:
    program: Program
    path: Path


class Toolchain:
    def __init__(self, settings: Settings, arch: Arch, progress: Progress | None = None) -> None:
        self._arch = arch
        self._cache = Cache(settings)
        self._listings = Listings(self._cache, arch)
        self._conda = CondaForge(arch, self._cache.root / "repodata", progress)
        self._cache.clear_leftovers()

    def cli(
        self,
        tool: Tool,
        wanted: str | None,
        *,
        constraint: str = "",
        date: datetime.date | None = None,
    ) -> Installed:
        return self._program(Wish(tool, wanted, 2, constraint, date))

    def provider(
        self,
        name: str,
        wanted: str | None,
        *,
        cli: Program,
        constraint: str = "",
        date: datetime.date | None = None,
    ) -> Installed:
        if not is_version(cli.version):
            return self._program(Wish(name, wanted, 1, constraint, date, frozenset({5, 6})))
        date = date or eras.cli_date(cli.name, cli.version)
        return self._program(
            Wish(name, wanted, 1, constraint, date, frozenset(eras.cli_protocols(cli)))
        )

    def releases(self, name: str, tool: Tool) -> list[str]:
        listed = self._listings.get("conda-forge", name, partial(self._conda.releases, name))
        return [r.version for r in eras.placed(name, listed) if not is_prerelease(r.version)]

    def package(self, name: str, wanted: str | None) -> Installed:
        return self._install(Wish(name, wanted, 0), "package", partial(self._conda.unpack, name))

    def environment(self, specs: Sequence[str]) -> Path:
        key = Key("environment", "conda-forge", self._arch, specs[0], digest(*sorted(specs)))
        return self._cache.obtain(key, partial(self._conda.create_environment, specs))

    def _program(self, wish: Wish) -> Installed:
        def build(version: str, scratch: Path) -> Path:
            executable = self._conda.download(wish.name, version, scratch)
            executable.chmod(0o755)
            (scratch / "kept").mkdir()
            return executable.rename(scratch / "kept" / command_name(wish.name)).parent

        found = self._install(wish, "program", build)
        return Installed(found.program, found.path / command_name(wish.name))

    def _install(self, wish: Wish, kind, build: Callable[[str, Path], Path]) -> Installed:
        name = wish.name
        key = partial(Key, kind, "conda-forge", self._arch, name)
        if wish.wanted and is_exact(wish.wanted) and (path := self._cache.find(key(wish.wanted))):
            return Installed(Program(name=name, version=wish.wanted, origin="conda-forge"), path)
        listed = self._listings.get("conda-forge", name, partial(self._conda.releases, name))
        for version, stands_in_for in choices(wish, eras.placed(name, listed)):
            with suppress(NotServed):
                path = self._cache.obtain(key(version), partial(build, version))
                return Installed(
                    Program(
                        name=name,
                        version=version,
                        origin="conda-forge",
                        stands_in_for=stands_in_for,
                    ),
                    path,
                )
        raise Unavailable(f"{name} {wish.wanted or wish.constraint} is not on conda-forge")
