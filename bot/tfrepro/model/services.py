"""The servers that a sandbox can have, as far as readers and the judge need to know of them."""

from typing import NamedTuple


class Service(NamedTuple):
    # The state backend that it serves, if any.
    backend: str = ""
    # What the types of its providers' resources start with.
    prefixes: tuple[str, ...] = ()
    # The programs that a shell step reaches it with.
    commands: tuple[str, ...] = ()

    def keeps_state_of(self, config: str) -> bool:
        spaced = " ".join(config.split()).replace(" = ", " ")
        return bool(self.backend) and f'backend "{self.backend}"' in spaced

    def is_used_in(self, config: str) -> bool:
        return any(f'"{start}' in config for start in self.prefixes) or self.keeps_state_of(config)


SERVICES = {
    "aws": Service("s3", ("aws_",), ("aws",)),
    "kubernetes": Service("kubernetes", ("kubernetes_", "helm_"), ("kubectl", "helm")),
    "postgresql": Service(
        "pg",
        ("postgresql_",),
        ("psql", "createdb", "createuser", "dropdb", "dropuser", "pg_dump", "pg_isready"),
    ),
    "consul": Service("consul", ("consul_",), ("consul",)),
    "vault": Service("", ("vault_",), ("vault",)),
    "http": Service("http"),
}
BACKENDS = frozenset(service.backend for service in SERVICES.values() if service.backend)
# These run as themselves, each in some version, and are empty but for what a repro puts there.
REAL_SERVERS = ("postgresql", "consul", "vault")
