"""The sandbox's file system: a C library and a few tools from conda-forge, and nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tfrepro.sandbox.backend import NOBODY, SCRATCH, Mounts
from tfrepro.toolchain.together import side_by_side
from tfrepro.toolchain.toolchain import Toolchain

_TOOLS = ("bash", "coreutils", "grep", "sed", "jq", "gawk", "tar", "gzip", "diffutils", "findutils")
_SYSROOTS = {"amd64": "sysroot_linux-64", "arm64": "sysroot_linux-aarch64"}

# A copy of bash that can be run and not read. The kernel then lets no other process trace it or
# open its pipes, although the report runs as the same user.
DRIVER = "/driver/bin/bash"
DRIVER_MODE = 0o111

_LINKS = {
    "/bin/sh": "/usr/bin/bash",
    "/lib": "lib64",
    "/driver/lib": "/usr/lib",
    "/tmp": f"{SCRATCH}/tmp",
}
FILES = {
    "/etc/passwd": f"nobody:x:{NOBODY}:{NOBODY}::{SCRATCH}/home:/bin/sh\n",
    "/etc/group": f"nobody:x:{NOBODY}:\n",
    "/etc/hosts": "127.0.0.1 localhost sandbox\n",
    "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}
ENVIRONMENT = {"PATH": "/bin", "HOME": f"{SCRATCH}/home", "USER": "nobody", "LC_ALL": "C"}
HOSTNAME = "sandbox"


@dataclass(frozen=True)
class Root:
    mounts: Mounts
    links: dict[str, str]
    bash: Path


def hosts_file(names: Iterable[str]) -> str:
    """/etc/hosts with further names for loopback."""
    return FILES["/etc/hosts"] + "".join(f"127.0.0.1 {name}\n" for name in names)


def build_root(toolchain: Toolchain, arch: str) -> Root:
    tools, sysroot = side_by_side(
        [
            lambda: toolchain.environment(_TOOLS),
            lambda: toolchain.package(_SYSROOTS[arch], "2.28").path,
        ]
    )
    libraries = next(sysroot.glob("*/sysroot/lib64"))
    links = {f"/bin/{tool.name}": f"/usr/bin/{tool.name}" for tool in sorted(tools.glob("bin/*"))}
    return Root({"/usr": tools, "/lib64": libraries}, links | _LINKS, tools / "bin/bash")


def driver_command(processes: int | None = None) -> list[str]:
    script = Path(__file__).with_name("driver.sh").read_text(encoding="utf-8")
    return [DRIVER, "--norc", "-c", script, DRIVER, " ".join(ENVIRONMENT), str(processes or "")]
