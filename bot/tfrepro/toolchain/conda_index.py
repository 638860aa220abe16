"""The py-rattler calls that read a channel's index or unpack its packages, as a child process.

They take some 100 MB that the allocator never gives back, and cannot be interrupted. Unpacking also
holds up every other thread. The request is one argument of JSON, and the reply is printed.
"""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

import rattler
from rattler.exceptions import ExtractError, GatewayError, InstallerError, SolverError
from rattler.package_streaming import extract


class _Channel:
    def __init__(self, channel: str, platform: str, repodata: str) -> None:
        self._channel = rattler.Channel(channel)
        self._platform = rattler.Subdir(platform)
        self._gateway = rattler.Gateway(cache_dir=Path(repodata))

    async def builds(self, name: str) -> list[rattler.RepoDataRecord]:
        found = await self._gateway.query(
            [self._channel], [self._platform, "noarch"], [name], recursive=False
        )
        return [record for records in found for record in records]

    async def solve(
        self, specs: list[str], constraints: list[str], system: dict[str, str], scratch: str
    ) -> list[rattler.RepoDataRecord]:
        """Each record is also left in `scratch`, for `install`."""
        records = await rattler.solve(
            [self._channel],
            specs,
            gateway=self._gateway,
            platforms=[self._platform, "noarch"],
            virtual_packages=[
                rattler.GenericVirtualPackage(
                    rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
                )
                for name, version in system.items()
            ],
            constraints=constraints,
        )
        for record in records:
            Path(scratch, f"{record.file_name}.json").write_text(record.to_json())
        return records

    async def extract(self, archive: str, to: str) -> list[rattler.RepoDataRecord]:
        extract(Path(archive), Path(to))
        return []

    async def install(
        self, archives: list[str], scratch: str, at: str
    ) -> list[rattler.RepoDataRecord]:
        records = [
            rattler.RepoDataRecord(
                rattler.PackageRecord.from_index_json(Path(scratch, f"{archive}.json")),
                archive,
                Path(scratch, archive).as_uri(),
                self._channel.base_url,
            )
            for archive in archives
        ]
        await rattler.install(
            records,
            Path(scratch, "prefix"),
            cache_dir=Path(scratch, "packages"),
            platform=self._platform,
            execute_link_scripts=False,
            show_progress=False,
            alternative_target_prefix=at,
        )
        return []


def _described(record: rattler.RepoDataRecord) -> dict[str, object]:
    return {
        "name": record.name.normalized,
        "version": str(record.version),
        "timestamp": record.timestamp.timestamp() if record.timestamp else 0,
        "file_name": record.file_name,
        "url": record.url,
        "sha256": (record.sha256 or b"").hex(),
    }


def _reply(request: dict[str, Any]) -> dict[str, object]:
    call = getattr(_Channel(**request["channel"]), request["call"])
    try:
        return {"builds": [_described(r) for r in asyncio.run(call(**request["arguments"]))]}
    except (ExtractError, GatewayError, InstallerError, SolverError, OSError) as error:
        return {"error": type(error).__name__, "reason": " ".join(str(error).split())}


if __name__ == "__main__":
    print(json.dumps(_reply(json.loads(sys.argv[1]))), flush=True)
