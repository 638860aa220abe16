"""conda-forge, through py-rattler: programs, single packages and whole environments."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tfrepro.errors import Failure, Unavailable
from tfrepro.model.versions import is_version
from tfrepro.toolchain.namespaces import package_of
from tfrepro.toolchain.source import (
    Arch,
    NotServed,
    Progress,
    Release,
    Unreachable,
    command_name,
)

if TYPE_CHECKING:
    from rattler import Gateway, RepoDataRecord, Subdir

CHANNEL = "conda-forge"
# What the sandbox's root provides, whatever the host is.
GLIBC = "2.28"
_VIRTUAL_PACKAGES = {"__unix": "0", "__linux": "4.18", "__glibc": GLIBC}
# Written into files that name their own prefix, in place of a path of the host.
_PREFIX = "/usr"
_MAX_SOLVES = 8


@dataclass(frozen=True)
class CondaPackages:
    arch: Arch
    repodata: Path
    progress: Progress | None
    channel: str

    def releases(self, name: str) -> list[Release]:
        first_builds = {
            str(record.version): record.timestamp.date() if record.timestamp else None
            for record in self._builds(name)
        }
        return [
            Release(version, day) for version, day in first_builds.items() if is_version(version)
        ]

    def download(self, name: str, version: str, scratch: Path) -> Path:
        """Unpack the newest build that is served. A mirror may list more than it holds."""
        from rattler.exceptions import ExtractError
        from rattler.package_streaming import extract

        for record in self._builds(name):
            if str(record.version) == version:
                with suppress(NotServed):
                    archive = self._save(record, scratch)
                    try:
                        extract(archive, scratch / "unpacked")
                    except ExtractError as error:
                        raise Failure(f"cannot unpack {record.file_name}: {error}") from error
                    return scratch / "unpacked"
        raise NotServed(f"{CHANNEL} lists {name} {version} and does not serve it")

    def create_environment(self, specs: Sequence[str], scratch: Path) -> Path:
        from rattler import install
        from rattler.exceptions import InstallerError

        records = self._save_solution(specs, scratch)
        for record in records:
            record.url = (scratch / record.file_name).as_uri()
        installing = install(
            records,
            scratch / "prefix",
            cache_dir=scratch / "packages",
            platform=self._platform(),
            execute_link_scripts=False,
            show_progress=False,
            alternative_target_prefix=_PREFIX,
        )
        try:
            asyncio.run(installing)
        except InstallerError as error:
            raise Failure(f"cannot unpack {', '.join(specs)}: {error}") from error
        return scratch / "prefix"

    def _save_solution(self, specs: Sequence[str], scratch: Path) -> list["RepoDataRecord"]:
        """Solve and download, and solve again without any version that is not served."""
        unserved: list[str] = []
        for _ in range(_MAX_SOLVES):
            records, known = self._solve(specs, unserved), len(unserved)
            for record in records:
                try:
                    self._save(record, scratch)
                except NotServed:
                    unserved.append(f"{record.name.normalized} !={record.version}")
            if len(unserved) == known:
                return records
        raise NotServed(f"{CHANNEL} does not serve all the packages for {', '.join(specs)}")

    def _solve(self, specs: Sequence[str], constraints: list[str]) -> list["RepoDataRecord"]:
        from rattler import BuildString, GenericVirtualPackage, PackageName, Version, solve
        from rattler.exceptions import GatewayError, SolverError

        solving = solve(
            [self.channel],
            specs,
            gateway=self._gateway(),
            platforms=[self._platform(), "noarch"],
            virtual_packages=[
                GenericVirtualPackage(PackageName(name), Version(version), BuildString("0"))
                for name, version in _VIRTUAL_PACKAGES.items()
            ],
            constraints=constraints,
        )
        try:
            return asyncio.run(solving)
        except GatewayError as error:
            raise Unreachable(f"{CHANNEL} cannot be reached") from error
        except SolverError as error:
            reason = " ".join(str(error).split())[:300]
            raise Unavailable(f"{CHANNEL} cannot supply {', '.join(specs)}: {reason}") from error

    def _builds(self, package: str) -> list["RepoDataRecord"]:
        """Newest first."""
        from rattler.exceptions import GatewayError

        query = self._gateway().query(
            [self.channel], [self._platform(), "noarch"], [package], recursive=False
        )
        try:
            records = [record for found in asyncio.run(query) for record in found]
        except GatewayError as error:
            raise Unreachable(f"{CHANNEL} cannot be reached") from error
        return sorted(
            records,
            key=lambda record: record.timestamp.timestamp() if record.timestamp else 0,
            reverse=True,
        )

    def _save(self, record: "RepoDataRecord", scratch: Path) -> Path:
        from tfrepro.toolchain import downloads

        if not record.sha256:
            raise NotServed(f"{CHANNEL} gives no checksum for {record.file_name}")
        archive = scratch / record.file_name
        if not archive.exists():
            label = f"{record.name.normalized} {record.version}"
            downloads.save(record.url, archive, record.sha256.hex(), label, self.progress)
        return archive

    def _platform(self) -> "Subdir":
        from rattler import Subdir

        return Subdir("linux-64" if self.arch == "amd64" else "linux-aarch64")

    def _gateway(self) -> "Gateway":
        from rattler import Gateway

        return Gateway(cache_dir=self.repodata)


@dataclass(frozen=True)
class CondaPrograms:
    packages: CondaPackages

    def releases(self, name: str) -> list[Release]:
        package = package_of(name)
        return self.packages.releases(package) if package else []

    def download(self, name: str, version: str, scratch: Path) -> Path:
        """Old builds keep the program in bin/, and newer ones under plugins/."""
        command = command_name(name)
        unpacked = self.packages.download(package_of(name) or name, version, scratch)
        found = [p for p in unpacked.rglob(f"{command}*") if p.is_file() and not p.is_symlink()]
        if not found:
            raise NotServed(f"{CHANNEL}'s {name} {version} holds no {command}")
        return max(found, key=lambda path: path.stat().st_size)
