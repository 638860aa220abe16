"""Whether common Google and Azure resources plan, apply, and then plan clean on the stores.

python -m bench.resources [google=7.33.0] [azurerm=4.74.0]

Each cloud's resources are those named `it` in `bench/clouds/`, and are applied together.
`google.unfitted=7.33.0` and `azurerm.unfitted=4.74.0` are others, which no rule names.
"""

import json
import re
import sys
from pathlib import Path

from tfrepro.lab.lab import Lab
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.steps import Command
from tfrepro.model.versions import Versions
from tfrepro.settings import Settings

_PROVIDERS = ("google=7.33.0", "azurerm=4.74.0")
_TERRAFORM = "1.9.8"


def _observe(config: str, provider: str, version: str) -> Observation:
    commands = (("plan", "-json"), ("apply", "-json", "-parallelism=25"), ("plan", "-json"))
    repro = Repro(
        files={"main.tf": config},
        steps=[Command(args=["init"]), *(Command(args=args, may_fail=True) for args in commands)],
        versions=Versions(version=_TERRAFORM, providers={f"hashicorp/{provider}": version}),
    )
    seen: list[Observation] = []
    with (
        Lab(Settings(step_seconds=280)) as lab,
        lab.watcher.overheard(lambda observation, hit: seen.append(observation)),
    ):
        lab.measure(repro, Request(runs=1))
    return seen[0]


def _events(record: StepRecord, kind: str, field: str) -> list[dict]:
    events = (json.loads(line) for line in record.output.splitlines() if line.startswith("{"))
    return [event[field] for event in events if event["type"] == kind]


def _addresses(record: StepRecord, kind: str, field: str) -> set[str]:
    return {event["resource"]["addr"] for event in _events(record, kind, field)}


def _unchanged(plan: StepRecord) -> set[str]:
    """A plan that fails for some resources still shows what it found for the others."""
    said = _events(plan, "diagnostic", "diagnostic")
    failed = {one.get("address") for one in said if one["severity"] == "error"}
    changed = _addresses(plan, "planned_change", "change")
    return _addresses(plan, "refresh_complete", "hook") - changed - failed


def table(name: str, version: str) -> str:
    provider = name.partition(".")[0]
    config = (Path(__file__).with_name("clouds") / f"{name}.tf").read_text()
    observation = _observe(config, provider, version)
    _, plan, apply, again = observation.steps
    planned = _addresses(plan, "planned_change", "change")
    applied = _addresses(apply, "apply_complete", "hook")
    clean = applied & _unchanged(again)
    kinds = re.findall(r'(?m)^resource "(\w+)" "it"', config)
    marks = {kind: [f"{kind}.it" in stage for stage in (planned, applied, clean)] for kind in kinds}
    totals = (f"**{sum(column)}**" for column in zip(*marks.values(), strict=True))
    rows = [
        (f"{provider} {version}", "Plans", "Applies", "Then plans clean"),
        ("---",) * 4,
        *((f"`{kind}`", *("yes" if m else "**no**" for m in row)) for kind, row in marks.items()),
        (f"**Of {len(kinds)}**", *totals),
    ]
    refused = f"Calls refused: {', '.join(observation.gaps) or 'none'}."
    return "\n".join((*(f"| {' | '.join(row)} |" for row in rows), "", refused, ""))


if __name__ == "__main__":
    for argument in sys.argv[1:] or _PROVIDERS:
        print(table(*argument.split("=")), flush=True)
