"""Starts the installed command, and measures it from outside."""

import json
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).parents[1] / "examples"
TFREPRO = Path(sys.executable).with_name("tfrepro")


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_mb: float
    result: dict[str, Any]


def measured(args: list[Any], **options: Any) -> tuple[float, float, bytes]:
    """The seconds, the peak megabytes of tfrepro's own process, and its standard output."""
    peak_kb = 0
    started = time.monotonic()
    with tempfile.TemporaryFile() as printed:
        process = subprocess.Popen([TFREPRO, *args], stdout=printed, **options)
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak_kb = max([peak_kb, *map(int, re.findall(r"VmHWM:\s+(\d+)", status))])
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
        seconds = time.monotonic() - started
        printed.seek(0)
        return seconds, peak_kb / 1024, printed.read()


def timed_run(source: Path | str, *flags: str) -> Measured:
    seconds, peak_mb, printed = measured(["run", source, "--json", *flags])
    return Measured(seconds, peak_mb, json.loads(printed))
