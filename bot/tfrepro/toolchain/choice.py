"""Which releases may serve for what was asked, best first."""

import datetime
import re
from dataclasses import dataclass
from typing import NamedTuple

from tfrepro.model.versions import LATEST, allows, is_exact, is_prerelease, numbers, order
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
    elif is_exact(wanted):
        # A protocol mismatch may be the very thing that is reported.
        met = [release.version for release in built if release.version == wanted]
    else:
        prefix = numbers(wanted)
        met = [r.version for r in stable if numbers(r.version)[: len(prefix)] == prefix]
    near = _nearest(wish, wanted, usable) if wanted else []
    return [*map(Choice, met), *(Choice(other, wanted) for other in near if other not in met)]


def _of_their_time(wish: Wish, newest_first: list[Release]) -> list[str]:
    """Those out by the date, newest first, and then later ones, oldest first."""
    allowed = [release for release in newest_first if allows(wish.constraint, release.version)]
    if wish.date is None or not any(release.date for release in allowed):
        return [release.version for release in allowed]
    out = [release.version for release in allowed if release.date and release.date <= wish.date]
    return out + [release.version for release in reversed(allowed) if release.version not in out]


def _nearest(wish: Wish, wanted: str, releases: list[Release]) -> list[str]:
    target = order(wanted)
    series = numbers(wanted)[: wish.series]

    def distance(version: str) -> tuple[object, ...]:
        at = order(version)
        gap = tuple(ours - theirs for ours, theirs in zip(at[0], target[0], strict=True))
        later = at > target
        # Past the first number that differs, nearer means on the side that faces the target.
        first = next((index for index, step in enumerate(gap) if step), len(gap))
        steps = [abs(step) for step in gap[: first + 1]]
        rest = [number if later else -number for number in at[0][first + 1 :]]
        # On a tie the older wins: the bug may have been fixed since.
        return is_prerelease(version) and any(gap), steps, later, rest, at if later else ()

    return sorted(
        (
            release.version
            for release in releases
            if order(release.version)[0][: len(series)] == series
            and (is_prerelease(wanted) or not is_prerelease(release.version))
        ),
        key=distance,
    )
