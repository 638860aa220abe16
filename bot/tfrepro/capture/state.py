"""Reads the user's state once, and cuts the copy off from where it is kept."""

import json
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tfrepro.capture.command import Invocation
from tfrepro.capture.copying import PrivateCopy
from tfrepro.capture.own_cli import OwnCli
from tfrepro.capture.sources import DATA_DIR, config_files, read_json, read_text
from tfrepro.errors import BadInput
from tfrepro.hcl.requirements import json_objects
from tfrepro.hcl.syntax import parse, splice
from tfrepro.output.text import plain

STATE = "terraform.tfstate"
DEFAULT_WORKSPACE = "default"
_WORKSPACES = "terraform.tfstate.d"
_KEEPERS = ("backend", "cloud", "encryption")
_RUN_REMOTELY = {"cloud", "remote"}

# A state file's JSON. It is empty where there is no state.
State = dict[str, Any]


def instances_in(state: State) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Each one's address, its resource's entry, and its own."""
    for resource in state.get("resources") or ():
        mode = "data" * (resource["mode"] == "data")
        names = (resource.get("module"), mode, resource["type"], resource["name"])
        for instance in resource.get("instances") or ():
            key = instance.get("index_key")
            index = "" if key is None else f"[{json.dumps(key, ensure_ascii=False)}]"
            yield ".".join(filter(None, names)) + index, resource, instance


def without_backend(name: str, text: str) -> str:
    if not name.endswith(".json"):
        blocks = (b for top in parse(text).blocks("terraform") for b in top.blocks(*_KEEPERS))
        return splice(text, [(block.node, "") for block in blocks])
    if not any(json_objects(text, "terraform", keeper) for keeper in _KEEPERS):
        return text
    document = json.loads(text)
    for top in document if isinstance(document, list) else [document]:
        settings = top.get("terraform", [])
        for one in settings if isinstance(settings, list) else [settings]:
            for keeper in _KEEPERS:
                one.pop(keeper, None)
    return json.dumps(document, indent=2)


def declared_backends(root: Path) -> set[str]:
    kinds: set[str] = set()
    for path in config_files(root):
        text = read_text(path)
        if path.name.endswith(".json"):
            kinds.update(*json_objects(text, "terraform", "backend"))
            kinds.update("cloud" for _ in json_objects(text, "terraform", "cloud"))
        else:
            for top in parse(text).blocks("terraform"):
                kinds |= {(*b.labels, b.type)[0] for b in top.blocks("backend", "cloud")}
    return kinds


def _initialised_backend(root: Path) -> dict[str, Any]:
    return read_json(root / DATA_DIR / STATE).get("backend") or {}


def check_runs_here(root: Path, invocation: Invocation, environment: Mapping[str, str]) -> None:
    kinds = {*declared_backends(root), _initialised_backend(root).get("type")}
    if _RUN_REMOTELY.isdisjoint(kinds) or invocation.name == "validate":
        return
    if invocation.name == "init" and invocation.value("backend") != "false":
        raise BadInput("init may create workspaces on a remote service, so add -backend=false")
    if invocation.reads_state and not environment.get("TF_FORCE_LOCAL_BACKEND"):
        raise BadInput(
            "this project's backend may use remote execution, which uploads the configuration, "
            "and capture uploads nothing. If this machine has the variables and credentials, "
            "set TF_FORCE_LOCAL_BACKEND=1 to plan here"
        )


def workspace_of(root: Path, environment: Mapping[str, str]) -> str:
    chosen = root / DATA_DIR / "environment"
    stored = chosen.read_text().strip() if chosen.is_file() else ""
    name = environment.get("TF_WORKSPACE") or stored or DEFAULT_WORKSPACE
    if "/" in name or not name.strip("."):
        raise BadInput(f"{name!r} is not the name of a workspace")
    return name


def _local_path(workspace: str, settings: Mapping[str, str | None]) -> Path:
    if workspace == DEFAULT_WORKSPACE:
        return Path(settings.get("path") or STATE)
    return Path(settings.get("workspace_dir") or _WORKSPACES, workspace, STATE)


def _asked(cli: OwnCli, *args: str) -> str:
    printed = cli.ask(*args)
    if printed.status:
        raise BadInput(f"cannot read the state:\n{plain(printed.output).strip()}")
    return printed.output


def stored_state(invocation: Invocation, copy: PrivateCopy, cli: OwnCli, workspace: str) -> State:
    """Neither way to it takes a lock."""
    backend = _initialised_backend(copy.root)
    if declared_backends(copy.root) and not backend:
        raise BadInput("the project's backend is not set up: run init first")
    if backend.get("type", "local") == "local":
        named = invocation.value("state") or _local_path(workspace, backend.get("config") or {})
        state: State = read_json(invocation.folder / named)
        if "encrypted_data" not in state:
            return state
        copy.include(invocation.folder / named)
    # Most backends create a workspace that they are asked for and do not have.
    if workspace != DEFAULT_WORKSPACE and workspace not in _asked(cli, "workspace", "list").split():
        raise BadInput(f"there is no workspace {workspace}")
    try:
        pulled: State = json.loads(_asked(cli, "state", "pull").strip() or "{}")
    except ValueError as error:
        raise BadInput(f"`state pull` does not print a state: {error}") from error
    return pulled


def detach(root: Path, cli: OwnCli, workspace: str, state: State) -> None:
    """From here on, no command in the copy knows of any state but a file of its own."""
    for path in config_files(root):
        path.write_text(without_backend(path.name, read_text(path)), encoding="utf-8")
    (root / DATA_DIR / STATE).unlink(missing_ok=True)
    cli.environment.pop("TF_ENCRYPTION", None)
    cli.environment["TF_WORKSPACE"] = workspace
    own = root / _local_path(workspace, {})
    own.parent.resolve().mkdir(parents=True, exist_ok=True)
    own.unlink(missing_ok=True)
    if state:
        own.write_text(json.dumps(state))


def state_in_plan(plan: Path) -> State | None:
    """It is refreshed, and holds what the data sources read. A plan that fails may save it too."""
    if not zipfile.is_zipfile(plan):
        return None
    with zipfile.ZipFile(plan) as archive:
        state: State = json.loads(archive.read("tfstate"))
    return state


def as_file(state: State) -> str:
    """Without the results of checks, which the next plan works out anew."""
    kept = {key: value for key, value in state.items() if key != "check_results"}
    return json.dumps(kept, separators=(",", ":")) + "\n"
