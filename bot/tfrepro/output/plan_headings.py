"""The line above each change in a printed plan, in every release of Terraform and OpenTofu."""

import re

from tfrepro.model.symptoms import Action

_ADDRESS = r'(?:[\w.-]|\[(?:"(?:[^"\\\n]|\\.){0,300}"|\d+|\*)\]){3,600}'
_DEPOSED = r"(?: \(deposed[^)]*\))?"
# For example `  # aws_instance.web (deposed object 1a2b) will be destroyed`.
_HEADING = re.compile(rf"\s*# (?P<address>{_ADDRESS}){_DEPOSED}:? (?P<words>[a-z].*)")
# Only the opening words count: "will no longer be managed" goes on "but will not be destroyed".
_OPENINGS: dict[str, Action] = {
    "will be created": "create",
    "will be updated": "update",
    "must be replaced": "replace",
    "will be replaced": "replace",
    "is tainted, so": "replace",
    "will be destroyed": "destroy",
    "will be read": "read",
    "will be imported": "import",
    "has moved to": "move",
    "will no longer be managed": "forget",
    "will be removed from": "forget",
    "will be invoked": "invoke",
    "was deferred": "defer",
    "has changed": "drift",
    "has been changed": "drift",
    "has been deleted": "drift",
}
_MOVED_TO = re.compile(rf"has moved to ({_ADDRESS})")
# An action that a resource's change triggers is listed under it by its address alone.
_TRIGGERED = re.compile(rf"\s*# ((?:(?=module\.){_ADDRESS}\.)?action\.{_ADDRESS})")

# For example `-/+ aws_instance.web (new resource required)`.
_HEADING_0_11 = re.compile(rf"\s{{0,2}}(-/\+|<=|[-+~]) ({_ADDRESS})(?: \([a-z ]+\))*")
_SIGNS_0_11: dict[str, Action] = {
    "-/+": "replace",
    "+": "create",
    "~": "update",
    "-": "destroy",
    "<=": "read",
}


def heading(line: str) -> tuple[str, Action | None] | None:
    """The address and the action. Words that we do not know give no action."""
    if found := _HEADING.fullmatch(line):
        words = found["words"]
        action = next((a for start, a in _OPENINGS.items() if words.startswith(start)), None)
        if moved := _MOVED_TO.match(words):
            return moved[1], action
        # A comment in a long string value stands further in than any heading.
        is_heading = action or ("." in found["address"] and line.index("#") <= 2)
        return (found["address"], action) if is_heading else None
    if found := _TRIGGERED.fullmatch(line):
        return found[1], "invoke"
    found = _HEADING_0_11.fullmatch(line)
    return (found[2], _SIGNS_0_11[found[1]]) if found and "." in found[2] else None
