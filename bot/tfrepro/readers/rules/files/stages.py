"""Sorts listings into files that go together, stages that follow each other, and rivals.

A report seldom says which it means. The first reading goes by the steps and by a few words of the
captions, and the lab tries the other `Way`s if that has no hit.
"""

import posixpath
import re
from dataclasses import dataclass

from tfrepro.hcl.outline import top_level_texts
from tfrepro.model.repro import Note, Way
from tfrepro.output.diagnostics import errors
from tfrepro.readers.rules.files.listings import Label, Listing
from tfrepro.readers.rules.findings import Found, guess, read
from tfrepro.readers.rules.report import ACCOUNT, Report
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import NO_FAILURE, NOT, says_failure, unquoted, words

USUAL_NAMES = {"test": "main.tftest.hcl", "query": "main.tfquery.hcl", "values": "terraform.tfvars"}
_MAX_RIVALS = 8
_OVERRIDES = ("override.tf", "override.tofu", "override.tf.json")
_SHARED_BLOCKS = ("terraform", "provider", "variable", "locals")
_EARLIER = words(
    r"before(?:hand)?|in advance|earlier|previous(?:ly)?|original(?:ly)?|old|initial(?:ly)?|first"
)
_CHANGE = r"(?:chang|edit|updat|modif|replac|rewrit|switch|swap|renam|refactor)\w*"
_LATER = words(_CHANGE, r"after\w*|then|new|(?:step|stage|rev\w*|version) ?[2-9]")
_STAGED_STEPS = words(rf"appl(?:y|ied)\b(?s:.{{0,400}})\b(?:{_CHANGE}|remov\w+|add\w*|second|new)")
_REMEDY_OR_CONTROL = words(
    r"work-? ?arounds?|avoids?|goes away|for (?:comparison|contrast)|as if|rightly",
    r"(?:which|that) is (?:correct|right|expected)",
)
_HEALTHY = words(r"work(?:s|ing|ed)?|fine|ok(?:ay)?|fix(?:es|ed)?|succeeds?|passes|solution")
_UNHEALTHY = words(rf"(?:{NOT}|stop\w*|non)(?: \w+)?[ -]work\w*")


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


def _cue(listing: Listing) -> str:
    return unquoted(re.split(r"(?<=[.!?])\s+(?=[A-Z])", listing.caption.strip())[-1])


def _is_said_to_work(listing: Listing) -> bool:
    cue = _cue(listing)
    if listing.passage.section in ("workaround", "expected") or _REMEDY_OR_CONTROL.search(cue):
        return True
    fails = _UNHEALTHY.search(cue) or says_failure(cue)
    return not fails and bool(_HEALTHY.search(cue) or NO_FAILURE.search(cue))


def _clash(one: Listing, other: Listing) -> bool:
    shared = not one.declared.isdisjoint(other.declared)
    if one.name and one.name == other.name:
        # The parts of a module are all given the name of its `main.tf`.
        return shared or not one.name.endswith("/main.tf")
    # A later file of values, and an override file, are there to repeat what another has.
    are_two_files_of_values = one.form == "values" and one.name and other.name
    overrides = any(name.endswith(_OVERRIDES) for name in (one.name, other.name))
    return shared and one.folder == other.folder and not (are_two_files_of_values or overrides)


def _is_part_of(part: Listing, whole: Listing) -> bool:
    remaining = iter(whole.bare_lines)
    return _clash(part, whole) and all(line in remaining for line in part.bare_lines)


class _Piles:
    """Deals listings onto the first files and the others, which are either stages or rivals."""

    def __init__(self, report: Report, listings: list[Listing], way: Way | None) -> None:
        self._steps = report.said("steps")[:5000]
        steps = report.passages(("prose", "shell"), "steps")
        self._applies = [p.where for p in steps if re.search(r"(?i)\bappl(?:y|ied)\b", p.text)]
        self._way = way
        pastes = report.passages(("output", "text"), *ACCOUNT)
        self._errors = [error.text for paste in pastes for error in errors(paste.text)]
        self.first: list[Listing] = []
        self.later: list[Listing] = []
        self.rivals: list[Listing] = []
        self.notes: list[Note] = []
        for listing in listings:
            self._deal(listing)

    def label(self, listing: Listing) -> Label | None:
        """Its label, if the steps go by it."""
        return listing.label if listing.label and listing.label.is_in(self._steps) else None

    def follows_an_apply(self, listing: Listing) -> bool:
        where, is_a_step = listing.passage.where, listing.passage.section == "steps"
        # "Apply this:" introduces what is applied, not what follows the apply.
        introduced = re.search(r"(?i)^\W*\d?\W*(?:terraform )?apply\b[^.,]*$", listing.caption)
        applies = self._applies[:-1] if introduced and len(self._applies) == 1 else self._applies
        return is_a_step and any(a.post == where.post and a.last < where.first for a in applies)

    def _is_placed_later(self, listing: Listing, peers: list[Listing]) -> bool:
        """Whether the steps put it after its peers, by where it stands or by its label."""
        label, others = self.label(listing), filter(None, map(self.label, peers))
        is_next = label and any(other.stem == label.stem and other != label for other in others)
        return self.follows_an_apply(listing) or bool(is_next)

    def _are_blamed_together(self, one: Listing, other: Listing) -> bool:
        """Their clash is then the very thing that is reported."""
        names = {one.name, other.name} - {""}
        blamed = (set(looks.file_names(error)) for error in self._errors)
        return len(names) == 2 and any(names <= files for files in blamed)

    def _deal(self, listing: Listing) -> None:
        clashing = [
            one
            for one in self.first
            if _clash(one, listing) and not self._are_blamed_together(one, listing)
        ]
        is_config = listing.form == "config" or listing.passage.section == "steps"
        configs = [one for one in self.first if one.form == "config" and is_config]
        if clashing:
            self._settle(listing, clashing)
        elif not configs:
            self.first.append(listing)
        elif self._way is None and self._is_placed_later(listing, configs * (not listing.name)):
            self.later.append(listing)
        elif listing.folder or any(one.uses(listing) for one in self.first):
            self.first.append(listing)
        elif _is_said_to_work(listing):
            self._leave_out(listing, "workaround", "it is said to work")
        elif listing.passage.section == "context" and listing.is_sketch and not listing.name:
            text = "tfrepro left out a piece of code that is no whole file"
            self.notes.append(guess("sketch", text, listing.passage.where))
        else:
            self._pile_for(listing, configs).append(listing)

    def _pile_for(self, listing: Listing, configs: list[Listing]) -> list[Listing]:
        """For a listing that could as well stand beside the first files."""
        moves = any(entry.name in ("moved", "removed") for entry in listing.entries)
        is_ordered = _STAGED_STEPS.search(self._steps) or _EARLIER.search(_cue(configs[0]))
        is_told = is_ordered and (_LATER.search(_cue(listing)) or (moves and not listing.name))
        if self._way == "as-stages" or (self._way is None and is_told):
            return self.later
        # The first files may need a block that sets Terraform or a provider up.
        setup = {e.address for e in listing.entries if e.name in ("terraform", "provider")}
        is_needed = setup - {entry.address for one in configs for entry in one.entries}
        is_whole = listing.form == "config" and not any(map(listing.uses, self.first))
        return (
            self.rivals if self._way == "as-rivals" and is_whole and not is_needed else self.first
        )

    def _settle(self, listing: Listing, clashing: list[Listing]) -> None:
        old, cue = clashing[0], _cue(listing)
        is_placed = self._is_placed_later(listing, clashing)
        is_ordered = _LATER.search(cue) or _EARLIER.search(f"{cue} {_cue(old)}")
        is_staged = is_placed or is_ordered or _STAGED_STEPS.search(self._steps)
        # A part is an edit or a contrast where the report speaks of one.
        may_differ = is_staged or _is_said_to_work(old) or _is_said_to_work(listing)
        if listing.bare_lines == old.bare_lines and not self.later:
            if listing.name and not old.name:
                self._swap(clashing, listing)
        elif _is_part_of(listing, old) and (listing.is_sketch or not may_differ):
            self._leave_out(listing, "excerpt", "it repeats part of a file")
        elif _is_part_of(old, listing) and (old.is_sketch or not may_differ):
            self._swap(clashing, listing)
        elif _is_said_to_work(listing) and not (is_placed or _EARLIER.search(cue)):
            self._leave_out(listing, "workaround", "it is said to work")
        elif _is_said_to_work(old) and not is_staged:
            self._swap(clashing, listing)
        elif self._way == "as-rivals" or not (is_staged or self._way == "as-stages"):
            self.rivals.append(listing)
        elif _EARLIER.search(cue) and not (_LATER.search(cue) or _EARLIER.search(_cue(old))):
            self.first = [one for one in self.first if one not in clashing] + [listing]
            self.later = clashing + self.later
        else:
            self.later.append(listing)

    def _leave_out(self, listing: Listing, rule: str, text: str) -> None:
        self.notes.append(read(rule, f"tfrepro left this out, since {text}", listing.passage.where))

    def _swap(self, clashing: list[Listing], listing: Listing) -> None:
        for old in clashing:
            self._leave_out(old, "superseded", f"{listing.passage.where} takes its place")
        self.first = [one for one in self.first if one not in clashing] + [listing]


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
    adds = re.search(r"(?i)\b(?:add|append)", cue)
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


def arrange(report: Report, listings: list[Listing], way: Way | None) -> Found[Arrangement]:
    piles = _Piles(report, listings, way)
    stages = [_joined(piles.first, next(filter(None, map(piles.label, piles.first)), None))]
    previous: Listing | None = None
    for listing in piles.later:
        last, label = stages[-1], piles.label(listing)
        files = _overlaid(last.files, listing, whole=label is not None and not listing.is_sketch)
        beside = (
            previous
            and previous.name != listing.name
            and label in (None, last.label)
            and not _clash(previous, listing)
            and listing.passage.where.first - previous.passage.where.last < 7
            and not piles.follows_an_apply(listing)
        )
        if beside:
            stages[-1] = Stage(files, (*last.passages, listing.passage), last.label)
        elif files != last.files:
            stages.append(Stage(files, (listing.passage,), label))
        previous = listing
    rivals = piles.rivals[:_MAX_RIVALS]
    variants = tuple(_overlaid(stages[0].files, rival, whole=True) for rival in rivals)
    text = "this is another version of the configuration, which tfrepro runs by itself"
    notes = (*piles.notes, *(read("variant", text, one.passage.where) for one in piles.rivals))
    if way:
        text = f"the listings are read {way.replace('-', ' ')}, as the first reading had no hit"
        notes += (guess("other-layout", text, subject=way),)
    return Found(Arrangement(tuple(stages), variants), notes)
