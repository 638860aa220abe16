"""What Terraform objected to in one step, and the place in the repro that it meant."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tfrepro.hcl.lexing import Change, changed, lex
from tfrepro.hcl.outline import Entry, entries, top_level_texts
from tfrepro.hcl.syntax import CONFIG_SUFFIXES
from tfrepro.model.observation import StepRecord
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Outside, Shell
from tfrepro.output.diagnostics import Diagnostic, errors
from tfrepro.repair.layers import rewritten
from tfrepro.repair.reported import is_reported

_MAX_ERRORS = 100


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

    def inserting(self, line: str) -> list[Change]:
        """A new first line for the block that opens on this one, if one does."""
        (start, end), outline = self.span, lex(self.text).outline
        if (brace := outline.find("{", start, end)) < 0:
            return []
        indent = "\n" + " " * (len(self.source) - len(self.source.lstrip()))
        rest = outline[brace + 1 : end].rstrip()
        if not rest.endswith("}"):
            return [(end, end, f"{indent}  {line}")]
        kept = self.text[brace + 1 : brace + len(rest)].strip()
        body = f"{indent}  {line}{indent}  {kept}".rstrip() + indent
        return [(brace + 1, brace + len(rest), body)]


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
    def errors(self) -> list[Diagnostic]:
        """All but those that the report itself is about."""
        found = errors(self.record.output)[:_MAX_ERRORS]
        return [error for error in found if not is_reported(self.repro, error)]

    def about(self, pattern: str) -> Iterator[tuple[re.Match[str], Diagnostic]]:
        """The errors that match, less any that the report itself is about."""
        for error in self.errors:
            yield from ((found, error) for found in re.finditer(pattern, error.message))

    def made_up(self) -> Iterator[tuple[Place, Entry, str]]:
        """Each argument that a repair wrote, with the address of its block or local."""
        diffs = "".join(note.diff for note in self.repro.notes if note.invented)
        ours, owner = {line[1:] for line in diffs.split("\n") if line.startswith("+")}, ""
        for path, text in self.configs.items():
            lines = text.split("\n")
            for entry in entries(text):
                owner = owner if entry.depth else entry.address
                if entry.value and lines[entry.first] in ours:
                    address = f"local.{entry.name}" if owner == "locals" else owner
                    yield Place(path, text, entry.first), entry, address

    def block_text(self, address: str) -> str:
        blocks = (pair for text in self.configs.values() for pair in top_level_texts(text))
        return "\n".join(text for entry, text in blocks if entry.address == address)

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

    def rewrite(path: str, text: str) -> str:
        return changed(text, {c: at for at, c in edits if (at.path, at.text) == (path, text)})

    return rewritten(repro, rewrite)
