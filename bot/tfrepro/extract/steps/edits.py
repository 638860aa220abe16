"""Edits that are told in words, such as "set `size` to 2" or "uncomment the lifecycle block"."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from tfrepro.extract.steps.script import Files
from tfrepro.extract.steps.targets import (
    Target,
    another_value,
    as_value,
    best_target,
    file_named,
    targets,
    with_line_inside,
    with_value,
    without,
)
from tfrepro.extract.text import looks
from tfrepro.extract.text.prose import code_spans, quotations, words

CHANGES = words(
    r"chang(?:e|es|ed|ing)|edit(?:s|ed|ing)?|modif(?:y|ies|ied|ying)|updat(?:e|es|ed|ing)"
    r"|alter\w{0,3}",
    r"renam(?:e|es|ed|ing)|replac(?:e|ing)|rewrit(?:e|ing)|swap\w{0,4}|switch\w{0,3}|flip\w{0,4}"
    r"|toggl\w{1,3}",
    r"rais(?:e|ed|ing)|bump\w{0,3}|increas\w{1,3}|decreas\w{1,3}|lower(?:ed|ing)?|reduc\w{1,3}"
    r"|increment\w{0,3}",
    r"tweak\w{0,3}|adjust\w{0,3}|touch(?:es)?|shrink|grow|shorten|extend|reorder|refactor\w{0,3}"
    r"|overwrite|revert",
    r"(?:un-?)?comment(?:ed|ing)?(?! on)|remov(?:e|es|ing)|delet(?:e|es|ing)|drop(?:ping)?"
    r"|take out|unset",
    r"(?:give|use|pick|choose|try)(?: \S+){0,4} (?:another|different|other|new)",
)
SETS = words(
    r"set(?:s|ting)?|add(?:s|ed|ing)?|append|insert|put|make|enabl\w{1,3}|disabl\w{1,3}"
    r"|turn\w{0,3}|introduce"
)
_REMOVES = words(
    r"remov\w+|delet\w+|drop\w*|take\w* (?:\S+ ){0,4}out|comment\w* (?:\S+ ){0,5}out|comment(?= )"
    r"|unset|get rid of|without"
)
_ADDS = words(r"add\w*|append\w*|insert\w*|introduc\w+|put")
_VALUE = (
    r"""(`[^`]{1,200}`|"[^"]{0,200}"|'[^']{0,200}'|“[^”]{0,200}”|\[[^\]]{0,200}\]"""
    r"""|[\w./:@+-]{0,80}\w)"""
)
_FROM_TO = re.compile(
    rf"(?i)(?:\bfrom|\breplac\w+|\bswap\w*|\bchang\w+|\brenam\w+) +{_VALUE} +"
    rf"(?:to|with|for|into|by) +{_VALUE}|{_VALUE} *(?:->|→|=>) *{_VALUE}"
)
_TO = re.compile(
    r"(?i)(?:\bto be|\bto|\be\.g\.,?|\bsay|\bfor example,?|\binto|\bbecomes?|\bis now"
    rf"|\bmake it) +(?:to )?{_VALUE}"
)
_ASSIGNMENT = re.compile(
    r"""([A-Za-z_][\w.-]{0,80}) ?= ?"""
    r"""("[^"]{0,200}"|\[[^\]]{0,200}\]|\{[^}]{0,200}\}|[^\s`,;]{0,80}[\w)])"""
)
_VAGUE = words(
    r"a|an|the|any\w*|some\w*|another|other|different|new|it|its|this|that|be|force|trigger|see"
    r"|make|get|use|what\w*|one|match|cause|include|point|have"
)
_COMMENTED = re.compile(
    r"(\s*)(?:#|//) ?(\s*(?:[\w\"-]+ *=.*|.*[{\[(] *|[}\])]+,?|\".*\",?|\w+ .*\{.*\}))"
)
_ONE_LINE = re.compile(r'(?m)^([^{}#\n]{1,200})\{ *([\w"-]{1,80} *=[^{}\n]{1,300}?) *\}$')
_LATER_CODE = re.compile(
    r"(?i)(?:#|//).{0,80}\b(?:uncomment.{0,80}\b(?:after|then|second|again)"
    r"|(?:second|2nd) (?:run|apply|step)|(?:step|run|apply) 2\b)"
)
_VARIABLES_FILE = "steps.auto.tfvars"


@dataclass(frozen=True)
class Change:
    after: Files
    # Where the report shows the files as they end up, or the first value is told too.
    before: Files | None = None
    invented: tuple[str, ...] = ()
    # The argument that changes.
    name: str = ""


@dataclass(frozen=True)
class Told:
    text: str
    files: Files
    title: str = ""
    root: str = "."

    def target(self, text: str | None = None, *, blocks: bool = False) -> Target | None:
        return best_target(text or self.text, self.title, self.files, blocks=blocks)


def _values(text: str) -> tuple[str | None, str | None]:
    """The old and the new value, as far as they are told."""
    pairs = [[value for value in found if value] for found in _FROM_TO.findall(text)]
    for old, new in reversed(pairs):
        if not _VAGUE.fullmatch(new):
            return (None if _VAGUE.fullmatch(old) else old), new
    news = [new for new in _TO.findall(text) if not _VAGUE.fullmatch(new)]
    return None, news[-1] if news else None


def _bare(value: str) -> str:
    return value.strip("`\"'“”")


def uncomment(told: Told) -> Change | None:
    if not re.search(
        r"(?i)\bun-?comment|\b(?:enable|restore|activate|swap|switch)\b.*\bcommented"
        r"|comment\w* (?:back )?in\b",
        told.text,
    ):
        return None
    runs = [
        (path, found)
        for path, text in told.files.items()
        if path.endswith((".tf", ".tofu", ".tfvars"))
        for found in re.finditer(r"(?m)(?:^[ \t]{0,40}(?:#|//).*\n)+", text)
        if any(map(_COMMENTED.fullmatch, found[0].split("\n")))
    ]
    tokens = set(re.findall(r"[\w-]{4,}", told.text)) - {"resource", "uncomment", "apply"}
    named = [run for run in runs if tokens & set(re.findall(r"[\w-]+", run[1][0]))]
    after = dict(told.files)
    for path, found in reversed(named or runs):
        lines = [
            _COMMENTED.sub(r"\1\2", line) if _COMMENTED.fullmatch(line) else line
            for line in found[0].split("\n")
        ]
        text = after[path]
        head, tail = text[: found.start()], text[found.end() :]
        # The commented line is often a rival to the one beside it.
        if rival := next(
            (m for line in lines[:2] if (m := re.match(r"\s*([\w-]+) *=", line))), None
        ):
            twin = rf"[ \t]*{rival[1]} *=.*[^{{\[(\n]\n"
            above, newline, last = head[:-1].rpartition("\n")
            head = above + newline if re.fullmatch(twin, f"{last}\n") else head
            tail = re.sub(rf"\A{twin}", "", tail)
        after[path] = head + "\n".join(lines) + tail
    return Change(after) if runs else None


def remove(told: Told) -> Change | None:
    if not (verb := _REMOVES.search(told.text)):
        return None
    subject = re.split(r" (?:from|in|of) ", told.text[verb.start() :])[0]
    for value in quotations(subject):
        element = re.compile(
            rf'"{re.escape(_bare(value))}" {{0,9}},\s{{0,40}}'
            rf'|,\s{{0,40}}"{re.escape(_bare(value))}"(?=\s{{0,40}}\])'
        )
        for path, text in told.files.items():
            if element.search(text) and not re.search(rf'= *"{re.escape(_bare(value))}"', text):
                return Change(told.files | {path: element.sub("", text, count=1)})
    if re.search(
        r"(?i)\b(?:one|an? (?:item|element|entry)|(?:first|last|second) (?:item|element|entry))\b",
        subject,
    ):
        return _shortened(told)
    if named := file_named(subject, told.files):
        return Change({path: text for path, text in told.files.items() if path != named})
    part = told.target(subject, blocks=True)
    whole = told.target(blocks=True)
    target = whole if whole and part and whole.name == part.name else part
    resources = [
        one
        for one in targets(told.files)
        if one.entry.name in ("resource", "module") and not one.entry.depth
    ]
    if (
        not target
        and len(resources) == 1
        and re.search(r"(?i)\b(?:resource|module|everything)\b", subject)
    ):
        target = resources[0]
    return Change(without(told.files, target), name=target.name) if target else None


def _shortened(told: Told) -> Change | None:
    target = told.target()
    if not target or not (found := re.fullmatch(r"(.*\[.*),[^,\]]+(\].*)", target.value[:500])):
        return None
    return Change(
        with_value(told.files, target, found[1] + found[2]), invented=("",), name=target.name
    )


def add_block(told: Told) -> Change | None:
    blocks = [span for span in code_spans(told.text) if looks.like_block(span) and span[-1] == "}"]
    if not blocks or not _ADDS.search(told.text):
        return None
    path = file_named(told.text, told.files) or posixpath.normpath(f"{told.root}/main.tf")
    return Change(told.files | {path: f"{told.files.get(path, '')}\n{blocks[0]}\n"})


def rename_block(told: Told) -> Change | None:
    old, new = _values(told.text)
    if not new or not re.search(r"(?i)\brenam|\blabel|\baddress", told.text):
        return None
    label, wanted = _bare(old or "").rpartition(".")[2], _bare(new).rpartition(".")[2]
    blocks = [
        one
        for one in targets(told.files)
        if one.entry.name in ("resource", "module") and one.entry.labels
    ]
    named = [
        one
        for one in blocks
        if one.entry.labels[-1] == label
        or (not old and one.entry.labels[-1] in quotations(told.text))
    ]
    if not named or not re.fullmatch(r"[\w-]+", wanted):
        return None
    block = named[0].entry
    text = told.files[named[0].path].split("\n")
    text[block.first] = f'"{wanted}"'.join(text[block.first].rsplit(f'"{block.labels[-1]}"', 1))
    reference = re.compile(rf"(?<!from = )\b{re.escape(block.address)}\b")
    address = f"{block.address.rpartition('.')[0]}.{wanted}"
    files = told.files | {named[0].path: "\n".join(text)}
    return Change({path: reference.sub(address, text) for path, text in files.items()})


def _assigned(told: Told, target: Target, old: str | None, new: str) -> Change:
    value = as_value(new, target.value)
    first = as_value(old, target.value) if old else None
    if first is None and value == target.value:
        # The report shows the files as they end up.
        if _ADDS.search(told.text) or not (first := another_value(value)):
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
    old, new = _values(told.text)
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
    later = _values(told.text.rpartition(new)[2])[1]
    if later and not old and not _ADDS.search(told.text):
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
    old, new = _values(told.text)
    if not old or not new:
        return None
    target = told.target(told.text.replace(old, " ").replace(new, " "))
    if target and _bare(target.value) in (_bare(old), _bare(new)):
        return _assigned(told, target, old, new)
    if any(one.name == _bare(old).removeprefix("var.") for one in targets(told.files)):
        return None
    for shown, other in ((old, new), (new, old)):
        pattern = re.compile(rf"(?<![\w.]){re.escape(_bare(shown))}(?![\w.])")
        swapped = {path: _swapped(text, pattern, _bare(other)) for path, text in told.files.items()}
        if swapped != told.files:
            return Change(swapped) if shown is old else Change(told.files, swapped)
    return _assigned(told, target, old, new) if target else None


def _swapped(text: str, pattern: re.Pattern[str], new: str) -> str:
    fixed = (looks.like_comment, looks.like_block)
    return "\n".join(
        line if any(test(line) for test in fixed) else pattern.sub(lambda _: new, line)
        for line in text.split("\n")
    )


def addition(told: Told) -> Change | None:
    if not (verb := _ADDS.search(told.text)) or not (target := told.target(blocks=True)):
        return None
    subject = re.split(r" (?:to|in|into) ", told.text[verb.end() :])[0]
    given = [value for value in quotations(subject) if _bare(value) != target.name]
    further = re.search(r"(?i)\b(?:an?|another|one more|second|third|new)\b", subject)
    if (given or further) and re.match(r"(?:to\w+\()?[\[{]", target.value):
        element = as_value(given[0], '"') if given else '"added"'
        if given and element in told.files[target.path]:
            shorter = remove(Told(f"remove `{given[0]}`", told.files))
            return Change(told.files, shorter.after, name=target.name) if shorter else None
        line = f"{element}," if "[" in target.value[:8] else f'{element} = "added"'
        invented = () if given else (element,)
        return Change(with_line_inside(told.files, target, line), None, invented, target.name)
    added = told.target(subject, blocks=True)
    return Change(told.files, without(told.files, added), name=added.name) if added else None


def new_value(told: Told) -> Change | None:
    new = _values(told.text)[1]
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
    new = _values(told.text)[1]
    text = f"{_bare(new)}\n" if new else f"{told.files[path]}# changed\n"
    return Change(told.files | {path: text}, invented=() if new else ("# changed",))


RULES: tuple[Callable[[Told], Change | None], ...] = (
    uncomment,
    add_block,
    remove,
    rename_block,
    variable_without_value,
    assignment,
    replacement,
    addition,
    other_content,
    new_value,
)


def _unfolded(text: str, told: str) -> str:
    """Spreads over several lines each one-line block or map that the words may point into."""
    named = set(re.findall(r"[\w-]+", told))

    def spread(found: re.Match[str]) -> str:
        head, body = found.groups()
        if named.isdisjoint(re.findall(r'([\w-]+)"? *(?:=|\{)', found[0])):
            return found[0]
        pairs = re.split(r', +(?=[\w"-]+ *=)', body)
        return "\n".join([f"{head}{{", *(f"  {pair}" for pair in pairs), "}"])

    return _ONE_LINE.sub(spread, text)


def change_told(told: Told) -> Change | None:
    files = {
        path: _unfolded(text, told.text) if path.endswith((".tf", ".tfvars")) else text
        for path, text in told.files.items()
    }
    found = (rule(replace(told, files=files)) for rule in RULES)
    return next((one for one in found if one and one.after != (one.before or files)), None)


def change_in_comments(files: Files, root: str) -> Change | None:
    """An instruction beside the line that it is about: `size = 1 # then change to 2`."""
    lines = {path: text.split("\n") for path, text in files.items()}
    for target in targets(files):
        above = lines[target.path][target.entry.first - 1] if target.entry.first else ""
        comment = (target.entry.value or "")[len(target.value) :] + (
            above if looks.like_comment(above) else ""
        )
        ordered = re.search(
            r"(?i)\b(?:then|after|second|later|again|next|me|step ?2)\b"
            r"|(?:change|set)(?: this| it)? to",
            comment[:300],
        )
        if (
            ordered
            and (verb := CHANGES.search(comment[:300]))
            and "uncomment" not in comment.lower()
        ):
            told = Told(f"{verb[0]} `{target.name}` {comment[verb.end() : 300]}", files, root=root)
            if change := change_told(told):
                return change
    hinted = any(_LATER_CODE.search(text) for text in files.values())
    return uncomment(Told("uncomment", files)) if hinted else None
