"""Runs the user's command once, in a private copy, and keeps in memory all that a replay needs."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tfrepro.capture.command import Flag, Invocation, spelled
from tfrepro.capture.copying import PrivateCopy
from tfrepro.capture.freezing import Schemas, reads_the_world
from tfrepro.capture.layout import Layout, laid_out
from tfrepro.capture.own_cli import OwnCli, Printed
from tfrepro.capture.scratch import Scratch, private_scratch
from tfrepro.capture.sources import DATA_DIR, config_files, module_folders, read_text
from tfrepro.capture.state import (
    State,
    check_runs_here,
    declared_backends,
    detach,
    instances_in,
    state_in_plan,
    stored_state,
    workspace_of,
)
from tfrepro.capture.variables import files_of_values, merged_values
from tfrepro.errors import BadInput
from tfrepro.hcl.syntax import parse, splice
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.versions import Versions
from tfrepro.output.text import plain
from tfrepro.progress import doing
from tfrepro.runner.stages import REGISTRIES, needed_providers

GENERATED = "generated.tf"
# A read that fails is among the last.
_MAX_LOG_BYTES = 32 << 20
_LEFT_TO_DO = re.compile(
    r"Error: (?:No value for required variable|Module not installed|Module source has changed"
    r"|Inconsistent dependency lock file|Required plugins are not installed"
    r"|Missing required provider|Backend configuration changed)"
)
_WOULD_MIGRATE = re.compile(r"(?i)approval for state migration|asking for state migration")


@dataclass(frozen=True, kw_only=True)
class Gathered:
    """All of it is private."""

    invocation: Invocation
    typed: str
    printed: Printed
    versions: Versions
    layout: Layout
    stored: State
    # The same as `stored`, where no refresh got through.
    refreshed: State
    schemas: Schemas
    log: bytes
    # The region that the AWS provider falls back on, if the environment names one.
    region: str
    # The programs of providers from a registry of the user's own, which tfrepro cannot fetch.
    private_providers: dict[str, Path]

    def builds_for(self, repro: Repro) -> Request:
        needed = needed_providers(repro)
        return Request(
            provider_binaries={n: path for n, path in self.private_providers.items() if n in needed}
        )


def _private_providers(data: Path) -> dict[str, Path]:
    home = data / "providers"
    found = (
        (p.relative_to(home).parts, p) for p in home.glob("*/*/*/*/linux_*/terraform-provider-*")
    )
    return {
        f"{namespace}/{name}": path
        for (host, namespace, name, *_), path in sorted(found)
        if host not in REGISTRIES
    }


def _inward(flag: Flag, invocation: Invocation, copy: PrivateCopy) -> Flag:
    name, value = flag
    if name == "generate-config-out":
        return name, GENERATED
    if name == "var" and value:
        variable, equals, text = value.partition("=")
        return name, variable + equals + copy.inward(text)
    is_settings = name == "backend-config" and "=" not in (value or "")
    if not (value and (is_settings or name in ("var-file", "plugin-dir"))):
        return flag
    if not (path := invocation.folder / value).exists():
        raise BadInput(f"-{name}: there is no {value}")
    if name == "plugin-dir":
        return name, str(path)
    return name, os.path.relpath(copy.include(path), copy.root)


def _tail(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _MAX_LOG_BYTES))
        return file.read()


class _Visit:
    @doing("copying the project")
    def __init__(
        self, invocation: Invocation, environment: Mapping[str, str], scratch: Scratch
    ) -> None:
        self._scratch = scratch
        self._home = scratch.path / "copy"
        self._copy = copy = PrivateCopy(invocation.folder, self._home)
        data = (invocation.folder / (environment.get("TF_DATA_DIR") or DATA_DIR)).resolve()
        self._is_initialised = data.is_dir()
        self._private_providers = _private_providers(data)
        if self._is_initialised:
            copy.add_data(data, may_install=invocation.name == "init")
        check_runs_here(copy.root, invocation, environment)
        copy.add_references(files_of_values(invocation.folder, invocation.flags))
        flags = tuple(_inward(flag, invocation, copy) for flag in invocation.flags)
        self._invocation = replace(invocation, flags=flags)
        copy.turn_inward(files_of_values(copy.root, flags))
        given = {n: copy.inward(v) for n, v in environment.items() if n.startswith("TF_VAR_")}
        self._cli = OwnCli(invocation.program, copy.root, scratch, {**environment, **given})

    @doing("setting up the copy with init")
    def _initialise(self) -> None:
        printed = self._cli.run("init", "-no-color", "-backend=false")
        if printed.status:
            said = plain(printed.output).strip()
            raise BadInput(f"init fails in this project. To report that, capture init:\n{said}")

    def _run(self, typed: str) -> Printed:
        invocation = self._invocation
        flags = spelled(invocation.without("state"))
        if invocation.name == "console":
            return self._cli.run("console", *flags, typed=typed)
        if invocation.name == "validate":
            return self._cli.run("validate", "-no-color", *flags)
        if invocation.name == "init":
            # Some releases have no such flag, and those lock only to migrate.
            flags += ["-lock=false"] * ("-lock=" in self._cli.run("init", "-help").output)
            # A migration needs approval, which cannot be given without input.
            return self._cli.run("init", "-no-color", "-input=false", *flags)
        flags += ["-destroy"] * (invocation.name == "destroy")
        return self._cli.run("plan", *self._saving("plan"), *flags, log=self._scratch.path / "log")

    def _saving(self, name: str) -> list[str]:
        return ["-no-color", "-lock=false", "-input=false", f"-out={self._scratch.path / name}"]

    @doing("refreshing the state by itself, as no plan was saved")
    def _refreshed(self, stored: State) -> State | None:
        """After a crash there is no plan. What crashed is seldom needed just to refresh."""
        root = self._copy.root
        targets = {address for address, _, _ in instances_in(stored)}
        for key, folder in module_folders(root).items():
            calls = "".join(f"module.{name}." for name in key.split(".") if name)
            for path in config_files(folder):
                found = parse(text := read_text(path))
                targets |= {calls + block.address for block in found.blocks("data")}
                if not key:
                    path.write_text(splice(text, [(b.node, "") for b in found.blocks("output")]))
        if not targets or self._invocation.value("refresh") == "false":
            return None
        flags = [*self._invocation.only("var", "var-file"), *(("target", t) for t in targets)]
        self._cli.run("plan", "-refresh-only", *self._saving("refresh"), *spelled(flags))
        return state_in_plan(self._scratch.path / "refresh")

    def _schemas(self, state: State) -> Schemas:
        types = {one["type"] for one in state.get("resources") or () if reads_the_world(one)}
        found: Schemas = {}
        if types:
            # Without them, sets and maps are frozen as tuples and objects, which mostly does.
            with suppress(ValueError):
                document = json.loads(self._cli.ask("providers", "schema", "-json").output)
                found = {
                    name: schema["block"]
                    for provider in document.get("provider_schemas", {}).values()
                    for name, schema in provider.get("data_source_schemas", {}).items()
                    if name in types
                }
        return found

    def gathered(self, typed: str) -> Gathered:
        invocation, cli, root = self._invocation, self._cli, self._copy.root
        workspace, stored = workspace_of(root, cli.environment), State()
        needs_backend = invocation.reads_state and declared_backends(root)
        if not (self._is_initialised or needs_backend or invocation.name == "init"):
            self._initialise()
        if invocation.reads_state:
            stored = stored_state(invocation, self._copy, cli, workspace)
            detach(root, cli, workspace, stored)
        with doing(f"running your {'plan' if invocation.plans else invocation.name} in a copy"):
            printed = self._run(typed)
        _check_ready(printed)
        # A plan that fails may leave its draft behind, and the replay has to write that anew.
        if invocation.value("generate-config-out"):
            (root / GENERATED).unlink(missing_ok=True)
        values = merged_values(root, list(invocation.flags), cli.environment)
        layout = laid_out(root, self._home, values, workspace)
        refreshed = state_in_plan(self._scratch.path / "plan")
        if refreshed is None and invocation.plans:
            refreshed = self._refreshed(stored)
        # A plan's own copy of the state has the new outputs already.
        refreshed = {**refreshed, "outputs": stored.get("outputs", {})} if refreshed else stored
        return Gathered(
            invocation=invocation,
            typed=typed,
            printed=replace(printed, output=printed.output.replace(f"{root}/", "")),
            versions=cli.versions(),
            layout=layout,
            stored=stored,
            refreshed=refreshed,
            schemas=self._schemas(refreshed),
            private_providers=self._private_providers,
            log=_tail(self._scratch.path / "log"),
            region=cli.environment.get("AWS_REGION")
            or cli.environment.get("AWS_DEFAULT_REGION", ""),
        )


def _check_ready(printed: Printed) -> None:
    if printed.status and _WOULD_MIGRATE.search(" ".join(printed.output.split())):
        raise BadInput("this command would migrate your state, and capture never changes that")


def is_unprepared(printed: Printed) -> bool:
    """Whether it failed for want of something that the user would have been asked or told to do."""
    return bool(printed.status and _LEFT_TO_DO.search(plain(printed.output)))


def gather(invocation: Invocation, typed: str, environment: Mapping[str, str]) -> Gathered:
    """`typed` is the input of `console`. No working copy is left when this returns."""
    if not config_files(invocation.folder) and invocation.name != "console":
        raise BadInput(f"{invocation.folder} holds no configuration: run this in your project")
    with doing("gathering the project"), private_scratch() as scratch:
        return _Visit(invocation, environment, scratch).gathered(typed)
