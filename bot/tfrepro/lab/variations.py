"""The same repro without some parts of ours, with other values in them, or at another time."""

import re
from collections.abc import Callable, Collection, Iterator

from tree_sitter import Node

from tfrepro.hcl.statements import Statement, statements
from tfrepro.hcl.syntax import splice, text_of
from tfrepro.judge.evidence.audit import Part
from tfrepro.judge.evidence.departures import Departure, OwnFile
from tfrepro.judge.evidence.steps import StepDeparture
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Edit, Outside, Shell
from tfrepro.model.symptoms import Symptom

_Splices = Iterator[tuple[Node, str]]

# These say what a thing is, and are no value that could be another.
_STRUCTURAL = ("type", "source", "version", "description", "alias", "provider")
_LITERALS = ("template_literal", "numeric_lit", "bool_lit")
# A string with no form of its own to keep, as an address or an id has.
_A_NAME = re.compile(r"[a-z]+|madeup[a-z0-9]*")
# It leads to another month, weekday and hour.
_TO_ANOTHER_SEASON = "3011h"
CLOCKS = ("timestamp", "plantimestamp")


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
    """With values of the same form, for parts that have to keep theirs."""
    keys = {part.statement.key for part in parts if isinstance(part, Departure)}
    return _rewritten(repro, lambda s: ((n, _other(n)) for n in s.literals if s.key in keys))


def _larger(node: Node) -> str:
    """A longer name, a greater number, and a collection with more members under other keys."""
    text = text_of(node)
    if node.type == "numeric_lit" and text.isdecimal():
        return str(2 * int(text) + 1)
    if node.type == "template_literal" and _A_NAME.fullmatch(text):
        return f"{text}andmuchlonger"
    if node.type in _LITERALS:
        return _other(node)
    members = [
        child for child in node.named_children if child.type in ("expression", "object_elem")
    ]
    if node.type == "tuple":
        more = [_with_literals(member, _other) for member in members]
        return f"[{', '.join(dict.fromkeys([*map(_larger, members), *more]))}]"
    if node.type == "object" and len(members) == 1:
        # One that has several members is an object, whose keys are fixed. This may be a map.
        value = members[0].named_children[-1]
        return f"{{ other = {_larger(value)}, further = {text_of(value)} }}"
    if node.type == "object_elem":
        key, value = node.named_children[0], node.named_children[-1]
        return f"{text_of(key)} = {_larger(value)}"
    return _with_children(node, _larger)


def _with_children(node: Node, rewrite: Callable[[Node], str]) -> str:
    source, text, done = node.text or b"", "", 0
    for child in node.named_children:
        text += source[done : child.start_byte - node.start_byte].decode() + rewrite(child)
        done = child.end_byte - node.start_byte
    return text + source[done:].decode()


def _with_literals(node: Node, rewrite: Callable[[Node], str]) -> str:
    if node.type in _LITERALS:
        return rewrite(node)
    return _with_children(node, lambda child: _with_literals(child, rewrite))


def _emptied(value: Node) -> str:
    text = text_of(value)
    return {"[": "[]", "{": "{}"}.get(
        text[:1], '""' if _A_NAME.fullmatch(text[1:-1]) and text[0] == '"' else text
    )


def _reshaped(repro: Repro, parts: Collection[Part], shape: Callable[[Node], str]) -> Repro:
    keys = {part.statement.key for part in parts if isinstance(part, Departure)}

    def edits(statement: Statement) -> _Splices:
        if statement.key in keys and statement.value:
            yield statement.value, shape(statement.value)

    return _rewritten(repro, edits)


def enlarged(repro: Repro, parts: Collection[Part]) -> Repro:
    return _reshaped(repro, parts, _larger)


def emptied(repro: Repro, parts: Collection[Part]) -> Repro:
    return _reshaped(repro, parts, _emptied)


def in_another_year(repro: Repro, year: int) -> Repro:
    """With the clock moved for `timestamp()` and `plantimestamp()`. A wrong century stays."""

    def edits(statement: Statement) -> _Splices:
        for name, call in statement.calls:
            if name in CLOCKS:
                later = f'timeadd({name}(), "{_TO_ANOTHER_SEASON}")'
                yield call, f'replace({later}, "/^2[0-9]+/", "{year}")'

    return _rewritten(repro, edits)


def pausing_before(repro: Repro, number: int) -> Repro:
    def moved(check: Symptom) -> Symptom:
        return check.replace(step=check.step + 1) if check.step and check.step >= number else check

    return repro.replace(
        steps=[*repro.steps[: number - 1], Shell(script="sleep 1"), *repro.steps[number - 1 :]],
        symptom=moved(repro.symptom),
        also=[*map(moved, repro.also)],
        expected=[*map(moved, repro.expected)],
    )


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
