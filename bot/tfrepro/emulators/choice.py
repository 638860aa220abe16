"""Which emulators a repro needs."""

from collections.abc import Collection, Sequence
from importlib import import_module

from tfrepro.emulators.declaration import Declaration, Emulator
from tfrepro.emulators.needs import calls_an_api, used_stores
from tfrepro.emulators.proxy import Proxy
from tfrepro.emulators.real import RealServer
from tfrepro.emulators.server import Server
from tfrepro.model.repro import Repro
from tfrepro.toolchain.toolchain import Toolchain

_FOLDERS = ("aws", "azure", "consul", "google", "http_state", "kubernetes", "postgresql", "vault")

DECLARATIONS: tuple[Declaration, ...] = tuple(
    import_module(f"{__package__}.{folder}").DECLARATION for folder in _FOLDERS
)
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


def _serving(providers: Collection[str]) -> list[Declaration]:
    return [each for each in DECLARATIONS if not set(each.providers).isdisjoint(providers)]


def placeholders(providers: Collection[str]) -> dict[str, str]:
    """Variables that stand for the reporter's own shell. A step's own values win over them."""
    return {k: v for each in _serving(providers) for k, v in each.placeholders.items()}


def _needed(repro: Repro, providers: Collection[str]) -> list[Declaration]:
    called = _serving(providers) if calls_an_api(repro) else []
    return [each for each in DECLARATIONS if each in called or each.is_also_needed(repro)]


def is_unserved(repro: Repro, providers: Collection[str]) -> bool:
    """Whether a provider may call a server for which nothing stands in."""
    served = {name for each in DECLARATIONS if each.fetch for name in each.providers}
    return calls_an_api(repro) and is_remote(set(providers) - served)


def has_empty_backend(repro: Repro, emulators: Sequence[Emulator]) -> bool:
    """Whether the run meets a backend or a server whose contents and logins we chose."""
    has_server = any(isinstance(emulator, RealServer) for emulator in emulators)
    return has_server or bool(emulators and used_stores(repro))


def emulators_for(repro: Repro, providers: Collection[str], toolchain: Toolchain) -> list[Emulator]:
    return [each.fetch(repro, toolchain) for each in _needed(repro, providers) if each.fetch]


def replayed_providers(repro: Repro, providers: Collection[str]) -> tuple[str, ...]:
    needed = _needed(repro, providers)
    large = (name for each in needed if each.replays_schemas for name in each.providers)
    return tuple(name for name in large if name in providers)


def shared_servers(emulators: Sequence[Emulator], toolchain: Toolchain) -> list[Server]:
    """What the emulators rest on. A client has one `HTTPS_PROXY`, so they have one proxy."""
    sites = {emulator.program.name: emulator.site for emulator in emulators if emulator.site}
    return [Proxy.fetch(sites, toolchain)] if sites else []
