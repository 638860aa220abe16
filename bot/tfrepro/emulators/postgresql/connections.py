"""The hosts, roles and databases that a repro expects to find."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from tfrepro.emulators.needs import is_made_by_steps, used_stores
from tfrepro.emulators.overrides import provider_blocks
from tfrepro.hcl.backends import Store
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Command, Shell

# Before 0.13 it had no namespace, and a pasted configuration often lacks its source.
PROVIDERS = ("cyrilgdn/postgresql", "terraform-providers/postgresql", "hashicorp/postgresql")
SUPERUSER = "postgres"

_VARIABLES = {"host": "PGHOST", "port": "PGPORT", "user": "PGUSER", "dbname": "PGDATABASE"}
_KEYWORD = re.compile(r"(\w{1,30}) {0,9}= {0,9}(?:'([^']*)'|(\S*))")
_NAME = re.compile(r"[^\x00-\x1f]{1,63}")
_MAKES_ROLE = r"create +(?:role|user) +\W{0,2}|createuser\b[^\n;&|]{0,80}? \W?"
_MAKES_DATABASE = r"create +database +\W{0,2}|createdb\b[^\n;&|]{0,80}? \W?"


@dataclass(frozen=True)
class Connection:
    host: str = ""
    port: str = ""
    user: str = ""
    dbname: str = ""
    # The first step that may open it.
    step: int = 1

    @classmethod
    def of(cls, store: Store) -> "Connection":
        given = _parsed(store.get("conn_str", "PG_CONN_STR"))
        parts = {key: given.get(key) or store.env.get(name, "") for key, name in _VARIABLES.items()}
        return cls(**parts, step=store.step)


def _parsed(text: str) -> dict[str, str]:
    """Either form of a connection string."""
    if "://" not in text:
        return {key: quoted or bare for key, quoted, bare in _KEYWORD.findall(text)}
    with suppress(ValueError):
        url = urlsplit(text)
        return {
            "host": url.hostname or "",
            "port": str(url.port or ""),
            "user": unquote(url.username or ""),
            "dbname": unquote(url.path[1:]),
            **dict(parse_qsl(url.query)),
        }
    return {}


def connections(repro: Repro) -> Iterator[Connection]:
    yield from map(Connection.of, used_stores(repro, "pg"))
    for found in provider_blocks(repro.every_file(), PROVIDERS):
        user, database = (found.block.string(name) or "" for name in ("username", "database"))
        yield Connection(user=user, dbname=database, step=len(repro.steps) + 1)
    for number, step in enumerate(repro.steps, 1):
        if isinstance(step, Command | Shell) and not step.env.keys().isdisjoint(
            _VARIABLES.values()
        ):
            yield Connection.of(Store("pg", {}, step.env, number))


def to_be_made(repro: Repro, found: list[Connection]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The roles and the databases that are expected, and that no step makes."""

    def lacking(names: list[tuple[str, int]], command: str, resource: str) -> tuple[str, ...]:
        first = dict(sorted(names, key=lambda pair: -pair[1]))
        return tuple(
            name
            for name, step in sorted(first.items())
            if _NAME.fullmatch(name)
            and name not in (SUPERUSER, "template0", "template1")
            and not name.startswith("pg_")
            and not is_made_by_steps(repro, name, command, resource, step)
        )

    # With no database named, a client asks for the one that is called like its role.
    roles = [(one.user, one.step) for one in found]
    databases = [(one.dbname or one.user, one.step) for one in found]
    return (
        lacking(
            [pair for pair in roles if pair[0] not in ("public", "none")],
            _MAKES_ROLE,
            "postgresql_role",
        ),
        lacking(databases, _MAKES_DATABASE, "postgresql_database"),
    )
