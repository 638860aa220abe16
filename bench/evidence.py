"""How much checking the evidence adds to the time of reports that hit.

python -m bench.evidence REPORT ...
"""

import statistics
import sys
import time
from pathlib import Path
from unittest.mock import patch

from tfrepro.api.reading import load_with_report
from tfrepro.lab.auditor import Auditor
from tfrepro.lab.lab import Lab
from tfrepro.model.request import Request
from tfrepro.settings import Settings


def _timed(source: str) -> tuple[float, float] | None:
    """Seconds in all, and those of the check. None if there is no hit."""
    spent, check = [0.0], Auditor.checked

    def checked(*args):
        began = time.monotonic()
        result = check(*args)
        spent.append(time.monotonic() - began)
        return result

    started, settings = time.monotonic(), Settings()
    repro, parsed_report = load_with_report(source, settings)
    with patch.object(Auditor, "checked", checked), Lab(settings) as lab:
        result = lab.investigate(repro, Request(parsed_report=parsed_report))
    return (time.monotonic() - started, max(spent)) if result.hits else None


def main(*sources: str) -> None:
    print("| Report | Without the check | With it |\n|---|---|---|")
    rows = []
    for source in sources:
        if timed := _timed(source):
            rows.append((timed[0] - timed[1], timed[0]))
            print(f"| {Path(source).stem} | {rows[-1][0]:.2f} | {rows[-1][1]:.2f} |", flush=True)
    without, whole = (statistics.median(column) for column in zip(*rows, strict=True))
    print(f"| median of {len(rows)} | {without:.2f} | {whole:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
