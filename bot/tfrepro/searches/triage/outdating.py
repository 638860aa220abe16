"""Forgets the kept results that a new release or a higher limit could change."""

from functools import cache, cached_property

from pydantic import TypeAdapter, ValidationError

from tfrepro.errors import TfreproError
from tfrepro.fetch.checkout.checkout import open_checkout
from tfrepro.model.modules import NEWEST
from tfrepro.model.result import Result
from tfrepro.model.versions import ProviderName, Tool, is_version, order
from tfrepro.searches.triage.entries import GROUPS, Entry, limits_of
from tfrepro.searches.triage.ledger import Ledger
from tfrepro.settings import Settings
from tfrepro.toolchain.source import Arch
from tfrepro.toolchain.toolchain import Toolchain

_PROVIDER_NAME = TypeAdapter(ProviderName)


class Releases:
    """What can be had today. Where that cannot be found out, nothing is known to be new."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._toolchain = cache(lambda arch: Toolchain(settings, arch))
        self._listed = cache(self._look_up)

    def _look_up(self, name: str, tool: Tool, arch: Arch) -> list[str]:
        try:
            # On Actions, the name comes from a job that ran a stranger's code.
            name = name if name == tool else _PROVIDER_NAME.validate_python(name)
            return self._toolchain(arch).releases(name, tool, recent=True)
        except (TfreproError, ValidationError):
            return []

    def of(self, name: str, result: Result) -> list[str]:
        """Of a program that the result ran, for the platform that it ran on. Oldest first."""
        arch: Arch = "arm64" if result.platform == "linux_arm64" else "amd64"
        return self._listed(name, result.tool, arch)

    @cached_property
    def module_commit(self) -> str | None:
        try:
            checkout = open_checkout(self._settings.module)
            return checkout.revision(NEWEST, "").commit if checkout else None
        except TfreproError:
            return None


def _is_behind(newest: Result, releases: Releases) -> bool:
    if newest.module and releases.module_commit not in (None, newest.module.commit):
        return True
    return any(
        order(version) < order(release)
        for name, version in {newest.tool: newest.version, **newest.providers}.items()
        if version and is_version(version)
        for release in releases.of(name, newest)[-1:]
    )


def _needs_no_stand_in(baseline: Result, releases: Releases) -> bool:
    """Whether a reported version has become available. `1.9` is met by any of its patches."""
    return any(
        f"{release}.".startswith(f"{program.stands_in_for}.") and release != program.version
        for program in baseline.programs
        if program.stands_in_for
        for release in releases.of(program.name, baseline)
    )


def _is_outdated(entry: Entry, settings: Settings, releases: Releases) -> bool:
    if not entry.baseline:
        return False
    is_raised = any(now > entry.limits.get(name, 0) for name, now in limits_of(settings).items())
    return (
        (is_raised and (entry.is_cut_short or entry.shelf == "needs-maintainer"))
        or _needs_no_stand_in(entry.baseline, releases)
        or (entry.newest is not None and _is_behind(entry.newest, releases))
    )


def forget_outdated(ledger: Ledger, settings: Settings) -> None:
    releases = Releases(settings)
    for group in GROUPS:
        for row in ledger.rows(group):
            if _is_outdated(row.entry, settings, releases):
                ledger.forget(row.position)
            elif row.entry.shelf != group:
                # An earlier tfrepro sorted it by other rules.
                ledger.record(row.position, row.entry)
