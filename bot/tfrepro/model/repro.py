"""A report turned into an experiment."""

import datetime
import difflib
from collections.abc import Iterator, Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from tfrepro.model.files import Files
from tfrepro.model.steps import MAX_STEPS, Edit, Outside, Step, Switch
from tfrepro.model.symptoms import NoCheck, Symptom
from tfrepro.model.value import Value
from tfrepro.model.versions import Pins, Versions

# Parts of a run that tfrepro speeds up or replaces, and has to leave alone or own up to if the
# bug may lie in them.
Topic = Literal["lock-file", "version-constraints", "plugins", "cluster-login", "cluster-nodes"]


class Span(Value):
    """Lines of one post, counted from 1. Post 0 is the opening post, and its line 0 the title."""

    post: int = 0
    first: int
    last: int

    def __str__(self) -> str:
        if not self.last:
            return "title"
        lines = (
            f"line {self.first}" if self.first == self.last else f"lines {self.first}-{self.last}"
        )
        return f"comment {self.post}, {lines}" if self.post else lines


class Note(Value):
    """How one part of a repro came to be: read from the thread, guessed, or repaired."""

    kind: Literal["read", "guess", "repair"]
    rule: str
    text: str
    where: Span | None = None
    diff: str = ""
    # What runs may differ from what the reporter ran in a way that hides the symptom, so a clean
    # result is only `inconclusive`.
    doubt: bool = False
    # Names, values and paths that we made up. An error about one of them is ours.
    invented: tuple[str, ...] = ()
    # What to ask the reporter for, should the repro show no hit without it.
    asks: str = ""
    # The symptom was found to rest on this part of ours, so no run counts as a hit.
    causes_symptom: bool = False


class Repro(Value):
    format: Literal[1] = 1
    title: str = ""
    source: str = ""
    # Unstated versions are chosen from the releases of this time.
    date: datetime.date | None = None
    intermittent: bool = False
    # What the bug may lie in. Nothing below the readers infers that from words.
    involves: tuple[Topic, ...] = ()
    # Each entry asks for one thing. With any, nothing is run and the verdict is `needs-info`.
    missing: tuple[str, ...] = ()
    # Each entry names something that cannot be had, which makes the verdict `unsupported`.
    unavailable: tuple[str, ...] = ()
    versions: Versions = Versions()
    # Versions that the report says are free of the symptom. They are run as a control.
    good: Pins | None = None
    symptom: Symptom = NoCheck()
    steps: Annotated[tuple[Step, ...], Field(max_length=MAX_STEPS)] = ()
    files: Files = {}
    # Rival configurations, each laid over `files`. They are tried in turn if `files` shows no hit.
    variants: tuple[Files, ...] = ()
    notes: tuple[Note, ...] = ()

    @model_validator(mode="after")
    def _symptom_has_a_step(self) -> Self:
        if self.symptom.step and self.symptom.step > len(self.steps):
            raise ValueError(f"symptom.step is {self.symptom.step}, of {len(self.steps)} steps")
        if self.symptom.step and isinstance(self.steps[self.symptom.step - 1], Edit | Switch):
            raise ValueError(f"symptom.step is {self.symptom.step}, a step that runs nothing")
        return self

    def noted(self, *notes: Note) -> Self:
        return self.replace(notes=(*self.notes, *(n for n in notes if n not in self.notes)))

    def every_file(self) -> Iterator[tuple[str, str]]:
        """Each path with each content that it has at some step."""
        yield from self.files.items()
        for step in self.steps:
            if isinstance(step, Edit | Outside):
                yield from step.files.items()

    def files_at(self, number: int) -> dict[str, str]:
        """The files as they stand once step `number` is done, as far as edits tell."""
        files = dict(self.files)
        for step in self.steps[:number]:
            if isinstance(step, Edit):
                kept = {path: text for path, text in files.items() if path not in step.remove}
                files = kept | step.files
        return files


def diff_of(before: Mapping[str, str], after: Mapping[str, str]) -> str:
    """A unified diff between two sets of files, to disclose a repair."""
    lines: list[str] = []
    for path in sorted(before.keys() | after.keys()):
        old, new = before.get(path, "").splitlines(), after.get(path, "").splitlines()
        if old != new:
            lines += difflib.unified_diff(old, new, f"a/{path}", f"b/{path}", n=1, lineterm="")
    return "".join(f"{line}\n" for line in lines)
