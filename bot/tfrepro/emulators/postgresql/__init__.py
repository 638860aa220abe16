"""PostgreSQL, as a real server that trusts every login, for its provider and the `pg` backend."""

import datetime
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from tfrepro.emulators.addresses import is_host, is_loopback
from tfrepro.emulators.declaration import Declaration
from tfrepro.emulators.needs import uses_service
from tfrepro.emulators.overrides import Body, comes_from, override_files, provider_blocks, unset
from tfrepro.emulators.postgresql.connections import PROVIDERS, SUPERUSER, connections, to_be_made
from tfrepro.emulators.real import RealServer, is_faithful, named, stated_version
from tfrepro.emulators.server import Programs
from tfrepro.errors import Unavailable
from tfrepro.hcl.syntax import Block, text_of
from tfrepro.model.repro import Repro
from tfrepro.model.result import Program
from tfrepro.model.versions import numbers
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.toolchain.conda import CHANNEL
from tfrepro.toolchain.toolchain import Toolchain

_PREFIX = "/opt/postgresql"
_PORT = 5432
_USUAL_MAJOR = 16
_OLDEST_MAJOR = 12
_OF_THE_REPORTERS_SERVER = (
    *("host", "port", "scheme", "sslmode", "ssl_mode", "sslrootcert"),
    *("aws_rds_iam_auth", "azure_identity_auth", "gcp_iam_impersonate_service_account"),
)


def _wanted_major(stated: str | None, date: datetime.date | None) -> int:
    """The reported one, or else one that had been out for a year when the report was made."""
    major = numbers(stated)[0] if stated else date.year - 2009 if date else _USUAL_MAJOR
    return max(major, _OLDEST_MAJOR)


def _installed(toolchain: Toolchain, major: int) -> tuple[Path, Program]:
    try:
        prefix = toolchain.environment([f"postgresql={major}"], _PREFIX)
    except Unavailable:
        prefix = toolchain.environment([f"postgresql={_USUAL_MAJOR}"], _PREFIX)
    record = next(prefix.glob("conda-meta/postgresql-[0-9]*.json"))
    return prefix, Program(name="postgresql", version=record.name.split("-")[1], origin=CHANNEL)


def _changes(block: Block, cli: Program) -> Body:
    """A role or a database stays if it is there: named outright, or made by the repro."""
    unknown = [
        name
        for name in ("username", "database")
        if block.string(name) is None and not comes_from(block, name, "postgresql_")
    ]
    return unset(block, (*_OF_THE_REPORTERS_SERVER, *unknown), cli)


def _lacks_rights(repro: Repro) -> bool:
    """Such a provider meets a managed server, on which its role may do less than ours."""
    blocks = provider_blocks(repro.every_file(), PROVIDERS)
    flags = (found.block.attributes.get("superuser") for found in blocks)
    return any(flag and text_of(flag.value) != "true" for flag in flags)


def _identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@dataclass(frozen=True, kw_only=True)
class PostgreSQL(RealServer):
    hosts: tuple[str, ...]
    roles: tuple[str, ...]
    databases: tuple[str, ...]

    service = "postgresql"
    programs = Programs(__name__)
    memory_mb = 150
    own_errors: ClassVar[Mapping[str, str]] = {
        r"could not open extension control file|extension \S+ is not available": "an extension",
        r'role "(?:rds|cloudsql|azure)\w*" does not exist': "a managed server's roles",
    }

    @classmethod
    def fetch(cls, repro: Repro, toolchain: Toolchain) -> Self:
        stated, found = stated_version(repro, cls.service), list(connections(repro))
        prefix, program = _installed(toolchain, _wanted_major(stated, repro.date))
        ports = (int(one.port) for one in found if re.fullmatch(r"[0-9]{4,5}", one.port))
        hosts = {host for one in found if is_host(host := one.host.lower())}
        roles, databases = to_be_made(repro, found)
        return cls(
            program=named(program, "PostgreSQL", stated, 1),
            is_real=is_faithful(repro) and not _lacks_rights(repro),
            is_unstated=not stated,
            package=prefix,
            port=next((port for port in ports if 1024 <= port < 1 << 16), _PORT),
            hosts=tuple(sorted(host for host in hosts if not is_loopback(host))),
            roles=roles,
            databases=databases,
        )

    @property
    def environment(self) -> Mapping[str, str]:
        return {"PGHOST": "127.0.0.1", "PGPORT": str(self.port), "PATH": self.path}

    @property
    def defaults(self) -> Mapping[str, str]:
        return {"PGUSER": SUPERUSER}

    @property
    def host_names(self) -> tuple[str, ...]:
        return self.hosts

    def overrides(self, files: Mapping[str, str], cli: Program) -> dict[str, str]:
        blocks = provider_blocks(files.items(), PROVIDERS)
        return override_files("postgresql", blocks, lambda found: _changes(found.block, cli))

    def reset(self, sandbox: Sandbox) -> None:
        # As superusers, so that no refusal is of our making.
        statements = [f"create role {_identifier(name)} login superuser" for name in self.roles]
        statements += [f"create database {_identifier(name)}" for name in self.databases]
        sandbox.chore(self.script("create", SUPERUSER), 120)
        sandbox.chore(self.script("start", SUPERUSER, *statements), 120)

    def resume(self, sandbox: Sandbox) -> None:
        sandbox.chore(self.script("start", SUPERUSER), 120)


DECLARATION = Declaration(
    providers=PROVIDERS,
    is_also_needed=lambda repro: uses_service(repro, PostgreSQL.service),
    fetch=PostgreSQL.fetch,
)
