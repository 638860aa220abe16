"""All that the sources have of one program, and the way from a wish to an installed release."""

from dataclasses import dataclass, replace
from pathlib import Path

from tfrepro.errors import Failure, TfreproError, Unavailable
from tfrepro.model.result import Program
from tfrepro.model.versions import LATEST, is_exact, is_prerelease
from tfrepro.toolchain.cached_source import CachedSource
from tfrepro.toolchain.choice import Choice, Wish, choices, neighbours
from tfrepro.toolchain.eras import placed
from tfrepro.toolchain.source import Download, NotServed, Release, Unreachable

LIST_SECONDS = 24 * 3600
# For `latest`, and for a version that the list lacks: it may have come out this morning.
RECENT_LIST_SECONDS = 1800


@dataclass(frozen=True)
class Installed:
    program: Program
    path: Path


class ReleaseCatalog:
    """`sources` are in order of preference."""

    def __init__(
        self, name: str, sources: list[CachedSource], max_age: float = LIST_SECONDS
    ) -> None:
        self._name = name
        self._sources = sources
        self._lists: dict[str, dict[str, Release]] = {}
        self._outages: dict[str, str] = {}
        self._download_was_blocked = False
        for source in sources:
            try:
                self._lists[source.origin.name] = {r.version: r for r in source.releases(max_age)}
            except Unreachable as error:
                self._outages[source.origin.name] = str(error)
        self.releases = placed(name, self._merged())
        if not self._lists and not self.releases:
            raise Failure(f"cannot look for {name}: {'; '.join(self._outages.values())}")

    def stable_versions(self) -> list[str]:
        return [r.version for r in self.releases if r.built and not is_prerelease(r.version)]

    def install(self, wish: Wish) -> Installed:
        for choice in choices(wish, self.releases):
            # Trouble that will pass is no reason to answer for another version.
            if choice.stands_in_for and self._download_was_blocked:
                break
            if installed := _cached(self._sources, choice) or self._download(choice):
                return installed
            if any(choice.version in source.cached_versions() for source in self._sources):
                raise Failure(
                    f"the cached copy of {self._name} {choice.version} is damaged, and cannot be "
                    f"fetched again: {'; '.join(self._outages.values()) or 'no source serves it'}. "
                    "`tfrepro doctor` removes it."
                )
        raise self._refusal(wish)

    def _merged(self) -> list[Release]:
        cached = [Release(v) for source in self._sources for v in source.cached_versions()]
        merged: dict[str, Release] = {}
        for release in [*(r for found in self._lists.values() for r in found.values()), *cached]:
            first = merged.setdefault(release.version, release)
            merged[release.version] = replace(
                first,
                date=min(filter(None, (first.date, release.date)), default=None),
                built=first.built or release.built,
            )
        return list(merged.values())

    def _download(self, choice: Choice) -> Installed | None:
        """A failed checksum or signature is not caught here, so no other source covers it up."""
        for source in self._sources:
            listed = self._lists.get(source.origin.name, {})
            if choice.version in listed and listed[choice.version].built:
                try:
                    return _installed(source, choice, source.obtain(choice.version))
                except NotServed:
                    self.releases = [
                        replace(r, built=False) if r.version == choice.version else r
                        for r in self.releases
                    ]
                except Unreachable as error:
                    self._outages[source.origin.name] = str(error)
                    self._download_was_blocked = True
        return None

    def _refusal(self, wish: Wish) -> TfreproError:
        asked = f"{self._name} {wish.wanted or wish.constraint}".strip()
        outages = "; ".join(self._outages.values())
        if self._download_was_blocked or not self._lists:
            return Failure(f"cannot download {asked}: {outages}")
        message = f"{asked} {self._why_not(wish)}"
        if near := self._neighbours(wish):
            message += f"; the nearest that can be had: {' and '.join(near)}"
        return Unavailable(f"{message} ({outages})" if outages else message)

    def _why_not(self, wish: Wish) -> str:
        asked = " or ".join(self._lists)
        everything = [replace(release, built=True) for release in self.releases]
        if choices(replace(wish, protocols=frozenset()), self.releases):
            return f"has no release on {asked} that speaks a plugin protocol of this CLI"
        if any(choice.stands_in_for is None for choice in choices(wish, everything)):
            return f"exists, but {asked} serves no build of it for linux_{self._sources[0].arch}"
        makers = [s.origin.name for s in self._sources if s.origin.is_maker]
        if makers and makers[0] in self._lists:
            return f"was never released, or was withdrawn: {makers[0]} does not list it"
        return f"is not on {asked}, which has only some releases"

    def _neighbours(self, wish: Wish) -> list[str]:
        usable = {release.version for release in self.releases if wish.can_talk_to(release)}
        versions = [version for version in self.stable_versions() if version in usable]
        if wish.wanted in (None, LATEST):
            return versions[-1:]
        return neighbours(wish.wanted, versions)


def install(wish: Wish, sources: list[CachedSource]) -> Installed:
    wanted = wish.wanted or ""
    # A package's own version may have only two numbers.
    is_whole = is_exact(wanted) or (wanted and sources[0].kind == "package")
    if is_whole and (installed := _cached(sources, Choice(wanted))):
        return installed
    catalog = ReleaseCatalog(wish.name, sources)
    unlisted = is_exact(wanted) and all(r.version != wanted for r in catalog.releases)
    if unlisted or wanted == LATEST:
        catalog = ReleaseCatalog(wish.name, sources, RECENT_LIST_SECONDS)
    return catalog.install(wish)


def _cached(sources: list[CachedSource], choice: Choice) -> Installed | None:
    for source in sources:
        if kept := source.find(choice.version):
            return _installed(source, choice, kept)
    return None


def _installed(source: CachedSource, choice: Choice, kept: Download) -> Installed:
    program = Program(
        name=source.name,
        origin=source.origin.name,
        weak_signature=kept.weak_signature,
        **choice._asdict(),
    )
    return Installed(program, kept.path)
