"""Which emulators a repro needs."""

from collections.abc import Callable, Collection

from tfrepro.emulators import aws, kubernetes
from tfrepro.emulators.needs import calls_an_api
from tfrepro.emulators.protocol import Emulator
from tfrepro.model.repro import Repro
from tfrepro.toolchain.toolchain import Toolchain

_EMULATORS: dict[tuple[str, ...], Callable[[Repro, Toolchain], Emulator]] = {
    aws.PROVIDERS: aws.Moto.fetch,
    kubernetes.PROVIDERS: kubernetes.Cluster.fetch,
}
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
_GOOGLE = {
    "GOOGLE_OAUTH_ACCESS_TOKEN": "offline",
    "GOOGLE_PROJECT": "offline-project",
    "GOOGLE_REGION": "us-central1",
    "GOOGLE_ZONE": "us-central1-a",
}
# Providers insist on these before they make any call.
_PLACEHOLDERS = {
    "hashicorp/aws": {"AWS_DEFAULT_REGION": "us-east-1"},
    "hashicorp/google": _GOOGLE,
    "hashicorp/google-beta": _GOOGLE,
}


def is_remote(providers: Collection[str]) -> bool:
    """Whether any of the providers may talk to a server."""
    return not _SELF_CONTAINED.issuperset(providers)


def placeholders(providers: Collection[str]) -> dict[str, str]:
    """Variables that stand for the reporter's own shell. A step's own values win over them."""
    return {k: v for name in providers for k, v in _PLACEHOLDERS.get(name, {}).items()}


def emulators_for(repro: Repro, providers: Collection[str], toolchain: Toolchain) -> list[Emulator]:
    return [
        fetch(repro, toolchain)
        for served, fetch in _EMULATORS.items()
        if not set(served).isdisjoint(providers) and calls_an_api(repro)
    ]
