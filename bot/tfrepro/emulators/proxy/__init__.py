"""An HTTPS proxy that ends TLS itself and forwards nothing, so providers keep their endpoints.

The emulators behind it run in its process, each answering for its own host names.
"""

import json
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pydantic import ValidationError

from tfrepro.emulators.addresses import is_loopback
from tfrepro.emulators.server import (
    FOLDER,
    PROGRAMS,
    Programs,
    Server,
    python_with,
)
from tfrepro.errors import Failure
from tfrepro.model.observation import Account
from tfrepro.model.replies import Reply
from tfrepro.model.symptoms import JQ_CPU_SECONDS, JQ_MEMORY_MB
from tfrepro.sandbox.backend import SCRATCH, Mounts
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.toolchain.toolchain import Toolchain

REQUIREMENTS = ("trustme==1.2.1", "werkzeug==3.1.9")
_PORT = 4577
_CERTIFICATE = FOLDER / "proxy.pem"
_LOG = f"{SCRATCH}/tmp/proxy.log"
_START_SECONDS = 180


@dataclass(frozen=True)
class Site:
    # A module among the emulator's programs, whose `SITE` is a `programs.site.Site`.
    module: str
    # From PyPI.
    requirements: tuple[str, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    # The reporter's own servers, as `http://HOST:_PORT` or `https://...`. It answers there too.
    addresses: tuple[str, ...] = ()
    # With a profile, the module has a `STORE` that is made from it, and no `SITE`.
    profile: Mapping[str, object] | None = None
    # It also answers for the hosts that no other site has. Of several, the last does.
    takes_any_host: bool = False

    def described(self, name: str) -> dict[str, object]:
        """As `programs.server` takes it."""
        places = [
            (url.port or 80) if is_loopback(url.hostname) else url.hostname
            for url in map(urlsplit, self.addresses)
            if url.hostname and not (url.scheme == "https" and is_loopback(url.hostname))
        ]
        fields = {
            "module": self.module,
            "profile": self.profile,
            "takes_any_host": self.takes_any_host,
        }
        return {"name": name, "places": places, **fields}


def as_given(replies: Sequence[Reply]) -> list[dict[str, object]]:
    """As `programs.replies` takes them."""
    return [reply.model_dump(exclude_defaults=True, exclude={"quote"}) for reply in replies]


@dataclass(frozen=True)
class Proxy(Server):
    # By their emulators' names.
    sites: Mapping[str, Site]
    python: Path
    packages: Path

    programs = Programs(__name__)

    @classmethod
    def fetch(cls, sites: Mapping[str, Site], toolchain: Toolchain) -> Self:
        # They share a process, so their packages have to be chosen together.
        wanted = [*(name for site in sites.values() for name in site.requirements), *REQUIREMENTS]
        return cls(sites, *python_with(wanted, toolchain))

    @property
    def mounts(self) -> Mounts:
        return {"/opt/python": self.python, "/opt/proxy": self.packages}

    @property
    def environment(self) -> Mapping[str, str]:
        own = (urlsplit(address) for site in self.sites.values() for address in site.addresses)
        is_plain = any(url.scheme == "http" and not is_loopback(url.hostname or "") for url in own)
        is_plain |= any(site.takes_any_host for site in self.sites.values())
        names = ("HTTPS_PROXY", "HTTP_PROXY") if is_plain else ("HTTPS_PROXY",)
        proxies = dict.fromkeys(names, f"http://127.0.0.1:{_PORT}")
        return {**proxies, "SSL_CERT_FILE": str(_CERTIFICATE)}

    def start(self, sandbox: Sandbox) -> None:
        sites = (json.dumps(site.described(name)) for name, site in self.sites.items())
        variables = [f"{k}={v}" for site in self.sites.values() for k, v in site.variables.items()]
        variables.append(f"PYTHONPATH=/opt/proxy:{PROGRAMS}")
        variables.append(f"TFREPRO_JQ_LIMITS={JQ_CPU_SECONDS} {JQ_MEMORY_MB}")
        script = self.programs.script
        exports = shlex.join(("export", *variables))
        sandbox.serve(f"{exports}\n{script('serve.sh', _LOG, _PORT, _CERTIFICATE, *sites)}")
        sandbox.chore(script("await.sh", _PORT, _LOG), _START_SECONDS)

    def reset(self, sandbox: Sandbox) -> None:
        self._ask(sandbox, "RESET")

    def give(self, sandbox: Sandbox, replies: Sequence[Reply]) -> None:
        self._ask(sandbox, "REPLIES", json.dumps(as_given(replies)))

    def account(self, sandbox: Sandbox) -> Account:
        try:
            return Account.model_validate_json(self._ask(sandbox, "ACCOUNT"))
        except ValidationError as error:
            raise Failure("the emulators' proxy gave no account of the run") from error

    def _ask(self, sandbox: Sandbox, verb: str, body: str = "") -> str:
        return sandbox.chore(self.programs.script("ask.sh", _PORT, verb, body))
