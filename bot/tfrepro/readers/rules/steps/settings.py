"""Variables and files that Terraform picks up unasked, which a report may name only in passing."""

import posixpath
import re
from dataclasses import replace

from tfrepro.hcl.outline import top_level
from tfrepro.hcl.statements import statements
from tfrepro.model.steps import Command, Shell
from tfrepro.readers.rules.findings import guess
from tfrepro.readers.rules.steps.commands import THEIR_ENVIRONMENT
from tfrepro.readers.rules.steps.script import Script

_PICKED_UP = re.compile(
    r"\bTF_(?!IN_AUTOMATION)[A-Z]\w{0,100}"
    r"|(?<![\w.-])[\w.-]{0,100}(?:\w\.tfvars|override\.tf)(?:\.json)?\b"
)
_MAX_NAMED = 5
_TAKE_VALUES = ("plan", "apply", "destroy", "refresh", "console")


def pass_listed_values(script: Script) -> Script:
    """The one pasted file of values was used somehow, if no command could do without it."""
    unloaded = [
        path
        for path in script.initial
        if path.endswith(".tfvars") and not re.search(r"(?:^|/)terraform\.tfvars|\.auto\.", path)
    ]
    is_given = any(re.search(r"-var|TF_VAR_", repr(move.step)) for move in script.moves)
    if is_given or len(unloaded) != 1 or any("terraform.tfvars" in p for p in script.initial):
        return script
    (path,) = unloaded
    declared = list(statements(script.initial.items()))
    optional = {one.handle for one in declared if one.name == "default"}
    required = {one.handle for one in declared if one.top.name == "variable"} - optional
    if required.isdisjoint(f"var.{entry.name}" for entry in top_level(script.initial[path])):
        return script
    for move in script.named(*_TAKE_VALUES):
        # A saved plan has its values in it.
        if isinstance(step := move.step, Command) and all(a[0] == "-" for a in step.args[1:]):
            flag = f"-var-file={posixpath.relpath(path, step.directory)}"
            with_flag = step.replace(args=(*step.args, flag))
            script = script.swapping(move, replace(move, step=with_flag))
    return script.noting(guess("listed-values", f"no command names {path}, so tfrepro passed it"))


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
