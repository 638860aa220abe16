"""Times `tfrepro capture` on generated projects, and takes its own process's peak memory.

    python -m bench.capture            # 200 resources in 2,000 lines, and ten times that
    python -m bench.capture 50 500

The aims are 3 minutes for the first on two cores, five times that for the second, and 1 GB.
"""

import argparse
import os
import tempfile
from pathlib import Path

from bench.process import measured
from tests.support.own_machine import OwnMachine
from tests.support.private_projects import error_that_needs_state


def lines_in(folder: Path, *patterns: str) -> int:
    paths = [path for pattern in patterns for path in folder.rglob(pattern)]
    return sum(len(path.read_text().splitlines()) for path in paths)


def row(resources: int) -> tuple[float, str]:
    project = error_that_needs_state(seed=1, resources=resources)
    with tempfile.TemporaryDirectory() as name, OwnMachine(Path(name, "machine")) as machine:
        root, output = project.set_up(machine, Path(name, "project")), Path(name, "bug")
        environment = os.environ | machine.env | project.env
        seconds, peak_mb, _ = measured(
            ["capture", "-o", output, "--", *project.command], cwd=root, env=environment
        )
        written = b"".join(path.read_bytes() for path in output.rglob("*") if path.is_file())
        if not written or project.leaks_in(written):
            raise SystemExit("nothing was written, or a private word was")
        before, after = lines_in(root.parent, "*.tf"), lines_in(output, "*.tf*")
    return seconds, f"| {resources:,} | {before:,} | {after} | {seconds:.0f} | {peak_mb:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("resources", nargs="*", type=int, default=[200, 2000])
    print(
        "| Resources | Lines | Lines left, with the state | Seconds | Peak MB | Times the first |"
    )
    print("|---|---|---|---|---|---|")
    first = None
    for resources in parser.parse_args().resources:
        seconds, text = row(resources)
        first = first or seconds
        print(f"{text} {seconds / first:.1f} |", flush=True)


if __name__ == "__main__":
    main()
