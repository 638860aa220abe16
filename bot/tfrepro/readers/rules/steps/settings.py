"""Variables and files that Terraform picks up unasked, which a report may name only in passing."""

import re

from tfrepro.model.steps import Command, Shell
from tfrepro.readers.rules.findings import guess
from tfrepro.readers.rules.steps.commands import THEIR_ENVIRONMENT
from tfrepro.readers.rules.steps.script import Script

_PICKED_UP = re.compile(
    r"\bTF_(?!IN_AUTOMATION)[A-Z]\w{0,100}"
    r"|(?<![\w.-])[\w.-]{0,100}(?:\w\.tfvars|override\.tf)(?:\.json)?\b"
)
_MAX_NAMED = 5


def note_unused(script: Script) -> Script:
    """A clean run without one of them is not the reporter's run."""
    used = [path for stage in script.layout.stages for path in stage.files] + [*script.initial]
    for move in script.moves:
        used += (*move.step.env,) if isinstance(move.step, Command | Shell) else ()
        used.append(str(move.step))
    everything = "\n".join(used)
    unused = {
        name: passage.where
        for passage in script.report.own
        if passage.kind == "prose" and passage.section != "expected"
        for name in _PICKED_UP.findall(passage.text)
        if name not in everything and not THEIR_ENVIRONMENT.fullmatch(name)
    }
    first = list(unused.items())[:_MAX_NAMED]
    return script.noting(
        *(
            guess("unused-setting", f"the report names {name}, which the run lacks", at)
            for name, at in first
        )
    )
