"""The addresses that a module goes by."""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import parse_qs

from tfrepro.fetch.addresses import PUBLIC_REGISTRIES, REGISTRY, OnGitHub, address_of
from tfrepro.fetch.folders import resolved
from tfrepro.fetch.hosts import NotFetched

_GIT = re.compile(
    r"(?:git::)?(?:(?:https?|ssh|git)://)?(?:[^/@]+@)?(?P<host>[\w-]+(?:\.[\w-]+)+)(?::\d+(?=/))?"
    r"[/:](?P<path>[\w.~-]+(?:/[\w.~-]+)*)/?(?://(?P<folder>.*))?",
    re.A,
)
# The public registries take a module's name from its repository's.
_PUBLISHED_AS = re.compile(r"github\.com/([\w-]+)/terraform-([a-z0-9]+)-([\w-]+)")


@dataclass(frozen=True)
class Named:
    kind: Literal["registry", "git"]
    # `namespace/name/system` or `host/path`, the same however the source spells it.
    package: str
    folder: str = ""
    ref: str = ""


def named(source: str) -> Named | None:
    """None for a local path, and for what is neither in a registry nor in git."""
    source = source[:1000]
    place, _, query = source.partition("?")
    try:
        if isinstance(address := address_of(source), OnGitHub):
            package = f"github.com/{address.repository.lower()}"
            return Named("git", package, address.folder, address.ref)
    except NotFetched:
        pass
    if found := REGISTRY.fullmatch(source):
        host, module, folder = (part or "" for part in found.groups())
        package = module if host.lower() in PUBLIC_REGISTRIES else f"{host}/{module}"
        return Named("registry", package.lower(), resolved("", folder.strip("/")))
    if found := _GIT.fullmatch(place):
        folder, ref = (found["folder"] or "").strip("/"), parse_qs(query).get("ref", [""])[0]
        package = f"{found['host']}/{found['path']}".lower().removesuffix(".git")
        return Named("git", package, resolved("", folder), ref)
    return None


def with_twins(packages: list[str]) -> list[str]:
    """Each with its name in the registry before it, or its repository after it."""
    found = []
    for package in packages:
        if repository := _PUBLISHED_AS.fullmatch(package):
            found.append(repository.expand(r"\1/\3/\2"))
        found.append(package)
        if module := re.fullmatch(r"([\w-]+)/([\w-]+)/(\w+)", package):
            found.append(module.expand(r"github.com/\1/terraform-\3-\2"))
    return list(dict.fromkeys(found))
