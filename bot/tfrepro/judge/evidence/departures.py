"""Where a repro's files are not the reporter's. Whoever drafted it is not asked."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Literal

from tfrepro.hcl.statements import (
    HCL_SUFFIXES,
    Statement,
    spelling,
    statements,
    tokens,
)
from tfrepro.hcl.syntax import CONFIG_SUFFIXES, text_of
from tfrepro.judge.evidence.cause import Cause
from tfrepro.judge.phrases import words
from tfrepro.model.parsed_report import ELIDED, ParsedReport
from tfrepro.model.repro import Repro
from tfrepro.model.services import BACKENDS
from tfrepro.model.steps import Edit
from tfrepro.model.symptoms import OutputSymptom

_A_REFERENCE = re.compile(r'(?:(?:jsonencode|nonsensitive)\()?[a-z][\w.*\-\[\]"]*\)?')
_REDACTED = re.compile(r"(?i)^<.+>$|x{3}|x\.x|\*{3}|\.{3}|…|redacted")
_SHORTEST_PASTE = 6


@dataclass(frozen=True, eq=False)
class Departure:
    """One part of a repro that is ours, or one of the reporter's that it lacks."""

    # `told` is a change of ours to something that the reporter says they changed.
    kind: Literal["added", "changed", "told", "omitted", "elided"]
    statement: Statement
    # What a changed statement was.
    theirs: Statement | None = None
    # The reporter brings it in with an edit.
    is_later: bool = False

    @property
    def cause(self) -> Cause:
        name = f"`{self.statement.address}`"
        real = f"{name}, as it really is"
        return {
            "added": Cause("value", f"{name}, which the report does not give", real),
            "changed": Cause("value", f"our change to {name}"),
            "told": Cause("value", f"the value that we chose for {name}", real),
            "omitted": Cause("value", f"leaving out the report's {name}"),
            "elided": Cause(
                "gap", f"the part of {name} that the report leaves out", f"{name} in full"
            ),
        }[self.kind]


@dataclass(frozen=True)
class OwnFile:
    """A file that is not HCL, and that the reporter did not paste."""

    path: str

    @property
    def cause(self) -> Cause:
        return Cause("file", f"our file `{self.path}`", f"the file `{self.path}`")


def _is_setup(statement: Statement) -> bool:
    """It chooses the programs, which the result states anyway, or keeps the state in a file."""
    backend = "".join(statement.trail[1:2])
    is_served = backend.startswith("backend.") and backend[8:] in BACKENDS
    return statement.top.name == "terraform" and not (is_served and len(statement.trail) > 2)


def repeats_symptom(repro: Repro, assignment: str) -> bool:
    """Whether `name = value` is the wrong output, which a report spells just like an input."""
    present = repro.symptom.present if isinstance(repro.symptom, OutputSymptom) else ()
    return any(spelling(assignment) == spelling(text) for text in present)


class Origins:
    """Compares a repro's files with what the reporter wrote.

    A value that is only told in prose counts as theirs if `told_values`. That is never so where
    the symptom is itself a value, which could then simply be written in.
    """

    def __init__(self, repro: Repro, parsed_report: ParsedReport, *, told_values: bool) -> None:
        self._repro = repro
        self._parsed_report = parsed_report
        self._told_values = told_values
        # What is made behind Terraform's back is only a setting for the reporter's own code.
        layers = (repro.files, *(step.files for step in repro.steps if isinstance(step, Edit)))
        self._files = list(dict.fromkeys(file for files in layers for file in files.items()))
        self._ours = statements(self._files)
        self._trails = {statement.trail for statement in self._ours}
        rivals = [statements(files.items()) for files in parsed_report.configurations]
        self._shown = min(
            rivals, key=lambda one: len({s.trail for s in one} ^ self._trails), default=[]
        )
        texts = [text for files in parsed_report.configurations for text in files.values()]
        self._code = " ".join(map(tokens, (*parsed_report.code, *texts)))
        self._prose = spelling(parsed_report.prose)
        pasted = [
            *self._shown,
            *chain(*rivals),
            *statements(("pasted.tf", t) for t in parsed_report.code),
        ]
        self._keys = {statement.key for statement in pasted}
        self._by_trail = {statement.trail: statement for statement in reversed(pasted)}
        self._loose = " ".join(tokens(s.text) for s in pasted if s.value and not s.parent)

    def _is_their_block(self, block: Statement) -> bool:
        """One that we had to write is theirs if it holds their arguments, or they name its type."""
        if block.name in ("variable", "locals"):
            return True
        kind = block.trail[-1].split(".")[:2]
        if block.name in ("resource", "data"):
            if any(s.trail[0].split(".")[:2] == kind for s in self._shown):
                return False
            if not self._shown and spelling(kind[-1]) in self._prose:
                return True
        return any(s.parent is block and self._is_theirs(s) for s in self._ours)

    def _is_theirs(self, statement: Statement) -> bool:
        # A module that was fetched is called by another address.
        is_address = statement.top.name == "module" and statement.name in ("source", "version")
        if statement.key in self._keys or _is_setup(statement) or is_address:
            return True
        if statement.value is None:
            return self._is_their_block(statement)
        value = text_of(statement.value)
        name = statement.handle[4:] if statement.name == "default" else statement.name
        assignment = tokens(f"{name} = {value}")
        is_given = assignment in self._loose or (
            assignment in self._prose and self._is_input(statement)
        )
        if is_given and not repeats_symptom(self._repro, assignment):
            return True
        if statement.trail in self._by_trail:
            return False
        if statement.top.name in ("output", "locals") and _A_REFERENCE.fullmatch(value):
            # It only shows a value. A local could stand for any other, so it has to be a result.
            shows_input = statement.top.name == "locals" and value.startswith(("var.", "local."))
            return bool(statement.references) and not shows_input
        in_their_block = statement.top.trail in self._by_trail and statement.name != "default"
        return (not in_their_block and assignment in self._code) or self._is_told(statement)

    def _is_input(self, statement: Statement) -> bool:
        return self._told_values or statement.top.name not in ("output", "locals")

    def _is_told(self, statement: Statement) -> bool:
        value = tokens(text_of(statement.value)) if statement.value else ""
        return self._told_values and len(value) > 6 and value in self._prose

    def _is_told_edit(self, statement: Statement) -> bool:
        """Whether a step changes it, and the reporter speaks of it."""
        if any(statement.key == first.key for first in self._initial):
            return False
        if any(
            statement.key == read.key for read in statements(self._parsed_report.read.every_file())
        ):
            return True
        named = {word for word in re.split(r"[_.-]", statement.address.lower()) if len(word) > 3}
        own = named & set(re.split(r"[_-]", statement.name.lower())) or named
        return not own.isdisjoint(words(self._parsed_report.prose.replace("_", " ")))

    @cached_property
    def _initial(self) -> list[Statement]:
        return statements(self._repro.files.items())

    def _own(self) -> Iterator[Departure]:
        for statement in self._ours:
            if self._is_theirs(statement):
                continue
            theirs = self._by_trail.get(statement.trail)
            if statement.value and self._is_told_edit(statement):
                yield Departure("told", statement)
            else:
                yield Departure("changed" if theirs else "added", statement, theirs)

    def _lacking(self) -> Iterator[Departure]:
        trails = self._trails
        gaps_inside: Counter[Statement | None] = Counter()
        for statement in self._shown:
            gaps_inside[statement.parent] += statement.text.count(ELIDED)
        elsewhere = {(s.handle, s.key[1]) for s in self._ours if s.handle.startswith("var.")}
        for statement in self._shown:
            if statement.name in ("backend", "cloud") and statement.trail not in trails:
                # It cannot be put back, any more than what was never shown.
                yield Departure("elided", statement)
            if _is_setup(statement) or (statement.top.name, statement.name) == (
                "module",
                "version",
            ):
                continue
            parent_is_there = not statement.parent or statement.parent.trail in trails
            moved = (statement.handle, statement.key[1]) in elsewhere and not statement.parent
            if statement.trail not in trails and parent_is_there and not moved:
                yield Departure("omitted", statement)
            is_redacted = any(_REDACTED.search(text_of(node)) for node in statement.literals)
            if is_redacted or statement.text.count(ELIDED) > gaps_inside[statement]:
                yield Departure("elided", statement)

    def _lacking_later(self) -> Iterator[Departure]:
        """What the reporter pasted for an edit, and no stage of the repro has."""
        read = self._parsed_report.read
        edited = read.files_at(read.symptom.step or len(read.steps)).items()
        first = {statement.trail for statement in statements(read.files.items())}
        for statement in statements(file for file in edited if file[0].endswith(CONFIG_SUFFIXES)):
            has_place = not statement.parent or statement.parent.trail in self._trails
            is_new = statement.trail not in first and statement.trail not in self._trails
            if is_new and has_place and statement.key in self._keys and not _is_setup(statement):
                yield Departure("omitted", statement, is_later=True)

    def departures(self) -> list[Departure]:
        found = (*self._own(), *self._lacking(), *self._lacking_later())
        return list({(one.kind, one.statement.key): one for one in found}.values())

    def _is_pasted(self, text: str) -> bool:
        # A few words are in any report.
        whole = any(tokens(text) == tokens(pasted) for pasted in self._parsed_report.code)
        is_long = len(tokens(text).split()) >= _SHORTEST_PASTE
        return whole or (is_long and tokens(text) in self._code + self._prose)

    def own_files(self) -> list[str]:
        """The files that are not HCL, and that the reporter did not paste."""
        read = set(self._parsed_report.read.every_file())
        own = (file for file in self._files if file not in read and not self._is_pasted(file[1]))
        binaries = self._repro.binaries.items() - self._parsed_report.read.binaries.items()
        return [path for path, _ in (*own, *binaries) if not path.endswith(HCL_SUFFIXES)]
