"""Edits that are pasted as a few loose lines: a diff, or the arguments with their new values."""

import re
from collections.abc import Iterable

from tfrepro.readers.rules.findings import guess
from tfrepro.readers.rules.limits import MAX_PASTED_ASSIGNMENTS, refuse_above
from tfrepro.readers.rules.steps import edits
from tfrepro.readers.rules.steps.change import Change, Told
from tfrepro.readers.rules.steps.script import Files, Script
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import unquoted

_MAX_LINES = 30


def _squeezed(line: str) -> str:
    return "".join(line.split())


def _swapped(files: Files, old: list[str], new: list[str]) -> Files | None:
    wanted = [_squeezed(line) for line in old]
    for path, text in files.items() if wanted else ():
        lines = text.split("\n")
        squeezed = [_squeezed(line) for line in lines]
        for at in range(len(lines)):
            if squeezed[at : at + len(wanted)] == wanted:
                return files | {path: "\n".join([*lines[:at], *new, *lines[at + len(wanted) :]])}
    return None


def _from_diff(files: Files, lines: list[str]) -> Change | None:
    kept = [line for line in lines if not line.startswith(("---", "+++", "@@", "diff "))]
    signs = [line.lstrip()[:1] for line in kept]
    # A plan marks changes in much the same way.
    if {"+", "-"}.isdisjoint(signs) or "~" in signs or any(" -> " in line for line in kept):
        return None
    old, new = (
        [re.sub(r"^(\s*)[-+]", r"\1 ", line) for line in kept if not line.lstrip().startswith(sign)]
        for sign in "+-"
    )
    if after := _swapped(files, old, new):
        return Change(after)
    before = _swapped(files, new, old)
    return Change(files, before) if before else None


def _loose_lines(passage: Passage) -> list[str]:
    lines = [line for line in passage.text.split("\n") if line.strip()]
    loose = passage.kind in ("text", "output") and not passage.name and len(lines) <= _MAX_LINES
    return lines if loose else []


def _cue(passage: Passage) -> str:
    return unquoted(passage.caption[-200:])


def _told_assignments(passage: Passage) -> list[str]:
    lines = _loose_lines(passage)
    told = lines and edits.verb_in(_cue(passage)) and all(map(looks.like_assignment, lines))
    return lines if told else []


def refuse_many_assignments(passages: Iterable[Passage]) -> None:
    pasted = sum(len(_told_assignments(passage)) for passage in passages)
    refuse_above(MAX_PASTED_ASSIGNMENTS, pasted, "assignments pasted as edits")


def change_pasted(script: Script, passage: Passage) -> Change | None:
    if not (lines := _loose_lines(passage)):
        return None
    if any(passage in stage.passages for stage in script.layout.stages):
        return None
    cue = _cue(passage)
    planned = re.search(r"(?i)\bplan|\bwants?\b|\bshow", cue) or passage.section == "actual"
    if not planned and (change := _from_diff(script.files, lines)):
        return change
    if not _told_assignments(passage):
        return None
    files, before = script.files, None
    for line in lines:
        verb = "add" if edits.SETS.search(cue) else "set"
        wording = Told(f"{verb} `{line.strip()}` {cue}", files, root=script.layout.root)
        if change := edits.change_told(wording):
            files, before = change.after, before or change.before
    return Change(files, before) if files != (before or script.files) else None


def take_pasted(script: Script, passage: Passage, at: int | None = None) -> Script | None:
    if not (change := change_pasted(script, passage)):
        return None
    edited = script.starting_with(change.before).editing(change.after, passage.where, at)
    text = "tfrepro took these lines for an edit of the files"
    return edited.noting(guess("pasted-edit", text, passage.where))
