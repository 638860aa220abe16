"""An HTTPS proxy that ends TLS itself and forwards nothing, so providers keep their endpoints.

The emulators behind it run in its process, each answering for its own host names.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from tfrepro.emulators.addresses import is_loopback
from tfrepro.emulators.server import FOLDER, PROGRAMS, PYTHON, Programs, Server, python_prefix
from tfrepro.sandbox.backend import SCRATCH, Mounts
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.toolchain.toolchain import Toolchain

# Of the sites that are built on `programs.store`. It goes up when their answers change.
STORE_VERSION = "1"

_REQUIREMENTS = ("trustme==1.2.1", "werkzeug==3.1.9")
_PORT = 4577
_CERTIFICATE = FOLDER / "proxy.pem"
_LOG = f"{SCRATCH}/tmp/proxy.log"
_START_SECONDS = 180
_MAX_GAPS = 5


@dataclass(frozen=True)
class Site:
    # A module among the emulator's programs, whose `SITE` is a `programs.site.Site`.
    module: str
    # From PyPI.
    requirements: tuple[str, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    # The reporter's own servers, as `http://HOST:PORT` or `https://...`. It answers there too.
    addresses: tuple[str, ...] = ()


@dataclass(frozen=True)
class Proxy(Server):
    sites: tuple[Site, ...]
    python: Path
    packages: Path

    programs = Programs(__name__)

    @classmethod
    def fetch(cls, sites: Sequence[Site], toolchain: Toolchain) -> Self:
        # They share a process, so their packages have to be chosen together.
        wanted = [*(name for site in sites for name in site.requirements), *_REQUIREMENTS]
        return cls(tuple(sites), python_prefix(toolchain), toolchain.wheels(wanted, PYTHON))

    @property
    def mounts(self) -> Mounts:
        return {"/opt/python": self.python, "/opt/proxy": self.packages}

    @property
    def environment(self) -> Mapping[str, str]:
        own = (urlsplit(address) for site in self.sites for address in site.addresses)
        is_plain = any(url.scheme == "http" and not is_loopback(url.hostname or "") for url in own)
        names = ("HTTPS_PROXY", "HTTP_PROXY") if is_plain else ("HTTPS_PROXY",)
        proxies = dict.fromkeys(names, f"http://127.0.0.1:{_PORT}")
        return {**proxies, "SSL_CERT_FILE": str(_CERTIFICATE)}

    def _routes(self) -> dict[str, list[str | int]]:
        """For each site's module, the reporter's hosts and the ports of loopback that it takes."""
        return {
            site.module: [
                (url.port or 80) if is_loopback(url.hostname) else url.hostname
                for url in map(urlsplit, site.addresses)
                if url.hostname and not (url.scheme == "https" and is_loopback(url.hostname))
            ]
            for site in self.sites
        }

    def start(self, sandbox: Sandbox) -> None:
        modules = ",".join(site.module for site in self.sites)
        variables = [f"{k}={v}" for site in self.sites for k, v in site.variables.items()]
        variables.append(f"PYTHONPATH=/opt/proxy:{PROGRAMS}")
        variables.append(f"TFREPRO_ROUTES={json.dumps(self._routes())}")
        script = self.programs.script
        sandbox.serve(script("serve.sh", _PORT, _LOG, _CERTIFICATE, modules, *variables))
        sandbox.chore(script("await.sh", _PORT, _LOG), _START_SECONDS)

    def reset(self, sandbox: Sandbox) -> None:
        self._ask(sandbox, "RESET")

    def gaps(self, sandbox: Sandbox) -> tuple[str, ...]:
        return tuple(self._ask(sandbox, "GAPS").splitlines()[:_MAX_GAPS])

    def has_improvised(self, sandbox: Sandbox) -> bool:
        return bool(self._ask(sandbox, "IMPROVISED").strip())

    def _ask(self, sandbox: Sandbox, verb: str) -> str:
        return sandbox.chore(self.programs.script("ask.sh", _PORT, verb))
