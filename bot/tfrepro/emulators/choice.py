"""Which emulators a repro needs."""

from collections.abc import Collection, Mapping, Sequence
from importlib import import_module

from tfrepro.emulators.declaration import Declaration, Emulator
from tfrepro.emulators.needs import calls_an_api, used_stores
from tfrepro.emulators.proxy import Proxy
from tfrepro.emulators.real import RealServer
from tfrepro.emulators.server import Server
from tfrepro.emulators.store import bare_store, profiled_stores
from tfrepro.model.repro import Repro
from tfrepro.toolchain.toolchain import Toolchain

_FOLDERS = ("aws", "consul", "http_state", "kubernetes", "postgresql", "vault")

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

# The repository's own, as the settings hold them.
Profiles = Mapping[str, str]
_NONE: Profiles = {}


def is_remote(providers: Collection[str]) -> bool:
    """Whether any of the providers may talk to a server."""
    return not _SELF_CONTAINED.issuperset(providers)


def _serving(providers: Collection[str], profiles: Profiles) -> list[Declaration]:
    """An emulator comes before a profile, and the bare store is for whatever is left."""
    left = set(providers) - _SELF_CONTAINED
    serving = [each for each in DECLARATIONS if not left.isdisjoint(each.providers)]
    if left := left.difference(*(each.providers for each in serving)):
        serving += [one for one in profiled_stores(profiles) if not left.isdisjoint(one.providers)]
    left = left.difference(*(each.providers for each in serving))
    return [*serving, bare_store(left)] if left else serving


def placeholders(providers: Collection[str], profiles: Profiles = _NONE) -> dict[str, str]:
    """Variables that stand for the reporter's own shell. A step's own values win over them."""
    return {k: v for each in _serving(providers, profiles) for k, v in each.placeholders.items()}


def needed(repro: Repro, providers: Collection[str], profiles: Profiles) -> list[Declaration]:
    called = _serving(providers, profiles) if calls_an_api(repro) else []
    emulators = [each for each in DECLARATIONS if each in called or each.is_also_needed(repro)]
    return emulators + [each for each in called if each not in emulators]


def is_unserved(repro: Repro, providers: Collection[str]) -> bool:
    """Whether a provider may call a server for which nothing stands in, or too little."""
    serving = _serving(providers, _NONE) if calls_an_api(repro) else []
    return any(each.is_generic or not each.fetch for each in serving)


def has_empty_backend(repro: Repro, emulators: Sequence[Emulator]) -> bool:
    """Whether the run meets a backend or a server whose contents and logins we chose."""
    has_server = any(isinstance(emulator, RealServer) for emulator in emulators)
    return has_server or bool(emulators and used_stores(repro))


def emulators_for(
    repro: Repro, providers: Collection[str], toolchain: Toolchain, profiles: Profiles = _NONE
) -> list[Emulator]:
    return [
        each.fetch(repro, toolchain) for each in needed(repro, providers, profiles) if each.fetch
    ]


def replayed_providers(repro: Repro, providers: Collection[str]) -> tuple[str, ...]:
    declarations = needed(repro, providers, _NONE)
    large = (name for each in declarations if each.replays_schemas for name in each.providers)
    return tuple(name for name in large if name in providers)


def shared_servers(emulators: Sequence[Emulator], toolchain: Toolchain) -> list[Server]:
    """What the emulators rest on. A client has one `HTTPS_PROXY`, so they have one proxy."""
    sites = {emulator.program.name: emulator.site for emulator in emulators if emulator.site}
    return [Proxy.fetch(sites, toolchain)] if sites else []
