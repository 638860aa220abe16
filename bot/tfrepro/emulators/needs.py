"""What a repro's steps ask of the world outside Terraform."""

import re
from collections.abc import Iterable

from tfrepro.hcl.backends import Store, stores
from tfrepro.judge.run_outcome import symptom_step
from tfrepro.model.repro import Repro
from tfrepro.model.services import SERVICES
from tfrepro.model.steps import Command, Outside, Shell, Step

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


def _opens_the_backend(step: Step) -> bool:
    if not isinstance(step, Command):
        return isinstance(step, Shell | Outside)
    is_off = any(arg.lstrip("-") == "backend=false" for arg in step.args)
    return not is_off and step.name not in ("", "fmt", "get", "validate", "version")


def used_stores(repro: Repro, kind: str | None = None) -> list[Store]:
    """The stores, of one kind or of all, that some step may open."""
    if not any(map(_opens_the_backend, repro.steps)):
        return []
    found = (store for store in stores(repro) if kind in (None, store.kind))
    return [store for store in found if not store.is_read or calls_an_api(repro)]


def shell_scripts(repro: Repro) -> str:
    return "\n".join(step.script for step in repro.steps if isinstance(step, Shell))


def all_text(repro: Repro) -> str:
    return "\n".join((*(text for _, text in repro.every_file()), shell_scripts(repro)))


def runs_any(repro: Repro, commands: Iterable[str]) -> bool:
    """Whether a shell step runs one of these programs."""
    scripts = shell_scripts(repro)
    if not (named := {command for command in commands if command in scripts}):
        return False
    from tfrepro.judge.evidence.shell import script_of

    return any(words[0] in named for words in script_of(scripts).commands)


def uses_service(repro: Repro, name: str) -> bool:
    """Whether state is kept in the service, or a shell step runs one of its programs."""
    backend, _, commands = SERVICES[name]
    return bool(backend and used_stores(repro, backend)) or runs_any(repro, commands)


def is_made_by_steps(repro: Repro, name: str, command: str, resource: str, before: int) -> bool:
    """Whether the repro makes something itself, so that we must not.

    That takes a script in which the name follows the pattern `command`, or a `resource` that is
    applied before step `before`.
    """
    word = rf"(?<![\w-]){re.escape(name)}(?![\w-])"
    if re.search(rf"(?i:{command}){word}", shell_scripts(repro)):
        return True
    for number, step in enumerate(repro.steps[: before - 1], 1):
        if isinstance(step, Command | Outside) and "apply" in step.args:
            files = repro.files_at(number) | (step.files if isinstance(step, Outside) else {})
            config = "\n".join(files.values())
            if f'resource "{resource}"' in config and f'"{name}"' in config:
                return True
    return False


def names_command(repro: Repro, command: str) -> bool:
    """Whether a shell step, a script or a provisioner seems to run the command."""
    scripts = [step.script for step in repro.steps if isinstance(step, Shell)]
    for path, text in repro.every_file():
        if path.endswith(".sh") or "local-exec" in text or '"external"' in text:
            scripts.append(text)
    call = re.compile(rf"(?<![\w./-]){command} +(?:--?)?[a-z]")
    return any(call.search(script) for script in scripts)
