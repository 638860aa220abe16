"""The addresses of a reporter's own servers, which are untrusted text."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

_HOST = re.compile(r"[a-z0-9_](?:[a-z0-9_.-]{0,200}[a-z0-9])?")


def is_host(text: str) -> bool:
    return _HOST.fullmatch(text) is not None


def is_loopback(host: str) -> bool:
    """Clients go to these directly, whatever proxy is set."""
    return host in ("localhost", "127.0.0.1")


def origin_of(address: str, scheme: str = "https") -> str | None:
    """`scheme://host:port`, with no password or path. None for what is no address."""
    try:
        url = urlsplit(address if "://" in address else f"{scheme}://{address}")
        port = f":{url.port}" if url.port else ""
    except ValueError:
        return None
    is_valid = url.scheme in ("http", "https") and is_host(url.hostname or "")
    return f"{url.scheme}://{url.hostname}{port}" if is_valid else None


def origins(addresses: Iterable[str], scheme: str = "https") -> tuple[str, ...]:
    return tuple(sorted({found for one in addresses if (found := origin_of(one, scheme))}))
