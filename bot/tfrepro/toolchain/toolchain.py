"""The one door to programs: choose a version, and find it in the cache or fetch it."""

import datetime
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from tfrepro.errors import BadInput, Failure, ProviderUnavailable, TfreproError, Unavailable
from tfrepro.model.result import Program
from tfrepro.model.versions import TOOLS, Tool, numbers
from tfrepro.settings import Settings
from tfrepro.toolchain.cache import Cache, Key, Kind, digest
from tfrepro.toolchain.cached_source import CachedSource, Origin
from tfrepro.toolchain.catalog import (
    LIST_SECONDS,
    RECENT_LIST_SECONDS,
    Installed,
    ReleaseCatalog,
    install,
)
from tfrepro.toolchain.choice import Wish, choices, neighbours
from tfrepro.toolchain.conda import CHANNEL, PREFIX, CondaPackages, CondaPrograms
from tfrepro.toolchain.eras import cli_date, cli_protocols, predates_namespaces
from tfrepro.toolchain.namespaces import LEGACY
from tfrepro.toolchain.sites import Sites
from tfrepro.toolchain.source import Arch, NotServed, Source
from tfrepro.toolchain.wheels import unpack_wheels

__all__ = ["Installed", "Toolchain"]


class Toolchain:
    """Programs for Linux on `arch`.

    Every method raises Unavailable for what cannot be had, and Failure for a broken download or
    a full disk. What it hands out is safe from eviction until `release`, or until it is dropped.
    """

    def __init__(self, settings: Settings, arch: Arch, sites: Sites | None = None) -> None:
        if not settings.sources:
            raise BadInput("settings: sources: name at least one of official and conda-forge")
        self._sources = tuple(dict.fromkeys(settings.sources))
        self._arch = arch
        self._sites = sites or Sites()
        self._cache = Cache(settings)
        self._cache.clear_leftovers()

        repodata = self._cache.lists / "repodata"
        self._conda = CondaPackages(arch, repodata, self._sites.conda_channel)
        self._conda_packages = Origin(CHANNEL, lambda: self._conda, is_maker=False)
        self._conda_programs = Origin(CHANNEL, lambda: CondaPrograms(self._conda), is_maker=False)
        self._release_sites = {
            tool: Origin(_host(self._sites.releases(tool)), partial(self._open_site, tool))
            for tool in TOOLS
        }
        self._registries = {
            tool: Origin(_host(self._sites.registry(tool)), partial(self._open_registry, tool))
            for tool in TOOLS
        }

    def cli(
        self,
        tool: Tool,
        wanted: str | None,
        *,
        constraint: str = "",
        date: datetime.date | None = None,
        since: datetime.date | None = None,
        any_minor: bool = False,
        preferred: str | None = None,
    ) -> Installed:
        wish = Wish(
            tool,
            wanted,
            2,
            constraint=constraint,
            date=date,
            since=since,
            any_minor=any_minor,
            preferred=preferred,
        )
        return install(wish, self._cached_sources(tool, tool))

    def provider(
        self,
        name: str,
        wanted: str | None,
        *,
        cli: Program,
        constraint: str = "",
        date: datetime.date | None = None,
        preferred: str | None = None,
    ) -> Installed:
        tool = _tool(cli.name)
        wish = Wish(
            name,
            wanted,
            series=1,
            constraint=constraint,
            date=date or cli_date(tool, cli.stands_in_for or cli.version),
            preferred=preferred,
            protocols=cli_protocols(cli),
        )
        try:
            return install(wish, self._cached_sources(name, tool))
        except Unavailable as error:
            # A name without a namespace reads as HashiCorp's, but to an old CLI it may be anyone's.
            if name.startswith("hashicorp/") and predates_namespaces(cli):
                with suppress(Unavailable):
                    found = install(
                        wish, self._cached_sources(name.replace("hashicorp", LEGACY, 1), tool)
                    )
                    return Installed(found.program.replace(name=name), found.path)
            raise ProviderUnavailable(str(error), name) from error

    def releases(self, name: str, tool: Tool, *, recent: bool = False) -> list[str]:
        """The stable releases of a CLI or provider that can be had, oldest first.

        With `recent`, the lists are as new as those from which `latest` is chosen.
        """
        max_age = RECENT_LIST_SECONDS if recent else LIST_SECONDS
        return ReleaseCatalog(name, self._cached_sources(name, tool), max_age).stable_versions()

    def other_neighbour(self, stand_in: Program, tool: Tool) -> str | None:
        """The nearest release of the series on the other side of the one that was asked for."""
        wanted, series = stand_in.stands_in_for, 1 if "/" in stand_in.name else 2
        if not wanted:
            return None
        releases = self.releases(stand_in.name, tool)
        alike = (v for v in releases if numbers(v)[:series] == numbers(wanted)[:series])
        return next((v for v in neighbours(wanted, alike) if v != stand_in.version), None)

    def registered_source(self, local: str, tool: Tool) -> str | None:
        """Whose provider a bare name is, if not HashiCorp's. Only Terraform's registry knows."""
        if tool != "terraform" or "official" not in self._sources:
            return None
        from tfrepro.toolchain.registry import Registry

        def ask(source: Source) -> str | None:
            return source.address(f"{LEGACY}/{local}") if isinstance(source, Registry) else None

        with suppress(Failure, NotServed):
            return self._registries[tool].ask(ask)
        return None

    def release_date(self, name: str, version: str, tool: Tool) -> datetime.date | None:
        """When a provider's release came out, or the nearest one that a source lists."""
        catalog = ReleaseCatalog(name, self._cached_sources(name, tool))
        dates = {release.version: release.date for release in catalog.releases}
        found = choices(Wish(name, version, series=1), catalog.releases)
        return dates[found[0].version] if found else None

    def package(self, name: str, wanted: str | None) -> Installed:
        """One conda-forge package, unpacked without its dependencies. Any version may stand in."""
        cached = self._cached_source(self._conda_packages, "package", name)
        return install(Wish(name, wanted, series=0), [cached])

    def environment(self, specs: Sequence[str], at: str = PREFIX) -> Path:
        """A conda-forge prefix. Programs that name their own files expect it to be mounted `at`."""
        version = digest(*sorted(specs), *[at] * (at != PREFIX))
        key = Key("environment", CHANNEL, self._arch, _title(specs), version)
        return self._cache.obtain(key, partial(self._conda.create_environment, specs, at=at))

    def wheels(self, requirements: Sequence[str], python: str) -> Path:
        """A folder for PYTHONPATH, with the requirements and all that they depend on."""
        version = digest(python, *sorted(requirements))
        key = Key("wheels", "PyPI", self._arch, _title(requirements), version)
        return self._cache.obtain(key, partial(unpack_wheels, requirements, python, self._arch))

    def check_sources(self) -> dict[str, str | None]:
        """Ask each source in use for a list. The value is what went wrong, or None."""
        problems: dict[str, str | None] = {}
        for tool in TOOLS:
            for name in (tool, "hashicorp/null"):
                for cached in self._cached_sources(name, tool):
                    if cached.origin.name not in problems:
                        problems[cached.origin.name] = _problem(cached)
        return problems

    def release(self) -> None:
        """Let the cache evict what was handed out so far. Call it when none of it is mounted."""
        self._cache.release()

    def _cached_sources(self, name: str, tool: Tool) -> list[CachedSource]:
        official = self._registries[tool] if "/" in name else self._release_sites[_tool(name)]
        origins = {"official": official, "conda-forge": self._conda_programs}
        return [self._cached_source(origins[source], "program", name) for source in self._sources]

    def _cached_source(self, origin: Origin, kind: Kind, name: str) -> CachedSource:
        return CachedSource(self._cache, origin, kind, self._arch, name)

    def _open_site(self, tool: Tool) -> Source:
        from tfrepro.toolchain.makers import HashiCorpReleases, OpenTofuReleases

        site = OpenTofuReleases if tool == "opentofu" else HashiCorpReleases
        return site(self._sites, self._arch)

    def _open_registry(self, tool: Tool) -> Source:
        from tfrepro.toolchain.registry import Registry

        return Registry(self._sites, tool, self._arch)


def _tool(name: str) -> Tool:
    return "opentofu" if name == "opentofu" else "terraform"


def _host(url: str) -> str:
    return urlsplit(url).netloc


def _title(specs: Sequence[str]) -> str:
    """What `tfrepro cache` calls a set of packages."""
    return re.split(r"[^\w.-]", min(specs))[0]


def _problem(cached: CachedSource) -> str | None:
    try:
        found = cached.ask_for_releases()
    except TfreproError as error:
        return str(error)
    return None if found else f"it lists no release of {cached.name}"
