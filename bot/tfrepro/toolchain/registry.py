"""Providers of any namespace, through the provider registry protocol."""

import datetime
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated
from urllib.parse import urljoin, urlsplit

from pydantic import AliasPath, BaseModel, Field, StringConstraints

from tfrepro.errors import Failure
from tfrepro.model.versions import ProviderName, Tool, is_exact
from tfrepro.toolchain.namespaces import LEGACY
from tfrepro.toolchain.signed import SignedZip, read_json
from tfrepro.toolchain.sites import Sites
from tfrepro.toolchain.source import Arch, Download, NotServed, Release, Unreachable


class _Services(BaseModel):
    providers: str = Field(alias="providers.v1")


class _Platform(BaseModel):
    os: str
    arch: str


class _Version(BaseModel):
    version: str
    protocols: list[Annotated[str, StringConstraints(pattern=r"^[0-9]{1,4}(\.|$)")]] | None = None
    platforms: list[_Platform] | None = None


class _Versions(BaseModel):
    versions: list[_Version] | None


class _LegacyName(BaseModel):
    id: ProviderName
    moved_to: ProviderName | None = None


class _Key(BaseModel):
    ascii_armor: str


class _Package(BaseModel):
    filename: str
    download_url: str
    shasums_url: str
    shasums_signature_url: str = ""
    shasum: str
    keys: list[_Key] | None = Field(
        None, validation_alias=AliasPath("signing_keys", "gpg_public_keys")
    )


class _TerraformDate(BaseModel):
    id: str = Field(validation_alias=AliasPath("attributes", "version"))
    published: datetime.datetime = Field(validation_alias=AliasPath("attributes", "published-at"))


class _OpenTofuDate(BaseModel):
    id: str
    published: datetime.datetime


class _Dates(BaseModel):
    included: list[_TerraformDate] = []
    versions: list[_OpenTofuDate] = []


@dataclass(frozen=True)
class Registry:
    sites: Sites
    tool: Tool
    arch: Arch

    def releases(self, name: str) -> list[Release]:
        try:
            address = self.address(name)
            listed, _ = read_json(f"{self._providers}{address}/versions", _Versions)
        except NotServed:
            return []
        dates = self._dates(address)
        ours = _Platform(os="linux", arch=self.arch)
        return [
            Release(
                entry.version,
                dates.get(entry.version),
                tuple(int(protocol.partition(".")[0]) for protocol in entry.protocols or ()),
                built=not entry.platforms or ours in entry.platforms,
            )
            for entry in listed.versions or ()
            if is_exact(entry.version)
        ]

    def download(self, name: str, version: str, scratch: Path) -> Download:
        address = self.address(name)
        url = f"{self._providers}{address}/{version}/download/linux/{self.arch}"
        package, url = read_json(url, _Package)
        keyrings = [key.ascii_armor.encode() for key in package.keys or ()]
        return SignedZip(
            name,
            version,
            package.filename,
            url=self._linked(url, package.download_url),
            checksums_url=self._linked(url, package.shasums_url),
            signature_url=self._linked(url, package.shasums_signature_url),
            # OpenTofu's registry has no key for many providers, and OpenTofu installs them.
            keyrings=keyrings if keyrings or self.tool == "terraform" else None,
            sha256=package.shasum,
        ).download(scratch)

    @cached_property
    def _providers(self) -> str:
        discovery = f"{self.sites.registry(self.tool)}/.well-known/terraform.json"
        try:
            services, url = read_json(discovery, _Services)
        except NotServed as error:
            raise Unreachable(str(error)) from error
        return self._linked(url, services.providers).removesuffix("/") + "/"

    def address(self, name: str) -> str:
        """The registry knows whose provider a name without a namespace meant."""
        if not name.startswith(f"{LEGACY}/"):
            return name
        legacy, _ = read_json(f"{self._providers}{name}/versions", _LegacyName)
        return legacy.moved_to or legacy.id

    def _dates(self, address: str) -> dict[str, datetime.date]:
        """The protocol has no dates. Each registry's web site has, so they may be missing."""
        if self.tool == "opentofu":
            url = f"{self.sites.opentofu_catalogue}/registry/docs/providers/{address}/index.json"
        else:
            url = f"{self.sites.terraform_registry}/v2/providers/{address}"
            url += "?include=provider-versions"
        dates = _Dates()
        with suppress(Failure, NotServed):
            dates, _ = read_json(url, _Dates)
        entries: list[_TerraformDate | _OpenTofuDate] = [*dates.included, *dates.versions]
        return {entry.id.removeprefix("v"): entry.published.date() for entry in entries}

    def _linked(self, base: str, link: str) -> str:
        url = urljoin(base, link)
        if urlsplit(url).scheme not in ("https", urlsplit(self.sites.registry(self.tool)).scheme):
            raise Failure(f"{urlsplit(base).hostname} links to {url}, which is not HTTPS")
        return url
