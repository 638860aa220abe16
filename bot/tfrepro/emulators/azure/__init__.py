"""Azure, as a store behind the proxy that gives back what it was sent."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from tfrepro.emulators.declaration import Declaration, Emulator
from tfrepro.emulators.overrides import override_files, provider_blocks, unset
from tfrepro.emulators.proxy import STORE_VERSION, Site
from tfrepro.emulators.server import Programs
from tfrepro.model.repro import Repro
from tfrepro.model.result import Program
from tfrepro.toolchain.toolchain import Toolchain

_PROVIDERS = ("hashicorp/azurerm",)
# The subscription stays, since aliases may differ in nothing else.
_OF_THE_REPORTERS_LOGIN = (
    "tenant_id",
    "client_id",
    "client_id_file_path",
    "client_secret",
    "client_secret_file_path",
    "client_certificate",
    "client_certificate_path",
    "client_certificate_password",
    "oidc_token",
    "oidc_token_file_path",
    "use_oidc",
    "use_msi",
    "use_aks_workload_identity",
    "metadata_host",
)


@dataclass(frozen=True, kw_only=True)
class AzureStore(Emulator):
    programs = Programs(__name__)
    memory_mb = 60

    @classmethod
    def fetch(cls, repro: Repro, toolchain: Toolchain) -> Self:
        return cls(
            program=Program(name="azure-store", version=STORE_VERSION, origin="tfrepro"),
            is_real=False,
            site=Site(f"{__name__}.programs.azure_site"),
        )

    @property
    def environment(self) -> Mapping[str, str]:
        return {
            "ARM_TENANT_ID": "00000000-0000-4000-8000-000000000002",
            "ARM_CLIENT_ID": "00000000-0000-4000-8000-000000000003",
            "ARM_CLIENT_SECRET": "emulated",
        }

    def overrides(self, files: Mapping[str, str], cli: Program) -> dict[str, str]:
        blocks = provider_blocks(files.items(), _PROVIDERS)
        return override_files(
            "azure", blocks, lambda p: unset(p.block, _OF_THE_REPORTERS_LOGIN, cli)
        )


DECLARATION = Declaration(
    providers=_PROVIDERS,
    placeholders={"ARM_SUBSCRIPTION_ID": "00000000-0000-4000-8000-000000000001"},
    replays_schemas=True,
    fetch=AzureStore.fetch,
)
