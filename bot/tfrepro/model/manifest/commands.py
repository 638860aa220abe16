"""A command written as one string."""

import re
import shlex

from tfrepro.model.steps import subcommand

PROGRAMS = ("terraform", "tofu")

# A whole step may leave the program's name out before these. Any other word may be another tool.
_SUBCOMMANDS = re.compile(
    r"apply|console|destroy|fmt|force-unlock|get|graph|import|init|metadata|modules|output|plan"
    r"|providers|refresh|show|state|taint|test|untaint|validate|version|workspace"
)
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*\"""", re.S)
_SHELL_SYNTAX = re.compile(r"[|&;<>$`\n]|(?<!\S)#")


def arguments(line: str, *, is_whole_step: bool = False) -> list[str]:
    """The words after `terraform`, split as a shell would. Nothing is expanded."""
    line = line.strip()
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise ValueError(f"{line[:80]!r} has a quotation mark that is not closed") from error
    if words and re.match(r"\w+=", words[0]):
        raise ValueError('a variable goes in `env`, as in { args = "plan", env = { A = "1" } }')
    if syntax := _SHELL_SYNTAX.search(_QUOTED.sub("_", line)):
        raise ValueError(f'{syntax[0]!r} needs a shell: write the step as {{ script = "..." }}')
    if words and words[0] in PROGRAMS:
        return words[1:]
    if is_whole_step and not _SUBCOMMANDS.fullmatch(subcommand(tuple(words))):
        raise ValueError(
            f"{line[:80]!r} does not start with `terraform` or `tofu`: "
            'for another program, write the step as { script = "..." }'
        )
    return words
