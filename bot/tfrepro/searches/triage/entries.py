"""A report that waits to be triaged, and what became of it."""

import hashlib
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Literal, Self, get_args

from tfrepro.errors import BadInput, TfreproError
from tfrepro.judge.statistics import STEADY_RATE, runs_to_rule_out
from tfrepro.model.history import History
from tfrepro.model.repro import Repro
from tfrepro.model.result import Program, Result, Verdict
from tfrepro.model.saved_report import SavedReport
from tfrepro.model.thread import Thread
from tfrepro.model.value import Value
from tfrepro.output import hiding
from tfrepro.readers.rules.purpose import purpose_of
from tfrepro.searches import news
from tfrepro.searches.reruns import Rerun
from tfrepro.settings import Settings

Group = Literal["still-broken", "fixed", "ask-reporter", "needs-maintainer"]
GROUPS: tuple[Group, ...] = get_args(Group)
Shelf = Group | Literal["set-aside"]
SHELVES: tuple[Shelf, ...] = (*GROUPS, "set-aside")
# So many runs show that a bug is steady, or that a steady one is absent.
USUAL_RUNS = runs_to_rule_out(STEADY_RATE)


class Problem(Value):
    text: str
    # A failure of ours may pass, so it is tried again. A report that cannot be read will not.
    is_ours: bool

    @classmethod
    def of(cls, error: Exception) -> Self:
        text = str(error) if isinstance(error, TfreproError) else f"tfrepro has a bug: {error!r}"
        return cls(
            text=text[:2000].encode(errors="backslashreplace").decode(),
            is_ours=not isinstance(error, BadInput),
        )


class Listing(Value):
    """What is known of a report without reading it."""

    source: str
    title: str = ""
    url: str = ""
    labels: tuple[str, ...] = ()
    type: str = ""
    opened: date | None = None


class Aside(Value):
    purpose: Literal["feature", "question"]
    # The label, type or heading that says so.
    because: str


class Ticket(Value):
    """A thread, a repro that a maintainer vouches for, or why there is neither."""

    listing: Listing
    thread: Thread | None = None
    saved_in: Path | None = None
    repro: Repro | None = None
    # The repro is a saved one that nobody has vouched for yet.
    held_to: SavedReport | None = None
    # The repro is the one that a maintainer's correction made on the issue.
    is_corrected: bool = False
    problem: Problem | None = None

    def without_secrets(self) -> Self:
        """A thread has its stand-ins already, but its listing and a folder do not."""
        if self.thread:
            return self.replace(listing=self.listing.replace(title=self.thread.title))
        return hiding.without_secrets(self)

    @property
    def aside(self) -> Aside | None:
        if self.thread is None:
            return None
        purpose, because = purpose_of(self.thread, (self.listing.type, *self.listing.labels))
        return None if purpose == "bug" else Aside(purpose=purpose, because=because)

    @property
    def digest(self) -> str:
        """Equal for tickets that would be run alike."""
        content = self.model_dump_json(exclude={"listing"}, exclude_defaults=True)
        return hashlib.sha256(f"{content} {self.aside}".encode()).hexdigest()


@dataclass(frozen=True)
class Filters:
    labels: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None
    limit: int | None = None

    def admit(self, listing: Listing) -> bool:
        labels = {label.casefold() for label in listing.labels}
        if not all(label.casefold() in labels for label in self.labels):
            return False
        if listing.opened is None:
            return not (self.since or self.until)
        return (self.since or date.min) <= listing.opened <= (self.until or date.max)


def limits_of(settings: Settings) -> dict[str, float]:
    """The settings that can end a run or a series early."""
    return settings.model_dump(
        include={"budget", "step_seconds", "output_kb", "memory_mb", "scratch_mb", "processes"}
    )


def is_steady_on_few_runs(result: Result) -> bool:
    return result.verdict == Verdict.REPRODUCED and result.runs < USUAL_RUNS


def _ran_out_of_runs(result: Result) -> bool:
    """Whether it wants more runs, and triage would have made them.

    Triage stops at the usual runs by choice where something else is in doubt as well.
    """
    resolvers = {reason.resolver for reason in result.reasons}
    is_by_choice = result.runs >= USUAL_RUNS and len(resolvers) > 1
    return "budget" in resolvers and (result.repro.intermittent or not is_by_choice)


def _is_reporters_turn(result: Result) -> bool:
    resolvers = {reason.resolver for reason in result.reasons}
    if result.verdict == Verdict.UNSUPPORTED:
        return False
    if "reporter" in resolvers:
        return True
    # A doubt about our own reading is nothing that the reporter could answer.
    is_ours = "draft" in resolvers and result.verdict != Verdict.DIFFERENT_FAILURE
    return not (is_ours or "maintainer" in resolvers or _ran_out_of_runs(result))


class Entry(Rerun):
    """With a baseline and a problem, it is the newest release that could not be tried."""

    format: Literal[1] = 1
    checked: date
    aside: Aside | None = None
    problem: Problem | None = None
    # The state of the repository's module that the user chose in place of the reported one.
    module_ref: str | None = None
    is_corrected: bool = False
    # The search for the release that fixed it ran out of time, or failed.
    is_fix_unfinished: bool = False
    # The values of `limits_of` that it was run under.
    limits: dict[str, float] = {}

    @cached_property
    def history(self) -> History:
        return self.added_to(History())

    @property
    def shelf(self) -> Shelf:
        if self.aside:
            return "set-aside"
        if self.problem or not self.baseline:
            return "needs-maintainer"
        standing = news.standing(self.history)
        if self.history.presence == "present" or standing == "same-release":
            return "still-broken"
        if self.history.sighting:
            return "fixed" if standing == "gone" else "needs-maintainer"
        return "ask-reporter" if _is_reporters_turn(self.baseline) else "needs-maintainer"

    @property
    def fixed_in(self) -> str | None:
        """The first release that was seen to be free of the symptom."""
        fix = self.fix if self.shelf == "fixed" else None
        return fix.release if fix and fix.is_released else None

    @property
    def is_newest_unmeasured(self) -> bool:
        """Whether the newest release showed the symptom, on too few runs to tell how often."""
        return self.newest is not None and is_steady_on_few_runs(self.newest)

    @property
    def is_cut_short(self) -> bool:
        """Whether a series has fewer runs than triage makes when it has the time."""
        baseline, newest = self.baseline, self.newest
        if baseline is None:
            return False
        if self.is_fix_unfinished or _ran_out_of_runs(baseline) or is_steady_on_few_runs(baseline):
            return True
        if self.is_newest_unmeasured:
            return baseline.verdict != Verdict.REPRODUCED
        return bool(baseline.hits and newest and _ran_out_of_runs(newest))

    @property
    def stand_ins(self) -> list[Program]:
        """The programs that ran in place of reported versions that could not be had."""
        programs = self.baseline.programs if self.baseline else ()
        return [program for program in programs if program.stands_in_for]

    @property
    def failure(self) -> str | None:
        """Equal for the same crash or error, and for the same symptom of the very same files."""
        sighting = self.history.sighting
        return (sighting.signature or sighting.digest) if sighting else None
