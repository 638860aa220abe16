"""Told edits that give an argument, a variable or a file another value."""

import posixpath
import re

from tfrepro.readers.rules.steps.change import ADDS, Change, Told, bare, told_values
from tfrepro.readers.rules.steps.targets import (
    Target,
    another_value,
    as_value,
    file_named,
    targets,
    with_line_inside,
    with_value,
    without,
)
from tfrepro.readers.rules.text import looks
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
    """One value or word for another, wherever it stands."""
    old, new = told_values(told.text)
    if not old or not new:
        return None
    target = told.target(told.text.replace(old, " ").replace(new, " "))
    if target and bare(target.value) in (bare(old), bare(new)):
        return _assigned(told, target, old, new)
    if any(one.name == bare(old).removeprefix("var.") for one in targets(told.files)):
        return None
    for shown, other in ((old, new), (new, old)):
        pattern = re.compile(rf"(?<![\w.]){re.escape(bare(shown))}(?![\w.])")
        swapped = {path: _swapped(text, pattern, bare(other)) for path, text in told.files.items()}
        if swapped != told.files:
            return Change(swapped) if shown is old else Change(told.files, swapped)
    return _assigned(told, target, old, new) if target else None


def _swapped(text: str, pattern: re.Pattern[str], new: str) -> str:
    fixed = (looks.like_comment, looks.like_block)
    return "\n".join(
        line if any(test(line) for test in fixed) else pattern.sub(lambda _: new, line)
        for line in text.split("\n")
    )


def new_value(told: Told) -> Change | None:
    new = told_values(told.text)[1]
    target = told.target(" ".join(told.text.rsplit(new, 1)) if new else None)
    if target is None:
        return None
    if switch := re.search(r"(?i)\b(?:(enabl|turn\w* on)|disabl|turn\w* off)", told.text):
        new = new or ("true" if switch[1] else "false")
    if new:
        return _assigned(told, target, None, new)
    if variable := re.fullmatch(r'"?(?:\$\{)?(var|local)\.([\w-]+)\}?"?', target.value):
        inner = Told(f"change `var.{variable[2]}`", told.files, root=told.root)
        source = next(
            (
                one
                for one in targets(told.files)
                if one.name == variable[2] and "var." not in one.value and "local." not in one.value
            ),
            None,
        )
        if source is None:
            return variable_without_value(inner)
        target = source
    if target.value.startswith("{"):
        inside = (
            one
            for one in targets(told.files)
            if one.path == target.path and target.entry.first < one.entry.first < target.entry.end
        )
        nested = next((one for one in inside if another_value(one.value)), None)
        if nested is None:
            changed = re.sub(r'(= *"[^"]{0,200})"', r'\g<1>2"', target.value, count=1)
            return (
                Change(with_value(told.files, target, changed), None, ("",), target.name)
                if changed != target.value
                else None
            )
        target = nested
    value = another_value(target.value)
    return (
        Change(with_value(told.files, target, value), None, (value,), target.name)
        if value
        else None
    )


def other_content(told: Told) -> Change | None:
    path = file_named(told.text, told.files)
    if path is None or not path.endswith((".txt", ".tpl", ".tftpl", ".tmpl", ".sh", ".py")):
        return None
    new = told_values(told.text)[1]
    text = f"{bare(new)}\n" if new else f"{told.files[path]}# changed\n"
    return Change(told.files | {path: text}, invented=() if new else ("# changed",))
