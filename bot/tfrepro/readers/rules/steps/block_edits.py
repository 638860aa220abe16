"""Told edits that add, remove or uncomment a part of the configuration."""

import posixpath
import re

from tfrepro.readers.rules.steps.change import ADDS, Change, Told
from tfrepro.readers.rules.steps.targets import file_named, targets, without
from tfrepro.readers.rules.text import looks
from tfrepro.readers.rules.text.prose import code_spans, quotations, words

REMOVES = words(
    r"remov\w+|delet\w+|drop\w*|take\w* (?:\S+ ){0,4}out|comment\w* (?:\S+ ){0,5}out|comment(?= )"
    r"|unset|get rid of|without"
)
_COMMENTED = re.compile(
    r"(\s*)(?:#|//) ?(\s*(?:[\w\"-]+ *=.*|.*[{\[(] *|[}\])]+,?|\".*\",?|\w+ .*\{.*\}))"
)


def uncomment(told: Told) -> Change | None:
    if not re.search(r"(?i)\bun-?comment", told.text):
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
        lines = [m[1] + m[2] if (m := _COMMENTED.fullmatch(t)) else t for t in found[0].split("\n")]
        after[path] = after[path][: found.start()] + "\n".join(lines) + after[path][found.end() :]
    return Change(after) if runs else None


def remove(told: Told) -> Change | None:
    if not (verb := REMOVES.search(told.text)):
        return None
    subject = re.split(r" (?:from|in|of) ", told.text[verb.start() :])[0]
    # Which element of a list is meant is anybody's guess.
    if re.search(r"(?i)\b(?:one|item|element|entry)\b", subject):
        return None
    if named := file_named(subject, told.files):
        return Change({path: text for path, text in told.files.items() if path != named})
    part = told.target(subject, blocks=True)
    whole = told.target(blocks=True)
    target = whole if whole and part and whole.name == part.name else part
    if target and target.name not in subject and quotations(subject):
        return None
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


def add_block(told: Told) -> Change | None:
    blocks = [span for span in code_spans(told.text) if looks.like_block(span) and span[-1] == "}"]
    if not blocks or not ADDS.search(told.text):
        return None
    path = file_named(told.text, told.files) or posixpath.normpath(f"{told.root}/main.tf")
    return Change(told.files | {path: f"{told.files.get(path, '')}\n{blocks[0]}\n"})
