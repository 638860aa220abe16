"""Lays a maintainer's corrections over the reading of a report, before anything is repaired."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, takewhile
from typing import TypeVar

from pydantic import ValidationError

from tfrepro.errors import BadInput
from tfrepro.hcl.syntax import CONFIG_SUFFIXES
from tfrepro.lab.module.adoption import home_of
from tfrepro.lab.parsed_report import with_gaps_marked
from tfrepro.model.correction import Correction
from tfrepro.model.files import MAX_PATH_DEPTH, folder_of
from tfrepro.model.manifest.mistakes import explained, slips
from tfrepro.model.parsed_report import ParsedReport
from tfrepro.model.repro import Note, Repro
from tfrepro.model.steps import Command, Edit, Outside, Shell, Step
from tfrepro.model.symptoms import Symptom
from tfrepro.readers.rules.files.layout import NEST, nest_for
from tfrepro.readers.rules.pipeline import finished

S = TypeVar("S", bound=Symptom)


def _joined(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts))


def _seen_from(folder: str, path: str) -> str:
    # `relpath` starts from the working directory, which may be too shallow to climb out of.
    floor = "/x" * MAX_PATH_DEPTH
    return posixpath.relpath(f"{floor}/{path}", f"{floor}/{folder}")


def _moved(step: Step, move: Callable[[str], str]) -> Step:
    if isinstance(step, Command | Shell | Outside):
        step = step.replace(directory=move(step.directory))
    if isinstance(step, Edit | Outside):
        step = step.replace(files={move(path): text for path, text in step.files.items()})
    if isinstance(step, Edit):
        binaries = {move(path): data for path, data in step.binaries.items()}
        step = step.replace(remove=[*map(move, step.remove)], binaries=binaries)
    return step


@dataclass
class _Parts:
    """A repro in pieces, which need not fit together until the last correction is in."""

    files: dict[str, str]
    binaries: dict[str, str]
    steps: list[Step]
    symptom: Symptom
    also: tuple[Symptom, ...]
    expected: tuple[Symptom, ...]

    @property
    def root(self) -> str:
        running = (step for step in self.steps[::-1] if isinstance(step, Command | Shell))
        return min(running, key=lambda s: isinstance(s, Shell), default=Shell(script="")).directory

    @property
    def nest(self) -> str:
        """The folders that the rules put round the files, for paths that lead upward."""
        return "/".join(takewhile(lambda name: name == NEST, self.root.split("/"))) or "."

    @property
    def has_something_to_run(self) -> bool:
        """A configuration, or a step that writes one or types code."""
        written = [*self.files, *(str(s) for s in self.steps if isinstance(s, Shell | Edit))]
        is_typed = any(isinstance(step, Command) and step.stdin for step in self.steps)
        return is_typed or any(re.search(r"\.(?:tf|tofu)\b", text) for text in written)

    def _has_config(self, folder: str) -> bool:
        return any(folder_of(p) == folder and p.endswith(CONFIG_SUFFIXES) for p in self.files)

    def _renumbered(self, check: S, steps: Sequence[Step]) -> S:
        """To the step that does what its own did, counted from the end."""
        old = self.steps[check.step - 1] if check.step and check.step <= len(self.steps) else None

        def alike(among: Sequence[Step]) -> list[int]:
            if not isinstance(old, Command):
                return [number for number, step in enumerate(among, 1) if step == old]
            return [n for n, s in enumerate(among, 1) if getattr(s, "name", None) == old.name]

        pairs = dict(zip(alike(self.steps)[::-1], alike(steps)[::-1], strict=False))
        return check.replace(step=pairs.get(check.step or 0))  # type: ignore[return-value]

    def take_steps(self, given: Sequence[Step]) -> None:
        steps = list(given)
        if all(getattr(step, "directory", ".") == "." for step in steps):
            # Where none names a folder, they run where the old ones did.
            steps = [
                step.replace(directory=self.nest if isinstance(step, Shell) else self.root)
                if isinstance(step, Command | Shell | Outside)
                else step
                for step in steps
            ]
        self.symptom = self._renumbered(self.symptom, steps)
        self.also = tuple(self._renumbered(check, steps) for check in self.also)
        self.expected = tuple(self._renumbered(check, steps) for check in self.expected)
        self.steps = steps

    def take_checks(self, given: Correction) -> None:
        if given.symptom:
            # The others spoke of the old symptom.
            self.symptom, self.also, self.expected = given.symptom, (), ()
        self.also = self.also if given.also is None else given.also
        self.expected = self.expected if given.expected is None else given.expected

    def _placed(self, name: str, given: Correction) -> str:
        """A name as the answer shows it, or as it reads from the root module or its folder."""
        if given.is_whole:
            return _joined(self.root, _seen_from(given.root, name))
        beside = _joined(self.root, name)
        places = [name, beside, _joined(self.nest, name)]
        folders = {folder_of(path) for path in self.files}
        known = [place for place in places if place in self.files]
        known += [place for place in places if "/" in name and folder_of(place) in folders]
        return [*known, beside][0]

    def take_files(self, given: Correction) -> None:
        nest, root = self.nest, self.root
        first, *later = (
            {self._placed(name, given): text for name, text in files.items()}
            for files in (given.files, *given.later)
        )
        new_root = folder_of(self._placed(_joined(given.root, "main.tf"), given))
        self.files = {
            path: text
            for path, text in self.files.items()
            if not (given.is_whole and folder_of(path) == root and path.endswith(CONFIG_SUFFIXES))
        } | first
        if not self._has_config(root) and self._has_config(new_root):
            self.steps = [
                step.replace(directory=new_root) if isinstance(step, Command) else step
                for step in self.steps
            ]
        self._nest_anew(nest, first, later)

    def _nest_anew(self, old: str, first: dict[str, str], later: list[dict[str, str]]) -> None:
        """As deep as the paths now need, with the edits that a correction's later stages make."""
        edits = [at for at, step in enumerate(self.steps) if isinstance(step, Edit)]
        if len(later) > len(edits):
            raise ValueError("it changes its files, and no step edits any: add one in a toml block")
        written = [step.files for step in self.steps if isinstance(step, Edit | Outside)]
        new = nest_for(
            (_seen_from(old, path), text)
            for files in (self.files, *written, *later)
            for path, text in files.items()
        )

        def move(path: str) -> str:
            return _joined(new, _seen_from(old, path))

        self.files = {move(path): text for path, text in self.files.items()}
        self.binaries = {move(path): data for path, data in self.binaries.items()}
        self.steps = [_moved(step, move) for step in self.steps]
        for at, before, after in zip(edits, (first, *later), later, strict=False):
            gone = [move(path) for path in before.keys() - after.keys()]
            self.steps[at] = Edit(files={move(p): text for p, text in after.items()}, remove=gone)


def _stray_folders(repro: Repro) -> Iterator[str]:
    """Terraform's complaint about an empty folder would pass for a different failure."""
    paths = [path for path, _ in repro.every_file()]
    for number, step in enumerate(repro.steps if paths and not repro.missing else (), 1):
        if isinstance(step, Shell):
            return
        folder = getattr(step, "directory", ".")
        is_known = folder == "." or home_of(folder)
        if not (is_known or any(path.startswith(f"{folder}/") for path in paths)):
            yield f"steps.{number}: there are no files in {folder}"


def _laid_over(repro: Repro, corrections: Sequence[Correction], told: ParsedReport) -> Repro:
    pieces = _Parts(
        repro.files, repro.binaries, [*repro.steps], repro.symptom, repro.also, repro.expected
    )
    versions, replies = repro.versions, repro.replies
    for given in corrections:
        if given.steps:
            pieces.take_steps(given.steps)
        if given.files:
            pieces.take_files(given)
        pieces.take_checks(given)
        versions = versions.pinned(given.versions) if given.versions else versions
        replies = replies if given.replies is None else given.replies
    parts = list(dict.fromkeys(part for given in corrections for part in given.parts))
    settled = {text for part in parts for text in told.grounds.get(part, ())}
    replaced = [path for path, text in repro.files.items() if pieces.files.get(path) != text]
    missing = repro.missing
    if "files" in parts or "steps" in parts:
        # Which modules and versions are lacking is found anew.
        asked = told.grounds.get("steps", ()) * ("steps" not in parts)
        asked += told.grounds.get("files", ()) * (not pieces.has_something_to_run)
        missing = tuple(text for text in missing if text in asked)
    notes = [
        note
        for note in repro.notes
        if not (note.text in settled or note.causes_symptom or note.subject == "correction")
        if not (note.subject == "usual-steps" and "steps" in parts)
        if not (note.kind == "repair" and any(path in note.diff for path in replaced))
    ]
    laid = repro.replace(
        **vars(pieces),
        versions=versions,
        other_versions=() if "versions" in parts else repro.other_versions,
        replies=replies,
        variants=() if "files" in parts else repro.variants,
        missing=missing,
        unavailable=[text for text in repro.unavailable if text not in settled],
        notes=notes,
    )
    wrong = chain(slips(laid), _stray_folders(laid)) if {"steps", "checks"} & {*parts} else ()
    for slip in wrong:
        raise ValueError(slip)
    text = f"A maintainer corrected the {', '.join(parts)}"
    return laid.noted(Note(kind="read", rule="corrected", subject="correction", text=text))


def _checked(repro: Repro, corrections: Sequence[Correction], told: ParsedReport) -> Repro:
    try:
        return _laid_over(repro, corrections, told)
    except ValueError as error:
        why = explained(error) if isinstance(error, ValidationError) else error
        raise BadInput(
            f"a correction does not fit the repro: {why}. `/repro reset` drops those that stand"
        ) from error


def corrected(repro: Repro, corrections: Sequence[Correction], told: ParsedReport) -> Repro:
    """`told` says which guesses and requests each corrected part does away with."""
    return finished(_checked(repro, corrections, told))


def corrected_parsed_report(told: ParsedReport, corrections: Sequence[Correction]) -> ParsedReport:
    """What a maintainer gives is no more ours than the report is."""
    read = _checked(told.read, corrections, told)
    code = [text for given in corrections for text in given.files.values()]
    code += [text for given in corrections for files in given.later for text in files.values()]
    steps = [step for given in corrections for step in given.steps or ()]
    code += [text for step in steps for text in getattr(step, "files", {}).values()]
    chosen = any("checks" in given.parts for given in corrections)
    replies = [reply for given in corrections for reply in given.replies or ()]
    told = told.replace(read=read, code=(*told.code, *code), chosen=chosen, vouched_replies=replies)
    return with_gaps_marked(told.replace(source=None))
