"""Consul, as a real agent in development mode, for its provider and its state backend."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

from tfrepro.emulators.addresses import origin_of
from tfrepro.emulators.declaration import Declaration
from tfrepro.emulators.needs import all_text, used_stores, uses_service
from tfrepro.emulators.overrides import Body, override_files, provider_blocks, unset
from tfrepro.emulators.proxy import Site
from tfrepro.emulators.real import RealServer, is_faithful, named, stated_version
from tfrepro.emulators.server import Programs
from tfrepro.hcl.backends import Store
from tfrepro.hcl.syntax import Block, quoted
from tfrepro.model.repro import Repro
from tfrepro.model.result import Program
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.toolchain.toolchain import Toolchain

_PROVIDERS = ("hashicorp/consul",)
_PORT = 8500
_ADDRESS = f"127.0.0.1:{_PORT}"
_DIRECT = (f"http://{_ADDRESS}", f"http://localhost:{_PORT}")
_TOKEN = "root"
_OF_THE_REPORTERS_MACHINE = (
    *("ca_file", "ca_path", "ca_pem", "cert_file", "cert_pem", "key_file", "key_pem"),
    *("http_auth", "token"),
)


def _changes(block: Block, cli: Program) -> Body:
    ours = {"address": quoted(_ADDRESS), "scheme": '"http"'}
    changed = {name: value for name, value in ours.items() if name in block.attributes}
    return changed | unset(block, _OF_THE_REPORTERS_MACHINE, cli)


def _origin(store: Store) -> str | None:
    return origin_of(store.get("address") or _ADDRESS, store.get("scheme") or "http")


def _datacenter(repro: Repro, stores: list[Store]) -> str:
    """The agent takes the name of the first that the repro asks for."""
    blocks = provider_blocks(repro.every_file(), _PROVIDERS)
    names = [store.get("datacenter") for store in stores]
    names += [found.block.string("datacenter") or "" for found in blocks]
    return next((name for name in names if re.fullmatch(r"[a-z0-9_-]{1,64}", name)), "dc1")


@dataclass(frozen=True, kw_only=True)
class Consul(RealServer):
    datacenter: str
    # With ACLs a token has to be known, and the reporter's is not. So they are on only if used.
    has_acls: bool

    service = "consul"
    programs = Programs(__name__)
    memory_mb = 120
    own_errors: ClassVar[Mapping[str, str]] = {
        r"HTTP response to HTTPS client|Error loading CA|Error reading CA": "the reporter's TLS",
        r"No path to datacenter": "a second Consul datacenter",
        r"(?i)Consul Enterprise|\benterprise[- ](?:only|feature)": "Consul Enterprise",
        r"invalid config entry kind|invalid config key|json: unknown field": "a newer Consul",
    }

    @classmethod
    def fetch(cls, repro: Repro, toolchain: Toolchain) -> Self:
        stated, stores = stated_version(repro, cls.service), used_stores(repro, "consul")
        server = toolchain.package("consul", stated)
        elsewhere = sorted({origin for store in stores if (origin := _origin(store))} - {*_DIRECT})
        relay = Site(
            f"{__name__}.programs.relay_site",
            variables={"TFREPRO_CONSUL_ADDRESS": _ADDRESS},
            addresses=tuple(elsewhere),
        )
        return cls(
            program=named(server.program, "Consul", stated, 2),
            is_real=is_faithful(repro),
            is_unstated=not stated,
            site=relay if elsewhere else None,
            package=server.path,
            port=_PORT,
            datacenter=_datacenter(repro, stores),
            has_acls=re.search(r"consul[_ ]acl", all_text(repro)) is not None,
        )

    @property
    def environment(self) -> Mapping[str, str]:
        theirs = ("CONSUL_HTTP_SSL", "CONSUL_CACERT", "CONSUL_CLIENT_CERT", "CONSUL_CLIENT_KEY")
        return {
            **dict.fromkeys(theirs, ""),
            "CONSUL_HTTP_ADDR": _ADDRESS,
            "CONSUL_HTTP_TOKEN": _TOKEN if self.has_acls else "",
            "PATH": self.path,
        }

    def overrides(self, files: Mapping[str, str], cli: Program) -> dict[str, str]:
        blocks = provider_blocks(files.items(), _PROVIDERS)
        return override_files("consul", blocks, lambda found: _changes(found.block, cli))

    def reset(self, sandbox: Sandbox) -> None:
        token = _TOKEN if self.has_acls else ""
        sandbox.chore(self.script("stop"))
        # It holds the state in memory, so it has to outlive the sweep for that to be read.
        sandbox.serve(self.script("serve", self.datacenter, token))
        sandbox.chore(self.script("await", token), 120)


DECLARATION = Declaration(
    providers=_PROVIDERS,
    is_also_needed=lambda repro: uses_service(repro, Consul.service),
    fetch=Consul.fetch,
)
