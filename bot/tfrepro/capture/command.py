"""The user's command, taken apart. Only flags whose effects are known get through."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfrepro.errors import BadInput

EXAMPLE = "tfrepro capture -o bug -- terraform plan -var-file=prod.tfvars"

# A flag's name with no dashes, and its value, if it has one.
Flag = tuple[str, str | None]

_TAKE_A_VALUE = {
    *("var", "var-file", "target", "exclude", "replace", "parallelism", "lock-timeout"),
    *("out", "state", "state-out", "backup", "generate-config-out"),
    *("backend-config", "plugin-dir", "lockfile", "from-module", "test-directory"),
}
# These say how to print, lock, ask and save, all of which a capture settles itself.
_DROPPED = {
    *("no-color", "json", "compact-warnings", "concise", "detailed-exitcode", "show-sensitive"),
    *("consolidate-warnings", "consolidate-errors", "input", "auto-approve"),
    *("lock", "lock-timeout", "out", "state-out", "backup"),
}
_MIGRATING = {"migrate-state", "force-copy"}
_OF_VALUES = {"var", "var-file"}
_OF_PLANS = {
    *_OF_VALUES,
    *("state", "target", "exclude", "replace", "destroy", "refresh", "refresh-only", "parallelism"),
}
_FLAGS = {
    "plan": {*_OF_PLANS, "generate-config-out"},
    "apply": _OF_PLANS,
    "destroy": _OF_PLANS,
    "validate": {*_OF_VALUES, "no-tests", "test-directory"},
    "console": {*_OF_VALUES, "state", "plan"},
    "init": {
        *_OF_VALUES,
        *("upgrade", "get", "backend", "backend-config", "reconfigure", "plugin-dir", "lockfile"),
    },
}


def spelled(flags: Sequence[Flag]) -> list[str]:
    return [f"-{name}" if value is None else f"-{name}={value}" for name, value in flags]


@dataclass(frozen=True)
class Invocation:
    program: str
    # The root module's, with links resolved.
    folder: Path
    name: str
    flags: tuple[Flag, ...]

    @property
    def plans(self) -> bool:
        return self.name in ("plan", "apply", "destroy")

    @property
    def applies(self) -> bool:
        return self.name in ("apply", "destroy")

    @property
    def reads_state(self) -> bool:
        return self.plans or self.name == "console"

    def only(self, *names: str) -> list[Flag]:
        return [flag for flag in self.flags if flag[0] in names]

    def without(self, *names: str) -> list[Flag]:
        return [flag for flag in self.flags if flag[0] not in names]

    def value(self, name: str) -> str | None:
        return dict(self.flags).get(name)


def _flags(command: str, words: Sequence[str]) -> Iterator[Flag]:
    rest = iter(words)
    for word in rest:
        if not word.startswith("-"):
            raise BadInput(
                f"capture takes no saved plan or other operand, such as {word!r}. "
                "Give it the command that makes the plan, with apply in the place of plan"
            )
        name, equals, text = word.lstrip("-").partition("=")
        value = text if equals else next(rest, None) if name in _TAKE_A_VALUE else None
        if name in _MIGRATING:
            raise BadInput(f"-{name} migrates your state, and capture never changes that")
        if name not in _FLAGS[command] | _DROPPED:
            raise BadInput(f"capture cannot tell what -{name} would change, so leave it out")
        if name in _TAKE_A_VALUE and not value:
            raise BadInput(f"-{name} needs a value")
        if name not in _DROPPED:
            yield name, value


def _from_environment(command: str, environment: Mapping[str, str]) -> Iterator[str]:
    """In the order in which Terraform puts them before the typed ones."""
    for name in (f"TF_CLI_ARGS_{command}", "TF_CLI_ARGS"):
        try:
            yield from shlex.split(environment.get(name, ""))
        except ValueError as error:
            raise BadInput(f"{name} cannot be split into words: {error}") from error


def parse_command(words: Sequence[str], environment: Mapping[str, str], start: Path) -> Invocation:
    if len(words) < 2:
        raise BadInput(f"give your command after --, as in: {EXAMPLE}")
    program, *rest = words
    # A wrapper could run the real thing in any folder, and with any flags.
    if not Path(program).name.lower().startswith(("terraform", "tofu", "opentofu")):
        raise BadInput(
            f"the command has to start with terraform or tofu, not {Path(program).name!r}. "
            "Put a program that sets credentials, and any variables, in front of tfrepro"
        )
    folder = start
    if rest[0].startswith("-chdir="):
        folder = start / rest.pop(0).partition("=")[2]
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder")
    command = rest.pop(0) if rest else ""
    if command not in _FLAGS:
        raise BadInput(f"capture takes {', '.join(_FLAGS)}, and not {command!r}")
    return Invocation(
        program=str(start / program) if "/" in program else program,
        folder=folder.resolve(),
        name=command,
        flags=tuple(_flags(command, [*_from_environment(command, environment), *rest])),
    )
