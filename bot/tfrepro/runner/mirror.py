"""Lays a stage's programs out where every release of the CLI finds them."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from tfrepro.runner.replay.server import launcher
from tfrepro.runner.shared_mount import SharedMount
from tfrepro.runner.stages import REGISTRIES, Stage

_HOST = re.compile(r"[a-z0-9][a-z0-9.:-]{0,200}")


class Mirror:
    def __init__(self, mount: SharedMount, arch: str) -> None:
        self._mount = mount
        self._platform = f"linux_{arch}"
        self._folders: dict[tuple[Stage, tuple[str, ...], tuple[str, ...]], PurePosixPath] = {}

    def folder(
        self, stage: Stage, private_hosts: Iterable[str] = (), replayed: tuple[str, ...] = ()
    ) -> PurePosixPath:
        """A folder with `bin`, for PATH, and `plugins`, for `init -plugin-dir`."""
        hosts = (*REGISTRIES, *sorted(set(filter(_HOST.fullmatch, private_hosts))))
        key = (stage, hosts, replayed)
        if key not in self._folders:
            self._folders[key] = self._lay_out(*key)
        return self._folders[key]

    def clear(self) -> None:
        """Our hard links would keep an evicted program on the disk."""
        while self._folders:
            self._mount.discard_folder(self._folders.popitem()[1])

    def _lay_out(
        self, stage: Stage, hosts: tuple[str, ...], replayed: tuple[str, ...]
    ) -> PurePosixPath:
        folder = self._mount.new_path("stage")
        self._mount.add_program(folder / "bin/terraform", stage.cli.path)
        self._mount.add_link(folder / "bin/tofu", "terraform")
        plugins = folder / "plugins"
        self._mount.add_folder(plugins)
        for provider in stage.providers:
            namespace, name = provider.program.name.split("/")
            version = provider.program.version
            program = f"terraform-provider-{name}_v{version}"
            places = [f"{host}/{namespace}/{name}/{version}/{self._platform}" for host in hosts]
            if stage.cli.program.version.startswith("0.13."):
                # State written by 0.12 names its providers without a namespace.
                places.append(f"{REGISTRIES[0]}/-/{name}/{version}/{self._platform}")
            path = provider.path
            if provider.program.name in replayed:
                self._mount.add_program(folder / program, path)
                script = launcher(folder / program).encode()
                path = self._mount.add_file(folder / f"{name}-launcher", script, 0o755)
            # Releases before 0.13 look in the top folder only.
            for place in (*places, "."):
                self._mount.add_program(plugins / place / program, path)
        return folder
