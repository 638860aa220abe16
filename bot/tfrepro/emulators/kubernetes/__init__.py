"""Kubernetes, as a real etcd, API server and controllers, with no nodes.

A cluster takes seconds to start, so each sandbox starts one and winds its etcd back before a run.
"""

import datetime
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from tfrepro.emulators.declaration import Declaration, Emulator
from tfrepro.emulators.kubernetes import state
from tfrepro.emulators.needs import names_command, used_stores
from tfrepro.emulators.overrides import (
    Body,
    ProviderBlock,
    override_files,
    provider_blocks,
    unset,
)
from tfrepro.emulators.server import FOLDER, Programs
from tfrepro.hcl.syntax import quoted, text_of
from tfrepro.model.repro import Repro, Topic
from tfrepro.model.result import Program
from tfrepro.model.versions import allows, is_version, numbers
from tfrepro.sandbox.backend import Mounts
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.toolchain.toolchain import Toolchain

_KUBERNETES, _HELM = _PROVIDERS = ("hashicorp/kubernetes", "hashicorp/helm")

_KUBECONFIG = FOLDER / "kubeconfig"
_START_SECONDS = 240
_COMMANDS = {"kubectl": "kubernetes-client", "helm": "kubernetes-helm"}

# Old providers use APIs that later servers dropped, so an unstated server is one of their time.
_SERVER_OF_THEIR_TIME = {
    _KUBERNETES: {"< 2": "1.18", "< 2.8": "1.21", "< 2.16": "1.23", "< 2.24": "1.25"},
    _HELM: {"< 2": "1.18", "< 2.5": "1.21", "< 2.8": "1.23", "< 2.12": "1.25"},
}
_KUBERNETES_1_22 = datetime.date(2021, 8, 4)
_DAYS_BETWEEN_MINORS = 122

_CONNECTION = (
    "host",
    "username",
    "password",
    "token",
    "insecure",
    "tls_server_name",
    "proxy_url",
    "client_certificate",
    "client_key",
    "cluster_ca_certificate",
    "load_config_file",
    "config_path",
    "config_paths",
    "config_context",
    "config_context_auth_info",
    "config_context_cluster",
)
# A block cannot be taken back, only replaced. With a token at hand, clients never run this.
_IDLE_EXEC = {"api_version": '"client.authentication.k8s.io/v1beta1"', "command": '"true"'}

_COMPUTED = re.compile(r"\b(?:module|data|[a-z\d]+_\w+)\.[\w-]+[.\[]")
_WHAT_WE_REPLACE: set[Topic] = {"cluster-login", "cluster-nodes"}


def wanted_server(repro: Repro) -> str | None:
    """The reported version, or else one of the provider's time or the report's."""
    if stated := repro.versions.services.get("kubernetes"):
        return stated
    for name, servers in _SERVER_OF_THEIR_TIME.items():
        version = repro.versions.providers.get(name, "")
        for constraint, server in servers.items() if is_version(version) else ():
            if allows(constraint, version):
                return server
    if repro.date is None:
        return None
    return f"1.{max(18, 21 + (repro.date - _KUBERNETES_1_22).days // _DAYS_BETWEEN_MINORS)}"


def is_faithful(repro: Repro) -> bool:
    """False where the bug may lie in what we replace: the login, or what nodes would do."""
    blocks = provider_blocks(repro.every_file(), _PROVIDERS)
    # Settings that come from other resources may be unknown at plan time, and ours never are.
    computed = any(_COMPUTED.search(text_of(found.block.node)) for found in blocks)
    return not computed and _WHAT_WE_REPLACE.isdisjoint(repro.involves)


def changes(found: ProviderBlock, cli: Program) -> Body:
    block, config_path = found.block, quoted(str(_KUBECONFIG))
    if found.provider == _KUBERNETES:
        return {
            **unset(block, _CONNECTION, cli),
            **{b.type: _IDLE_EXEC for b in block.blocks("exec")},
        }
    # Helm's provider took a block until 3.0, and has taken an object since.
    if block.blocks("kubernetes"):
        return {"kubernetes": {"config_path": config_path}}
    if "kubernetes" in block.attributes:
        return {"kubernetes": f"{{ config_path = {config_path} }}"}
    return {}


def _minor(version: str) -> str:
    return ".".join(map(str, numbers(version)[:2]))


@dataclass(frozen=True, kw_only=True)
class Cluster(Emulator):
    # Folders by name, each with a `bin`.
    packages: Mapping[str, Path]
    for_backends: tuple[str, ...] = ()

    programs = Programs(__name__)
    memory_mb = 700
    own_errors: ClassVar[Mapping[str, str]] = {
        r"unable to load in-cluster configuration": "a pod to run Terraform in",
        r"Failed to initialize kubernetes configuration": "the reporter's kubeconfig",
    }

    @classmethod
    def fetch(cls, repro: Repro, toolchain: Toolchain) -> Self:
        server = toolchain.package("kubernetes-server", wanted_server(repro))
        version, stated = server.program.version, repro.versions.services.get("kubernetes", "")
        differs = is_version(stated) and _minor(stated) != _minor(version)
        packages = {
            "server": server.path,
            "etcd": toolchain.package("etcd", "3.4").path,
            "tools": toolchain.environment(["curl", "openssl"]),
        }
        for command, package in _COMMANDS.items():
            if names_command(repro, command):
                wanted = version if command == "kubectl" else "3"
                packages[command] = toolchain.package(package, wanted).path
        program = server.program.replace(
            name="Kubernetes", stands_in_for=stated if differs else None
        )
        return cls(
            program=program,
            is_real=is_faithful(repro),
            packages=packages,
            for_backends=state.expected(repro),
        )

    @property
    def mounts(self) -> Mounts:
        return {f"/opt/kubernetes/{name}": path for name, path in self.packages.items()}

    @property
    def environment(self) -> Mapping[str, str]:
        # Each generation of the providers reads another of these.
        names = ("KUBE_CONFIG_PATH", "KUBE_CONFIG", "KUBECONFIG")
        path = ":".join(f"/opt/kubernetes/{command}/bin" for command in _COMMANDS)
        return {**dict.fromkeys(names, str(_KUBECONFIG)), "PATH": path}

    def overrides(self, files: Mapping[str, str], cli: Program) -> dict[str, str]:
        blocks = provider_blocks(files.items(), _PROVIDERS)
        return override_files("kubernetes", blocks, lambda found: changes(found, cli))

    def start(self, sandbox: Sandbox) -> None:
        sandbox.chore(self._script("keys"))
        sandbox.serve(self._script("etcd"))
        sandbox.serve(self._script("apiserver"))
        sandbox.chore(self._script("await"), _START_SECONDS)
        sandbox.serve(self._script("controllers"))
        sandbox.chore(self._script("baseline"), _START_SECONDS)

    def reset(self, sandbox: Sandbox) -> None:
        sandbox.chore(self._script("reset", numbers(self.program.version)[1]))
        if self.for_backends:
            sandbox.chore(self._script("backend", *self.for_backends))

    def gaps(self, sandbox: Sandbox) -> tuple[str, ...]:
        """It has every call. A run in which it broke down is a failure of ours, and no run."""
        sandbox.chore(self._script("health"))
        return ()

    def _script(self, name: str, *arguments: object) -> str:
        return self.programs.script(f"{name}.sh", FOLDER, *arguments)


DECLARATION = Declaration(
    providers=_PROVIDERS,
    is_also_needed=lambda repro: bool(used_stores(repro, "kubernetes")),
    fetch=Cluster.fetch,
)
