"""Sorts listings into files that go together, stages that follow each other, and rivals."""

import posixpath
import re
from dataclasses import dataclass, field

from tfrepro.hcl.outline import top_level_texts
from tfrepro.model.repro import Note
from tfrepro.readers.rules.files.listings import Label, Listing
from tfrepro.readers.rules.findings import Found, guess, read
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import NO_FAILURE, says_failure, unquoted, words

_EARLIER = words(
    r"before|earlier|previous(?:ly)?|original(?:ly)?|old|initial(?:ly)?|first|start(?:ed|ing)?",
    r"(?:had|has|was|already) (?:been )?applied|used to|(?:step|stage|rev|revision|version|v) ?1",
)
_LATER = words(
    r"after(?:wards?)?|then|later|next|now|new|updated?|changed?|modif(?:y|ied)|edit(?:ed)?|second|third",
    r"replac(?:e|ed|ing)|rewrite|switch(?:ed)?|swap(?:ped)?|renamed?|refactor\w*|becomes?|to(?=:?\W*$)|final",
    r"(?:step|stage|rev|revision|version|v) ?[2-9]",
)
_THEN = words(r"then|after\w*|next")
_ADDITION = words(r"add(?:ed|ing|s)?|append\w*")
_RIVAL = words(r"case|variant|option|example|alternative(?:ly)?|also|same|another|either|or")
_HEALTHY = words(
    r"work-? ?arounds?|works?|working|worked|fine|ok|okay|fix(?:es|ed)?|succeeds?|passes|avoids?",
    r"solution|solves?|for comparison|goes away",
)
_UNHEALTHY = words(r"(?:not|\w+n't|never|stop\w*|no longer)(?: \w+)? work\w*|non-?working")
_FULLER = words(r"whole|full|complete|entire|minimal|simpl\w+|smaller|reduced|corrected")
_STAGED_STEPS = re.compile(
    r"(?is)\bappl(?:y|ied)\b.{0,400}\b(?:chang|edit|updat|modif|replac|rewrit|switch|swap|renam|remov|add|second|new)"
)
USUAL_NAMES = {"test": "main.tftest.hcl", "query": "main.tfquery.hcl", "values": "terraform.tfvars"}
_SHARED_BLOCKS = ("terraform", "provider", "variable", "locals")


@dataclass(frozen=True)
class Stage:
    """All the files at one time, and the passages that brought them to it."""

    files: dict[str, str]
    passages: tuple[Passage, ...] = ()
    # What the steps call it.
    label: Label | None = None


@dataclass(frozen=True)
class Arrangement:
    stages: tuple[Stage, ...]
    # Rivals of the first stage.
    variants: tuple[dict[str, str], ...] = ()


def _bare(text: str) -> list[str]:
    lines = ("".join(line.split()) for line in text.split("\n") if not looks.like_comment(line))
    return [line for line in lines if line and not looks.like_elision(line)]


def _cue(listing: Listing) -> str:
    return unquoted(re.split(r"(?<=[.!?])\s+(?=[A-Z])", listing.caption.strip())[-1])


def _is_healthy(listing: Listing) -> bool:
    cue = _cue(listing)
    if listing.passage.section in ("workaround", "expected"):
        return True
    if _UNHEALTHY.search(cue) or says_failure(cue):
        return bool(re.search(r"(?i)work-? ?around|avoid|goes away", cue))
    return bool(_HEALTHY.search(cue) or NO_FAILURE.search(cue))


def _folder(listing: Listing) -> str:
    return posixpath.dirname(listing.name)


def _clash(one: Listing, other: Listing) -> bool:
    # The parts of a module are all given the name of its `main.tf`.
    parts = one.name.endswith("/main.tf") and one.declared.isdisjoint(other.declared)
    if one.name and one.name == other.name and not parts:
        return True
    if one.form == "values" and one.name and other.name:
        return False
    return _folder(one) == _folder(other) and not one.declared.isdisjoint(other.declared)


def _is_excerpt(part: Listing, whole: Listing) -> bool:
    remaining = iter(_bare(whole.text))
    return all(line in remaining for line in _bare(part.text))


def _is_sketch(listing: Listing) -> bool:
    """Whether it leaves something out, by an elision or by holding nothing but comments."""
    elided = re.search(r"(?m)^\s{0,40}(?:#|//)?\s{0,4}[\[(<]?(?:\.\.\.|…)", listing.text)
    return bool(elided) or (len(_bare(listing.text)) < 3 and "#" in listing.text)


@dataclass
class _Sorter:
    """The piles that `arrange` deals listings onto."""

    report: Report
    base: list[Listing] = field(default_factory=list)
    later: list[Listing] = field(default_factory=list)
    rivals: list[Listing] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.steps = self.report.said("steps")[:5000]
        self.staged = bool(_STAGED_STEPS.search(self.steps))
        steps = self.report.passages(("prose", "shell"), "steps")
        runs = (p.where for p in steps if re.search(r"(?i)\bappl(?:y|ied)\b", p.text))
        self.first_run = next(runs, None)

    def after_a_run(self, listing: Listing) -> bool:
        where, run = listing.passage.where, self.first_run
        if listing.passage.section != "steps" or run is None or where.post != run.post:
            return False
        # "Apply this:" introduces what is applied, not what follows the apply.
        applied = re.search(r"(?i)^\W*\d?\W*(?:terraform )?apply\b[^.,]*$", listing.caption)
        in_steps = any(one.passage.section == "steps" for one in self.base)
        return run.last < where.first and (in_steps or (bool(self.base) and not applied))

    def _leave_out(self, listing: Listing, rule: str, text: str) -> None:
        self.notes.append(read(rule, f"left out: {text}", listing.passage.where))

    def label(self, listing: Listing) -> Label | None:
        """Its label, if the steps go by it."""
        return listing.label if listing.label and listing.label.is_in(self.steps) else None

    def _is_next_in_turn(self, listing: Listing) -> bool:
        label = self.label(listing)
        others = filter(None, (self.label(one) for one in self.base if one.form == listing.form))
        # "Module 1" and "Module 2" of one configuration are in different files.
        alike = not listing.name or any(_clash(one, listing) for one in self.base)
        return bool(alike and label and any(o.stem == label.stem and o != label for o in others))

    def _is_illustration(self, listing: Listing) -> bool:
        """An abridged block among the afterthoughts, which the files have no need of."""
        aside = listing.passage.section == "context" and not listing.name and _is_sketch(listing)
        return aside and self._has_config() and not self._is_used(listing)

    def add(self, listing: Listing) -> None:
        clashing = [one for one in self.base if _clash(one, listing)]
        if self._is_next_in_turn(listing):
            self.later.append(listing)
        elif clashing:
            self._settle(listing, clashing)
        elif self._is_illustration(listing):
            self.notes.append(
                guess("sketch", "left out: it is no whole file", listing.passage.where)
            )
        elif (
            self.base
            and listing.passage.section in ("workaround", "expected")
            and listing.form != "values"
            and self._has_config()
        ):
            self._leave_out(listing, "workaround", "it is said to work")
        elif self._follows(listing):
            self.later.append(listing)
        elif (
            self._has_config()
            and listing.form == "config"
            and _is_healthy(listing)
            and not self._is_used(listing)
        ):
            self._leave_out(listing, "workaround", "it is said to work")
        else:
            self.base.append(listing)

    def _has_config(self) -> bool:
        return any(one.form == "config" for one in self.base)

    def _is_used(self, listing: Listing) -> bool:
        return bool(_folder(listing)) or any(
            name in one.text for name in listing.declared for one in self.base
        )

    def _follows(self, listing: Listing) -> bool:
        """Whether a listing that clashes with nothing is a later stage all the same."""
        if not self._has_config():
            return False
        if self.after_a_run(listing):
            return True
        peers = [
            one
            for one in self.base
            if _folder(one) == _folder(listing) and one.form == listing.form
        ]
        cue = _cue(listing)
        opened = any(_EARLIER.search(_cue(one)) for one in peers)
        moves = any(entry.name in ("moved", "removed") for entry in listing.entries)
        changes = re.search(
            r"(?i)\b(?:after|chang|renam|replac|refactor|rewrit|becomes|swap|switch)", cue
        )
        if (
            peers
            and (changes or (_LATER.search(cue) and self.staged))
            and (opened or moves or self.staged)
        ):
            return not self._is_used(listing) or moves
        return bool(peers) and moves and self.staged and not listing.name

    def _settle(self, listing: Listing, clashing: list[Listing]) -> None:
        old, cue = clashing[0], _cue(listing)
        ordered = bool(_LATER.search(cue) or _EARLIER.search(cue) or _EARLIER.search(_cue(old)))
        stepped = self.after_a_run(listing) or self.staged
        if _bare(listing.text) == _bare(old.text) and not self.later:
            if listing.name and not old.name:
                self._swap(clashing, listing)
        elif (
            _is_excerpt(old, listing)
            and (_is_sketch(old) or not (ordered or stepped or _is_healthy(listing)))
        ) or (
            listing.passage.where.post > old.passage.where.post
            and (_is_sketch(old) or _FULLER.search(cue))
        ):
            self._swap(clashing, listing)
        elif _is_excerpt(listing, old) and (
            _is_sketch(listing) or not (ordered or stepped or _is_healthy(old))
        ):
            self._leave_out(listing, "excerpt", "it repeats part of a file")
        elif _is_healthy(listing) and not _EARLIER.search(cue) and not self.after_a_run(listing):
            self._leave_out(listing, "workaround", "it is said to work")
        elif _is_healthy(old) and not (stepped or _EARLIER.search(_cue(old)) or _THEN.search(cue)):
            self._swap(clashing, listing)
        elif _EARLIER.search(cue) and not _LATER.search(cue) and not _EARLIER.search(_cue(old)):
            self.base = [one for one in self.base if one not in clashing] + [listing]
            self.later = clashing + self.later
        elif listing.passage.section in ("actual", "output") and not ordered:
            self._leave_out(listing, "excerpt", "it shows a result, not an input")
        elif stepped or (ordered and not _RIVAL.search(cue)):
            self.later.append(listing)
        else:
            self.rivals.append(listing)

    def _swap(self, clashing: list[Listing], listing: Listing) -> None:
        for old in clashing:
            self._leave_out(old, "superseded", f"{listing.passage.where} takes its place")
        self.base = [one for one in self.base if one not in clashing] + [listing]


def _path(listing: Listing) -> str:
    if listing.name:
        return listing.name
    if listing.text.lstrip().startswith("{"):
        return "main.tf.json"
    return USUAL_NAMES.get(listing.form, "main.tf")


def _joined(listings: list[Listing], label: Label | None) -> Stage:
    files: dict[str, str] = {}
    for listing in listings:
        path = _path(listing)
        files[path] = f"{files[path]}\n{listing.text}" if path in files else listing.text
    return Stage(files, tuple(listing.passage for listing in listings), label)


def _kept(text: str, listing: Listing, whole: bool) -> str:
    """What stays of a file when a listing is laid over it."""
    gone = set(re.findall(r"\bfrom\s*=\s*([\w.-]+)", listing.text))
    heads = {entry.address for entry in listing.entries}
    blocks = list(top_level_texts(text))
    kept = []
    for entry, block in blocks:
        own = Listing(block, listing.passage).declared
        clashes = (
            entry.address in heads - {"locals", "moved", "import", "removed"}
            or own & listing.declared
        )
        needed = entry.name in _SHARED_BLOCKS or entry.address in listing.text
        if (
            not clashes
            and not any(f"{name}.".startswith(f"{entry.address}.") for name in gone)
            and (needed or not whole)
        ):
            kept.append(block)
    return text if len(kept) == len(blocks) else "".join(f"{block}\n\n" for block in kept)


def _overlaid(files: dict[str, str], listing: Listing, whole: bool = False) -> dict[str, str]:
    path = _path(listing)
    if not listing.name and path not in files:
        held = (
            name
            for name, text in files.items()
            if Listing(text, listing.passage, name).declared & listing.declared
        )
        path = next(held, path)
    if listing.form in ("other", "test") or path.endswith(".json"):
        return files | {path: listing.text}
    cue = _cue(listing)
    adds = bool(_ADDITION.search(cue))
    old = Listing(files.get(path, ""), listing.passage, path).declared
    partial = (
        listing.declared < old
        and not listing.name
        and len(cue.split()) > 2
        and not re.search(r"(?i)remov|delet|drop|without", cue)
    )
    whole = whole or not (adds or partial or listing.form == "values")
    changed = {
        name: _kept(text, listing, whole and name == path)
        for name, text in files.items()
        if name == path
        or (
            posixpath.dirname(name) == posixpath.dirname(path)
            and name.endswith(".tf")
            and listing.form == "config"
        )
    }
    return files | changed | {path: changed.get(path, "") + listing.text}


def arrange(report: Report, listings: list[Listing]) -> Found[Arrangement]:
    sorter = _Sorter(report)
    for listing in listings:
        sorter.add(listing)
    stages = [_joined(sorter.base, next(filter(None, map(sorter.label, sorter.base)), None))]
    previous: Listing | None = None
    for listing in sorter.later:
        last, label = stages[-1], sorter.label(listing)
        files = _overlaid(last.files, listing, whole=label is not None and not _is_sketch(listing))
        beside = (
            previous
            and previous.name != listing.name
            and label in (None, last.label)
            and not _clash(previous, listing)
            and listing.passage.where.first - previous.passage.where.last < 7
            and not sorter.after_a_run(listing)
        )
        if beside:
            stages[-1] = Stage(files, (*last.passages, listing.passage), last.label)
        elif files != last.files:
            stages.append(Stage(files, (listing.passage,), label))
        previous = listing
    variants = tuple(_overlaid(stages[0].files, rival, whole=True) for rival in sorter.rivals[:8])
    text = "a rival configuration, run apart"
    notes = (*sorter.notes, *(read("variant", text, one.passage.where) for one in sorter.rivals))
    return Found(Arrangement(tuple(stages), variants), notes)
