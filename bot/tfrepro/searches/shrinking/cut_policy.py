"""What may be cut without making the symptom the right thing for Terraform to do.

Take away a provisioner, and its line is missing from the output. Take away `ignore_changes` or
the first `apply`, and the plan holds a change. Both still match the report, and neither is a bug.
No run can tell, so such cuts are not tried.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from tfrepro.fetch.calls import is_config, is_test
from tfrepro.judge.phrases import contains
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.model.findings import Guard
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Step
from tfrepro.searches.shrinking.documents import Keys, Place, document_in, keys_at
from tfrepro.searches.shrinking.expressions import Rewrite, rewrites
from tfrepro.searches.shrinking.fingerprint import FailureFingerprint
from tfrepro.searches.shrinking.inventory import Inventory, Piece, Use, inventory_of, is_hcl, reach
from tfrepro.searches.shrinking.state import State, states_of
from tfrepro.searches.shrinking.subject import checked_blocks, core_of, said_by, subject_of
from tfrepro.searches.shrinking.values import Values

_ONLY_READS = {"validate", "plan", "show", "output", "version", "graph", "providers", "console"}
# They are there to prevent an error.
_PRECAUTIONS = {"expect_failures", "depends_on", "lifecycle"}
# These act on blocks that do not refer to them.
_SETTINGS = {"terraform", "provider", "moved", "removed", "import", "run", "variables"}
# These take addresses, for which no value can stand.
_BY_ADDRESS = {"moved", "removed", "import"}
_SLICES = 3


def _only_reads(step: Step) -> bool:
    writes = re.search(r" --?(?:out|generate-config-out)\b| providers (?:lock|mirror)", str(step))
    if not isinstance(step, Command) or step.must_fail or step.signal:
        # That it fails, or what it leaves behind when stopped, is part of the story.
        return False
    return step.name in _ONLY_READS and not writes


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

    @property
    def _is_blind(self) -> bool:
        """Whether a run says too little of the symptom for any cut inside its blocks."""
        return self.guard == "subject" and self.fingerprint.plan is None

    def files(self, repro: Repro) -> list[str]:
        """Those that are not HCL. The others go with their last block."""
        if self._is_blind:
            return []
        paths = sorted({path for path, _ in repro.every_file() if not is_hcl(path)})
        return [path for path in paths if not self._is_in_error(PurePosixPath(path).name)]

    def pieces(self, repro: Repro, depth: int) -> list[Piece]:
        if self._is_blind:
            return self.bystanders(repro) if depth == 1 else []
        inventory = inventory_of(repro)
        checked, core = checked_blocks(repro, inventory), core_of(repro, self.fingerprint)
        return [
            piece
            for piece in inventory.at_depth(depth)
            if not (self.whole_lines and piece in inventory.inline) and not self._is_held(piece)
            if piece.top not in checked
            if self.guard != "subject" or self._leaves_the_diff_wrong(piece, inventory, core)
        ]

    def _leaves_the_diff_wrong(self, piece: Piece, inventory: Inventory, core: set[Piece]) -> bool:
        """Any argument of a changing resource may be the one that should prevent the change."""
        if piece.top not in core:
            return piece.kind != "provider" or len(piece.trail) == 1 or inventory.is_element(piece)
        if not piece.is_resource and piece.kind != "module":
            return len(piece.trail) > 1
        return inventory.is_element(piece) and not self._is_precaution(piece)

    def filling(self, repro: Repro) -> Callable[[Use], bool] | None:
        """Which references may give way to their values."""
        if self._is_blind:
            return None
        core = core_of(repro, self.fingerprint) if self.guard in ("error", "subject") else set()

        def may_fill(use: Use) -> bool:
            if use.part.kind in _BY_ADDRESS or is_test(use.part.scope) or use.target in core:
                return False
            if use.only_orders:
                return use.part.top not in core
            return use.part.name != "lifecycle" or "replace_triggered_by" not in texts[use.part.top]

        texts = inventory_of(repro).texts
        return may_fill

    def slices(self, repro: Repro) -> Iterator[list[Piece]]:
        """What to cut to leave the symptom's own blocks, and then ever more of what they read."""
        inventory, may_fill = inventory_of(repro), self.filling(repro)
        if not (may_fill and (kept := core_of(repro, self.fingerprint))):
            return
        values = Values(repro)
        kept |= checked_blocks(repro, inventory)
        settings: defaultdict[str, list[Piece]] = defaultdict(list)
        for piece in inventory.texts:
            if piece.kind in ("terraform", "provider"):
                settings[piece.scope].append(piece)

        def needs(piece: Piece) -> Iterator[Piece]:
            yield from (*inventory.callers.get(piece.scope, ()), *settings[piece.scope])
            yield from (value.top for value in inventory.values_of(piece))
            for use in inventory.sources(piece):
                has_value = use.only_orders or values.of(use.part.scope, use.reference)
                if not (may_fill(use) and has_value):
                    yield use.target

        for _ in range(_SLICES):
            kept = reach(kept, needs)
            yield [p for p in inventory.texts if p not in kept and not self._is_held(p)]
            kept |= {use.target for piece in kept for use in inventory.sources(piece)}

    def rewrites(self, repro: Repro) -> list[Rewrite]:
        if self._is_blind:
            return []
        inventory = inventory_of(repro)
        held = checked_blocks(repro, inventory)
        held |= core_of(repro, self.fingerprint) if self.guard == "subject" else set()
        return [
            rewrite
            for rewrite in rewrites(inventory)
            if rewrite.piece.top not in held or rewrite.piece.name == "count"
            if rewrite.piece.kind not in _SETTINGS and not self._is_precaution(rewrite.piece)
            if rewrite.saves_a_line or not self.whole_lines
            if not rewrite.unshields or self.guard in ("evident", "control")
        ]

    def places(self, repro: Repro, listed: Callable[[State], Iterable[Keys]]) -> list[Place]:
        if self._is_blind:
            return []
        states = states_of(repro, inventory_of(repro))
        return [Place(state.path, keys) for state in states for keys in listed(state)]

    def strays(self, repro: Repro) -> list[Place]:
        """Entries of the state that have no block, and that nothing names."""
        inventory = inventory_of(repro)
        said = "\n".join((said_by(repro, self.fingerprint), *inventory.texts.values()))
        names = set(re.findall(r"[\w-]+", said))
        if self._is_blind and not subject_of(repro, self.fingerprint):
            return []
        return [
            Place(state.path, ("resources", at))
            for state in states_of(repro, inventory)
            for at, entry in enumerate(state.entries)
            if state.is_orphan(entry) and entry.get("name") not in names
        ]

    def members(self, repro: Repro, depth: int) -> list[Place]:
        """In the other JSON files, unless a step edits them."""
        versions = Counter(path for path, _ in repro.every_file())
        return [
            Place(path, keys)
            for path, text in repro.files.items()
            if path.endswith(".json") and versions[path] == 1 and not self._is_blind
            if self.guard != "subject" or not is_config(path)
            for keys in keys_at(document_in(text), depth)
            if not self._is_in_error(str(keys[-1]))
        ]

    def bystanders(self, repro: Repro) -> list[Piece]:
        """The blocks that the symptom's own blocks do not rest on. None if it names no block."""
        inventory = inventory_of(repro)
        subject = subject_of(repro, self.fingerprint)
        settings = {p for p in inventory.texts if p.name.partition(".")[0] in _SETTINGS}
        kept = inventory.with_needs(subject | settings) | checked_blocks(repro, inventory)
        return [p for p in inventory.texts if subject and p not in kept and not self._is_held(p)]

    def _is_precaution(self, piece: Piece) -> bool:
        return self.guard != "evident" and not _PRECAUTIONS.isdisjoint(dict(piece.trail))

    def _is_held(self, piece: Piece) -> bool:
        if self.guard == "evident" or not self.fingerprint.fault:
            return False
        return self._is_precaution(piece) or (
            (len(piece.trail) > 1 or piece.scope.endswith(".tfvars"))
            and self._is_in_error(piece.name)
        )

    def _is_in_error(self, name: str) -> bool:
        """An error that names a thing may be about its absence."""
        fault = self.fingerprint.fault
        return fault is not None and not fault.is_evident and contains(fault.message, name)
