"""A release as its maker publishes it: a zip, a list of checksums, and a signature."""

import shutil
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from tfrepro.errors import Failure
from tfrepro.progress import doing
from tfrepro.toolchain import downloads
from tfrepro.toolchain.signatures import certificates, check_signature
from tfrepro.toolchain.source import Download, NotServed, Unreachable, command_name

MAX_EXECUTABLE_BYTES = 3_000_000_000

Reply = TypeVar("Reply", bound=BaseModel)


def read_json(url: str, shape: type[Reply]) -> tuple[Reply, str]:
    """A reply, and the address that its relative links start from."""
    body, final_url = downloads.read(url)
    try:
        return shape.model_validate_json(body), final_url
    except ValidationError as error:
        # Most likely a proxy's page, so the source itself was not reached.
        raise Unreachable(f"{url} gives a reply that cannot be understood") from error


def read_proof(label: str, url: str) -> bytes:
    """A key, signature or list of checksums. To withhold one is no way to avoid the check."""
    try:
        return downloads.read(url)[0]
    except NotServed as error:
        raise Failure(f"{label} cannot be verified: {error}") from error


@dataclass(frozen=True)
class SignedZip:
    name: str
    version: str
    filename: str
    url: str
    checksums_url: str
    signature_url: str
    # None where the maker has no key. Then only the checksum is verified.
    keyrings: list[bytes] | None
    # The primary key that must have signed, soundly. With none, any key in the keyrings will do.
    fingerprint: str | None = None
    # What the list of checksums must say, where a registry states it too.
    sha256: str | None = None

    @property
    def label(self) -> str:
        return f"{self.name} {self.version}"

    def download(self, scratch: Path) -> Download:
        checksums = read_proof(self.label, self.checksums_url)
        weakness = self._check_signature(checksums)
        archive = scratch / "release.zip"
        downloads.save(self.url, archive, self._checksum(checksums), self.label)
        try:
            with doing(f"unpacking {self.label}"):
                return Download(self._extract(archive, scratch / "executable"), weakness)
        except (zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
            raise Failure(f"cannot unpack {self.label}: {error}") from error

    def _check_signature(self, checksums: bytes) -> str | None:
        if self.keyrings is None:
            return "the registry has no key for it, so only its checksum was verified"
        keys = [k for k in certificates(self.keyrings) if self.fingerprint in (None, k.fingerprint)]
        signature = read_proof(self.label, self.signature_url)
        pinned = self.fingerprint is not None
        return check_signature(checksums, signature, keys, self.label, strict=pinned)

    def _checksum(self, checksums: bytes) -> str:
        for line in checksums.decode(errors="replace").splitlines():
            sha256, _, filename = line.partition(" ")
            if filename.strip(" *") == self.filename and self.sha256 in (None, sha256):
                return sha256
        raise Failure(f"the checksums of {self.label} do not vouch for {self.filename}")

    def _extract(self, archive: Path, target: Path) -> Path:
        """No name in the zip is used as a path."""
        command = command_name(self.name)
        with zipfile.ZipFile(archive) as release:
            members = [
                member
                for member in release.infolist()
                if PurePosixPath(member.filename).name.lower().startswith(command)
                and 0 < member.file_size <= MAX_EXECUTABLE_BYTES
            ]
            if not members:
                raise NotServed(f"the release of {self.label} holds no {command}")
            largest = max(members, key=lambda member: member.file_size)
            with release.open(largest) as packed, target.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        return target
