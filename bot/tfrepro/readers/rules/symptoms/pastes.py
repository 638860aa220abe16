"""What the rules for runs that succeed share: the pasted output, and the step that printed it."""

import re

from tfrepro.model.steps import Command
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.output.text import one_line, plain
from tfrepro.readers.rules.reading import Reading
from tfrepro.readers.rules.steps.commands import run_line
from tfrepro.readers.rules.steps.script import Move, Script
from tfrepro.readers.rules.text.passage import Passage
from tfrepro.readers.rules.text.prose import (
    NOT,
    words,
)

Found = tuple[OutputSymptom, Move] | None
VOLATILE = re.compile(
    r"\[id=|\bid +=|elapsed|after \d+|[0-9a-f]{12,}|\d{9,}|/(?:home|Users|tmp)/|[A-Z]:\\|\.\.\.|…"
    r"|xxx|\*"
)
# Printed by healthy runs too.
_ROUTINE = re.compile(
    r"(?:Terraform|OpenTofu) (?:will|used|has|v\d)|plan\. Resource|Initializing|Outputs:"
    r"|Changes to Outputs|Apply complete|Plan: |Do you want"
    r"|Only 'yes'|Enter a value|You can apply|Note: You didn't|state, without|guarantee to"
    r"|[-+~] (?:create|update|destroy)|# \(\d+ unchanged|- (?:Find|Install|Using|Reusing)"
    r"|An execution plan|Resource actions|on \w+_\w+$|\+ provider"
)
OMITS = words(
    r"missing|omit\w*|left out|leaves out|lacks?|absent|dropp?(?:s|ed)|skipp?(?:s|ed)|ignored?s?"
    r"|hid(?:den|es)|swallow\w*",
    rf"{NOT}(?: \w+){{0,2}} (?:show|print|list|includ|appear|display|mention|contain|run|ran"
    r"|execut|fire|trigger|call|invok|emit)\w*",
)
LOOKS = re.compile(
    r"(?:cat|ls|stat|grep|jq) |(?:terraform|tofu) "
    r"(?:output|show|state (?:show|list)|providers|graph)"
)
_PRINTS = re.compile(r"(?i)\b(?:prints|printed|outputs|returns|I get|we get):?$")
CONTRAST = re.compile(r"(?i)\b(?:instead of|rather than|and not|should)\b|, not\b")


def pasted_output(reading: Reading) -> list[Passage]:
    found = reading.passages(("output", "text"), "actual", "steps", "output", "intro", "config")
    return [
        p
        for p in found
        if not p.name
        and (
            p.kind == "output"
            or (p.section in ("actual", "output") and not p.text.startswith("http"))
            or _PRINTS.search(p.caption[-40:])
        )
    ]


def step_for(script: Script, passage: Passage | None, *names: str) -> Move | None:
    """The last step that is the command which a paste follows, or else is one of `names`.

    A pasted command that only looks at the outcome is added if the steps lack it.
    """
    command = one_line(passage.command) if passage else ""
    if (
        passage
        and LOOKS.match(command)
        and not any(command.endswith(str(m.step).removeprefix("terraform")) for m in script.moves)
    ):
        count = len(script.moves)
        run_line(script, command, passage.where)
        return script.moves[-1] if len(script.moves) > count else None
    typed = [m for m in script.moves if typed_into(m) and typed_into(m) in command]
    same = [
        m
        for m in script.moves
        if m.runs and (f" {m.name} " in f"{command} " if m.name else str(m.step) == command)
    ]
    found = typed or same or script.named(*names)
    return found[-1] if found else None if names else script.last_run


def typed_into(move: Move) -> str:
    return one_line(move.step.stdin or "") if isinstance(move.step, Command) else ""


def told_quote(reading: Reading) -> str:
    return reading.said("actual")[:500] or reading.title


def telling_lines(text: str) -> list[str]:
    # Of a listing of files, only the mode is the same on another machine.
    text = re.sub(r"(?m)^([-dl][-rwxst]{9})[@+.]? .*", r"\1", text)
    lines = (one_line(line) for line in plain(text).split("\n")[:2000])
    return [
        line
        for line in lines
        if re.search(r"\w", line)
        and len(line) < 300
        and not _ROUTINE.match(line)
        and not VOLATILE.search(line)
    ]
