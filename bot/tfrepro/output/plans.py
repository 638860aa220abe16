"""Planned changes and output values, as `plan` and `apply` print them."""

import re
from dataclasses import dataclass

from tfrepro.model.symptoms import Action
from tfrepro.output.text import plain

_ADDRESS = r'(?:[\w.-]|\[(?:"[^"\n]{0,300}"|\d+)\]){3,600}'
_HEADING = re.compile(rf"\s*# ({_ADDRESS})(?: \(deposed[^)]*\))?:? ((?:will|must|is|has) .*)")
_PHRASES: dict[str, Action] = {
    "replaced": "replace",
    "be created": "create",
    "be updated": "update",
    "be destroyed": "destroy",
    "be read": "read",
    "changed": "drift",
    "been deleted": "drift",
}
_HEADING_0_11 = re.compile(rf"\s{{0,2}}(-/\+|<=|[-+~]) ({_ADDRESS})(?: \([a-z ]+\))*")
_SIGNS: dict[str, Action] = {
    "-/+": "replace",
    "+": "create",
    "~": "update",
    "-": "destroy",
    "<=": "read",
}
_CHANGED = re.compile(r'\s*(?:-/\+|\+/-|[-+~]) +"?([\w./-]+)"? *(?:=|\{)')
_CHANGED_0_11 = re.compile(r'\s+([\w-]+)[\w.#%-]*: +(".*"|<\w+>) => (".*"|<\w+>)')
_FORCES = re.compile(r"forces (?:replacement|new)")
_ORDER = re.compile(r'(-/\+|\+/-) resource "')
_PLAN_END = re.compile(r"Plan: \d|Changes to Outputs:|Unless you have made|─{10}|-{20}")
_OUTPUT = re.compile(r"([A-Za-z_][\w-]*) = (.*)")
_MAX_LINE = 2000


@dataclass(frozen=True, kw_only=True)
class Change:
    address: str
    action: Action
    # The attributes and blocks that are marked as changing, at any depth.
    attributes: tuple[str, ...] = ()
    text: str = ""


def _heading(line: str) -> tuple[str, Action] | None:
    if found := _HEADING.fullmatch(line):
        action = next((action for words, action in _PHRASES.items() if words in found[2]), None)
        return (found[1], action) if action else None
    found = _HEADING_0_11.fullmatch(line)
    return (found[2], _SIGNS[found[1]]) if found and "." in found[2] else None


def changed_attributes(lines: list[str]) -> tuple[str, ...]:
    """The names marked as changing in the lines of a plan, or of a piece of one."""
    names = []
    for line in lines:
        if found := _CHANGED.match(line):
            names.append(found[1])
        elif (old := _CHANGED_0_11.match(line[:_MAX_LINE])) and old[2] != old[3]:
            names.append(old[1])
    return tuple(dict.fromkeys(names))


def forcing_attributes(text: str) -> tuple[str, ...]:
    """The names that a plan gives as the reason for a replacement."""
    return changed_attributes([line for line in text.split("\n") if _FORCES.search(line)])


def is_same_replacement(pasted: str, planned: str) -> bool:
    """Whether the order and the reason agree, as far as the paste shows them."""
    orders = [set(_ORDER.findall(text)) for text in (pasted, planned)]
    if all(orders) and orders[0].isdisjoint(orders[1]):
        return False
    if not (blamed := set(forcing_attributes(pasted))):
        return True
    # The mark may stand at the end of a value of many lines, where it has no name beside it.
    forcing = forcing_attributes(planned)
    return not blamed.isdisjoint(forcing) if forcing else bool(_FORCES.search(planned))


def changes(raw: str) -> list[Change]:
    found: list[tuple[str, Action, list[str]]] = []
    lines: list[str] = []
    for line in plain(raw).splitlines():
        if heading := _heading(line[:_MAX_LINE]):
            lines = [line]
            found.append((*heading, lines))
        elif _PLAN_END.match(line):
            lines = []
        else:
            lines.append(line)
    return [
        Change(
            address=address,
            action=action,
            attributes=changed_attributes(body[1:]),
            text="\n".join(body).rstrip(),
        )
        for address, action, body in found
    ]


def outputs(raw: str) -> dict[str, str]:
    """Root outputs by name, from after `Outputs:`, or from all of what `output` prints."""
    values: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in re.split(r"(?m)^Outputs:$", plain(raw))[-1].splitlines():
        if found := _OUTPUT.fullmatch(line):
            lines = values[found[1]] = [found[2]]
        elif line.strip():
            lines.append(line)
        else:
            lines = []
    return {name: "\n".join(value) for name, value in values.items()}
