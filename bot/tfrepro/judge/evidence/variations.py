"""The same repro without some parts of ours, or with other values in them."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from tfrepro.hcl.statements import Statement, statements
from tfrepro.hcl.syntax import splice, text_of
from tfrepro.judge.evidence.departures import Departure
from tfrepro.judge.evidence.steps import StepDeparture
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Edit, Outside


@dataclass(frozen=True)
class OwnFile:
    path: str

    def __str__(self) -> str:
        return f"our file `{self.path}`"

    @property
    def wanted(self) -> str:
        return f"the file `{self.path}`"


Part = Departure | StepDeparture | OwnFile
_Splices = Iterator[tuple[Node, str]]

# These say what a thing is, and are no value that could be another.
_STRUCTURAL = ("type", "source", "version", "description", "alias", "provider")


def _rewritten(
    repro: Repro, edits: Callable[[Statement], _Splices], gone: Collection[str] = ()
) -> Repro:
    def rewrite(files: dict[str, str]) -> dict[str, str]:
        return {
            path: splice(text, [edit for s in statements([(path, text)]) for edit in edits(s)])
            for path, text in files.items()
            if path not in gone
        }

    steps = [
        s.replace(files=rewrite(s.files)) if isinstance(s, Edit | Outside) else s
        for s in repro.steps
    ]
    return repro.replace(files=rewrite(repro.files), steps=steps, variants=())


def undone(repro: Repro, parts: Collection[Part]) -> Repro:
    """With the reporter's own in place of each part, or nothing where they have none."""
    departures = [part for part in parts if isinstance(part, Departure)]
    own = {d.statement.key: d for d in departures if d.kind in ("added", "changed")}
    omitted = [d.statement for d in departures if d.kind == "omitted"]

    def edits(statement: Statement) -> _Splices:
        if departure := own.get(statement.key):
            yield statement.node, departure.theirs.text if departure.theirs else ""
        elif back := [s.text for s in omitted if s.parent and s.parent.trail == statement.trail]:
            # A block on one line can hold only one argument.
            for brace in (n for n in statement.node.children if n.type == "block_start"):
                yield brace, "{\n"
            yield statement.node.children[-1], "\n".join(("", *back, "}"))

    gone = [part.path for part in parts if isinstance(part, OwnFile)]
    changed = _rewritten(repro, edits, gone)
    files, steps = dict(changed.files), list(changed.steps)
    last = max((at for at, step in enumerate(steps) if isinstance(step, Edit)), default=0)
    for gap in (d for d in departures if d.kind == "omitted" and not d.statement.parent):
        path, text = gap.statement.path, f"\n{gap.statement.text}\n"
        if gap.is_later and isinstance(edit := steps[last], Edit):
            there = changed.replace(files=files, steps=steps).files_at(last + 1).get(path, "")
            steps[last] = edit.replace(files=edit.files | {path: there + text})
        else:
            files[path] = files.get(path, "") + text
    for part in parts:
        if isinstance(part, StepDeparture):
            steps[part.number - 1] = part.undone
    binaries = {path: data for path, data in repro.binaries.items() if path not in gone}
    return changed.replace(files=files, steps=steps, binaries=binaries)


def _other(node: Node) -> str:
    """A value of the same form, so that what was valid is likely to stay so."""
    text = text_of(node)
    if node.type == "bool_lit":
        return "false" if text == "true" else "true"
    at = max((i for i, character in enumerate(text) if character.isalnum()), default=None)
    if at is None or text[at - 1 : at] == "\\":
        return text
    last = text[at]
    return text[:at] + chr(ord(last) + (-1 if last in "79fzFZ" else 1)) + text[at + 1 :]


def can_vary(part: Part) -> bool:
    if not isinstance(part, Departure) or part.kind in ("omitted", "elided"):
        return False
    return bool(part.statement.literals) and part.statement.name not in _STRUCTURAL


def varied(repro: Repro, parts: Collection[Part]) -> Repro:
    keys = {part.statement.key for part in parts if isinstance(part, Departure)}
    return _rewritten(repro, lambda s: ((n, _other(n)) for n in s.literals if s.key in keys))


def unterminated(repro: Repro, paths: Collection[str]) -> Repro:
    """With no line ending at the end of these files."""
    return repro.replace(
        files={
            p: text.removesuffix("\n") if p in paths else text for p, text in repro.files.items()
        }
    )


def flipped(repro: Repro, departures: Collection[Departure]) -> Iterator[Repro]:
    """The repro with each made-up boolean turned round in turn."""
    for departure in filter(can_vary, departures):
        if [node.type for node in departure.statement.literals] == ["bool_lit"]:
            yield varied(repro, [departure])
