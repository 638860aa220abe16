"""What a module's `source` names."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qs

from tfrepro.fetch.folders import resolved
from tfrepro.fetch.hosts import NotFetched
from tfrepro.model.versions import allows, is_exact, is_prerelease, order

PUBLIC_REGISTRIES = ("", "registry.terraform.io", "registry.opentofu.org")

_NAME = r"[a-z0-9][\w-]{0,63}"
REGISTRY = re.compile(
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
# For a module, Terraform's `~> 5` has no upper bound. For a provider it means `~> 5.0`.
_MAJOR_ONLY = re.compile(r"~>(?=\s*v?\d+\s*(?:,|$))")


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
    return bool(_REMOTE.match(source) or REGISTRY.fullmatch(source))


def without_password(source: str) -> str:
    return re.sub(r"://[^/\s]*@", "://", source)


def address_of(source: str) -> InRegistry | OnGitHub:
    place, _, query = source.partition("?")
    for pattern in _GITHUB:
        if found := re.fullmatch(pattern, place, re.A | re.I):
            parts = found.groupdict("")
            ref = parts.get("ref") or parse_qs(query).get("ref", [""])[0]
            return OnGitHub(parts["repository"], ref, _folder(parts["folder"]))
    if found := REGISTRY.fullmatch(source):
        host, module, folder = found.groups("")
        if host.lower() in PUBLIC_REGISTRIES:
            return InRegistry(module, _folder(folder))
    raise NotFetched("modules are fetched only from the public registry and from GitHub")


def allowed_versions(versions: list[str], constraint: str) -> list[str]:
    """Oldest first. Like Terraform, take a prerelease only by its name."""
    allowed = (
        version
        for version in versions
        if is_exact(version)
        and allows(_MAJOR_ONLY.sub(">=", constraint), version)
        and (not is_prerelease(version) or version in constraint)
    )
    return sorted(allowed, key=order)


def _folder(path: str) -> str:
    folder = resolved("", path.strip("/"))
    if folder.partition("/")[0] == "..":
        raise NotFetched("its subfolder lies outside the package")
    return folder
