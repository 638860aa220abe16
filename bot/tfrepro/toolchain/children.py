"""Runs a helper process that ends when its work is no longer wanted, in whichever thread."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from tfrepro.progress import check

_LOOK_SECONDS = 0.2


def run_child(
    command: Sequence[str],
    seconds: float,
    *,
    environment: Mapping[str, str] | None = None,
    hear: Callable[[str], None] = lambda printed: None,
) -> subprocess.CompletedProcess[str]:
    """`hear` is given all of its output so far, now and then. Raises `TimeoutExpired`."""
    deadline = time.monotonic() + seconds
    with subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        process_group=0,
    ) as child:
        try:
            while True:
                try:
                    out, err = child.communicate(timeout=_LOOK_SECONDS)
                    return subprocess.CompletedProcess(command, child.returncode, out, err)
                except subprocess.TimeoutExpired as so_far:
                    if time.monotonic() > deadline:
                        raise
                    hear((so_far.output or b"").decode(errors="replace"))
                check()
        finally:
            if child.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
