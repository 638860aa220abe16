"""The flags that several commands share, and what they come to."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from tfrepro.cli.numbers import with_repository
from tfrepro.errors import BadInput
from tfrepro.progress import doing

if TYPE_CHECKING:
    from tfrepro.api.workbench import Workbench
    from tfrepro.model.request import Request
    from tfrepro.settings import Settings


class SandboxChoice(StrEnum):
    docker = "docker"
    bubblewrap = "bubblewrap"


Source = Annotated[
    str,
    Argument(
        metavar="SOURCE",
        help="An issue's URL or number, owner/repo#123, a file, a folder, or - for standard input.",
        callback=with_repository,
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Runs = Annotated[int | None, Option(metavar="N", help="Make exactly N runs.")]
Budget = Annotated[float | None, Option(metavar="SECONDS", help="Start no run after this long.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Run in N sandboxes at once.")]
Terraform = Annotated[str | None, Option(metavar="V", help="Run this Terraform version.")]
Tofu = Annotated[str | None, Option(metavar="V", help="Run this OpenTofu version.")]
Provider = Annotated[
    list[str] | None, Option(metavar="NS/NAME=V", help="Run this version of a provider.")
]
Binary = Annotated[
    Path | None, Option(metavar="PATH", help="Run a local build of Terraform or OpenTofu.")
]
ProviderBinary = Annotated[
    list[str] | None, Option(metavar="NS/NAME=PATH", help="Run a local build of a provider.")
]
Expect = Annotated[
    str | None, Option(metavar="TEXT", help="Look for this text in place of the reported symptom.")
]
Step = Annotated[
    str | None,
    Option(metavar="N|NAME", help="Look for the --expect text at this step alone: 2, or plan."),
]
Under = Annotated[
    str | None,
    Option(metavar="CONDITIONS", help="Make every run under these, such as GOGC=5,load."),
]
Provoke = Annotated[
    bool | None,
    Option("--provoke/--no-provoke", help="Try other conditions if plain runs seldom hit."),
]
Report = Annotated[
    str | None,
    Option(
        metavar="SOURCE",
        help="Trust nothing in the folder: judge it against this report.",
        callback=lambda source: source and with_repository(source),
    ),
]
Model = Annotated[
    str | None,
    Option(metavar="NAME", help="Let this language model draft where the rules reach no verdict."),
]
Module = Annotated[
    str | None,
    Option(metavar="ADDRESS=PATH[@REF]", help="Serve this module from a git checkout."),
]
Sandbox = Annotated[SandboxChoice | None, Option(help="Use this sandbox and no other.")]
Tuning = Annotated[
    bool | None, Option("--tuning/--no-tuning", help="Use the settings that make runs faster.")
]


def assignments(flag: str, texts: Sequence[str] | None) -> dict[str, str]:
    pairs = [text.partition("=") for text in texts or ()]
    for name, _, value in pairs:
        if not value:
            raise BadInput(f"{flag} takes NS/NAME=VALUE, such as hashicorp/aws=..., not {name!r}")
    return {name if "/" in name else f"hashicorp/{name}": value for name, _, value in pairs}


def request_from(
    terraform: str | None = None,
    tofu: str | None = None,
    provider: Sequence[str] | None = None,
    binary: Path | None = None,
    provider_binary: Sequence[str] | None = None,
    expect: str | None = None,
    step: str | None = None,
    under: str | None = None,
) -> "Request":
    from pydantic import ValidationError

    from tfrepro.model.conditions import Conditions
    from tfrepro.model.request import Request, step_named

    if step is not None and expect is None:
        raise BadInput("--step says where to look for the text of --expect, which is not given")
    if expect is not None and expect != expect.encode(errors="replace").decode():
        raise BadInput("--expect takes text in UTF-8")
    if sum(given is not None for given in (terraform, tofu, binary)) > 1:
        raise BadInput("give only one of --terraform, --tofu and --binary")
    pins = {
        "tool": "terraform" if terraform else "opentofu" if tofu else None,
        "version": terraform or tofu,
        "providers": assignments("--provider", provider),
    }
    builds = assignments("--provider-binary", provider_binary)
    for path in filter(None, (binary, *builds.values())):
        if not Path(path).is_file():
            raise BadInput(f"{path} is not a file")
    fields = {"pins": pins, "binary": binary, "provider_binaries": builds, "expect": expect}
    conditions = Conditions() if under is None else Conditions.parse(under)
    try:
        return Request.model_validate({**fields, "conditions": conditions}).replace(
            step=step_named(step) if step else None
        )
    except ValidationError as error:
        raise BadInput.invalid("flags", error) from error
    except ValueError as error:
        raise BadInput(f"--step {error}") from error


@contextmanager
def watched_workbench(settings: "Settings") -> Iterator["Workbench"]:
    from tfrepro.api.workbench import Workbench

    with doing("working on the repro"), Workbench(settings) as workbench:
        yield workbench
