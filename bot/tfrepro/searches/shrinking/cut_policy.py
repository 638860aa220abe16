"""What may be cut without making the symptom the right thing for Terraform to do.

Take away a provisioner, and its line is missing from the output. Take away `ignore_changes` or
the first `apply`, and the plan holds a change. Both still match the report, and neither is a bug.
No run can tell, so such cuts are not tried.
"""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from tfrepro.judge.phrases import contains
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.model.findings import Guard
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Edit, Step
from tfrepro.model.symptoms import OutputSymptom, QuerySymptom
from tfrepro.searches.shrinking.fingerprint import FailureFingerprint
from tfrepro.searches.shrinking.inventory import Inventory, Piece, is_hcl

_ONLY_READS = {"validate", "plan", "show", "output", "version", "graph", "providers", "console"}
# They are there to prevent an error.
_PRECAUTIONS = {"expect_failures", "depends_on", "lifecycle"}
# These act on blocks that do not refer to them.
_SETTINGS = {"terraform", "provider", "moved", "removed", "import", "run", "variables"}


def _only_reads(step: Step) -> bool:
    writes = re.search(r" --?(?:out|generate-config-out)\b| providers (?:lock|mirror)", str(step))
    if not isinstance(step, Command) or step.must_fail or step.signal:
        # That it fails, or what it leaves behind when stopped, is part of the story.
        return False
    return step.name in _ONLY_READS and not writes


def _is_named(piece: Piece, text: str) -> bool:
    kind, _, name = piece.name.removeprefix("data.").partition(".")
    as_output = rf"^\W*{re.escape(name)} +=|\boutput\b.* {re.escape(name)}$"
    return bool(name) and (
        contains(text, piece.name)
        or f'"{kind}" "{name}"' in text
        or (kind == "output" and re.search(as_output, text, re.M) is not None)
    )


def _checked(repro: Repro, inventory: Inventory) -> set[Piece]:
    """The blocks that the further checks rest on. For a check that names none, all of them.

    No run would tell that a cut has made `expected` impossible, or an absence a matter of course.
    """
    found: set[Piece] = set()
    for check in (*repro.also, *repro.expected):
        lines = [*getattr(check, "present", ()), *getattr(check, "absent", ())]
        lines += [f"{name} =" for name in getattr(check, "identical", ())]
        lines += filter(None, (getattr(check, "address", ""), getattr(check, "jq", "")))
        if isinstance(check, QuerySymptom) and check.of == "outputs":
            lines += [f"{name} =" for name in re.findall(r"\.([\w-]+)", check.jq)]
        named = {
            piece
            for piece, text in inventory.texts.items()
            if any(contains(text, line) or _is_named(piece, line) for line in lines)
        }
        is_success = isinstance(check, OutputSymptom) and not lines
        found |= named if named or is_success else inventory.texts.keys()
    return inventory.with_needs(found)


@dataclass(frozen=True)
class CutPolicy:
    guard: Guard
    fingerprint: FailureFingerprint
    # For a race, the elements of a list on one line cost no room, and often are the chances.
    whole_lines: bool

    def steps(self, repro: Repro) -> list[int]:
        last = symptom_step(repro)
        free = self.guard in ("evident", "control")
        return [
            number
            for number, step in enumerate(repro.steps, 1)
            if number > last or (number < last and (free or _only_reads(step)))
        ]

    def files(self, repro: Repro) -> list[str]:
        """Those that are not HCL. The others go with their last block."""
        paths = sorted({path for path, _ in repro.every_file() if not is_hcl(path)})
        if self.guard == "subject":
            return []
        return [path for path in paths if not self._is_in_error(PurePosixPath(path).name)]

    def pieces(self, repro: Repro, depth: int) -> list[Piece]:
        if self.guard == "subject":
            return self.bystanders(repro) if depth == 1 else []
        inventory = Inventory(repro)
        checked = _checked(repro, inventory)
        return [
            piece
            for piece in inventory.at_depth(depth)
            if not (self.whole_lines and piece in inventory.inline) and not self._is_held(piece)
            if Piece(piece.scope, piece.trail[:1]) not in checked
        ]

    def bystanders(self, repro: Repro) -> list[Piece]:
        """The blocks that the symptom's own blocks do not rest on. None if it names no block."""
        inventory = Inventory(repro)
        subject = self._subject(repro, inventory)
        settings = {p for p in inventory.texts if p.name.partition(".")[0] in _SETTINGS}
        kept = inventory.with_needs(subject | settings) | _checked(repro, inventory)
        return [p for p in inventory.texts if subject and p not in kept and not self._is_held(p)]

    def _subject(self, repro: Repro, inventory: Inventory) -> set[Piece]:
        symptom, texts = repro.symptom, [self.fingerprint.sample]
        absent: tuple[str, ...] = ()
        if isinstance(symptom, OutputSymptom):
            # With nothing to look for, the sample is just the last lines, whoever printed them.
            texts = [*texts, *symptom.present] if symptom.present else []
            texts += [f"{name} =" for name in symptom.identical]
            absent = symptom.absent
        steps = [step for step in repro.steps if not isinstance(step, Edit)]
        said = "\n".join([*texts, *(f"{s}\n{getattr(s, 'stdin', None) or ''}" for s in steps)])
        found = {piece for piece in inventory.texts if _is_named(piece, said)}
        for line in absent:
            sources = {
                p
                for p, text in inventory.texts.items()
                if contains(text, line) or _is_named(p, line)
            }
            if not sources:
                return set()
            found |= sources
        return found

    def _is_held(self, piece: Piece) -> bool:
        if self.guard == "evident" or not self.fingerprint.fault:
            return False
        return any(name in _PRECAUTIONS for name, _ in piece.trail) or (
            (len(piece.trail) > 1 or piece.scope.endswith(".tfvars"))
            and self._is_in_error(piece.name)
        )

    def _is_in_error(self, name: str) -> bool:
        """An error that names a thing may be about its absence."""
        fault = self.fingerprint.fault
        return fault is not None and not fault.is_evident and contains(fault.message, name)
