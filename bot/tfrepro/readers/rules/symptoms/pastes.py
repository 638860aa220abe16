"""The pasted output, and the lines of it that tell one outcome from another."""

import re

from tfrepro.model.symptoms import OutputSymptom
from tfrepro.output.text import one_line, plain
from tfrepro.readers.rules.report import Report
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
CONTRAST = re.compile(r"(?i)\b(?:instead of|rather than|and not|should)\b|, not\b")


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


def as_lines(lines: list[str], quote: str = "") -> OutputSymptom:
    whole = not any("..." in line or "*" in line for line in lines)
    return OutputSymptom(present=lines, whole_lines=whole, quote=quote or "\n".join(lines))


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
