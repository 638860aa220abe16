"""The repros that may show a gathered run's symptom with no credentials, the simplest first."""

from collections.abc import Iterator

from pydantic import ValidationError

from tfrepro.capture.command import spelled
from tfrepro.capture.freezing import frozen, without_data
from tfrepro.capture.gathering import Gathered
from tfrepro.capture.replies import logged_replies
from tfrepro.capture.state import STATE, State, as_file, without_backend
from tfrepro.errors import BadInput
from tfrepro.fetch.calls import is_config
from tfrepro.hcl.statements import handle_of
from tfrepro.model.replies import Reply
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command
from tfrepro.model.symptoms import Symptom
from tfrepro.model.versions import numbers
from tfrepro.output.diagnostics import errors
from tfrepro.readers.rules.topics import with_topics
from tfrepro.runner.stages import needed_providers

# What these name is in the repro's files, or is of the user's machine.
_SETTLED = ("var", "var-file", "state", "refresh", "plugin-dir", "backend-config", "lockfile")
_USUAL_REGIONS = ("", "us-east-1")


def _blamed(gathered: Gathered, symptom: Symptom) -> set[str]:
    if address := getattr(symptom, "address", ""):
        return {address}
    return {error.address for error in errors(gathered.printed.output) if error.address}


def _blamed_data(gathered: Gathered, symptom: Symptom) -> set[str]:
    """An error in a data source would go with its block."""
    blocks = (error.context.replace('"', "").split() for error in errors(gathered.printed.output))
    return {*map(handle_of, _blamed(gathered, symptom)), *map(".".join, blocks)}


def _repro(
    gathered: Gathered,
    symptom: Symptom,
    state: State,
    *,
    refreshes: bool,
    replies: tuple[Reply, ...] = (),
) -> Repro:
    invocation, layout = gathered.invocation, gathered.layout
    spared = _blamed_data(gathered, symptom)
    files = frozen(
        {p: without_backend(p, text) if is_config(p) else text for p, text in layout.files.items()},
        layout.folders,
        gathered.refreshed,
        gathered.schemas,
        spared=spared,
        may_mark=numbers(gathered.versions.version or "1") >= (0, 15),
    )
    if not any(address.startswith("data.terraform_remote_state.") for address in spared):
        # Only a data source that is now frozen has read these.
        files = {path: text for path, text in files.items() if not path.endswith(".tfstate")}
    state = without_data(state, spared)
    if state.get("resources") or state.get("outputs") or state.get("modules"):
        files[STATE] = as_file(state)
    args = [invocation.name, *spelled(invocation.without(*_SETTLED))]
    if invocation.applies and (symptom.kind == "diff" or gathered.printed.status):
        args[:1] = ["plan", *["-destroy"] * (invocation.name == "destroy")]
    args += ["-refresh=false"] * (invocation.plans and STATE in files and not refreshes)
    steps = [Command(args=("init",))] * (invocation.name != "init")
    steps.append(Command(args=args, stdin=gathered.typed or None))
    repro = Repro(
        steps=steps,
        symptom=symptom.replace(step=len(steps)),
        files=files,
        binaries=layout.binaries,
        replies=replies,
    )
    needed = needed_providers(repro)
    if "hashicorp/aws" in needed and gathered.region not in _USUAL_REGIONS:
        steps[-1] = steps[-1].replace(env={"AWS_REGION": gathered.region})
    providers = {name: v for name, v in gathered.versions.providers.items() if name in needed}
    versions = gathered.versions.replace(providers=providers)
    return with_topics(repro.replace(steps=steps, versions=versions))


def _replays(gathered: Gathered, symptom: Symptom) -> Iterator[Repro]:
    invocation, stored = gathered.invocation, gathered.stored
    # That flag and `-refresh=false` exclude each other.
    must_refresh = bool(invocation.only("refresh-only"))
    if not must_refresh:
        yield _repro(gathered, symptom, gathered.refreshed, refreshes=False)
    if not invocation.plans:
        return
    # The bug may lie in a read, or in a move, an import or an upgrade that the plan has made.
    replies = logged_replies(gathered.log, stored, _blamed(gathered, symptom))
    if not must_refresh and replies and not gathered.printed.status:
        yield _repro(gathered, symptom, stored, refreshes=False)
    yield _repro(gathered, symptom, stored, refreshes=True, replies=replies)
    if invocation.name == "apply" and symptom.kind != "none":
        # No emulator has the user's objects, but it can make them anew.
        yield _repro(gathered, symptom, {}, refreshes=True)


def replays(gathered: Gathered, symptom: Symptom) -> Iterator[Repro]:
    seen: list[Repro] = []
    try:
        for repro in _replays(gathered, symptom):
            if repro not in seen:
                seen.append(repro)
                yield repro
    except ValidationError as error:
        raise BadInput.invalid("the project, with its state, is past a limit", error) from error
