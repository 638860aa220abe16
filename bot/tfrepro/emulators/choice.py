"""Which emulators a repro needs."""

from collections.abc import Collection

from tfrepro.emulators.protocol import Emulator
from tfrepro.model.repro import Repro
from tfrepro.settings import Settings
from tfrepro.toolchain.toolchain import Toolchain

_SELF_CONTAINED = {
    f"hashicorp/{name}"
    for name in (
        "archive",
        "cloudinit",
        "external",
        "local",
        "null",
        "random",
        "template",
        "time",
        "tls",
    )
}


def is_remote(providers: Collection[str]) -> bool:
    """Whether any of the providers may talk to a server."""
    return not _SELF_CONTAINED.issuperset(providers)


def emulators_for(
    repro: Repro, providers: Collection[str], toolchain: Toolchain, settings: Settings
) -> list[Emulator]:
    return []
