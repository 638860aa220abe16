"""A git repository that is only ever read."""

import datetime
import os
import re
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tfrepro.errors import BadInput, Failure
from tfrepro.model.modules import Revision
from tfrepro.model.versions import is_exact, order
from tfrepro.progress import doing

_SECONDS = 60
_SHORT = 10
_HASH = re.compile(r"[0-9a-f]{7,64}")
_USUAL_BRANCHES = ("main", "master")
_TAGS, _LOCAL, ORIGIN = "refs/tags/", "refs/heads/", "refs/remotes/origin/"
# A hook or `git bisect run` sets these, and they would lead to another repository.
_REDIRECTIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_READ_ONLY = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}


class GitFailed(Failure):
    """Git is not there, or says no."""


class Entry(NamedTuple):
    blob: str
    size: int
    is_link: bool


@doing("reading the checkout")
def git(folder: Path, *words: str, stdin: bytes = b"") -> bytes:
    environment = {n: v for n, v in os.environ.items() if n not in _REDIRECTIONS} | _READ_ONLY
    try:
        done = subprocess.run(
            ["git", "-C", str(folder), *words],
            input=stdin,
            capture_output=True,
            env=environment,
            timeout=_SECONDS,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise GitFailed(f"cannot run git: {error}") from error
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitFailed(f"git says: {said.removeprefix('fatal: ')}")
    return done.stdout


class Repository:
    """Its refs are read once. Of a report's text, only a hash is ever handed to git."""

    def __init__(self, folder: Path) -> None:
        top, prefix = os.fsdecode(
            git(folder, "rev-parse", "--show-toplevel", "--show-prefix")
        ).split("\n")[:2]
        self.root = Path(top)
        # Of the folder that was named, from the root.
        self.prefix = prefix.rstrip("/")

    def _lines(self, *words: str) -> list[str]:
        return git(self.root, *words).decode(errors="replace").split("\n")[:-1]

    def _answer(self, *words: str) -> str:
        """Of a command whose failure means that there is no such thing."""
        try:
            return "".join(self._lines(*words)[:1])
        except GitFailed:
            return ""

    @cached_property
    def remotes(self) -> list[str]:
        """Their addresses, with that of `origin` first."""
        lines = sorted(self._lines("remote", "-v"), key=lambda line: line.split()[0] != "origin")
        return list(dict.fromkeys(word for line in lines for word in line.split()[1:2]))

    @cached_property
    def refs(self) -> dict[str, str]:
        """The commit of each tag and branch, by its full name."""
        fields = "--format=%(refname) %(objectname) %(objecttype) %(*objectname) %(*objecttype)"
        rows = map(str.split, self._lines("for-each-ref", fields, _TAGS, _LOCAL, ORIGIN))
        return {row[0]: row[-2] for row in rows if row[-1] == "commit" and len(row[0]) < 200}

    def _under(self, prefix: str) -> dict[str, str]:
        return {n.removeprefix(prefix): c for n, c in self.refs.items() if n.startswith(prefix)}

    @cached_property
    def releases(self) -> dict[str, Revision]:
        """The tags that are versions, by their number, oldest first."""
        tags = self._under(_TAGS)
        return {
            tag.removeprefix("v"): Revision(ref=tag, commit=tags[tag])
            for tag in sorted(filter(is_exact, tags), key=order)
        }

    @cached_property
    def default(self) -> Revision:
        """The default branch: the local one, unless it is only behind that of `origin`."""
        local, remote = self._under(_LOCAL), self._under(ORIGIN)
        names = (
            self._answer("symbolic-ref", f"{ORIGIN}HEAD").removeprefix(ORIGIN),
            *(name for name in _USUAL_BRANCHES if name in local),
            self._answer("symbolic-ref", "HEAD").removeprefix(_LOCAL),
            *_USUAL_BRANCHES,
        )
        for name in names:
            ours, theirs = local.get(name), remote.get(name)
            if theirs and (not ours or self.is_ancestor(ours, theirs)):
                return Revision(ref=name, commit=theirs)
            if ours:
                return Revision(ref=name, commit=ours)
        if not self._commit("HEAD"):
            raise BadInput(f"{self.root} has no commit yet")
        return self.chosen("HEAD")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return older == newer or self._answer("merge-base", older, newer) == older

    def is_tag(self, name: str) -> bool:
        return _TAGS + name in self.refs

    def at(self, commit: str) -> Revision:
        return Revision(ref=commit[:_SHORT], commit=commit)

    def _commit(self, name: str) -> str:
        words = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        return found if _HASH.fullmatch(found := self._answer(*words)) else ""

    def chosen(self, name: str) -> Revision:
        """Whatever a maintainer names, in any way that git understands."""
        if commit := self._commit(name):
            is_hash = commit.startswith(name)
            return self.at(commit) if is_hash else Revision(ref=name[:200], commit=commit)
        if found := self.published(name):
            return found
        raise BadInput(f"{self.root} has no tag, branch or commit {name[:80]!r}")

    def published(self, name: str) -> Revision | None:
        """What a stranger may name: no stash, and no work that has not been pushed."""
        if name in ("", "HEAD", self.default.ref):
            return self.default
        places = (_TAGS, ORIGIN if self._under(ORIGIN) else _LOCAL)
        short = name.removeprefix(_TAGS).removeprefix(_LOCAL)
        for place in places:
            if commit := self.refs.get(place + short, ""):
                return Revision(ref=short, commit=commit)
        if release := self.releases.get(name.removeprefix("v")):
            return release
        if _HASH.fullmatch(name) and (commit := self._commit(name)).startswith(name):
            if commit == self.default.commit:
                return self.default
            if self.is_ancestor(commit, self.default.commit) or self._answer(
                "for-each-ref", "--count=1", f"--contains={commit}", *places
            ):
                return self.at(commit)
        return self.default if name in _USUAL_BRANCHES else None

    def on_day(self, commit: str, day: datetime.date) -> str:
        """Where a branch stood at the end of that day. Empty if it is younger."""
        before = f"--before={day.isoformat()}T23:59:59Z"
        return self._answer("rev-list", "-1", "--first-parent", before, commit, "--")

    def releases_in(self, commit: str) -> list[Revision]:
        """Those that a commit has in its history, oldest first."""
        merged = set(
            self._lines("for-each-ref", "--format=%(refname)", f"--merged={commit}", _TAGS)
        )
        return [release for release in self.releases.values() if _TAGS + release.ref in merged]

    def commits_between(self, older: str, newer: str) -> list[str]:
        """Oldest first, without either end. A merged branch counts as one commit."""
        span = f"{older}..{newer}"
        after = set(self._lines("rev-list", "--ancestry-path", span, "--"))
        line = self._lines("rev-list", "--first-parent", "--reverse", span, "--")
        return [commit for commit in line[:-1] if commit in after]

    def subject(self, commit: str) -> str:
        words = ("rev-list", "-1", "--format=%s", commit, "--")
        return "".join(self._lines(*words)[1:2])[:200]

    @cached_property
    def is_shallow(self) -> bool:
        return self._answer("rev-parse", "--is-shallow-repository") == "true"

    def entries(self, commit: str) -> dict[str, Entry]:
        """The files and links of a commit, by their paths."""
        found = {}
        for line in self._listing(commit):
            about, _, path = line.partition("\t")
            mode, kind, blob, size = about.split()
            if kind == "blob" and size.isdigit():
                found[path] = Entry(blob, int(size), mode == "120000")
        return found

    def _listing(self, commit: str) -> list[str]:
        listed = git(self.root, "ls-tree", "-r", "-l", "-z", "--full-tree", commit)
        return listed.decode(errors="replace").split("\0")[:-1]

    def tracked(self) -> list[str]:
        listed = git(self.root, "-c", "core.fsmonitor=false", "ls-files", "-z")
        return listed.decode(errors="replace").split("\0")[:-1]

    def contents(self, entries: Sequence[Entry]) -> list[bytes]:
        """As committed: no filter of the checkout is run."""
        asked = "".join(f"{entry.blob}\n" for entry in entries).encode()
        data = git(self.root, "cat-file", "--batch", stdin=asked) if entries else b""
        found, at = [], 0
        for entry in entries:
            at = data.index(b"\n", at) + 1
            found.append(data[at : at + entry.size])
            at += entry.size + 1
        return found
