"""Upgrades: state that one version made and another meets."""

import re
from dataclasses import replace
from itertools import pairwise

from tfrepro.model.steps import Switch
from tfrepro.model.versions import LATEST, order
from tfrepro.readers.rules.findings import Missing, guess
from tfrepro.readers.rules.steps.script import Move, Script
from tfrepro.readers.rules.text.prose import words
from tfrepro.readers.rules.versions.choice import pins_for
from tfrepro.readers.rules.versions.mentions import Mention

# A title may tell of an upgrade by its two versions alone.
_TO = re.compile(r" (?:to|->|→) v?\d+\.\d")
_UPGRADE = words(
    r"upgrad\w+|bump\w*|migrat\w+"
    r"|(?:mov|updat|go|went|switch)\w* (?:\S+ ){0,5}(?:to|from|forward|up)"
)
_MADE = re.compile(
    r"(?i)\b(?:created|generated|applied|made|provisioned|deployed|installed|written|built"
    r"|imported|state(?: file)?)\b"
    r"(?! (?:without|fine|correctly|successfully))[^.;]{0,50}\b"
    r"(?:with|on|under|using|by|in|from|at)\b[^.;]{0,40}$"
)
_OLD_STATE = words(
    r"existing|already|from scratch|fresh\w*|old state|state upgrade\w*|upgrade\w* (?:\w+ )?state"
)


def _is_older(script: Script, mention: Mention) -> bool:
    current = script.stated.chosen.get(mention.subject)
    if mention.version == LATEST or not script.stated.is_runnable(mention):
        return False
    if current is None or current == LATEST:
        return False
    return order(mention.version) < order(current) and not f"{current}.".startswith(
        f"{mention.version}."
    )


def _origin(script: Script, *, sure: bool) -> Mention | None:
    """The version that the state came from. Unless `sure`, any that was upgraded from will do."""
    older = [one for one in script.stated.mentions if _is_older(script, one)]
    # "v3" in the title is the 3.1.0 of the text.
    older = [
        one for one in older if not any(o.version.startswith(f"{one.version}.") for o in older[:50])
    ]
    made = [
        one
        for one in older
        if _MADE.search(one.before[-160:]) and one.passage.section != "workaround"
    ]
    left = [one for one in older if one.follows_from and _UPGRADE.search(one.before + one.after)]
    fallback = [one for one in older if one.stance == "good"]
    fallback += [one for one in older if one.passage.section == "title" and _TO.match(one.after)]
    return next(iter(made if sure else made + left + fallback), None)


def switch_to(subject: str, version: str) -> Switch:
    return Switch(**dict(pins_for(subject, version)))


def add_told_upgrade(script: Script, *, diff: bool) -> Script:
    """The steps start from nothing, and a remark elsewhere says that the state was older."""
    said = script.report.said(
        "title", "intro", "versions", "expected", "actual", "steps", "context"
    )
    is_titled = _TO.search(script.report.title)
    if script.having(Switch) or not (is_titled or _UPGRADE.search(said)):
        return script
    origin = _origin(script, sure=True)
    if (
        origin is None
        and (diff or _OLD_STATE.search(said))
        and (is_titled or re.search(r"(?i)upgrad|bump|\bfrom v?\d", said))
    ):
        origin = _origin(script, sure=False)
    if origin:
        where = origin.passage.where
        script = script.adding(Switch(), where, 0)
        script = script.adding(switch_to(origin.subject, origin.version), where, 0)
        text = f"tfrepro took this for an upgrade from {origin.subject} {origin.version}"
        return replace(script, guessed=True).noting(guess("told-upgrade", text, where))
    return script


def _settled(script: Script) -> Script:
    """The versions that the last switch leads to are the repro's own."""
    stated, last = script.stated, script.having(Switch)[-1]
    final: dict[str, str] = {}
    for move in script.moves:
        if isinstance(pins := move.step, Switch):
            own = {stated.tool: pins.version} if pins.version else {}
            final = final | own | pins.providers if pins else {}
    new = {s: v for s, v in final.items() if not f"{stated.chosen.get(s)}.".startswith(f"{v}.")}
    return replace(script, stated=stated.choosing(new)).swapping(last, Move(Switch(), last.where))


def _switch_at_upgrade_flag(script: Script) -> Script:
    """After "apply with 1.4.0", a later `init -upgrade` leads to the reported version."""
    opening, *others = script.having(Switch)
    following = script.after(opening)
    upgrading = [move for move in following[1:] if "init -upgrade" in str(move.step)]
    if others or not upgrading or not any(move.name == "apply" for move in following[:2]):
        return script
    return script.adding(Switch(), at=script.number(upgrading[0]) - 1)


def complete_upgrade(told: Script) -> Script:
    """Leaves [old version, apply, ..., the repro's own], or no switch at all."""
    if not told.having(Switch):
        return told
    told = _switch_at_upgrade_flag(told)
    first, *later = told.having(Switch)
    opens = not any(move.runs for move in told.before(first) if move.name != "init")
    script = _settled(told)
    last = script.having(Switch)[-1]
    if opens and not later and first.step and not _UPGRADE.search(script.report.said("steps")):
        return script.swapping(last)
    if not opens or not later:
        starts = [(s, v) for s, v in told.stated.chosen.items() if script.stated.chosen[s] != v]
        if origin := _origin(script, sure=False):
            starts.append((origin.subject, origin.version))
        if not starts:
            return script.noting(Missing("the version that was upgraded from"))
        script = script.adding(switch_to(*starts[0]), at=0)
    names = {move.name for move in script.before(last)}
    if names.isdisjoint(("apply", "import", "init")) or names <= {"", "init"}:
        script = script.adding(script.command("apply"), at=script.number(last) - 1)
    # A switch that repeats the one before it is none.
    for earlier, again in pairwise(script.having(Switch)):
        script = script.swapping(again) if earlier.step == again.step else script
    return script
