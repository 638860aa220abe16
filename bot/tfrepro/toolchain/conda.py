"""conda-forge: programs, single packages and whole environments."""

import json
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path

from tfrepro.errors import Failure, Unavailable
from tfrepro.model.versions import is_version
from tfrepro.progress import doing
from tfrepro.toolchain.children import run_child
from tfrepro.toolchain.namespaces import package_of
from tfrepro.toolchain.source import (
    Arch,
    Download,
    NotServed,
    Release,
    Unreachable,
    command_name,
    raise_disk_error,
)
from tfrepro.toolchain.together import side_by_side

CHANNEL = "conda-forge"
# Written into files that name their own prefix, in place of a path of the host.
PREFIX = "/usr"
# What the sandbox's root provides, whatever the host is.
GLIBC = "2.28"
_SYSTEM = {"__unix": "0", "__linux": "4.18", "__glibc": GLIBC}
_PLATFORMS = {"amd64": "linux-64", "arm64": "linux-aarch64"}
_MAX_SOLVES = 8
_CALL_SECONDS = 600
_INDEX = Path(__file__).with_name("conda_index.py")


@dataclass(frozen=True)
class _Build:
    name: str
    version: str
    # 0 for the oldest builds, which have none.
    timestamp: float
    file_name: str
    url: str
    sha256: str

    @property
    def day(self) -> date | None:
        return datetime.fromtimestamp(self.timestamp, UTC).date() if self.timestamp else None


@dataclass(frozen=True)
class CondaPackages:
    arch: Arch
    repodata: Path
    channel: str
    # A download mostly follows a listing, and the channel's index is slow to open twice.
    _listed: dict[str, list[_Build]] = field(default_factory=dict, init=False)

    def releases(self, name: str) -> list[Release]:
        self._listed[name] = self._builds(name)
        first_built = {build.version: build.day for build in self._listed[name]}
        return [
            Release(version, day) for version, day in first_built.items() if is_version(version)
        ]

    def download(self, name: str, version: str, scratch: Path) -> Download:
        """Unpack the newest build that is served. A mirror may list more than it holds."""
        for build in self._listed.get(name) or self._builds(name):
            if build.version == version:
                with suppress(NotServed):
                    archive = self._save(build, scratch)
                    with doing(f"unpacking {name} {version}"):
                        self._call("extract", archive=str(archive), to=str(scratch / "unpacked"))
                    return Download(scratch / "unpacked")
        raise NotServed(f"{CHANNEL} lists {name} {version} and does not serve it")

    def create_environment(self, specs: Sequence[str], scratch: Path, at: str = PREFIX) -> Download:
        """Solve and download, and solve again without any version that is not served."""
        unserved: list[str] = []
        for _ in range(_MAX_SOLVES):
            with doing(f"choosing packages from {CHANNEL}"):
                builds = self._call(
                    "solve",
                    specs=list(specs),
                    constraints=unserved,
                    system=_SYSTEM,
                    scratch=str(scratch),
                )
            absent = side_by_side(partial(self._if_unserved, b, scratch) for b in builds)
            unserved += filter(None, absent)
            if not any(absent):
                archives = [build.file_name for build in builds]
                with doing(f"unpacking {len(archives)} packages"):
                    self._call("install", archives=archives, scratch=str(scratch), at=at)
                return Download(scratch / "prefix")
        raise NotServed(f"{CHANNEL} does not serve all the packages for {', '.join(specs)}")

    def _builds(self, name: str) -> list[_Build]:
        """Newest first."""
        return sorted(self._call("builds", name=name), key=lambda build: -build.timestamp)

    def _if_unserved(self, build: _Build, scratch: Path) -> str | None:
        """Saves the build, or gives the constraint that leaves its version out."""
        try:
            self._save(build, scratch)
        except NotServed:
            return f"{build.name} !={build.version}"
        return None

    def _save(self, build: _Build, scratch: Path) -> Path:
        from tfrepro.toolchain import downloads

        if not build.sha256:
            raise NotServed(f"{CHANNEL} gives no checksum for {build.file_name}")
        archive = scratch / build.file_name
        if not archive.exists():
            label = f"{build.name} {build.version}"
            downloads.save(build.url, archive, build.sha256, label)
        return archive

    def _call(self, call: str, **arguments: object) -> list[_Build]:
        channel = {
            "channel": self.channel,
            "platform": _PLATFORMS[self.arch],
            "repodata": str(self.repodata),
        }
        request = json.dumps({"channel": channel, "call": call, "arguments": arguments})
        try:
            child = run_child([sys.executable, "-P", str(_INDEX), request], _CALL_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise Unreachable(f"{CHANNEL} gave no answer in {_CALL_SECONDS} seconds") from error
        if not child.stdout.endswith("\n"):
            last_words = child.stderr.strip().rpartition("\n")[2]
            raise Failure(f"py-rattler ended with status {child.returncode}: {last_words}")
        reply = json.loads(child.stdout)
        reason = reply.get("reason", "")
        raise_disk_error(reason)
        match reply.get("error"):
            case None:
                return [_Build(**build) for build in reply["builds"]]
            case "GatewayError":
                raise Unreachable(f"{CHANNEL} cannot be reached")
            case "SolverError":
                raise Unavailable(f"{CHANNEL} cannot supply the packages: {reason[:300]}")
            case _:
                raise Failure(f"cannot unpack the packages from {CHANNEL}: {reason[:300]}")


@dataclass(frozen=True)
class CondaPrograms:
    packages: CondaPackages

    def releases(self, name: str) -> list[Release]:
        package = package_of(name)
        return self.packages.releases(package) if package else []

    def download(self, name: str, version: str, scratch: Path) -> Download:
        """Old builds keep the program in bin/, and newer ones under plugins/."""
        command = command_name(name)
        unpacked = self.packages.download(package_of(name) or name, version, scratch).path
        found = [p for p in unpacked.rglob(f"{command}*") if p.is_file() and not p.is_symlink()]
        if not found:
            raise NotServed(f"{CHANNEL}'s {name} {version} holds no {command}")
        return Download(max(found, key=lambda path: path.stat().st_size))
