"""Upgrades: state that one version made and another meets."""

import re
from itertools import pairwise

from tfrepro.hcl.requirements import CLI, requirements
from tfrepro.model.steps import Edit, Switch
from tfrepro.model.versions import LATEST, is_exact, order
from tfrepro.readers.rules.steps.script import Move, Script
from tfrepro.readers.rules.text.prose import words
from tfrepro.readers.rules.versions.choice import pins_for
from tfrepro.readers.rules.versions.mentions import Mention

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
    left = [
        one
        for one in older
        if re.search(r"(?i)\bfrom\b[^,.]{0,30}$", one.before[-60:])
        and _UPGRADE.search(one.before + one.after)
    ]
    fallback = [one for one in older if one.stance == "good"]
    return next(iter(made if sure else made + left + fallback), None)


def switch_to(subject: str, version: str) -> Switch:
    return Switch(**dict(pins_for(subject, version)))


def _pinned(script: Script, files: dict[str, str]) -> dict[str, str]:
    found = {name: text.lstrip("= v") for name, text in requirements(files.items()).items()}
    return {
        script.stated.tool if name == CLI else name: v for name, v in found.items() if is_exact(v)
    }


def switch_with_pins(script: Script) -> None:
    """An edit that changes a pinned version is an upgrade too."""
    if any(isinstance(move.step, Switch) for move in script.moves):
        return
    for move in script.moves:
        if isinstance(move.step, Edit) and any(
            "version" in text for text in move.step.files.values()
        ):
            old, new = (
                _pinned(script, script.initial),
                _pinned(script, script.initial | move.step.files),
            )
            if subject := next(
                (name for name in old if new.get(name, old[name]) != old[name]), None
            ):
                script.add(switch_to(subject, new[subject]), move.where, script.number(move))
                script.add(switch_to(subject, old[subject]), move.where, 0)
                return


def add_told_upgrade(script: Script, *, diff: bool) -> None:
    """The steps start from nothing, and a remark elsewhere says that the state was older."""
    said = script.reading.said(
        "title", "intro", "versions", "expected", "actual", "steps", "context"
    )
    if any(isinstance(move.step, Switch) for move in script.moves) or not _UPGRADE.search(said):
        return
    origin = _origin(script, sure=True)
    if (
        origin is None
        and (diff or _OLD_STATE.search(said))
        and re.search(r"(?i)upgrad|bump|\bfrom v?\d", said)
    ):
        origin = _origin(script, sure=False)
    if origin:
        script.add(Switch(), origin.passage.where, 0)
        script.add(switch_to(origin.subject, origin.version), origin.passage.where, 0)
        script.guessed = True
        text = f"the state is first made with {origin.subject} {origin.version}"
        script.reading.guess("told-upgrade", text, origin.passage.where)
    elif re.search(r"(?i)\b(?:after|since|when|once)\b[^.\n]{0,30}\bupgrad", said):
        script.reading.guess(
            "hinted-upgrade", "the report speaks of an upgrade, and the steps start from no state"
        )


def _settle_last(script: Script, switches: list[Move]) -> None:
    """The versions that the last switch leads to are the repro's own."""
    final: dict[str, str] = {}
    for move in switches:
        if isinstance(pins := move.step, Switch):
            own = {script.stated.tool: pins.version} if pins.version else {}
            final = final | own | pins.providers if pins else {}
    for subject, version in final.items():
        if not f"{script.stated.chosen.get(subject)}.".startswith(f"{version}."):
            script.stated.chosen[subject] = version
    switches[-1].step = Switch()


def _switch_at_upgrade_flag(script: Script, opening: Move) -> list[Move]:
    """After "apply with 1.4.0", a later `init -upgrade` leads to the reported version."""
    following = script.moves[script.number(opening) :]
    upgrading = [move for move in following[1:] if "init -upgrade" in str(move.step)]
    if not upgrading or not any(move.name == "apply" for move in following[:2]):
        return []
    return [script.add(Switch(), at=script.number(upgrading[0]) - 1)]


def complete_upgrade(script: Script) -> None:
    """Leaves [old version, apply, ..., the repro's own], or no switch at all."""
    moves = script.moves
    switches = [move for move in moves if isinstance(move.step, Switch)]
    if not switches:
        return
    if len(switches) == 1:
        switches += _switch_at_upgrade_flag(script, switches[0])
    stated = dict(script.stated.chosen)
    opens = not any(move.runs for move in script.before(switches[0]) if move.name != "init")
    if (
        opens
        and len(switches) == 1
        and switches[0].step
        and not _UPGRADE.search(script.reading.said("steps"))
    ):
        _settle_last(script, switches)
        moves.remove(switches[0])
        return
    _settle_last(script, switches)
    if not opens or len(switches) == 1:
        changed = [(name, old) for name, old in stated.items() if script.stated.chosen[name] != old]
        origin = _origin(script, sure=False)
        start = (
            switch_to(*changed[0])
            if changed
            else switch_to(origin.subject, origin.version)
            if origin
            else None
        )
        if not start:
            script.reading.missing.append("the version that was upgraded from")
            return
        switches.insert(0, script.add(start, at=0))
    if not any(
        move.name in ("apply", "import", "init") for move in script.before(switches[-1])
    ) or not any(move.name not in ("", "init") for move in script.before(switches[-1])):
        script.add(script.command("apply"), at=script.number(switches[-1]) - 1)
    # A switch that repeats the one before it is none.
    for earlier, later in pairwise(switches):
        if earlier.step == later.step:
            moves.remove(later)
