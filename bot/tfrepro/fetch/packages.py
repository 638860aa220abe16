"""Remote modules, resolved through the registry and downloaded from GitHub."""

import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urljoin

from pydantic import AliasPath, BaseModel, Field

from tfrepro.fetch.addresses import InRegistry, OnGitHub, address_of, allowed_versions
from tfrepro.fetch.archives import MAX_TEXT_BYTES
from tfrepro.fetch.calls import Call, is_config
from tfrepro.fetch.folders import VENDOR, module_files, resolved, with_references
from tfrepro.fetch.github import repository_files
from tfrepro.fetch.hosts import NotFetched
from tfrepro.fetch.web import Web
from tfrepro.model.versions import is_exact

MAX_PACKAGES = 20

_FIXED_REF = re.compile(r"[0-9a-f]{7,40}|.*\d+\.\d+\.\d+.*")


class _Services(BaseModel):
    modules: str = Field(alias="modules.v1")


class _Version(BaseModel):
    version: str


class _Versions(BaseModel):
    versions: list[_Version] = Field(validation_alias=AliasPath("modules", 0, "versions"))


class _Location(BaseModel):
    location: str = ""


@dataclass(frozen=True)
class Module:
    """A remote module, laid out under the repro's `vendor` folder."""

    label: str
    folder: str
    files: dict[str, str]
    from_registry: bool
    # Whether the call allows only this code. If not, the reporter may have had other code.
    pinned: bool


class Packages:
    def __init__(self, web: Web, registry: str | None) -> None:
        self._web = web
        self._registry = registry
        self._trees: dict[tuple[str, str], dict[str, str]] = {}
        self._homes: dict[tuple[str, str], str] = {}

    def module(self, call: Call) -> Module:
        address = address_of(call.source)
        if isinstance(address, OnGitHub):
            pinned = bool(_FIXED_REF.fullmatch(address.ref))
            return self._laid_out(address, address.repository, address.ref, False, pinned)
        constraint = (call.version or "").strip()
        version = self._version(address.module, constraint)
        pinned = is_exact(constraint.lstrip("= "))
        return self._laid_out(
            self._location(address, version), address.module, version, True, pinned
        )

    def _laid_out(
        self, address: OnGitHub, name: str, version: str, from_registry: bool, pinned: bool
    ) -> Module:
        key = address.repository, address.ref
        if key not in self._trees:
            self._check_room()
            self._trees[key] = repository_files(self._web, *key)
            self._homes[key] = self._new_home(f"{name}-{version or 'default'}")
        tree, home = self._trees[key], self._homes[key]
        own = module_files(tree, address.folder)
        if not any(map(is_config, own)):
            raise NotFetched(f"it has no configuration in {address.folder or 'its top folder'}")
        files = {f"{home}/{path}": text for path, text in with_references(tree, own).items()}
        label = f"{name} {version or 'at its default branch'}"
        return Module(label, resolved(home, address.folder), files, from_registry, pinned)

    def _check_room(self) -> None:
        held = sum(len(text) for tree in self._trees.values() for text in tree.values())
        if len(self._trees) >= MAX_PACKAGES or held > MAX_TEXT_BYTES:
            raise NotFetched(
                f"the limit is {MAX_PACKAGES} packages, with {MAX_TEXT_BYTES >> 20} MB of text"
            )

    def _new_home(self, title: str) -> str:
        home = f"{VENDOR}/{re.sub(r'[^a-z0-9._]+', '-', title.lower())[:120]}"
        return f"{home}-{len(self._homes)}" if home in self._homes.values() else home

    @cached_property
    def _modules(self) -> str:
        if self._registry is None:
            raise NotFetched(
                "the registry is not in use, as the setting `sources` lacks `official`"
            )
        reply = self._web.get(f"{self._registry}/.well-known/terraform.json")
        return urljoin(reply.url, reply.parsed(_Services).modules).removesuffix("/")

    def _version(self, module: str, constraint: str) -> str:
        listed = self._web.get(f"{self._modules}/{module}/versions").parsed(_Versions).versions
        allowed = allowed_versions([entry.version for entry in listed], constraint)
        if not allowed:
            raise NotFetched(f"the registry has no version {constraint}".strip())
        return allowed[-1]

    def _location(self, address: InRegistry, version: str) -> OnGitHub:
        reply = self._web.get(f"{self._modules}/{address.module}/{version}/download")
        # OpenTofu's registry answers in the body, and Terraform's in a header.
        in_body = reply.parsed(_Location).location if reply.body.startswith(b"{") else ""
        found = address_of(in_body or reply.headers.get("X-Terraform-Get", ""))
        if not isinstance(found, OnGitHub):
            raise NotFetched("the registry points to another registry")
        return OnGitHub(found.repository, found.ref, resolved(found.folder, address.folder))
