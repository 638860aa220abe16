"""Where the processor's time goes in a run of the small race, and the floor that Terraform sets.

    python -m bench.floor

It counts CPU time, so other work on the machine matters little.
"""

import os
import time

from bench.process import EXAMPLES
from tfrepro.api.reading import load
from tfrepro.lab.lab import Lab
from tfrepro.model.conditions import PLAIN, Conditions
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.steps import Shell
from tfrepro.model.symptoms import NoCheck
from tfrepro.settings import Settings

RUNS = 60


def spent(lab: Lab, repro: Repro, request: Request) -> tuple[float, float]:
    """CPU seconds in the sandbox, whose first process inherits them all, and in tfrepro."""

    def in_sandbox() -> float:
        pool = lab.runner.resources.pool_for(repro, ())
        fields = pool.run_alone("cat /proc/1/stat").rpartition(")")[2].split()
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")

    inside, ours = in_sandbox(), time.process_time()
    lab.measure(repro, request)
    return in_sandbox() - inside, time.process_time() - ours


def each(lab: Lab, few: tuple[Repro, Request], many: tuple[Repro, Request]) -> list[float]:
    """Milliseconds for one more run, without what it takes to start."""
    spent(lab, *few)
    pairs = zip(spent(lab, *few), spent(lab, *many), strict=True)
    return [1000 * (more - less) / RUNS for less, more in pairs]


def scripted(race: Repro, script: str) -> Repro:
    return race.replace(steps=(race.steps[0], Shell(script=script)), symptom=NoCheck())


def in_a_loop(lab: Lab, race: Repro, command: str, conditions: Conditions = PLAIN) -> float:
    def looped(runs: int) -> tuple[Repro, Request]:
        loop = f"for n in $(seq {runs}); do {command} >/dev/null 2>&1; done; echo"
        return scripted(race, loop), Request(runs=1, conditions=conditions)

    return each(lab, looped(1), looped(1 + RUNS))[0]


def in_a_series(lab: Lab, repro: Repro) -> list[float]:
    return each(lab, (repro, Request(runs=1)), (repro, Request(runs=1 + RUNS)))


def main() -> None:
    settings = Settings(jobs=1, step_seconds=600)
    race = load(str(EXAMPLES / "race.md"), settings)
    with Lab(settings.model_copy(update={"tuning": False})) as lab:
        loop = in_a_loop(lab, race, "terraform plan")
    with Lab(settings) as lab:
        start = in_a_loop(lab, race, "terraform -help")
        tuned = in_a_loop(lab, race, "terraform plan")
        untuned = in_a_loop(lab, race, "terraform plan", Conditions(untuned=True))
        around, _ = in_a_series(lab, scripted(race, "echo"))
        inside, ours = in_a_series(lab, race)
    print("| CPU time of one run | ms |\n|---|---|")
    for title, ms in (
        ("`terraform plan` and its provider, as in a plain loop", loop),
        ("the same in an untuned run, which hashes no provider", untuned),
        ("the same in a tuned run", tuned),
        ("of that, starting Terraform", start),
        ("the mean of a tuned and an untuned run: the floor", floor := (tuned + untuned) / 2),
        ("resetting, forks and sweeping, round a step that does nothing", around),
        ("tfrepro's own process", ours),
        ("a plain run of tfrepro, in all", inside + ours),
    ):
        print(f"| {title} | {ms:.0f} |")
    print(f"\nA loop takes {loop / (inside + ours):.2f} times as much as tfrepro,", end=" ")
    print(f"{loop / floor:.2f} times the floor, and {loop / tuned:.2f} times a tuned run.")


if __name__ == "__main__":
    main()
