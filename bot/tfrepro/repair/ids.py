"""Exchanges made-up ids for those of real objects, since the emulator knows no others."""

import re

from tfrepro.hcl.lexing import changed
from tfrepro.hcl.outline import top_level_texts
from tfrepro.model.files import folder_of
from tfrepro.model.repro import Repro
from tfrepro.repair.complaint import Complaint, Place
from tfrepro.repair.declarations import with_local
from tfrepro.repair.guesses import stands_for
from tfrepro.repair.layers import disclosed, module_texts, rewritten
from tfrepro.repair.stubs import is_served, with_stub
from tfrepro.repair.uses import references

# The id of a real object is unknown until it is made, and only these blocks can wait for that.
_CAN_WAIT = ("resource", "data", "module", "output", "locals")
_CANNOT_WAIT = r"\b(?:for_each *=|count *=(?! *length\()).*"


def _can_wait(address: str, texts: list[str]) -> bool:
    """Whether a value is used, and only where it may be unknown at first."""
    blocks = [pair for text in texts for pair in top_level_texts(text)]
    if not address.startswith(("var.", "local.")):
        return any(entry.address == address and entry.name in _CAN_WAIT for entry, _ in blocks)
    users = {entry.name for entry, block in blocks if any(references(block, address))}
    is_needed_early = re.search(_CANNOT_WAIT + re.escape(address), "\n".join(texts))
    return bool(users) and users.issubset(_CAN_WAIT) and not is_needed_early


def _with_ids(repro: Repro, at: Place, address: str, ours: list[str]) -> Repro:
    """Adds to `ours`. A default cannot refer to anything, so a local takes a variable's place."""
    pieces = at.source.split('"')
    for index, (kind, _, attribute) in enumerate(stands_for(p).partition(".") for p in pieces):
        if kind:
            ours.append(stub := f"{kind}.stand_in{1 + sum(kind + '.' in name for name in ours)}")
            repro, pieces[index] = with_stub(repro, at.path, stub), f"${{{stub}.{attribute}}}"
    line, local = '"'.join(pieces), address.replace("var.", "local.stand_in_", 1)
    if not address.startswith("var."):
        return rewritten(repro, lambda _, text: text.replace(at.source, line), folder_of(at.path))
    ours.append(local)

    def rewrite(_: str, text: str) -> str:
        return changed(text, ((r.start(), r.start(1), local) for r in references(text, address)))

    repro = rewritten(repro, rewrite, folder_of(at.path))
    return with_local(repro, at.path, local, line.partition(" = ")[2])


def stub_ids(complaint: Complaint, repro: Repro) -> Repro:
    applies = any(re.search(r"\b(?:apply|test)\b", str(step)) for step in repro.steps)
    if repro == complaint.repro or not applies or not is_served(repro, "aws"):
        return repro
    mended, ours = repro, list[str]()
    for at, _, address in Complaint(repro, complaint.record).made_up():
        has_ids = any(map(stands_for, at.source.split('"')))
        if has_ids and _can_wait(address, module_texts(repro, folder_of(at.path))):
            mended = _with_ids(mended, at, address, ours)
    return disclosed(repro, mended, "stub-ids", "Created the objects that made-up ids name", ours)
