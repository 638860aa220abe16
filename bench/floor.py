"""Where the processor's time goes in a run of the small race, and the floor that Terraform sets.

    python -m bench.floor

It counts CPU time, so other work on the machine matters little.
"""

import os
import time

from bench.process import EXAMPLES
from tfrepro.api.reading import load
from tfrepro.lab.lab import Lab
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import NoCheck
from tfrepro.settings import Settings

RUNS = 60


def spent(lab: Lab, repro: Repro, runs: int) -> tuple[float, float]:
    """CPU seconds in the sandbox, whose first process inherits them all, and in tfrepro."""

    def in_sandbox() -> float:
        pool = lab.runner.resources.pool_for(repro, ())
        fields = pool.run_alone("cat /proc/1/stat").rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")

    inside, ours = in_sandbox(), time.process_time()
    lab.measure(repro, Request(runs=runs))
    return in_sandbox() - inside, time.process_time() - ours


def each(lab: Lab, few: tuple[Repro, int], many: tuple[Repro, int]) -> list[float]:
    """Milliseconds for one more run, without what it takes to start."""
    spent(lab, *few)
    pairs = zip(spent(lab, *few), spent(lab, *many), strict=True)
    return [1000 * (more - less) / RUNS for less, more in pairs]


def in_a_loop(lab: Lab, race: Repro, command: str) -> float:
    def looped(runs: int) -> tuple[Repro, int]:
        loop = Shell(script=f"for n in $(seq {runs}); do {command} >/dev/null 2>&1; done; echo")
        return race.replace(steps=(race.steps[0], loop), symptom=NoCheck()), 1

    return each(lab, looped(1), looped(1 + RUNS))[0]


def main() -> None:
    settings = Settings(jobs=1, step_seconds=600)
    race = load(str(EXAMPLES / "race.md"), settings)
    with Lab(settings.model_copy(update={"tuning": False})) as lab:
        untuned = in_a_loop(lab, race, "terraform plan")
    with Lab(settings) as lab:
        start = in_a_loop(lab, race, "terraform -help")
        plan = in_a_loop(lab, race, "terraform plan")
        inside, ours = each(lab, (race, 1), (race, 1 + RUNS))
    print("| CPU time of one run | ms |\n|---|---|")
    for title, ms in (
        ("`terraform plan` and its provider, untuned, as in a plain loop", untuned),
        ("the same, tuned: the floor", plan),
        ("of that, starting Terraform", start),
        ("the rest in the sandbox: resetting, forks and sweeping", inside - plan),
        ("tfrepro's own process", ours),
    ):
        print(f"| {title} | {ms:.0f} |")
    print(f"\nA loop takes {untuned / (inside + ours):.2f} times as much as tfrepro,", end=" ")
    print(f"and {untuned / plan:.2f} times the floor.")


if __name__ == "__main__":
    main()
