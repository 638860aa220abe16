"""Which state of the module a report is about."""

import datetime
import re
from collections.abc import Container
from dataclasses import dataclass, replace

from tfrepro.fetch.addresses import allowed_versions
from tfrepro.fetch.checkout.git import Repository
from tfrepro.lab.module.blame import blame_in
from tfrepro.model.modules import Revision
from tfrepro.model.repro import Note
from tfrepro.model.versions import LATEST, is_exact, is_prerelease, is_version, numbers

_MAX_OLDER = 3
# A field of an issue template, with its value on the same line or under it.
_FIELD = re.compile(
    r"(?im)^[\W_]{0,8}(?:module[ _-]{0,2}(?:version|ref|tag|release)|version of the module)"
    r"(?:\(s\)|s)?(?: ?[\[(][^\])\n]{0,30}[\])])?[\s:=*_`\"'-]{1,20}([^\n]{1,200})"
)
_IN_A_SENTENCE = re.compile(r"(?i)\bmodule\b[ `:@]{1,3}(?:[a-z]{1,7} `?){0,2}(v?\d+\.\d+\.\d+)\b")
_WORD = re.compile(r"\w(?:[\w./-]*\w)?")


@dataclass(frozen=True)
class Choice:
    # A tag or a commit, so that it means the same tomorrow.
    ref: str
    # Why it is only a guess, if it is.
    guess: str = ""
    # What else the reporter may have had, likeliest first.
    older: tuple[str, ...] = ()

    def notes(self) -> list[Note]:
        note = Note(kind="guess", rule="module-ref", subject="module-ref", text=self.guess)
        return [note.replace(doubt=True)] if self.guess else []


class Refs:
    def __init__(self, repository: Repository, text: str, day: datetime.date | None) -> None:
        self._repository = repository
        self._day = day
        self._blame = blame_in(text, repository.releases)
        self._stated = self._stated_in(text)

    def _stated_in(self, text: str) -> str:
        told = _IN_A_SENTENCE.findall(text)[:5]
        told = [version for version in told if version.lstrip("vV") not in self._blame.cleared]
        for value in (*_FIELD.findall(text)[:5], *told):
            words = _WORD.findall(value)[:4]
            # Under an empty field comes the next one, whose version is not the module's.
            for word in words[:1] if ":" in value else words:
                is_number = is_version(word) and "." in word
                if is_number or word.lower() == LATEST or self._repository.published(word):
                    return str(word)
        return ""

    def of_constraint(self, constraint: str) -> Choice:
        """For a call by a registry's address."""
        if is_exact(exact := constraint.strip("= ")):
            return self.of_name(exact)
        if is_exact(self._stated) and allowed_versions([self._stated], constraint):
            return self.of_name(self._stated)
        allowed = allowed_versions(list(self._repository.releases), constraint)
        if not allowed:
            return Choice(constraint[:200] or LATEST)
        return self._blamed_or(self._newest_of(allowed), allowed)

    def of_name(self, name: str) -> Choice:
        """With no name, what the report states elsewhere, or else the default branch."""
        name = (name or self._stated)[:200]
        if not name:
            return self._blamed_or(self._on(self._repository.default), self._repository.releases)
        found = self._repository.published(name)
        if found and self._repository.is_tag(found.ref):
            return Choice(found.ref)
        if found:
            return Choice(found.commit) if found.commit.startswith(name) else self._on(found)
        released = [v for v in self._repository.releases if not is_prerelease(v)]
        if name.lower() != LATEST:
            series = numbers(name) if is_version(name) and not is_exact(name) else None
            released = [v for v in released if series and numbers(v)[: len(series)] == series]
        elif not released:
            return self._on(self._repository.default)
        return self._blamed_or(self._newest_of(released), released) if released else Choice(name)

    def _blamed_or(self, otherwise: Choice, allowed: Container[str]) -> Choice:
        """The tags that the report points to come first, unless it says that it had the latest."""
        releases = self._repository.releases
        tags = [releases[v].ref for v in self._blame.suspects if v in allowed][:_MAX_OLDER]
        if not tags:
            return otherwise
        if self._stated.lower() == LATEST:
            others = [
                ref for ref in dict.fromkeys((*tags, *otherwise.older)) if ref != otherwise.ref
            ]
            return replace(otherwise, older=tuple(others[:_MAX_OLDER]))
        guess = (
            f"The report does not say which version of the module it had, and points to {tags[0]}"
        )
        _, *others = dict.fromkeys((*tags, otherwise.ref))
        return Choice(tags[0], guess, tuple(others))

    def _newest_of(self, versions: list[str]) -> Choice:
        tags = [self._repository.releases[version] for version in versions]
        then = self._day and self._repository.on_day(self._repository.default.commit, self._day)
        out_by_then = set(self._repository.releases_in(then)) if then else set()
        dated = [tag for tag in tags if tag in out_by_then]
        ref = (dated or tags)[-1].ref
        guess = f"The report gives no exact version of the module, so it is taken to be {ref}"
        return Choice(ref, guess, () if dated else _latest(tags[:-1]))

    def _on(self, branch: Revision) -> Choice:
        """A branch moves, so the reporter had what it held on the day."""
        then = self._day and self._repository.on_day(branch.commit, self._day)
        commit = then or branch.commit
        when = self._day if then else "today"
        guess = f"The report gives no tag or commit of the module: took {branch.ref} as of {when}"
        tags = [t for t in self._repository.releases_in(commit) if t.commit != commit]
        return Choice(commit, guess, () if then else _latest(tags))


def _latest(tags: list[Revision]) -> tuple[str, ...]:
    return tuple(tag.ref for tag in reversed(tags[-_MAX_OLDER:]))
