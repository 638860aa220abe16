"""Python packages for the sandbox's platform. Wheels only, so none of their code runs here."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from tfrepro.errors import Failure, Unavailable
from tfrepro.model.versions import numbers
from tfrepro.progress import doing
from tfrepro.toolchain.conda import GLIBC
from tfrepro.toolchain.source import Arch, Download, raise_disk_error

SECONDS = 900


def unpack_wheels(requirements: Sequence[str], python: str, arch: Arch, scratch: Path) -> Download:
    machine = "x86_64" if arch == "amd64" else "aarch64"
    # pip does not count a wheel for an older glibc as fit for a newer one, so each is named.
    platforms = [f"manylinux_2_{minor}" for minor in range(numbers(GLIBC)[1], 16, -1)]
    command = [
        *(sys.executable, "-I", "-m", "pip", "install", "--quiet", "--no-input"),
        *("--only-binary=:all:", "--implementation=cp", f"--python-version={python}"),
        *(f"--platform={platform}_{machine}" for platform in (*platforms, "manylinux2014")),
        *("--no-cache-dir", "--retries=2", f"--target={scratch / 'wheels'}", "--", *requirements),
    ]
    environment = {**os.environ, "TMPDIR": str(scratch)}
    try:
        with doing("pip is downloading and unpacking"):
            pip = subprocess.run(
                command, env=environment, capture_output=True, text=True, timeout=SECONDS
            )
    except subprocess.TimeoutExpired as error:
        raise Failure(f"pip did not fetch {requirements[0]} in {SECONDS} seconds") from error
    if pip.returncode:
        raise_disk_error(pip.stderr)
        reason = pip.stderr.strip().rpartition("\n")[2].removeprefix("ERROR: ")
        # pip ends with the same words when the index is out of reach, but retries first.
        absent = "No matching distribution" in reason and "Retrying" not in pip.stderr
        raise (Unavailable if absent else Failure)(f"cannot fetch Python packages: {reason}")
    return Download(scratch / "wheels")
