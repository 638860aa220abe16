"""Python packages for the sandbox's platform. Wheels only, so none of their code runs here."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from tfrepro.errors import Failure, Unavailable
from tfrepro.model.versions import numbers
from tfrepro.progress import Wait, doing
from tfrepro.toolchain.children import run_child
from tfrepro.toolchain.conda import GLIBC
from tfrepro.toolchain.source import Arch, Download, raise_disk_error

SECONDS = 900


def _follow(wait: Wait, printed: str) -> None:
    """pip names each file, and then counts its bytes in lines like `Progress 10 of 900`."""
    text, size = wait.text, None
    for words in map(str.split, printed.split("\n")[:-1]):
        match words:
            case ["Downloading", file, *_]:
                text, size = f"downloading {file.rpartition('/')[2].partition('-')[0]}", None
            case ["Progress", done, "of", total] if done.isdecimal() and total.isdecimal():
                size = int(done), int(total)
            case ["Installing", *_]:
                text, size = "unpacking Python packages", None
    if text != wait.text:
        wait.turn_to(text)
    if size:
        wait.received(*size)


def unpack_wheels(requirements: Sequence[str], python: str, arch: Arch, scratch: Path) -> Download:
    machine = "x86_64" if arch == "amd64" else "aarch64"
    # pip does not count a wheel for an older glibc as fit for a newer one, so each is named.
    platforms = [f"manylinux_2_{minor}" for minor in range(numbers(GLIBC)[1], 16, -1)]
    command = [
        *(sys.executable, "-I", "-m", "pip", "install", "--progress-bar=raw", "--no-input"),
        *(
            "--no-compile",
            "--only-binary=:all:",
            "--implementation=cp",
            f"--python-version={python}",
        ),
        *(f"--platform={platform}_{machine}" for platform in (*platforms, "manylinux2014")),
        *("--no-cache-dir", "--retries=2", f"--target={scratch / 'wheels'}", "--", *requirements),
    ]
    environment = {**os.environ, "TMPDIR": str(scratch)}
    try:
        with doing("asking pip") as wait:
            pip = run_child(command, SECONDS, environment=environment, hear=partial(_follow, wait))
    except subprocess.TimeoutExpired as error:
        raise Failure(f"pip did not fetch {requirements[0]} in {SECONDS} seconds") from error
    if pip.returncode:
        raise_disk_error(pip.stderr)
        reason = pip.stderr.strip().rpartition("\n")[2].removeprefix("ERROR: ")
        # pip ends with the same words when the index is out of reach, but retries first.
        absent = "No matching distribution" in reason and "Retrying" not in pip.stderr
        raise (Unavailable if absent else Failure)(f"cannot fetch Python packages: {reason}")
    # The sandbox cannot write bytecode. pip would, on one core. A file that fails is left as it is.
    with doing("compiling Python packages"), suppress(subprocess.TimeoutExpired):
        compiling = [
            sys.executable,
            "-I",
            "-m",
            "compileall",
            "-qq",
            "-j0",
            str(scratch / "wheels"),
        ]
        run_child(compiling, SECONDS)
    return Download(scratch / "wheels")
