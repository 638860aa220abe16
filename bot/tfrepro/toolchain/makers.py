"""The release sites of Terraform and OpenTofu."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from tfrepro.model.versions import is_exact, order
from tfrepro.toolchain import downloads
from tfrepro.toolchain.signatures import HASHICORP_KEY
from tfrepro.toolchain.signed import SignedZip, read_json, read_proof
from tfrepro.toolchain.sites import Sites
from tfrepro.toolchain.source import Arch, Download, NotServed, Release, Unreachable

# Its prereleases have only cosign's signatures, which the pinned key cannot verify.
_FIRST_SIGNED_OPENTOFU = "1.6.0"


class _Build(BaseModel):
    os: str
    arch: str
    filename: str


class _HashiCorpRelease(BaseModel):
    shasums: str = ""
    shasums_signature: str = ""
    shasums_signatures: list[str] | None = None
    builds: list[_Build] | None = None

    def filename(self, arch: Arch) -> str | None:
        fitting = (b for b in self.builds or () if (b.os, b.arch) == ("linux", arch))
        return next((build.filename for build in fitting), None)


class _HashiCorpIndex(BaseModel):
    versions: dict[str, _HashiCorpRelease]


@dataclass(frozen=True)
class HashiCorpReleases:
    sites: Sites
    arch: Arch

    def releases(self, name: str) -> list[Release]:
        index, _ = read_json(f"{self.sites.terraform_releases}/{name}/index.json", _HashiCorpIndex)
        return [
            Release(version, built=release.filename(self.arch) is not None)
            for version, release in index.versions.items()
            if is_exact(version)
        ]

    def download(self, name: str, version: str, scratch: Path) -> Download:
        folder = f"{self.sites.terraform_releases}/{name}/{version}"
        release, _ = read_json(f"{folder}/index.json", _HashiCorpRelease)
        filename = release.filename(self.arch)
        if filename is None:
            raise NotServed(f"{name} {version} has no build for linux_{self.arch}")
        # The plain signature of a release from before April 2021 is by a key that leaked.
        by_key = f"{release.shasums}.{self.sites.terraform_fingerprint[-8:]}.sig"
        listed = by_key in (release.shasums_signatures or ())
        return SignedZip(
            name,
            version,
            filename,
            url=f"{folder}/{filename}",
            checksums_url=f"{folder}/{release.shasums}",
            signature_url=f"{folder}/{by_key if listed else release.shasums_signature}",
            keyrings=self._keyrings(),
            fingerprint=self.sites.terraform_fingerprint,
        ).download(scratch)

    def _keyrings(self) -> list[bytes]:
        """The published copy brings renewals and revocations. The bundled one does without it."""
        keyrings = [HASHICORP_KEY.read_bytes()]
        with suppress(Unreachable, NotServed):
            keyrings.append(downloads.read(self.sites.terraform_key)[0])
        return keyrings


class _OpenTofuRelease(BaseModel):
    id: str
    files: list[str] = []


class _OpenTofuIndex(BaseModel):
    versions: list[_OpenTofuRelease]


@dataclass(frozen=True)
class OpenTofuReleases:
    sites: Sites
    arch: Arch

    def releases(self, name: str) -> list[Release]:
        index, _ = read_json(f"{self.sites.opentofu_releases}/tofu/api.json", _OpenTofuIndex)
        return [
            Release(release.id, built=self._can_be_had(release))
            for release in index.versions
            if is_exact(release.id)
        ]

    def download(self, name: str, version: str, scratch: Path) -> Download:
        folder = f"{self.sites.opentofu_downloads}/v{version}"
        keyring = read_proof(f"{name} {version}", f"{self.sites.opentofu_releases}/opentofu.asc")
        return SignedZip(
            name,
            version,
            self._filename(version),
            url=f"{folder}/{self._filename(version)}",
            checksums_url=f"{folder}/tofu_{version}_SHA256SUMS",
            # The `.sig` beside it is cosign's.
            signature_url=f"{folder}/tofu_{version}_SHA256SUMS.gpgsig",
            keyrings=[keyring],
            fingerprint=self.sites.opentofu_fingerprint,
        ).download(scratch)

    def _can_be_had(self, release: _OpenTofuRelease) -> bool:
        is_signed = order(release.id) >= order(_FIRST_SIGNED_OPENTOFU)
        return is_signed and self._filename(release.id) in release.files

    def _filename(self, version: str) -> str:
        return f"tofu_{version}_linux_{self.arch}.zip"
