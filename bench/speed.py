"""Times tfrepro as a whole process, beside two loops that one might write by hand.

    python -m bench.speed [WORKLOAD ...]

(a) is a container, `init` and the steps for each run, one after another. Its cost for a run does
not depend on their number, so it is timed on a few. (b) is `init` once and a plain loop on each
core. Both use the same programs and the same confinement as tfrepro, and none of its tuning.
"""

import sys
import time
from contextlib import closing
from pathlib import Path

from bench.process import EXAMPLES, timed_run
from tfrepro.api.reading import load
from tfrepro.model.repro import Repro
from tfrepro.model.steps import Shell
from tfrepro.model.versions import Pins
from tfrepro.runner.interpreter import Interpreter
from tfrepro.runner.resources import RunnerResources
from tfrepro.runner.scripts import stage_environment
from tfrepro.runner.shared_mount import INSIDE, with_functions
from tfrepro.runner.stages import stage_programs
from tfrepro.runner.watcher import Watcher
from tfrepro.sandbox.sandbox import Sandbox
from tfrepro.settings import Settings

FOLDERS = Path(__file__).with_name("workloads")
# The source, the runs for tfrepro and (b), and the runs for (a).
WORKLOADS = {
    "race": (EXAMPLES / "race.md", 300, 20),
    "aws-plan": (FOLDERS / "aws-plan", 100, 6),
    "aws5-plan": (FOLDERS / "aws5-plan", 50, 4),
    "apply-plan": (FOLDERS / "apply-plan", 100, 10),
}


def by_hand(resources: RunnerResources, repro: Repro, loops: int, runs_each: int) -> float:
    """Seconds for one container that runs `init`, and then the steps in some loops at once."""
    stage = stage_programs(repro, Pins(), resources.toolchain, {}).at_symptom
    environment = stage_environment(resources.mirror.folder(stage))
    environment["TF_CLI_ARGS_apply"] = "-auto-approve"
    steps = "; ".join(f"{step} >>log 2>&1" for step in repro.steps[1:])
    script = f"""
        terraform init >/dev/null || exit
        for loop in $(seq {loops}); do
          cp -a . ../$loop
          (cd ../$loop; for run in $(seq {runs_each}); do rm -f *.tfstate; {steps}; done) &
        done
        wait
        grep -Eq ' to add|Missing pending' ../1/log
    """
    step = Interpreter(repro).script(
        1, Shell(script=script), versions=stage, as_run=dict, environment=environment
    )
    whole = with_functions(step.text)
    started = time.monotonic()
    with closing(Sandbox(resources.backend.launch({str(INSIDE): resources.mount.path}))) as sandbox:
        sandbox.chore(f"mkdir /scratch/work /scratch/tmp /scratch/home\n{whole}", 3600)
    return time.monotonic() - started


def main(names: list[str]) -> None:
    settings = Settings(sandbox="docker")
    print("| Seconds per run | Runs | (a) | (b) | tfrepro | (a) / tfrepro | (b) / tfrepro |")
    print("|---|---|---|---|---|---|---|")
    with closing(RunnerResources(settings, Watcher())) as resources:
        cores = resources.backend.cores
        for name in names or WORKLOADS:
            source, runs, few = WORKLOADS[name]
            repro = load(str(source), settings)
            timed_run(source, "--runs=1")
            one_by_one = sum(by_hand(resources, repro, 1, 1) for _ in range(few)) / few
            looped = by_hand(resources, repro, cores, runs // cores) / (runs // cores * cores)
            ours = timed_run(source, f"--runs={runs}", "--sandbox=docker").seconds / runs
            print(
                f"| {name} | {runs} | {one_by_one:.3f} | {looped:.3f} | {ours:.3f} "
                f"| {one_by_one / ours:.1f} | {looped / ours:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
