"""What ties a match to the report, once a store has made answers up.

Such answers cause panics, errors and diffs of their own, in the same words as real ones. Only a
stack frame or an attribute tells them apart.
"""

import re

from tfrepro.hcl.syntax import CONFIG_SUFFIXES, parse, text_of, walk
from tfrepro.judge.matching import Match, own_frames
from tfrepro.model.repro import Repro
from tfrepro.model.symptoms import (
    CrashSymptom,
    DiffSymptom,
    ErrorSymptom,
    OutputSymptom,
    QuerySymptom,
    WarningSymptom,
)
from tfrepro.output.plans import Change, changed_attributes

_MAX_TEXT = 20_000
# Addresses, links and instance keys are in any error about the resource.
_PLACES = re.compile(
    r"\b(?:module|(?:data\.)?(?:google|azurerm)_\w+)(?:\.[\w-]+)?|(?<!\S)[^\s/]*/\S*|\[[^\]\s]*\]"
)
_COMPOUND = re.compile(r"\b[a-z][a-z0-9]*(?:_[a-z0-9]+)+\b")
_SET_APART = re.compile(r"""(?:(?<!\w)\.|["'`])([a-z]\w*)\b""")
# It is named whatever calls for the replacement, and that may be the store.
_OF_ANY_REPLACEMENT = {"prevent_destroy"}
_ASSIGNED = re.compile(r'([\w-]+)"? *[=:]')
_QUERIED = re.compile(r"\b(?:values|before|after\w*)\.(\w+)")
_KEPT_BLOCK = re.compile(r"\s*~ +[\w-]+ \{\s*$")


def _configured(repro: Repro) -> tuple[set[str], set[str]]:
    """The arguments and blocks of resources, and the words in their names and strings."""
    arguments: set[str] = set()
    strings: set[str] = set()
    for path, text in repro.every_file():
        for block in parse(text).blocks("resource") if path.endswith(CONFIG_SUFFIXES) else ():
            strings.update(block.labels)
            for node in walk(block.node):
                if node.type in ("attribute", "block") and node != block.node:
                    arguments.add(text_of(node.named_children[0]))
                elif node.type == "template_literal":
                    strings.update(_COMPOUND.findall(text_of(node)))
    return arguments, strings - arguments


def _named(message: str, arguments: set[str], strings: set[str]) -> set[str]:
    """The attributes that a message speaks of. One that is a plain word has to be set apart."""
    text = _PLACES.sub(" ", message[:_MAX_TEXT])
    named = {*_COMPOUND.findall(text), *arguments.intersection(_SET_APART.findall(text))}
    named.update(re.findall(r"(?<!\w)\.([a-z]\w*)[\w.]* *: was\b", text))
    return named - strings - _OF_ANY_REPLACEMENT


def _reasons_for(change: Change) -> set[str]:
    """The attributes that call for a change, and not those that merely follow from it."""
    if change.action in ("create", "destroy", "forget"):
        return set()
    lines = change.text.splitlines()[1:]
    forcing = [line for line in lines if re.search("forces (?:replacement|new resource)", line)]
    leaves = [line for line in lines if not _KEPT_BLOCK.match(line)]
    known = [line for line in leaves if "(known after apply)" not in line]
    return set(next(filter(None, map(changed_attributes, (forcing, known, leaves))), ()))


def _innermost(frames: tuple[str, ...]) -> set[str]:
    """Without its package, since providers have moved their code between releases."""
    return {frame.partition(".")[2] or frame for frame in own_frames(frames)[:1]}


def anchors(repro: Repro, match: Match) -> set[str]:
    """The frames or attributes that both the symptom and its match name."""
    symptom = repro.symptom
    if isinstance(symptom, CrashSymptom) and match.crash:
        return _innermost(symptom.frames) & _innermost(match.crash.frames)
    if isinstance(symptom, DiffSymptom) and match.change:
        return _reasons_for(match.change).intersection(symptom.attributes)
    arguments, strings = _configured(repro)
    if isinstance(symptom, ErrorSymptom | WarningSymptom) and match.error:
        reported = _named(f"{symptom.summary}: {symptom.detail}", arguments, strings)
        return reported & _named(match.error.message, arguments, strings)
    # A store leaves empty whatever the cloud would have computed, so only what was sent counts.
    if isinstance(symptom, OutputSymptom):
        return arguments.intersection(_ASSIGNED.findall("\n".join(symptom.present)))
    if isinstance(symptom, QuerySymptom):
        pattern = _QUERIED if symptom.of in ("plan", "state") else r"\.(\w+)"
        return arguments.intersection(re.findall(pattern, symptom.jq))
    return set()
