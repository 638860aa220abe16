"""What Terraform objected to in one step, and the place in the repro that it meant."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tfrepro.hcl.lexing import Change, changed
from tfrepro.hcl.syntax import CONFIG_SUFFIXES
from tfrepro.model.files import folder_of
from tfrepro.model.observation import StepRecord
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Outside, Shell
from tfrepro.output.diagnostics import Diagnostic, errors
from tfrepro.readers.rules.repair.layers import all_files, rewritten
from tfrepro.readers.rules.repair.reported import is_reported

_MAX_ERRORS = 100


def module_texts(repro: Repro, folder: str) -> list[str]:
    """A module's files, in every form that they take in the repro."""
    return [
        text
        for path, text in all_files(repro)
        if folder_of(path) == folder and path.endswith(CONFIG_SUFFIXES)
    ]


@dataclass(frozen=True)
class Place:
    path: str
    text: str
    # Counted from 0.
    line: int

    @property
    def span(self) -> tuple[int, int]:
        """The line's start and end in the text, without its line break."""
        lines = self.text.split("\n")
        start = sum(len(line) + 1 for line in lines[: self.line])
        return start, start + len(lines[self.line])

    @property
    def source(self) -> str:
        return self.text[slice(*self.span)]


@dataclass(frozen=True)
class Complaint:
    repro: Repro
    record: StepRecord

    @cached_property
    def files(self) -> dict[str, str]:
        return self.repro.files_at(self.record.number)

    @cached_property
    def configs(self) -> dict[str, str]:
        return {path: text for path, text in self.files.items() if path.endswith(CONFIG_SUFFIXES)}

    @cached_property
    def root(self) -> str:
        step = self.repro.steps[self.record.number - 1]
        directory = step.directory if isinstance(step, Command | Shell | Outside) else "."
        moved = re.search(r" -chdir=([\w./-]+)", str(step))
        return posixpath.normpath(posixpath.join(directory, moved[1] if moved else "."))

    @cached_property
    def _errors(self) -> list[Diagnostic]:
        found = errors(self.record.output)[:_MAX_ERRORS]
        return [error for error in found if not is_reported(self.repro, error)]

    def about(self, pattern: str) -> Iterator[tuple[re.Match[str], Diagnostic]]:
        """The errors that match, less any that the report itself is about."""
        for error in self._errors:
            yield from ((found, error) for found in re.finditer(pattern, error.message))

    def inside(self, path: str) -> str:
        """A path that Terraform printed, as a path in the repro."""
        return posixpath.normpath(posixpath.join(self.root, path)).removeprefix("/scratch/work/")

    def places(self, pattern: str) -> Iterator[tuple[re.Match[str], Place]]:
        for found, error in self.about(pattern):
            path = self.inside(error.file)
            text = self.files.get(path)
            if text and error.line and error.line <= text.count("\n") + 1:
                yield found, Place(path, text, error.line - 1)


def edited(repro: Repro, edits: list[tuple[Place, Change]]) -> Repro:
    """A file that has changed since Terraform read it is left for the next round."""
    return rewritten(
        repro,
        lambda path, text: changed(
            text, dict.fromkeys(c for at, c in edits if (at.path, at.text) == (path, text))
        ),
    )
