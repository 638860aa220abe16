"""How much checking the evidence adds to the time of reports that hit.

python -m bench.evidence REPORT ...

The check of a steady hit is allowed a second, or a third of the rest if that is more.
"""

import statistics
import sys
import time
from pathlib import Path
from unittest.mock import patch

from tfrepro.api.reading import load_with_report
from tfrepro.lab.auditor import causes_of_hits
from tfrepro.lab.lab import Lab
from tfrepro.model.request import Request
from tfrepro.model.result import Verdict
from tfrepro.settings import Settings


def _timed(source: str) -> tuple[float, float] | None:
    """The seconds without the check, and those of the check. None if there is no steady hit."""
    spent = []

    def timed_check(*arguments):
        began = time.monotonic()
        causes = causes_of_hits(*arguments)
        spent.append(time.monotonic() - began)
        return causes

    started, settings = time.monotonic(), Settings()
    repro, parsed_report = load_with_report(source, settings)
    with patch("tfrepro.lab.lab.causes_of_hits", timed_check), Lab(settings) as lab:
        result = lab.investigate(repro, Request(parsed_report=parsed_report))
    rest = time.monotonic() - started - sum(spent)
    return (rest, sum(spent)) if result.verdict == Verdict.REPRODUCED else None


def main(*sources: str) -> None:
    print("| Report | Without the check | The check | Within what is allowed |\n|---|---|---|---|")
    rows, within = [], 0
    for source in sources:
        if timed := _timed(source):
            rest, check = timed
            rows.append(timed)
            within += (is_within := check <= max(1, rest / 3))
            answer = "yes" if is_within else "no"
            print(f"| {Path(source).stem} | {rest:.2f} | {check:.2f} | {answer} |", flush=True)
    if not rows:
        sys.exit("none of these reports has a steady hit")
    rest, check = (statistics.median(column) for column in zip(*rows, strict=True))
    print(f"| median of {len(rows)} | {rest:.2f} | {check:.2f} | {within} of {len(rows)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
