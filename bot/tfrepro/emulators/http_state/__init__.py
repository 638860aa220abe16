"""A server for the `http` state backend. The protocol is all that it shares with the reporter's."""

import json
from dataclasses import dataclass
from typing import Self

from tfrepro.emulators.addresses import origins
from tfrepro.emulators.declaration import Declaration, Emulator
from tfrepro.emulators.needs import used_stores, uses_service
from tfrepro.emulators.proxy import Site
from tfrepro.emulators.server import Programs
from tfrepro.hcl.backends import Store
from tfrepro.model.repro import Repro
from tfrepro.model.result import Program
from tfrepro.toolchain.toolchain import Toolchain

# Each thing that a client does: the settings for its method and address, and the usual method.
_ACTIONS = {
    "update": ("update_method", "address", "POST"),
    "lock": ("lock_method", "lock_address", "LOCK"),
    "unlock": ("unlock_method", "unlock_address", "UNLOCK"),
}


def _setting(store: Store, name: str) -> str:
    return store.get(name, f"TF_HTTP_{name.upper()}")


def _calls(store: Store) -> list[tuple[str, str, str, str]]:
    """Each call's method and address, what it does, and the address of the state."""
    state = _setting(store, "address")
    return [
        (_setting(store, method) or usual, _setting(store, address), action, state)
        for action, (method, address, usual) in _ACTIONS.items()
        if origins([_setting(store, address)]) and origins([state])
    ]


@dataclass(frozen=True, kw_only=True)
class StateServer(Emulator):
    programs = Programs(__name__)
    memory_mb = 50

    @classmethod
    def fetch(cls, repro: Repro, toolchain: Toolchain) -> Self:
        calls = sorted({call for store in used_stores(repro, "http") for call in _calls(store)})
        site = Site(
            f"{__name__}.programs.state_site",
            variables={"TFREPRO_STATE_CALLS": json.dumps(calls)},
            addresses=origins(address for _, address, _, _ in calls),
        )
        program = Program(name="http-state", version="1", origin="tfrepro")
        return cls(program=program, is_real=False, site=site)


DECLARATION = Declaration(
    is_also_needed=lambda repro: uses_service(repro, "http"), fetch=StateServer.fetch
)
