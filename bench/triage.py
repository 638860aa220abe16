"""Times `tfrepro triage` beside a loop of `tfrepro run` on the reported and the newest versions.

Both get the settings of the environment. Warm the cache first. Where a `case.json` lies beside
a report, its `accept` lists the right verdicts, and `measured.by_version` those of other releases.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from bench.process import TFREPRO

SEEN = {"reproduced", "flaky"}
Json = dict[str, Any]


def tfrepro(*words: object) -> Json:
    command = [TFREPRO, *map(str, words), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def by_hand(report: Path) -> list[Json]:
    reported = tfrepro("run", report)
    if reported["verdict"] == "needs-info":
        return [reported]
    flags = ["--tofu" if reported["tool"] == "opentofu" else "--terraform", "latest"]
    flags += [f"--provider={name}=latest" for name in reported["providers"]]
    return [reported, tfrepro("run", report, *flags)]


def _is_false(verdict: str, accept: set[str]) -> bool:
    if verdict in SEEN:
        return not accept & SEEN
    return verdict == "not-reproduced" and verdict not in accept


def mark(issue: Json) -> str:
    """A `miss` is true of the runs that were made, and is not the known verdict."""
    path = Path(issue["source"]).with_name("case.json")
    if issue["problem"] or not path.exists():
        return "broke" if issue["problem"] else "unknown"
    case, newest = json.loads(path.read_text()), issue["newest"] or {}
    accept, measured = set(case["accept"]), case.get("measured", {})
    # Those were measured with the reported providers, so they say nothing of a provider's fix.
    known = measured.get("by_version", {}).get(newest.get("version"))
    known = known if "--provider" not in case.get("control", ()) else None
    is_false = (
        _is_false(issue["verdict"], accept)
        or (issue["group"] in ("fixed", "still-broken") and not accept & SEEN)
        or (issue["group"] == "fixed" and known in SEEN)
        or (issue["group"] == "still-broken" and known and known not in SEEN)
    )
    return "FALSE" if is_false else "right" if issue["verdict"] in accept else "miss"


def _counts(result: Json | None) -> str:
    return f"{result['verdict']} {result['hits']}/{result['runs']}" if result else "-"


def _load() -> str:
    return "load {:.1f} over the last minute, {:.1f} over five".format(*os.getloadavg())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("-o", "--output", type=Path, help="keep the triage's page here")
    parser.add_argument(
        "--minutes", type=float, help="start no further report of the loop after this long in all"
    )
    args = parser.parse_args()
    settings = [
        f"{k}={v}" for k, v in os.environ.items() if k.startswith("TFREPRO_") and "KEY" not in k
    ]
    print(f"{os.cpu_count()} cores, {_load()}; settings: {' '.join(settings)}", flush=True)

    began = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        found = tfrepro("triage", *args.reports, "--fresh", "-o", args.output or scratch)
    triage = time.monotonic() - began
    issues = {Path(issue["source"]): issue for issue in found["issues"]}
    marks = Counter(map(mark, issues.values())) + Counter(aside=len(found["set_aside"]))
    for path, issue in issues.items():
        counts = f"{_counts(issue['reported'])}, then {_counts(issue['newest'])}"
        print(f"{mark(issue):7} {issue['group']:16} {path.parent.name}/{path.name}: {counts}")
    print(f"triage: {triage:.0f} s, {_load()}; {dict(marks)}; {found['totals']}", flush=True)

    # Shuffled, so that a loop which is cut short has had a fair sample.
    done = 0
    for report in random.Random(1).sample(args.reports, len(args.reports)):
        if args.minutes and time.monotonic() - began > args.minutes * 60:
            break
        started = time.monotonic()
        counts = ", then ".join(map(_counts, by_hand(report)))
        done += 1
        seconds = time.monotonic() - started
        print(f"{seconds:4.0f} s  {report.parent.name}/{report.name}: {counts}", flush=True)
    loop = time.monotonic() - began - triage
    print(f"loop: {loop:.0f} s for {done} of {len(args.reports)} reports, {_load()}")
    if done == len(args.reports):
        print(f"triage is {loop / triage:.1f} times as fast")
    elif done:
        print(f"estimated from those: {loop / done * len(args.reports) / triage:.1f} times as fast")
    return 1 if marks["FALSE"] or marks["broke"] or marks["aside"] else 0


if __name__ == "__main__":
    sys.exit(main())
