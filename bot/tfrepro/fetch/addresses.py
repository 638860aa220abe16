"""What a module's `source` names."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qs

from tfrepro.fetch.folders import resolved
from tfrepro.fetch.hosts import NotFetched

_PUBLIC_REGISTRIES = ("", "registry.terraform.io", "registry.opentofu.org")

_NAME = r"[a-z0-9][\w-]{0,63}"
_REGISTRY = re.compile(
    rf"(?:([\w-]+(?:\.[\w-]+)+(?::\d+)?)/)?({_NAME}/{_NAME}/[a-z0-9]+)(?://(.*))?", re.A | re.I
)
_REMOTE = re.compile(r"\w+::|\w+://|[\w.-]+@[\w.-]+:|[\w-]+(?:\.[\w-]+)+/")
_REPOSITORY = r"(?P<repository>[\w-]+/[\w.-]+?)"
_GITHUB = (
    rf"(?:git::)?(?:(?:https?|ssh|git)://)?(?:[^/@]+@)?github\.com[/:]{_REPOSITORY}"
    r"(?:\.git)?(?:/(?!archive/)/?(?P<folder>.*))?",
    # In an archive, the subfolder starts with the folder that wraps the repository.
    rf"https://github\.com/{_REPOSITORY}/archive/(?P<ref>.+?)\.(?:zip|tar\.gz)"
    r"(?://[^/]+/?(?P<folder>.*))?",
    rf"https://api\.github\.com/repos/{_REPOSITORY}/tarball/(?P<ref>.+?)//\*/?(?P<folder>.*)",
)


@dataclass(frozen=True)
class InRegistry:
    # `namespace/name/system`
    module: str
    folder: str


@dataclass(frozen=True)
class OnGitHub:
    repository: str
    ref: str
    folder: str


def is_remote(source: str) -> bool:
    """False for a local path, and for a source that Terraform itself would refuse."""
    return bool(_REMOTE.match(source) or _REGISTRY.fullmatch(source))


def without_password(source: str) -> str:
    return re.sub(r"://[^/\s]*@", "://", source)


def address_of(source: str) -> InRegistry | OnGitHub:
    place, _, query = source.partition("?")
    for pattern in _GITHUB:
        if found := re.fullmatch(pattern, place, re.A | re.I):
            parts = found.groupdict("")
            ref = parts.get("ref") or parse_qs(query).get("ref", [""])[0]
            return OnGitHub(parts["repository"], ref, _folder(parts["folder"]))
    if found := _REGISTRY.fullmatch(source):
        host, module, folder = found.groups("")
        if host.lower() in _PUBLIC_REGISTRIES:
            return InRegistry(module, _folder(folder))
    raise NotFetched("modules are fetched only from the public registry and from GitHub")


def _folder(path: str) -> str:
    folder = resolved("", path.strip("/"))
    if folder.partition("/")[0] == "..":
        raise NotFetched("its subfolder lies outside the package")
    return folder
