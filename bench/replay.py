"""Seconds for one `plan` of one resource, with the schema replay and without it.

python -m bench.replay [google=7.33.0 azurerm=4.74.0 ...]
"""

import statistics
import sys
from contextlib import ExitStack
from unittest.mock import patch

from tfrepro.lab.lab import Lab
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.steps import Command
from tfrepro.model.symptoms import OutputSymptom
from tfrepro.model.versions import Versions
from tfrepro.runner.tuning import RUNS_TO_BE_STEADY
from tfrepro.settings import Settings

_RUNS = RUNS_TO_BE_STEADY + 7
_GOOGLE = 'resource "google_pubsub_topic" "it" {\n  name = "orders"\n}\n'
_AZURE = """
provider "azurerm" {
  features {}
}
resource "azurerm_resource_group" "it" {
  name     = "shop"
  location = "westeurope"
}
"""
_CONFIGS = {"google": _GOOGLE, "azurerm": _AZURE}
_PROVIDERS = ("google=4.43.0", "google=7.33.0", "azurerm=3.62.1", "azurerm=4.74.0")


def _seconds(repro: Repro, *, replayed: bool) -> float:
    times: list[float] = []
    with ExitStack() as stack:
        if not replayed:
            stack.enter_context(patch("tfrepro.runner.trial.suits_replay", return_value=False))
        lab = stack.enter_context(Lab(Settings(jobs=1)))
        with lab.watcher.overheard(lambda seen, hit: times.append(seen.steps[-1].seconds)):
            result = lab.measure(repro, Request(runs=_RUNS))
    assert result.hits == _RUNS, result.outcomes
    # The runs that show the bug to be steady are always made in full.
    return statistics.median(times[RUNS_TO_BE_STEADY:])


def main(*providers: str) -> None:
    print("| Provider | In full | Replayed |\n|---|---|---|")
    for provider in providers or _PROVIDERS:
        name, version = provider.split("=")
        repro = Repro(
            files={"main.tf": _CONFIGS[name]},
            steps=[Command(args=["init"]), Command(args=["plan"])],
            versions=Versions(version="1.9.8", providers={f"hashicorp/{name}": version}),
            symptom=OutputSymptom(present=("1 to add",)),
        )
        full, replayed = (_seconds(repro, replayed=replayed) for replayed in (False, True))
        print(f"| {name} {version} | {full:.2f} s | {replayed:.2f} s |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
