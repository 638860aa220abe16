"""Whether each profile carries its provider's commonest resources, and what the store costs.

python -m bench.profiles [--bare] [--log] [NAME...]
python -m bench.profiles --speed [NAME...]

The resources are in `bench/providers/`. With `--bare`, a profile keeps only its dummy login, which
shows what the store does before any fitting. `--log` prints each run with its requests.
"""

import argparse
import json
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import tomli_w

from tfrepro.emulators.proxy import Proxy
from tfrepro.emulators.store.profile import profiles
from tfrepro.lab.lab import Lab
from tfrepro.model.observation import Observation, StepRecord
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.steps import Command, Shell
from tfrepro.model.versions import Versions
from tfrepro.report.logs import run_as_text
from tfrepro.settings import Settings

# The newest of each that conda-forge has.
PROVIDERS = {
    "cloudflare": ("cloudflare/cloudflare", "2.8.0"),
    "datadog": ("datadog/datadog", "2.12.0"),
    "digitalocean": ("digitalocean/digitalocean", "1.20.0"),
    "docker": ("kreuzwerker/docker", "4.2.0"),
    "github": ("integrations/github", "5.45.0"),
    "gitlab": ("gitlabhq/gitlab", "16.4.1"),
    "grafana": ("grafana/grafana", "4.29.0"),
    "keycloak": ("keycloak/keycloak", "5.7.0"),
    "pagerduty": ("pagerduty/pagerduty", "1.7.4"),
}
_TERRAFORM = "1.5.7"
_SPEED_RUNS = 4
# The processor time of the proxy and of its jq, in hundredths of a second.
_PROXY_TICKS = """
read -r -a stat < "$(grep -l '(python)' /proc/[0-9]*/stat 2>/dev/null)"
echo $((stat[13] + stat[14] + stat[15] + stat[16]))
"""


def config_of(name: str) -> str:
    return (Path(__file__).with_name("providers") / f"{name}.tf").read_text()


def observe(lab: Lab, name: str, runs: int = 1, *more: Shell) -> list[Observation]:
    source, version = PROVIDERS[name]
    required = (
        f'terraform {{\n  required_providers {{\n    {name} = {{ source = "{source}" }}\n  }}\n}}\n'
    )
    commands = (Command(args=(one, "-json"), may_fail=True) for one in ("apply", "plan", "destroy"))
    repro = Repro(
        files={"main.tf": config_of(name), "versions.tf": required},
        steps=[Command(args=["init"]), *commands, *more],
        versions=Versions(version=_TERRAFORM, providers={source: version}),
    )
    seen: list[Observation] = []
    with lab.watcher.overheard(lambda observation, hit: seen.append(observation)):
        lab.measure(repro, Request(runs=runs))
    return seen


def _types(record: StepRecord | None, kind: str, field: str) -> set[str]:
    lines = record.output.splitlines() if record else ()
    events = (json.loads(line) for line in lines if line.startswith("{"))
    return {event[field]["resource"]["resource_type"] for event in events if event["type"] == kind}


def carried(observation: Observation) -> set[str]:
    """The types of the resources that were applied, then planned clean, and then destroyed."""
    apply, plan, destroy = map(observation.step, (2, 3, 4))
    if not plan or plan.failed:
        return set()
    made, gone = (_types(record, "apply_complete", "hook") for record in (apply, destroy))
    return (made & gone) - _types(plan, "planned_change", "change")


def resources(name: str) -> set[str]:
    return set(re.findall(r'(?m)^resource "(\w+)"', config_of(name)))


def _fit(lab: Lab, names: list[str], log: bool) -> None:
    total = 0
    for name in names:
        [observation] = observe(lab, name)
        total += len(done := carried(observation))
        lacking = ", ".join(sorted(resources(name) - done)) or "none"
        print(f"{name}: {len(done)} of {len(resources(name))}. Not carried: {lacking}", flush=True)
        if log:
            print(run_as_text(observation))
    print(f"In all: {total} of {sum(len(resources(name)) for name in names)}")


def _bare(name: str) -> str:
    kept = {"providers", "hosts", "env", "defaults"}
    return tomli_w.dumps(profiles({})[name].model_dump(mode="json", include=kept))


def _timed(method: Callable[..., object], spent: list[float]) -> Callable[..., object]:
    def timed(*arguments: object) -> object:
        started = time.monotonic()
        try:
            return method(*arguments)
        finally:
            spent.append(time.monotonic() - started)

    return timed


def _speed(lab: Lab, names: list[str]) -> None:
    """The store is charged with all its processor time, as if the provider always waited for it."""
    for name in names:
        asking: list[float] = []
        with patch.object(Proxy, "_ask", _timed(Proxy._ask, asking)):
            seen = observe(lab, name, _SPEED_RUNS, Shell(script=_PROXY_TICKS))
        # The first run also pays for the store's start and its certificates.
        ticks = int(seen[-1].steps[-1].output) - int(seen[0].steps[-1].output)
        store = (ticks / 100 + sum(asking[2:])) / (len(seen) - 1)
        whole = statistics.mean(sum(step.seconds for step in one.steps[1:-1]) for one in seen[1:])
        share = store / (whole - store)
        verdict = "more than a tenth" if share > 0.1 else "within a tenth"
        print(f"{name}: {store:.3f} s of {whole:.2f} s a run, up to {share:.1%} slower: {verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(PROVIDERS))
    for flag in ("--bare", "--log", "--speed"):
        parser.add_argument(flag, action="store_true")
    given = parser.parse_args()
    own = {name: _bare(name) for name in given.names} if given.bare else {}
    with Lab(Settings(jobs=1, step_seconds=90, profiles=own)) as lab:
        if given.speed:
            _speed(lab, given.names)
        else:
            _fit(lab, given.names, given.log)


if __name__ == "__main__":
    main()
