"""Triage with made-up results, for what lies around the runs. As a program, it is the command.

A report names its result in its first line, as `made: fixed`. Any other is really run.
"""

import os
import re
from datetime import date
from pathlib import Path

from tests.support.made_results import REPRO, made_fix, made_result
from tfrepro.judge.result import unrun
from tfrepro.searches.triage import lanes
from tfrepro.searches.triage.entries import Entry, Problem
from tfrepro.searches.triage.examining import examine
from tfrepro.searches.triage.outdating import Releases


def made_entry(kind, signature="cycle"):
    def seen(hits, runs, version="1.9.8"):
        return made_result(hits, runs, version, signature)

    fields = {
        "broken": lambda: {"baseline": seen(29, 29), "newest": seen(1, 1, "1.15.5")},
        "fixed": lambda: {"baseline": seen(29, 29), "newest": seen(0, 29, "1.15.5")},
        "placed": lambda: fields["fixed"]() | {"fix": made_fix()},
        "hurried": lambda: {"baseline": seen(10, 200), "newest": seen(0, 29, "1.15.5")},
        "vague": lambda: {"baseline": unrun(REPRO.replace(missing=["a configuration"]))},
        "failing": lambda: {"problem": Problem(text="the engine is gone", is_ours=True)},
    }
    return Entry(checked=date.today(), **fields[kind]())


def made_or_real(lab, ticket, request):
    """Adds the source to the file `examined`."""
    made = ticket.thread and re.match(r"\s*made: (\w+) ?(\w*)", ticket.thread.opening.body)
    source = ticket.listing.source
    entry = made_entry(made[1], made[2] or source) if made else examine(lab, ticket, request)
    with Path("examined").open("a") as file:
        file.write(f"{source}\n")
    return entry


def made_releases(self, name, result):
    """Made-up results are of the newest release, whatever has come out since."""
    return ["1.15.5"] if name == "terraform" else []


def examined(folder=Path()):
    path = folder / "examined"
    return path.read_text().splitlines() if path.exists() else []


if __name__ == "__main__":
    from tests.support.github_limits import Clock
    from tfrepro.cli.main import main

    Clock().install()
    lanes.examine, Releases.of = made_or_real, made_releases
    try:
        main()
    finally:
        status = Path(f"/proc/{os.getpid()}/status").read_text()
        Path("peak-kb").write_text(re.search(r"VmHWM:\s+(\d+)", status)[1])
