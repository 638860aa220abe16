"""Told edits that give an argument or a variable another value."""

import posixpath
import re

from tfrepro.readers.rules.steps.block_edits import REMOVES
from tfrepro.readers.rules.steps.change import ADDS, Change, Told, bare, told_values
from tfrepro.readers.rules.steps.targets import (
    Target,
    another_value,
    as_value,
    targets,
    with_line_inside,
    with_value,
    without,
)
from tfrepro.readers.rules.text.prose import code_spans

_ASSIGNMENT = re.compile(
    r"""([A-Za-z_][\w.-]{0,80}) ?= ?"""
    r"""("[^"]{0,200}"|\[[^\]]{0,200}\]|\{[^}]{0,200}\}|[^\s`,;]{0,80}[\w)])"""
)
_VARIABLES_FILE = "steps.auto.tfvars"


def _assigned(told: Told, target: Target, old: str | None, new: str) -> Change:
    value = as_value(new, target.value)
    first = as_value(old, target.value) if old else None
    if first is None and value == target.value:
        # The report shows the files as they end up.
        if ADDS.search(told.text) or not (first := another_value(value)):
            return Change(told.files, without(told.files, target), name=target.name)
        return Change(told.files, with_value(told.files, target, first), (first,), target.name)
    before = with_value(told.files, target, first) if first and first != target.value else None
    return Change(with_value(told.files, target, value), before, name=target.name)


def _variable_set(told: Told, name: str, old: str | None, new: str | None) -> Change:
    path = posixpath.normpath(f"{told.root}/{_VARIABLES_FILE}")
    first, second = as_value(old or "1", ""), as_value(new or "2", "")
    if not old and not new:
        first, second = '"first"', '"second"'
    invented = tuple(value for value, given in ((first, old), (second, new)) if not given)
    before, after = (told.files | {path: f"{name} = {value}\n"} for value in (first, second))
    return Change(after, None if path in told.files else before, invented, name)


def variable_without_value(told: Told) -> Change | None:
    """A variable that no file sets gets its values from a file of ours."""
    config = "\n".join(told.files.values())
    used = set(re.findall(r"\bvar\.([\w-]+)", config))
    given = {
        one.name
        for one in targets(told.files)
        if one.entry.name == "default"
        or (one.path.endswith(".tfvars") and not one.path.endswith(_VARIABLES_FILE))
    }
    named = re.findall(
        r"\bvar\.([\w-]+)|([\w-]+)`? variable|variable `?([\w-]+)|`([\w-]+)(?: ?=[^`]*)?`",
        told.text,
    )
    name = next((n for found in named for n in found if n in used - given), None)
    if name is None:
        return None
    old, new = told_values(told.text)
    assigned = _ASSIGNMENT.findall(told.text)
    return _variable_set(
        told, name, None if old and name in old else old, assigned[-1][1] if assigned else new
    )


def assignment(told: Told) -> Change | None:
    found = [(name.rpartition(".")[2], value) for name, value in _ASSIGNMENT.findall(told.text)]
    if not found:
        return None
    name, new = found[-1]
    old = found[0][1] if len(found) > 1 and found[0][0] == name else None
    later = told_values(told.text.rpartition(new)[2])[1]
    if later and not old and not ADDS.search(told.text):
        old, new = new, later
    target = told.target(f"`{name}` {told.text}")
    if target and target.name == name:
        return _assigned(told, target, old, new)
    place = told.target(_ASSIGNMENT.sub("", told.text), blocks=True)
    resources = [
        one for one in targets(told.files) if one.entry.name == "resource" and not one.entry.depth
    ]
    if place is None or place.value[:1] not in ("", "{"):
        place = resources[0] if len(resources) == 1 else None
    whole = next((span for span in code_spans(told.text) if re.match(r"\w+ *\{.*\}$", span)), None)
    line = whole or f"{name} = {as_value(new, '')}"
    return Change(with_line_inside(told.files, place, line), name=name) if place else None


def replacement(told: Told) -> Change | None:
    """One value for another, in the argument that is named or the only one that has either."""
    old, new = told_values(told.text)
    if not old or not new:
        return None
    if any(one.name == bare(old).removeprefix("var.") for one in targets(told.files)):
        return None
    holding = [one for one in targets(told.files) if bare(one.value) in (bare(old), bare(new))]
    target = told.target(told.text.replace(old, " ").replace(new, " "))
    if target not in holding and len(holding) == 1:
        target = holding[0]
    return _assigned(told, target, old, new) if target in holding and target else None


def new_value(told: Told) -> Change | None:
    old, new = told_values(told.text)
    # What is given a value is named before it, whatever else the sentence goes on to mention.
    target = told.target(told.text.rpartition(new)[0] if new else None)
    if target is None or (old and target.name not in old):
        return None
    if new:
        fits = target.value[:1] not in "[{" or as_value(new, "")[0] not in '"0123456789'
        return _assigned(told, target, None, new) if fits else None
    if ADDS.search(told.text) or REMOVES.search(told.text) or "comment" in told.text.lower():
        return None
    value = another_value(target.value)
    return (
        Change(with_value(told.files, target, value), None, (value,), target.name)
        if value
        else None
    )
