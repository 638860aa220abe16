"""What a reporter does, in order. State carries from each step to the next."""

import shlex
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from tfrepro.model.files import Directory, FilePath, Files, Text
from tfrepro.model.value import Value
from tfrepro.model.versions import Pins

MAX_STEPS = 100

Environment = dict[Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")], Text]


def subcommand(args: tuple[str, ...]) -> str:
    return next((arg for arg in args if not arg.startswith("-")), "")


class Command(Value):
    """One Terraform or OpenTofu command. Prompts are answered "yes" unless `stdin` is given."""

    kind: Literal["terraform"] = "terraform"
    args: tuple[Text, ...]
    env: Environment = {}
    stdin: Text | None = None
    directory: Directory = "."
    # The run goes on when this step fails, because the report says that it does.
    may_fail: bool = False

    @property
    def name(self) -> str:
        return subcommand(self.args)

    def __str__(self) -> str:
        return shlex.join(("terraform", *self.args))


class Shell(Value):
    """A line or script for bash, which has `terraform`, `tofu` and a few plain tools."""

    kind: Literal["shell"] = "shell"
    script: Text
    env: Environment = {}
    directory: Directory = "."
    may_fail: bool = False

    def __str__(self) -> str:
        return self.script


class Edit(Value):
    """Files get new contents, or go away."""

    kind: Literal["edit"] = "edit"
    files: Files = {}
    remove: tuple[FilePath, ...] = ()

    def __str__(self) -> str:
        changes = [f"write {path}" for path in self.files]
        return ", ".join(changes + [f"remove {path}" for path in self.remove])


class Switch(Pins):
    """Later steps run on these versions, laid over the repro's own.

    An upgrade opens with a switch to the old version. An empty switch then goes back to the
    repro's own. An `init` that follows a switch may change the providers.
    """

    kind: Literal["versions"] = "versions"

    def __str__(self) -> str:
        named = [f"{self.tool or 'CLI'} {self.version}"] if self.version else []
        named += [f"{name} {version}" for name, version in self.providers.items()]
        return f"switch to {', '.join(named) or 'the reported versions'}"


class Outside(Value):
    """Creates, changes or deletes objects behind Terraform's back, for import and drift.

    The command runs in a throwaway copy of the folder and its state, with `files` laid over it.
    The emulator keeps the effect, and the report's own state never learns of it.
    """

    kind: Literal["outside"] = "outside"
    args: tuple[Text, ...] = ("apply",)
    files: Files = {}
    env: Environment = {}
    directory: Directory = "."

    def __str__(self) -> str:
        return f"outside Terraform: {shlex.join(self.args)}"


Step = Annotated[Command | Shell | Edit | Switch | Outside, Field(discriminator="kind")]
