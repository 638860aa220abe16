"""Told edits that add, remove, rename or uncomment a part of the configuration."""

import posixpath
import re

from tfrepro.readers.rules.steps.change import ADDS, Change, Told, bare, told_values
from tfrepro.readers.rules.steps.targets import (
    as_value,
    file_named,
    targets,
    with_line_inside,
    with_value,
    without,
)
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.prose import code_spans, quotations, words

_REMOVES = words(
    r"remov\w+|delet\w+|drop\w*|take\w* (?:\S+ ){0,4}out|comment\w* (?:\S+ ){0,5}out|comment(?= )"
    r"|unset|get rid of|without"
)
_COMMENTED = re.compile(
    r"(\s*)(?:#|//) ?(\s*(?:[\w\"-]+ *=.*|.*[{\[(] *|[}\])]+,?|\".*\",?|\w+ .*\{.*\}))"
)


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
            rf'"{re.escape(bare(value))}" {{0,9}},\s{{0,40}}'
            rf'|,\s{{0,40}}"{re.escape(bare(value))}"(?=\s{{0,40}}\])'
        )
        for path, text in told.files.items():
            if element.search(text) and not re.search(rf'= *"{re.escape(bare(value))}"', text):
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
    if not blocks or not ADDS.search(told.text):
        return None
    path = file_named(told.text, told.files) or posixpath.normpath(f"{told.root}/main.tf")
    return Change(told.files | {path: f"{told.files.get(path, '')}\n{blocks[0]}\n"})


def rename_block(told: Told) -> Change | None:
    old, new = told_values(told.text)
    if not new or not re.search(r"(?i)\brenam|\blabel|\baddress", told.text):
        return None
    label, wanted = bare(old or "").rpartition(".")[2], bare(new).rpartition(".")[2]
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


def addition(told: Told) -> Change | None:
    if not (verb := ADDS.search(told.text)) or not (target := told.target(blocks=True)):
        return None
    subject = re.split(r" (?:to|in|into) ", told.text[verb.end() :])[0]
    given = [value for value in quotations(subject) if bare(value) != target.name]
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
