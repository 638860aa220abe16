"""What a repro's steps ask of the world outside Terraform."""

import re

from tfrepro.judge.sighting import symptom_step
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Outside, Shell

# No provider is configured for these, so none talks to its server.
_OFFLINE_COMMANDS = {
    "",
    "console",
    "fmt",
    "force-unlock",
    "get",
    "graph",
    "init",
    "metadata",
    "modules",
    "output",
    "providers",
    "show",
    "state",
    "taint",
    "untaint",
    "validate",
    "version",
    "workspace",
}


def calls_an_api(repro: Repro) -> bool:
    """Whether a provider may talk to its server before the symptom's step is over."""
    return any(
        isinstance(step, Shell | Outside)
        or (isinstance(step, Command) and step.name not in _OFFLINE_COMMANDS)
        for step in repro.steps[: symptom_step(repro)]
    )


def names_command(repro: Repro, command: str) -> bool:
    """Whether a shell step, a script or a provisioner seems to run the command."""
    scripts = [step.script for step in repro.steps if isinstance(step, Shell)]
    for path, text in repro.every_file():
        if path.endswith(".sh") or "local-exec" in text or '"external"' in text:
            scripts.append(text)
    call = re.compile(rf"(?<![\w./-]){command} +(?:--?)?[a-z]")
    return any(call.search(script) for script in scripts)
