"""Which repros, and which of their steps, may have the schema replayed."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from tfrepro.model.repro import Repro, Topic
from tfrepro.model.steps import Command, Outside, Shell, Step, subcommand
from tfrepro.model.symptoms import DiffSymptom, ErrorSymptom, OutputSymptom
from tfrepro.runner.interpreter import Script
from tfrepro.runner.replay.server import TYPES_VARIABLE

# They have to fit into one environment variable.
_MAX_TYPES = 500
# Any other command, and any shell line, may ask for the whole schema.
_COMMANDS = ("apply", "destroy", "import", "plan", "refresh", "show", "validate")
# The launcher is no real plugin, and does not have the provider's checksum.
_WHAT_WE_REPLACE: set[Topic] = {"plugins", "lock-file"}
# The variables, flags, commands and file by which a step would see that.
_SEES_THE_LAUNCHER = re.compile(
    r"\b(?:TF_LOG|(?:TF_\w{0,40})?PLUGIN_)|(?<![\w-])--?(?:plugin-dir|\w+-plugins|lockfile)\b"
    r"|\bproviders\s+(?:schema|lock)\b|\.terraform\.lock\.hcl"
)


def _types(repro: Repro, providers: Collection[str]) -> list[str]:
    prefixes = "|".join(re.escape(name.partition("/")[2]) for name in providers)
    a_type = re.compile(rf"(?:{prefixes})_[a-z0-9_]{{1,100}}")
    texts = (*(text for _, text in repro.every_file()), *map(str, repro.steps))
    return sorted({name for text in texts for name in a_type.findall(text)})


def suits_replay(repro: Repro, providers: Collection[str]) -> bool:
    """A crash, a hang or an unnamed trouble may lie in the very work that is left out."""
    running = [step for step in repro.steps if isinstance(step, Command | Shell | Outside)]
    return (
        isinstance(repro.symptom, DiffSymptom | ErrorSymptom | OutputSymptom)
        and _WHAT_WE_REPLACE.isdisjoint(repro.involves)
        and not any(_SEES_THE_LAUNCHER.search(f"{step} {step.env}") for step in running)
        and not any(path.endswith(".terraform.lock.hcl") for path, _ in repro.every_file())
        and len(_types(repro, providers)) <= _MAX_TYPES
    )


def _is_covered(step: Step) -> bool:
    return isinstance(step, Command | Outside) and subcommand(step.args) in _COMMANDS


def with_replay(
    repro: Repro, providers: Collection[str], scripts: Sequence[Script]
) -> list[Script]:
    switch = f"export {TYPES_VARIABLE}='{' '.join(_types(repro, providers))}'\n"
    return [
        replace(script, text=switch + script.text) if _is_covered(step) else script
        for step, script in zip(repro.steps, scripts, strict=False)
    ]
