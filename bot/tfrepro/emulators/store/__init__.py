"""A store that gives back what it was sent, for every API that has no emulator.

Each provider that has a profile gets a store of its own. All others share the bare one.
"""

import fnmatch
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Self

from tfrepro.emulators.addresses import origins
from tfrepro.emulators.declaration import Declaration, Emulator
from tfrepro.emulators.overrides import Body, ProviderBlock, override_files, provider_blocks, unset
from tfrepro.emulators.proxy import Site
from tfrepro.emulators.server import Programs
from tfrepro.emulators.store.profile import Profile, profiles
from tfrepro.hcl.syntax import text_of
from tfrepro.model.repro import Repro
from tfrepro.model.result import Program

# It goes up when the answers change.
_VERSION = "1"
_BARE = "api"
# Clients go there directly, whatever proxy is set.
_ON_LOOPBACK = re.compile(r"\b(?:http|tcp)://((?:localhost|127\.0\.0\.1):\d{2,5})\b")
_MAX_PORTS = 8


@dataclass(frozen=True, kw_only=True)
class Store(Emulator):
    name: str
    profile: Profile

    programs = Programs(__name__)
    memory_mb = 60

    @classmethod
    def of(cls, name: str, profile: Profile, repro: Repro) -> Self:
        # A profile takes the reporter's addresses back. The bare store has to go to them.
        places = " ".join((profile.env | profile.defaults).values())
        places += f" {_provider_settings(repro, profile.providers)}" * (name == _BARE)
        site = Site(
            f"{__name__}.programs.{profile.style}",
            addresses=origins(_ON_LOOPBACK.findall(places), "http")[:_MAX_PORTS],
            profile=profile.model_dump(mode="json", exclude_defaults=True),
            takes_any_host=profile.style == "rest",
        )
        return cls(
            program=Program(name=f"{name}-store", version=_VERSION, origin="tfrepro"),
            is_real=False,
            may_go_unused=name == _BARE,
            site=site,
            name=name,
            profile=profile,
        )

    @property
    def environment(self) -> Mapping[str, str]:
        return self.profile.env

    def overrides(self, files: Mapping[str, str], cli: Program) -> dict[str, str]:
        def changes(found: ProviderBlock) -> Body:
            given = list(found.block.attributes)
            names = (name for one in self.profile.takes_back for name in fnmatch.filter(given, one))
            return unset(found.block, names, cli)

        blocks = provider_blocks(files.items(), self.profile.providers)
        return override_files(self.name, blocks, changes)


def _provider_settings(repro: Repro, providers: Collection[str]) -> str:
    blocks = provider_blocks(repro.every_file(), providers)
    return " ".join(text_of(found.block.node) for found in blocks)


def _declaration(name: str, profile: Profile) -> Declaration:
    return Declaration(
        providers=profile.providers,
        placeholders=profile.defaults,
        # The other providers are small.
        replays_schemas=profile.style != "rest",
        portable=partial(Store.of, name, profile),
        fetch=lambda repro, toolchain: Store.of(name, profile, repro),
        is_generic=profile.style == "rest",
    )


def profiled_stores(own: Mapping[str, str]) -> list[Declaration]:
    return [_declaration(name, profile) for name, profile in profiles(own).items()]


def bare_store(providers: Collection[str]) -> Declaration:
    return _declaration(_BARE, Profile.model_construct(providers=tuple(sorted(providers))))
