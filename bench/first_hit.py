"""The mean time to the first hit, for a plain loop on each core, plain tfrepro and provoking.

    python -m bench.first_hit [--seconds S] [NAME ...]

One first hit says little, so the time is not waited for. It is worked out from the measured
start-up, and from the hit rate and the length of a run, each measured for a fixed time.

- The loop makes untuned runs after one `init`. It is charged for starting its sandbox and
  emulators and for the steps, and not for Python, resetting or judging.
- Provoking is measured with its time shared out as it is before any hit. Where fewer than one
  series in twenty would get that far, it is not measured, and is taken to be as good as plain runs.

Run it with a warm cache.
"""

import argparse
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from bench.process import EXAMPLES, timed_run
from tfrepro.api.reading import load
from tfrepro.judge.provoking import MAX_PROVOKED_RUNS, OPENING_RUNS, candidates
from tfrepro.lab.lab import Lab
from tfrepro.model.conditions import PLAIN, Conditions
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.model.result import Result
from tfrepro.settings import Settings

REPORTS = EXAMPLES.parent / "tests/reports"
FLAKY = (
    "postcondition-self-race",
    "refresh-only-exit-code",
    "nested-tfvars-error-varies",
    "elided-tfvars-trigger-shown",
    "password-json-escape",
    "count-integers-identical",
    "child-provider-race",
    "waf-association-race",
    "crd-versions-morph-flaky",
)
RARE = ("self-race-of-3", "self-race-of-2", "missing-dependency")
# A rare race is measured this many times as long.
RARE_FACTOR = 7
LEAST_RUNS = 8


@dataclass(frozen=True)
class Arm:
    runs: int
    hits: int
    # Of one run, while every core makes one.
    seconds: float

    @property
    def rate(self) -> float:
        """With no hit, that of one hit, so that the time is a lower bound."""
        return max(self.hits, 1) / self.runs


@dataclass(frozen=True)
class Mix(Arm):
    weighted_rate: float

    @property
    def rate(self) -> float:
        return self.weighted_rate


@dataclass(frozen=True)
class Timed:
    result: Result
    # Until the first run began.
    start_up: float
    # For each run, that of its own steps and that of everything.
    steps: float
    whole: float


def timed(lab: Lab, repro: Repro, runs: int, conditions: Conditions = PLAIN) -> Timed:
    ends: list[float] = []
    lengths: list[float] = []

    def hear(observation: Observation, hit: bool) -> None:
        ends.append(time.monotonic())
        # Every run has the record of the one `init`.
        own = (r for r in observation.steps if r.command != "terraform init" or r.number > 1)
        lengths.append(sum(record.seconds for record in own))

    began = time.monotonic()
    with lab.watcher.overheard(hear):
        result = lab.investigate(repro, Request(runs=runs, conditions=conditions))
    if not result.runs:
        raise SystemExit(f"{repro.title} did not run: {result.reasons}")
    # The first run has the machine to itself.
    shared = lengths[1:] or lengths
    steps = sum(shared) / len(shared)
    whole = (ends[-1] - ends[0]) * cores(lab) / len(shared)
    return Timed(result, ends[0] - began - lengths[0], steps, max(whole, steps))


def cores(lab: Lab) -> int:
    return lab.runner.resources.backend.cores


def runs_in(lab: Lab, seconds: float, each: float, least: int = LEAST_RUNS) -> int:
    return max(round(seconds * cores(lab) / each), least)


def provoked(lab: Lab, plain: Timed, seconds: float) -> Arm:
    result = plain.result
    credits = candidates(
        result.repro, providers=bool(result.providers), emulators=bool(result.emulators)
    )
    runs = hits = 0
    # For each second of provoking, its runs and its hits.
    run_flow = hit_flow = 0.0
    for conditions, credit in credits.items():
        share = credit / sum(credits.values())
        made = timed(lab, result.repro, runs_in(lab, seconds * share, plain.whole, 3), conditions)
        each = made.steps + plain.whole - plain.steps
        runs, hits = runs + made.result.runs, hits + made.result.hits
        run_flow += share / each
        hit_flow += share / each * made.result.hits / made.result.runs
    return Mix(runs, hits, 1 / run_flow, hit_flow / run_flow)


def mean_wait(phases: Sequence[tuple[Arm, float, int]]) -> float:
    """Each phase has its runs, and how many are made at once. The last goes on for ever."""
    wait, unhit = 0.0, 1.0
    for arm, runs, width in phases:
        round_misses, rounds = (1 - arm.rate) ** width, runs / width
        made = (1 - round_misses**rounds) / (1 - round_misses) if arm.rate else rounds
        wait += unhit * made * arm.seconds
        unhit *= round_misses**rounds
    return wait


def compare(source: Path, seconds: float, python: float) -> tuple[list[float], list[Arm | None]]:
    with Lab(Settings()) as lab:
        first = timed(lab, load(str(source), lab.settings).replace(good=None), 1)
        # One run can make a flaky hit look steady, and the evidence check then disowns it.
        notes = [note for note in first.result.repro.notes if not note.causes_symptom]
        repro, width = first.result.repro.replace(notes=notes), cores(lab)
        tuned = timed(lab, repro, runs_in(lab, seconds, first.steps))
        plain = Arm(tuned.result.runs, tuned.result.hits, tuned.whole)
        is_reached = (1 - plain.rate) ** OPENING_RUNS >= 0.05
        mix = provoked(lab, tuned, seconds) if is_reached else None
    with Lab(Settings(tuning=False)) as lab:
        untuned = timed(lab, repro, runs_in(lab, seconds, 2 * first.steps))
    loop = Arm(untuned.result.runs, untuned.result.hits, untuned.steps)

    alone, ever = (replace(plain, seconds=first.steps), 1, 1), (plain, math.inf, width)
    provoking = [(plain, OPENING_RUNS - 1, width), (mix, MAX_PROVOKED_RUNS, width)] if mix else []
    waits = [
        untuned.start_up + mean_wait([(loop, math.inf, width)]),
        python + first.start_up + mean_wait([alone, ever]),
        python + first.start_up + mean_wait([alone, *provoking, ever]),
    ]
    return waits, [loop, plain, mix]


def main() -> None:
    parser = argparse.ArgumentParser(description="The mean time to the first hit.")
    parser.add_argument("names", nargs="*", default=[*FLAKY, *RARE], metavar="NAME")
    parser.add_argument("--seconds", type=float, default=5, help="for each arm of a flaky report")
    asked = parser.parse_args()
    process = timed_run(EXAMPLES / "race.md", "--runs=1")
    python = process.seconds - process.result["seconds"]
    print("| Seconds (hits/runs) | Loop | Plain | Provoked | Loop / provoked | Provoked / plain |")
    print("|---|---|---|---|---|---|")
    gains = {}
    for name in asked.names:
        rare = Path(__file__).with_name("workloads") / name
        source, factor = (rare, RARE_FACTOR) if name in RARE else (REPORTS / f"{name}.md", 1)
        waits, arms = compare(source, asked.seconds * factor, python)
        cells = [
            f"{'over ' * (not arm.hits and arm is not arms[2])}{wait:.1f} ({arm.hits}/{arm.runs})"
            if arm
            else f"{wait:.1f}"
            for wait, arm in zip(waits, arms, strict=True)
        ]
        gains[name] = waits[0] / waits[2]
        row = [f"`{name}`", *cells, f"{gains[name]:.2f}", f"{waits[2] / waits[1]:.2f}"]
        print(f"| {' | '.join(row)} |", flush=True)
    for title, names in (("the rare races", RARE), ("all", gains)):
        if measured := [gains[name] for name in names if name in gains]:
            print(f"\nLoop / provoked, median over {title}: {median(measured):.2f}")


if __name__ == "__main__":
    main()
