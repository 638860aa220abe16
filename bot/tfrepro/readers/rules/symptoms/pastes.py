"""What the symptom rules share: the pasted output, and the step that printed it."""

import re
from dataclasses import dataclass

from tfrepro.model.repro import Note
from tfrepro.model.steps import Command
from tfrepro.model.symptoms import Check, Symptom
from tfrepro.output.text import one_line, plain
from tfrepro.readers.rules.report import Report
from tfrepro.readers.rules.steps.commands import run_line
from tfrepro.readers.rules.steps.script import Move, Script
from tfrepro.readers.rules.text.passage import Passage

_VOLATILE = re.compile(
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
_LOOKS = re.compile(
    r"(?:cat|ls|stat|grep|jq) |(?:terraform|tofu) "
    r"(?:output|show|state (?:show|list)|providers|graph)"
)
CONTRAST = re.compile(r"(?i)\b(?:instead of|rather than|and not|should)\b|, not\b")


@dataclass(frozen=True)
class Seen:
    """A symptom, and the step of `script` that shows it. The rule may have added that step."""

    symptom: Symptom
    script: Script
    move: Move | None = None
    note: Note | None = None
    # What that step should have printed instead.
    expected: tuple[Check, ...] = ()


def pasted_output(report: Report) -> list[Passage]:
    found = report.passages(("output", "text"), "actual", "steps", "output", "intro", "config")
    return [
        p
        for p in found
        if not p.name
        and (p.kind == "output" or (p.section in ("actual", "output") and p.text[:4] != "http"))
    ]


def wanted_output(report: Report) -> list[Passage]:
    return [p for p in report.passages(("output", "text"), "expected") if not p.name]


def with_look(script: Script, passage: Passage) -> Script:
    """A pasted command that only looks at the outcome is added if the steps lack it."""
    command = one_line(passage.command)
    known = any(command.endswith(str(m.step).removeprefix("terraform")) for m in script.moves)
    return (
        run_line(script, command, passage.where) if _LOOKS.match(command) and not known else script
    )


def step_for(script: Script, passage: Passage | None, *names: str) -> Move | None:
    """The last step that is the command which a paste follows, or else is one of `names`."""
    command = one_line(passage.command) if passage else ""
    typed = [m for m in script.moves if typed_into(m) and typed_into(m) in command]
    same = [
        m
        for m in script.moves
        if m.runs and (f" {m.name} " in f"{command} " if m.name else str(m.step) == command)
    ]
    whole = [m for m in same if command.split()[1:] == str(m.step).split()[1:]]
    found = typed or whole or same or script.named(*names)
    return found[-1] if found else None if names else script.last_run


def typed_into(move: Move) -> str:
    return one_line(move.step.stdin or "") if isinstance(move.step, Command) else ""


def told_quote(report: Report) -> str:
    return report.said("actual")[:500] or report.title


def telling_lines(*passages: Passage) -> list[str]:
    """The lines that another machine would print alike, and not every run does."""
    text = "\n".join(plain(passage.text) for passage in passages)
    # Of a listing of files, only the mode is the same on another machine.
    text = re.sub(r"(?m)^([-dl][-rwxst]{9})[@+.]? .*", r"\1", text)
    lines = (one_line(line) for line in text.split("\n")[:2000])
    return [
        line
        for line in lines
        if re.search(r"\w", line)
        and len(line) < 300
        and not _ROUTINE.match(line)
        and not _VOLATILE.search(line)
    ]


def only_wanted(report: Report) -> list[str]:
    """The lines that are pasted as expected, and not as what happened."""
    seen = " ".join(telling_lines(*pasted_output(report)))
    return [line for line in telling_lines(*wanted_output(report))[:200] if line not in seen]
