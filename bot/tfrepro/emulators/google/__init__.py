"""Google Cloud, as a store behind the proxy that gives back what it was sent."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from tfrepro.emulators.declaration import Declaration, Emulator
from tfrepro.emulators.overrides import override_files, provider_blocks, unset
from tfrepro.emulators.proxy import STORE_VERSION, Site
from tfrepro.emulators.server import Programs
from tfrepro.hcl.syntax import Block
from tfrepro.model.repro import Repro
from tfrepro.model.result import Program
from tfrepro.toolchain.toolchain import Toolchain

_PROVIDERS = ("hashicorp/google", "hashicorp/google-beta")
_OF_THE_REPORTERS_ACCOUNT = ("credentials", "access_token", "universe_domain")


def _taken_back(block: Block) -> list[str]:
    endpoints = (name for name in block.attributes if name.endswith("_custom_endpoint"))
    return [*_OF_THE_REPORTERS_ACCOUNT, *endpoints]


@dataclass(frozen=True, kw_only=True)
class GoogleStore(Emulator):
    programs = Programs(__name__)
    memory_mb = 60

    @classmethod
    def fetch(cls, repro: Repro, toolchain: Toolchain) -> Self:
        return cls(
            program=Program(name="google-store", version=STORE_VERSION, origin="tfrepro"),
            is_real=False,
            site=Site(f"{__name__}.programs.google_site"),
        )

    @property
    def environment(self) -> Mapping[str, str]:
        return {"GOOGLE_CREDENTIALS": "", "GOOGLE_APPLICATION_CREDENTIALS": ""}

    def overrides(self, files: Mapping[str, str], cli: Program) -> dict[str, str]:
        blocks = provider_blocks(files.items(), _PROVIDERS)
        return override_files("google", blocks, lambda p: unset(p.block, _taken_back(p.block), cli))


DECLARATION = Declaration(
    providers=_PROVIDERS,
    placeholders={
        "GOOGLE_OAUTH_ACCESS_TOKEN": "offline",
        "GOOGLE_PROJECT": "offline-project",
        "GOOGLE_REGION": "us-central1",
        "GOOGLE_ZONE": "us-central1-a",
    },
    replays_schemas=True,
    fetch=GoogleStore.fetch,
)
