"""The releases along one axis, oldest first, and how each is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

from tfrepro.fetch.checkout.git import Repository
from tfrepro.model.modules import Revision
from tfrepro.model.request import Request
from tfrepro.model.versions import is_prerelease
from tfrepro.searches import axes


class Line(Protocol):
    @property
    def releases(self) -> Sequence[str]: ...

    def request(self, release: str) -> Request: ...

    def unlisted_between(self, older: str, newer: str) -> list[str]:
        """Those that exist between two neighbours, and cannot be had."""


@dataclass(frozen=True)
class ProgramLine:
    axis: str
    releases: Sequence[str]

    def request(self, release: str) -> Request:
        return Request(pins=axes.pins_for(self.axis, release))

    def unlisted_between(self, older: str, newer: str) -> list[str]:
        return axes.unlisted_between(older, newer)


@dataclass(frozen=True)
class ModuleLine:
    revisions: dict[str, Revision]

    @classmethod
    def of_tags(cls, repository: Repository, own: Revision) -> Self:
        """The version tags and then the default branch, with the state that was reported."""
        tags = [tag for number, tag in repository.releases.items() if not is_prerelease(number)]
        line = [own if tag.commit == own.commit else tag for tag in tags]
        if own not in line:
            before = [tags.index(tag) for tag in repository.releases_in(own.commit) if tag in tags]
            line.insert(max(before, default=-1) + 1, own)
        newest = repository.default
        # A default branch that a tag is ahead of is no later state.
        if not repository.is_ancestor(newest.commit, line[-1].commit):
            line += [newest] * all(newest.commit != one.commit for one in line)
        return cls({revision.ref: revision for revision in line})

    @classmethod
    def of_commits(cls, repository: Repository, older: Revision, newer: Revision) -> Self | None:
        """None unless one descends from the other."""
        if not repository.is_ancestor(older.commit, newer.commit):
            return None
        between = map(repository.at, repository.commits_between(older.commit, newer.commit))
        return cls({revision.ref: revision for revision in (older, *between, newer)})

    @property
    def releases(self) -> Sequence[str]:
        return list(self.revisions)

    def request(self, release: str) -> Request:
        return Request(module_ref=self.revisions[release].commit)

    def unlisted_between(self, older: str, newer: str) -> list[str]:
        return []
