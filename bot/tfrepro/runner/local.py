"""Builds of the user's own, in place of releases."""

import re
from pathlib import Path

from tfrepro.errors import BadInput
from tfrepro.model.result import Program
from tfrepro.model.versions import is_version
from tfrepro.runner.pool import SandboxPool
from tfrepro.runner.shared_mount import INSIDE, SharedMount
from tfrepro.toolchain.toolchain import Installed

ORIGIN = "local build"
# A provider cannot be asked for its version, and Terraform has to be told one.
_UNKNOWN_VERSION = "99.0.0"


def local_cli(path: Path, mount: SharedMount, pool: SandboxPool) -> Installed:
    copy = mount.adopt(path)
    said = pool.run_alone(f"CHECKPOINT_DISABLE=1 {INSIDE / copy.name} version; true")
    found = re.search(r"(Terraform|OpenTofu) v(\d[\w.-]*)", said)
    if not found or not is_version(found[2]):
        raise BadInput(
            f"{path} is not a Linux build of Terraform or OpenTofu: {said.strip()[-200:]}"
        )
    return Installed(Program(name=found[1].lower(), version=found[2], origin=ORIGIN), copy)


def local_provider(name: str, path: Path, mount: SharedMount) -> Installed:
    named = re.search(r"_v(\d+\.\d+\.\d+)", path.name)
    version = named[1] if named else _UNKNOWN_VERSION
    return Installed(Program(name=name, version=version, origin=ORIGIN), mount.adopt(path))
