"""Vault, as a real server in development mode: unsealed, in memory, with a root token."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

from tfrepro.emulators.declaration import Declaration
from tfrepro.emulators.needs import shell_scripts, uses_service
from tfrepro.emulators.overrides import Body, comes_from, override_files, provider_blocks, unset
from tfrepro.emulators.real import RealServer, is_faithful, named, stated_version
from tfrepro.emulators.server import Programs
from tfrepro.hcl.syntax import CONFIG_SUFFIXES, Block, parse, quoted
from tfrepro.model.repro import Repro
from tfrepro.model.result import Program
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.toolchain.toolchain import Toolchain

_PROVIDERS = ("hashicorp/vault",)
_USUAL_VERSION = "1.21"
_PORT = 8200
_ADDRESS = f"http://127.0.0.1:{_PORT}"
_TOKEN = "root"
_OF_THE_REPORTERS_MACHINE = ("ca_cert_file", "ca_cert_dir", "tls_server_name")
_ENABLES_SECRET = re.compile(r"""secrets +enable\b[^\n]*-path[= ]["']?secret/?(?![\w/-])""")


def _changes(block: Block, cli: Program) -> Body:
    ours = {"address": quoted(_ADDRESS), "token": quoted(_TOKEN)}
    if comes_from(block, "token", "vault_"):
        del ours["token"]
    changed = {name: value for name, value in ours.items() if name in block.attributes}
    return changed | unset(block, _OF_THE_REPORTERS_MACHINE, cli)


def _mounts_secret_itself(repro: Repro) -> bool:
    """A development server comes with `secret/`, which most reports use and some make."""
    configs = (parse(text) for path, text in repro.every_file() if path.endswith(CONFIG_SUFFIXES))
    resources = (block for root in configs for block in root.blocks("resource"))
    paths = (block.string("path") or "" for block in resources if "vault_mount" in block.labels[:1])
    is_declared = any(path.strip("/") == "secret" for path in paths)
    return is_declared or _ENABLES_SECRET.search(shell_scripts(repro)) is not None


def _uses_namespaces(repro: Repro) -> bool:
    """They take Vault Enterprise. The free server passes over them without a word."""
    blocks = provider_blocks(repro.every_file(), _PROVIDERS)
    return any("namespace" in found.block.attributes for found in blocks)


@dataclass(frozen=True, kw_only=True)
class Vault(RealServer):
    has_secret_mount: bool

    service = "vault"
    programs = Programs(__name__)
    memory_mb = 300
    own_errors: ClassVar[Mapping[str, str]] = {
        r"(?i)enterprise[- ]only|/v1/sys/namespaces\S* Code: 40[45]": "Vault Enterprise",
        r"/v1/auth/\S*login\S* Code: \d": "the reporter's login to Vault",
    }

    @classmethod
    def fetch(cls, repro: Repro, toolchain: Toolchain) -> Self:
        stated = stated_version(repro, cls.service)
        server = toolchain.package("vault", stated or _USUAL_VERSION)
        return cls(
            program=named(server.program, "Vault", stated, 2),
            is_real=is_faithful(repro) and not _uses_namespaces(repro),
            is_unstated=not stated,
            package=server.path,
            port=_PORT,
            has_secret_mount=not _mounts_secret_itself(repro),
        )

    @property
    def environment(self) -> Mapping[str, str]:
        theirs = dict.fromkeys(("VAULT_CACERT", "VAULT_CAPATH", "VAULT_AGENT_ADDR"), "")
        return {**theirs, "VAULT_ADDR": _ADDRESS, "VAULT_TOKEN": _TOKEN, "PATH": self.path}

    def overrides(self, files: Mapping[str, str], cli: Program) -> dict[str, str]:
        blocks = provider_blocks(files.items(), _PROVIDERS)
        return override_files("vault", blocks, lambda found: _changes(found.block, cli))

    def reset(self, sandbox: Sandbox) -> None:
        sandbox.chore(self.script("start", _TOKEN, "" if self.has_secret_mount else "secret"), 120)


DECLARATION = Declaration(
    providers=_PROVIDERS,
    is_also_needed=lambda repro: uses_service(repro, Vault.service),
    fetch=Vault.fetch,
)
