"""The time from `/repro` to its answer, with nothing installed and nothing cached.

python -m bench.cold [--at COMMIT] [--budget SECONDS] [aws] [module]

Each of the three jobs makes the action's own install and then does its stage, against the
stand-in for GitHub. What a hosted runner adds, such as queues and artifacts, is not in the figures.
The bytes are all that the machine received meanwhile, and the CPU time leaves out the sandboxes.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.support.github_objects import REPOSITORY
from tests.support.github_server import TOKEN, GitHub
from tests.support.module_repository import ADDRESS, call, module_repository, report

PROJECT = Path(__file__).parents[1]
_STAGES = ("collect", "run", "post")
_AWS = """# Plan refuses tags that repeat the provider's default_tags

### Versions

Terraform v1.3.9
+ provider registry.terraform.io/hashicorp/aws v3.74.1

### Configuration

```hcl
provider "aws" {
  region = "eu-west-1"
  default_tags {
    tags = { Team = "batch" }
  }
}

resource "aws_cloudwatch_log_group" "ingest" {
  name = "/batch/ingest"
  tags = { Team = "batch" }
}
```

### Steps to reproduce

1. `terraform plan`

### Actual behavior

```
Error: "tags" are identical to those in the "default_tags" configuration block of the provider
```
"""


def aws(workspace: Path) -> str:
    """It is run against moto on an old release of the provider, and then on the newest."""
    return _AWS


def module(workspace: Path) -> str:
    """It names no tag, and the two newest are fixed. So the third is the first that hits."""
    made = module_repository(workspace)
    settings = f'format = 1\nmodule = "{ADDRESS}=."\n'
    made.commit("Release 2.4.0", {".github/tfrepro.toml": settings}, "v2.4.0")
    return report(call(ADDRESS, "~> 2.0"), version="")


REPORTS = {"aws": aws, "module": module}


def _counters() -> tuple[float, float, float]:
    """Seconds, the CPU seconds of children that have ended, and megabytes received."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    rows = (line.split(":") for line in Path("/proc/net/dev").read_text().splitlines()[2:])
    received = sum(int(counts.split()[0]) for name, counts in rows if name.strip() != "lo")
    return time.monotonic(), used.ru_utime + used.ru_stime, received / 1e6


@contextmanager
def _measured(name: str) -> Iterator[None]:
    before = _counters()
    yield
    seconds, cpu, megabytes = (now - then for now, then in zip(_counters(), before, strict=True))
    print(f"{name:24}{seconds:7.1f} s{cpu:7.1f} s of CPU{megabytes:6.0f} MB", flush=True)


def _job(stage: str, source: Path, folder: Path, variables: dict[str, str]) -> None:
    temp = folder / stage
    # A hosted runner writes bytecode, and has no cache of ours, pip's or uv's.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    environment |= variables | {
        "STAGE": stage,
        "RUNNER_TEMP": str(temp),
        "XDG_CACHE_HOME": str(temp / "cache"),
        "TFREPRO_CACHE_DIR": str(temp / "tfrepro-cache"),
        "GITHUB_TOKEN": "" if stage == "run" else TOKEN,
    }
    action = shutil.copytree(source, temp / "action", symlinks=True)
    with _measured(f"  {stage}: install"):
        subprocess.run(["bash", action / ".github/install.sh"], env=environment, check=True)
    command = [temp / "tfrepro-venv/bin/tfrepro", "github", "--stage", stage]
    with _measured(f"  {stage}"):
        subprocess.run(
            [*command, "--dir", folder / "handover"],
            cwd=temp if stage == "run" else folder / "workspace",
            env=environment,
            check=True,
        )


def answer(name: str, source: Path, budget: float) -> None:
    with tempfile.TemporaryDirectory(prefix="tfrepro-cold-") as scratch, GitHub() as github:
        folder = Path(scratch)
        # Docker's sandbox reads the cache as another user.
        folder.chmod(0o755)
        (folder / "workspace").mkdir()
        title, _, body = REPORTS[name](folder / "workspace").partition("\n")
        issue = github.open(body, title=title.removeprefix("# "))
        comment = github.say(issue, "maintainer", "/repro")
        event = {
            "action": "created",
            "issue": issue.json(github.api),
            "comment": comment.json(github.api, issue),
        }
        (folder / "event.json").write_text(json.dumps(event))
        variables = {
            "GITHUB_API_URL": github.api,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_EVENT_NAME": "issue_comment",
            "GITHUB_EVENT_PATH": str(folder / "event.json"),
            "GITHUB_OUTPUT": str(folder / "outputs"),
            "TFREPRO_BUDGET": str(budget),
        }
        with _measured(f"{name}, in all"):
            for stage in _STAGES:
                _job(stage, source, folder, variables)
        said = (line for line in issue.by()[-1].body.splitlines() if line.startswith("**"))
        print(f"  labels: {', '.join(issue.labels)}\n  {next(said, '')[:300]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("reports", nargs="*", metavar="aws|module", default=list(REPORTS))
    parser.add_argument("--at", default="HEAD", metavar="COMMIT", help="the tfrepro to install")
    parser.add_argument("--budget", type=float, default=120, help="the setting `budget`")
    arguments = parser.parse_args()
    if unknown := set(arguments.reports) - REPORTS.keys():
        parser.error(f"there is no report {min(unknown)}")
    with tempfile.TemporaryDirectory(prefix="tfrepro-cold-") as source:
        files = subprocess.check_output(["git", "archive", arguments.at], cwd=PROJECT)
        subprocess.run(["tar", "-x", "-C", source], input=files, check=True)
        for name in arguments.reports:
            answer(name, Path(source), arguments.budget)


if __name__ == "__main__":
    main()
