"""What a reporter does, in order. State carries from each step to the next."""

import re
import shlex
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from tfrepro.model.files import Binaries, Directory, FilePath, Files, Text
from tfrepro.model.value import Value, about
from tfrepro.model.versions import Pins

MAX_STEPS = 100
MAX_WAIT_SECONDS = 600

Environment = dict[Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")], Text]

_TAKES_A_VALUE = re.compile(
    r"--?(?:var|var-file|target|exclude|replace|state|state-out|backup|parallelism|lock-timeout)"
)


def subcommand(args: tuple[str, ...]) -> str:
    return next((arg for arg in args if not arg.startswith("-")), "")


def variable_flags(args: tuple[str, ...]) -> list[str]:
    """The `-var` and `-var-file` flags, with their values."""
    return [
        arg
        for before, arg in zip(("", *args), args, strict=False)
        if arg.startswith("-var") or before in ("-var", "-var-file")
    ]


class Moment(Value):
    """A point in a running step: once it has printed some text, and some seconds have passed."""

    after_output: Annotated[Text, about("Text to wait for, exactly as printed, less colours.")] = ""
    after_seconds: Annotated[
        float,
        Field(ge=0, le=MAX_WAIT_SECONDS),
        about("Seconds to wait, from that text or else from the step's start."),
    ] = 0

    def __str__(self) -> str:
        seconds = f"{self.after_seconds:g} s" if self.after_seconds else ""
        if self.after_output:
            return f"{seconds} after it prints {self.after_output!r}".strip()
        return seconds and f"after {seconds}"


class Signal(Moment):
    """A signal for a running step. A run in which the step ends first proves nothing."""

    name: Annotated[
        Literal["INT", "TERM", "HUP", "QUIT", "KILL"], about("Which signal. `INT` is Ctrl-C.")
    ] = "INT"

    @model_validator(mode="after")
    def _has_a_moment(self) -> Self:
        if not (self.after_output or self.after_seconds):
            raise ValueError("a signal needs after_output or after_seconds")
        return self


_KIND = about("What sort of step this is.")
_ARGS = about("The words after `terraform`.")
_Env = Annotated[Environment, about("Environment variables for this step.")]
_Directory = Annotated[Directory, about("The folder to run in, relative to the repro's.")]
_MayFail = Annotated[bool, about("The run goes on if this step fails.")]
_MustFail = Annotated[
    bool, about("This step fails and the run goes on. A run in which it succeeds proves nothing.")
]
_Signal = Annotated[
    Signal | None, about("A signal to send to this step. The run goes on however the step ends.")
]
_During = Annotated[
    Moment | None,
    about("Starts this step while the one before is still running, at this point in it."),
]


class Command(Value):
    """One Terraform or OpenTofu command. Prompts are answered "yes" unless `stdin` is given."""

    kind: Annotated[Literal["terraform"], _KIND] = "terraform"
    args: Annotated[tuple[Text, ...], _ARGS]
    env: _Env = {}
    stdin: Annotated[Text | None, about("What is typed. With it, nothing is approved for you.")] = (
        None
    )
    directory: _Directory = "."
    may_fail: _MayFail = False
    must_fail: _MustFail = False
    signal: _Signal = None
    during: _During = None

    @property
    def goes_on_failure(self) -> bool:
        return self.may_fail or self.must_fail or self.signal is not None

    @property
    def plan_file(self) -> str | None:
        """The plan that the command itself saves, applies or shows."""
        if self.name == "plan":
            words = [*self.env.get("TF_CLI_ARGS_plan", "").split(), *self.args]
            saved = re.findall(r"\0--?out[=\0]([^\0]+)", "\0".join(["", *words]))
            return saved[-1] if saved else None
        if self.name not in ("apply", "show") or self.args[-1] == self.name:
            return None
        before, last = self.args[-2:]
        return None if last.startswith("-") or _TAKES_A_VALUE.fullmatch(before) else last

    @property
    def name(self) -> str:
        return subcommand(self.args)

    def __str__(self) -> str:
        return shlex.join(("terraform", *self.args))


class Shell(Value):
    """A line or script for bash, which has `terraform`, `tofu` and a few plain tools."""

    kind: Annotated[Literal["shell"], _KIND] = "shell"
    script: Annotated[Text, about("What bash runs. It has GNU's usual tools, and jq.")]
    env: _Env = {}
    directory: _Directory = "."
    may_fail: _MayFail = False
    must_fail: _MustFail = False
    signal: _Signal = None
    during: _During = None

    @property
    def goes_on_failure(self) -> bool:
        return self.may_fail or self.must_fail or self.signal is not None

    def __str__(self) -> str:
        return self.script


class Edit(Value):
    """Files get new contents, or go away."""

    kind: Annotated[Literal["edit"], _KIND] = "edit"
    files: Annotated[Files, about("The files to write.")] = {}
    remove: Annotated[tuple[FilePath, ...], about("The paths to delete.")] = ()
    binaries: Annotated[Binaries, about("The binary files to write, in base64.")] = {}

    def __str__(self) -> str:
        changes = [f"write {path}" for path in (*self.files, *self.binaries)]
        return ", ".join(changes + [f"remove {path}" for path in self.remove])


class Switch(Pins):
    """Later steps run on these versions, laid over the repro's own.

    An upgrade opens with a switch to the old version. An empty switch then goes back to the
    repro's own. An `init` that follows a switch may change the providers.
    """

    kind: Annotated[Literal["versions"], _KIND] = "versions"

    def __str__(self) -> str:
        named = [f"{self.tool or 'CLI'} {self.version}"] if self.version else []
        named += [f"{name} {version}" for name, version in self.providers.items()]
        return f"switch to {', '.join(named) or 'the reported versions'}"


class Outside(Value):
    """Creates, changes or deletes objects behind Terraform's back, for import and drift.

    The command runs in a throwaway copy of the folder and its state, with `files` laid over it.
    The emulator keeps the effect, and the report's own state never learns of it.
    """

    kind: Annotated[Literal["outside"], _KIND] = "outside"
    args: Annotated[tuple[Text, ...], _ARGS] = ("apply",)
    files: Annotated[Files, about("The files to lay over the copy.")] = {}
    env: _Env = {}
    directory: _Directory = "."

    def __str__(self) -> str:
        return f"outside Terraform: {shlex.join(self.args)}"


Step = Annotated[Command | Shell | Edit | Switch | Outside, Field(discriminator="kind")]
