"""The proxy and its sites as an exported script carries them, with the repro's replies."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from tfrepro.emulators.choice import needed, placeholders
from tfrepro.emulators.declaration import Emulator
from tfrepro.emulators.needs import used_stores
from tfrepro.emulators.proxy import REQUIREMENTS, Proxy, as_given
from tfrepro.emulators.server import PROGRAMS
from tfrepro.model.repro import Repro
from tfrepro.model.result import Program

_PORT = 4578
# A step that has to run `init` again asks these for the versions of its providers.
_REGISTRIES = "registry.terraform.io,registry.opentofu.org"


@dataclass(frozen=True)
class Carried:
    emulators: Sequence[Emulator]
    # The programs and their settings, by path.
    files: Mapping[str, str]
    # From PyPI.
    requirements: Sequence[str]
    # Variables for a step that calls the API: those that it may set itself, and the others.
    defaults: Mapping[str, str]
    environment: Mapping[str, str]

    def overrides(self, files: Mapping[str, str], cli: Program) -> dict[str, str]:
        return {p: text for one in self.emulators for p, text in one.overrides(files, cli).items()}


def carried(
    repro: Repro, providers: Collection[str], profiles: Mapping[str, str]
) -> Carried | None:
    """None for a repro that has no replies, or that needs a server which is more than Python."""
    declarations = needed(repro, providers, profiles) if repro.replies else []
    emulators = [each.portable(repro) for each in declarations if each.portable]
    if not emulators or len(emulators) < len(declarations) or used_stores(repro):
        return None
    sites = {one.program.name: one.site for one in emulators if one.site}
    files = {
        str(path.relative_to(PROGRAMS)): content.decode()
        for programs in (Proxy.programs, *(one.programs for one in emulators))
        for path, content in programs.files()
        if path.suffix == ".py"
    }
    settings = {
        "port": _PORT,
        "sites": [site.described(name) for name, site in sites.items()],
        "variables": {k: v for site in sites.values() for k, v in site.variables.items()},
        "replies": as_given(repro.replies),
    }
    proxies = {"HTTPS_PROXY": f"http://127.0.0.1:{_PORT}", "NO_PROXY": _REGISTRIES}
    proxies["HTTP_PROXY"] = proxies["HTTPS_PROXY"]
    own = {k: v for one in emulators for k, v in one.environment.items() if k != "PATH"}
    return Carried(
        emulators=emulators,
        files={**files, "settings.json": json.dumps(settings, indent=1)},
        requirements=[*REQUIREMENTS, *(n for site in sites.values() for n in site.requirements)],
        defaults=placeholders(providers, profiles),
        environment=own | proxies | {name.lower(): value for name, value in proxies.items()},
    )
