"""The blocks that a symptom and its further checks are about."""

import re
from collections.abc import Iterator

from tfrepro.judge.phrases import contains
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Edit
from tfrepro.model.symptoms import OutputSymptom, QuerySymptom
from tfrepro.output.diagnostics import errors
from tfrepro.output.plans import changed_attributes
from tfrepro.searches.shrinking.fingerprint import FailureFingerprint
from tfrepro.searches.shrinking.inventory import Inventory, Piece, inventory_of, reach


def _is_named(piece: Piece, text: str) -> bool:
    kind, _, name = piece.name.removeprefix("data.").partition(".")
    if not name or name not in text:
        return False
    as_output = rf"^\W*{re.escape(name)} +=|\boutput\b.* {re.escape(name)}$"
    return (
        contains(text, piece.name)
        or f'"{kind}" "{name}"' in text
        or f'{"variable" if kind == "var" else kind} "{name}"' in text
        or (kind == "output" and re.search(as_output, text, re.M) is not None)
    )


def checked_blocks(repro: Repro, inventory: Inventory) -> set[Piece]:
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


def said_by(repro: Repro, fingerprint: FailureFingerprint) -> str:
    """The symptom's lines, and the commands."""
    symptom, texts = repro.symptom, [fingerprint.sample]
    if isinstance(symptom, OutputSymptom):
        # With nothing to look for, the sample is just the last lines, whoever printed them.
        texts = [*texts, *symptom.present] if symptom.present else []
        texts += [f"{name} =" for name in symptom.identical]
    steps = [step for step in repro.steps if not isinstance(step, Edit)]
    return "\n".join([*texts, *(f"{s}\n{getattr(s, 'stdin', None) or ''}" for s in steps)])


def subject_of(repro: Repro, fingerprint: FailureFingerprint) -> set[Piece]:
    inventory = inventory_of(repro)
    said = said_by(repro, fingerprint)
    absent = repro.symptom.absent if isinstance(repro.symptom, OutputSymptom) else ()
    found = {piece for piece in inventory.texts if _is_named(piece, said)}
    # Many modules have a block of the same name. The address or the file tells which is meant.
    meant = {
        piece
        for piece in found
        if f"{piece.scope}/" in said or found & inventory.callers.get(piece.scope, set())
    }
    names = {piece.name for piece in meant}
    found = {p for p in found if p in meant or p.name not in names or p.scope in inventory.roots}
    for line in absent:
        sources = {
            p for p, text in inventory.texts.items() if contains(text, line) or _is_named(p, line)
        }
        if not sources:
            return set()
        found |= sources
    return found


def core_of(repro: Repro, fingerprint: FailureFingerprint) -> set[Piece]:
    """The symptom's blocks, and the way of the values that it shows, back to their resources.

    With a value in the place of one of these, the symptom would follow from our own text.
    """
    inventory, sample = inventory_of(repro), fingerprint.sample
    subject = subject_of(repro, fingerprint)
    # An error in a local value quotes its line, and does not give its address.
    quoted = [line.strip() for e in errors(sample) for line in e.snippet.split("\n")[:1] if line]
    subject |= {
        piece
        for piece, text in inventory.texts.items()
        if piece.kind == "local" and any(line in text for line in quoted)
    }
    changing = changed_attributes(sample.split("\n")) if fingerprint.change else ()

    def sources(piece: Piece) -> Iterator[Piece]:
        yield from inventory.callers.get(piece.scope, ())
        for use in inventory.sources(piece):
            is_shown = use.part.name in changing or (
                use.target.kind == "output" and use.reference.name in sample
            )
            if piece.is_conduit or (piece in subject and is_shown):
                yield use.target

    return reach(subject, sources)
