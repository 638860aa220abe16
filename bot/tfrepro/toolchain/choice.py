"""Which releases may serve for what was asked, best first."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from tfrepro.model.versions import LATEST, allows, is_exact, is_prerelease, numbers, order
from tfrepro.toolchain.eras import has_alike_minors
from tfrepro.toolchain.source import Release

# The version that a constraint starts from.
_FLOOR = re.compile(r"(?:^|,)\s*(?:~>|>=|=)?\s*v?(\d{1,9}(?:\.\d{1,9}){0,2}(?:-[\w.]+)?)\s*(?=,|$)")


class Choice(NamedTuple):
    version: str
    stands_in_for: str | None = None


@dataclass(frozen=True)
class Wish:
    name: str
    wanted: str | None
    # How many leading numbers a stand-in must share with the version asked for.
    series: int
    constraint: str = ""
    date: datetime.date | None = None
    # With no date, the first release from this day on is preferred to the newest.
    since: datetime.date | None = None
    # Whether a CLI of another minor may stand in, failing all of its own.
    any_minor: bool = False
    # The stand-in to take first, if it is one of the two neighbours.
    preferred: str | None = None
    # The plugin protocols that the CLI knows. Empty for what is not a provider.
    protocols: frozenset[int] = frozenset()

    def can_talk_to(self, release: Release) -> bool:
        known = self.protocols and release.protocols
        return not known or not self.protocols.isdisjoint(release.protocols)


def choices(wish: Wish, releases: list[Release]) -> list[Choice]:
    """`releases` are oldest first. Later choices serve if earlier ones do not download."""
    built = [release for release in releases if release.built]
    usable = [release for release in reversed(built) if wish.can_talk_to(release)]
    stable = [release for release in usable if not is_prerelease(release.version)]
    wanted = wish.wanted
    if wanted == LATEST:
        return [Choice(release.version) for release in stable]
    if wanted is None:
        wanted = max(_FLOOR.findall(wish.constraint), key=order, default=None)
        # Like Terraform, take a prerelease only where a constraint names it.
        named = [r for r in usable if r.version == wanted and is_prerelease(r.version)]
        met = _of_their_time(wish, named + stable)
        met.sort(key=lambda version: version != wish.preferred)
    elif is_exact(wanted):
        # A protocol mismatch may be the very thing that is reported.
        met = [release.version for release in built if release.version == wanted]
    else:
        prefix = numbers(wanted)
        met = [r.version for r in stable if numbers(r.version)[: len(prefix)] == prefix]
    near = _nearest(wish, wanted, usable) if wanted else []
    if wanted and wish.protocols and not near:
        near = _next_major(wanted, stable)
    if wanted and wish.any_minor:
        near += _other_minors(wish.name, wanted, stable)
    if wanted and wish.preferred and wish.preferred in neighbours(wanted, near):
        near = list(dict.fromkeys([wish.preferred, *near]))
    return [*map(Choice, met), *(Choice(other, wanted) for other in near if other not in met)]


def neighbours(wanted: str, versions: Iterable[str]) -> list[str]:
    """The nearest older and the nearest newer stable release, as far as there are any."""
    stable = sorted((version for version in versions if not is_prerelease(version)), key=order)
    older = [version for version in stable if order(version) < order(wanted)]
    return older[-1:] + stable[len(older) :][:1]


def _of_their_time(wish: Wish, newest_first: list[Release]) -> list[str]:
    """Those out by the date, newest first, and then later ones, oldest first."""
    allowed = [release for release in newest_first if allows(wish.constraint, release.version)]
    if wish.date is None and (since := wish.since):
        later = [release.version for release in allowed if release.date and release.date >= since]
        return later[::-1] + [r.version for r in allowed if r.version not in later]
    if wish.date is None or not any(release.date for release in allowed):
        return [release.version for release in allowed]
    out = [release.version for release in allowed if release.date and release.date <= wish.date]
    return out + [release.version for release in reversed(allowed) if release.version not in out]


def _other_minors(tool: str, wanted: str, newest_first: list[Release]) -> list[str]:
    """The newest patch of each, later minors first: they know all of the reporter's language."""
    series = order(wanted)[0][:2]
    if not has_alike_minors(tool, wanted):
        return []
    newest = {order(r.version)[0][:2]: r.version for r in reversed(newest_first)}
    others = [
        minor for minor in newest if minor != series and has_alike_minors(tool, newest[minor])
    ]
    later = [minor for minor in others if minor > series]
    earlier = [minor for minor in reversed(others) if minor < series]
    return [newest[minor] for minor in later + earlier]


def _next_major(wanted: str, newest_first: list[Release]) -> list[str]:
    """A provider's first release after the series. An earlier major would lack what is reported."""
    major = numbers(wanted)[0] + 1
    return [r.version for r in newest_first if numbers(r.version)[0] == major][-1:]


def _nearest(wish: Wish, wanted: str, newest_first: list[Release]) -> list[str]:
    """The releases of the same series, nearest first, and prereleases last."""
    target = order(wanted)[0]
    series = numbers(wanted)[: wish.series]

    def distance(version: str) -> tuple[bool, list[int], bool, list[int]]:
        at = order(version)[0]
        gaps = [abs(ours - theirs) for ours, theirs in zip(at, target, strict=True)]
        # Past the first number that differs, nearer means on the side that faces the target.
        cut = next((index + 1 for index, gap in enumerate(gaps) if gap), len(gaps))
        later = at > target
        # On a tie the older wins, since the bug may have been fixed in between.
        return is_prerelease(version), gaps[:cut], later, [n if later else -n for n in at[cut:]]

    versions = (release.version for release in newest_first)
    return sorted((v for v in versions if order(v)[0][: len(series)] == series), key=distance)
