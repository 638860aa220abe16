"""Planned changes and output values, as `plan` and `apply` print them."""

import json
import re
from dataclasses import dataclass

from tfrepro.model.observation import StepRecord
from tfrepro.model.symptoms import Action
from tfrepro.output.plan_headings import heading
from tfrepro.output.text import plain

_CHANGED = re.compile(r'\s*(?:-/\+|\+/-|[-+~]) +"?([\w./-]+)"? *(?:=|\{)')
_CHANGED_0_11 = re.compile(r'\s+([\w-]+)[\w.#%-]*: +(".*"|<\w+>) => (".*"|<\w+>)')
_FORCES = re.compile(r"forces (?:replacement|new)")
_ORDER = re.compile(r'(-/\+|\+/-) resource "')
_PLAN_END = re.compile(r"Plan: \d|Changes to Outputs:|Unless you have made|─{10}|-{20}")
_OUTPUT = re.compile(r"([A-Za-z_][\w-]*) = (.*)")
_STREAMED: dict[str, Action] = {
    "create": "create",
    "read": "read",
    "update": "update",
    "replace": "replace",
    "delete": "destroy",
    "move": "move",
    "import": "import",
    "remove": "forget",
}
# A replacement under `destroy = false` says so in its heading.
_KEEPS_OLD = "not be destroyed"
_MAX_LINE = 2000


@dataclass(frozen=True, kw_only=True)
class Change:
    address: str
    action: Action
    # The attributes and blocks that are marked as changing, at any depth.
    attributes: tuple[str, ...] = ()
    text: str = ""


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
    """Whether the order, the reason and the old object's fate agree, as far as the paste shows."""
    headings = [text.partition("\n")[0] for text in (pasted, planned)]
    if heading(headings[0][:_MAX_LINE]) and len({_KEEPS_OLD in line for line in headings}) > 1:
        return False
    orders = [set(_ORDER.findall(text)) for text in (pasted, planned)]
    if all(orders) and orders[0].isdisjoint(orders[1]):
        return False
    if not (blamed := set(forcing_attributes(pasted))):
        return True
    # The mark may stand at the end of a value of many lines, where it has no name beside it.
    forcing = forcing_attributes(planned)
    return not blamed.isdisjoint(forcing) if forcing else bool(_FORCES.search(planned))


def _blocks(raw: str) -> list[tuple[str, Action | None, list[str]]]:
    """Each heading's address and action, and the lines from it to the next."""
    found: list[tuple[str, Action | None, list[str]]] = []
    lines: list[str] = []
    for line in plain(raw).splitlines():
        if opened := heading(line[:_MAX_LINE]) or _streamed(line):
            lines = [line]
            found.append((*opened, lines))
        elif _PLAN_END.match(line):
            lines = []
        else:
            lines.append(line)
    return found


def _streamed(line: str) -> tuple[str, Action | None] | None:
    """`plan -json` prints one object for each change."""
    if not line.startswith("{") or '"planned_change"' not in line:
        return None
    try:
        change = json.loads(line)["change"]
        return str(change["resource"]["addr"]), _STREAMED.get(change["action"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def _change(address: str, action: Action, lines: list[str]) -> Change:
    # An object that is gone, as from an empty emulator, is no drift in any one attribute.
    attributes = (
        () if lines[0].rstrip().endswith("has been deleted") else changed_attributes(lines[1:])
    )
    return Change(
        address=address, action=action, attributes=attributes, text="\n".join(lines).rstrip()
    )


def changes(raw: str) -> list[Change]:
    """The changes of a printed plan, by their headings."""
    return [_change(address, action, lines) for address, action, lines in _blocks(raw) if action]


def heading_lines(raw: str) -> tuple[str, ...]:
    return tuple(lines[0] for _, _, lines in _blocks(raw))


def changes_at(record: StepRecord) -> list[Change]:
    """What a step planned. Where there is JSON it decides, and the printed plan gives the text."""
    if record.planned is None:
        return changes(record.output)
    blocks = _blocks(record.output)
    # The JSON also lists drift that Terraform finds irrelevant and does not show.
    found = [_change(address, "drift", lines) for address, does, lines in blocks if does == "drift"]
    printed = {(address, action): lines for address, action, lines in blocks}
    for address, action in record.planned:
        lines = printed.get((address, action)) or printed.get((address, None))
        found.append(_change(address, action, lines or [f"# {address}: {action}"]))
    return found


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
