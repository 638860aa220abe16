"""Rare races: a plain loop on each core, beside tfrepro under the conditions that it finds.

    python -m bench.first_hit [--seconds S] [--tries N] [--pool FILE] [NAME ...]

Each race gets an equal share of the time, in four parts:

- The loop makes untuned runs after one `init`. It is charged for its steps alone, and not for
  resetting or judging. Its mean time to a first hit is worked out from its hits a second.
- One search, with that part as its budget and few plain runs, chooses the conditions.
- Runs under those conditions, as `--under` makes them, give tfrepro's hits a second.
- Further searches, with the default budget, are each stopped at their first hit. Their times
  include Python's start, the sandboxes, `init` and the controls.

A loop seldom hits in a minute, so each figure has its counts, and each ratio a 95% interval.
`--pool` adds up the counts of several runs on one machine. Run it idle, with a warm cache.
"""

import argparse
import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median

from bench.process import timed_run
from tfrepro.judge.provoking import best_conditions
from tfrepro.judge.statistics import STEADY_RATE, interval
from tfrepro.lab.lab import Lab
from tfrepro.model.conditions import PLAIN, Conditions
from tfrepro.model.folder import read_folder
from tfrepro.model.observation import Observation
from tfrepro.model.repro import Repro
from tfrepro.model.request import Request
from tfrepro.settings import Settings

WORKLOADS = Path(__file__).with_name("workloads")
RARE = (
    "self-race-of-2",
    "shared-archive",
    "renamed-file",
    "concurrent-grants",
    "missing-dependency",
)
RAREST = "self-race-in-1000"
# The parts of one race's time.
LOOP, SEARCH, UNDER, FIRST_HITS = 0.45, 0.25, 0.12, 0.18
ENDLESS = 1_000_000


@dataclass
class Count:
    hits: int = 0
    # Runs, or for first hits, searches.
    runs: int = 0
    seconds: float = 0

    def __add__(self, other: "Count") -> "Count":
        return Count(self.hits + other.hits, self.runs + other.runs, self.seconds + other.seconds)

    def __str__(self) -> str:
        pace = self.hits / self.seconds if self.seconds else 0
        return f"{pace:.3f} ({self.hits} of {self.runs} in {self.seconds:.0f} s)"


@dataclass(frozen=True)
class Ratio:
    """Of two rates of hits. With no hit in the loop, it is that of one hit: a likely least."""

    ours: Count
    loop: Count

    def _scaled(self, our_share: float) -> float:
        odds = our_share / (1 - our_share) if our_share < 1 else math.inf
        return odds * self.loop.seconds / self.ours.seconds

    @property
    def value(self) -> float | None:
        if not (self.ours.hits or self.loop.hits) or not (self.ours.seconds and self.loop.seconds):
            return None
        return self._scaled(self.ours.hits / (self.ours.hits + max(self.loop.hits, 1)))

    def __str__(self) -> str:
        if self.value is None:
            return "unknown"
        # Given the number of all hits, the share that falls to one side is binomial.
        low, high = map(self._scaled, interval(self.ours.hits, self.ours.hits + self.loop.hits))
        if not self.loop.hits:
            return f"over {self.value:.1f} (at least {low:.1f})"
        return f"{self.value:.1f} ({low:.1f} to {high:.1f})"


class Enough(Exception):
    """Ends a series from within."""


@dataclass
class Heard:
    """The runs of a series, from the end of its first, which has the machine to itself."""

    count: Count
    # That their own steps took, divided among the cores.
    in_steps: float = 0


def series(repro: Repro, settings: Settings, conditions: Conditions, seconds: float) -> Heard:
    heard, began = Heard(Count()), None

    def hear(observation: Observation, hit: bool) -> None:
        nonlocal began
        if began is None:
            began = time.monotonic()
            return
        if heard.count.seconds < seconds:
            heard.count = Count(
                heard.count.hits + hit, heard.count.runs + 1, time.monotonic() - began
            )
            # Every run has the record of the one `init`.
            heard.in_steps += sum(record.seconds for record in observation.steps[1:]) / cores
        if heard.count.seconds >= seconds:
            raise Enough

    with Lab(settings) as lab, lab.watcher.overheard(hear), suppress(Enough):
        cores = lab.runner.resources.backend.cores
        result = lab.measure(repro, Request(runs=ENDLESS, conditions=conditions))
        raise SystemExit(f"{repro.title} did not run: {result.reasons}")
    return heard


@contextmanager
def timing(python: float, stop_after: float | None = None) -> Iterator[tuple[Lab, Count]]:
    """A new lab, and the time to its first hit. With `stop_after`, that hit ends the search."""
    began, first = time.monotonic() - python, Count(runs=1)

    def hear(observation: Observation, hit: bool) -> None:
        if not first.hits:
            first.hits, first.seconds = int(hit), time.monotonic() - began
        if stop_after is not None and (first.hits or first.seconds > stop_after):
            raise Enough

    with Lab(Settings()) as lab, lab.watcher.overheard(hear), suppress(Enough):
        yield lab, first


def first_hit(repro: Repro, python: float, seconds: float = math.inf) -> Count:
    with timing(python, seconds) as (lab, first):
        lab.investigate(repro)
    return first


def measured(repro: Repro, seconds: float, python: float) -> tuple[Conditions, dict[str, Count]]:
    with Lab(Settings()) as lab:
        # Downloads are charged to neither side.
        lab.measure(repro, Request(runs=1))
    loop = series(repro, Settings(tuning=False), PLAIN, seconds * LOOP)
    with timing(python) as (lab, firsts):
        # Within so short a budget, 299 plain runs would leave no time for provoking.
        request = Request(budget=seconds * SEARCH, rate=STEADY_RATE)
        found = best_conditions(lab.investigate(repro, request))
    under = series(repro, Settings(), found, seconds * UNDER)
    end = time.monotonic() + seconds * FIRST_HITS
    # A search that is stopped with no hit adds its time, so the mean is not flattered.
    while (left := end - time.monotonic()) > firsts.seconds / firsts.runs / 2:
        firsts += first_hit(repro, python, left)
    return found, {
        "loop": Count(loop.count.hits, loop.count.runs, loop.in_steps),
        "under": under.count,
        "first": firsts,
    }


def pooled(path: Path, name: str, counts: dict[str, Count]) -> dict[str, Count]:
    stored = json.loads(path.read_text()) if path.exists() else {}
    counts = {arm: new + Count(**stored.get(name, {}).get(arm, {})) for arm, new in counts.items()}
    stored[name] = {arm: asdict(count) for arm, count in counts.items()}
    path.write_text(json.dumps(stored, indent=1))
    return counts


def wait(count: Count) -> str:
    return f"{count.seconds / count.hits:.1f}" if count.hits else f"over {count.seconds:.0f}"


def compare(names: list[str], seconds: float, pool: Path | None, python: float) -> None:
    print(
        "| Race | Loop, hits a second | Conditions found | tfrepro, hits a second | Times the loop "
        "| Loop's first hit, s | tfrepro's, s | Times as soon |\n" + "|---" * 8 + "|"
    )
    gains: dict[str, list[Ratio]] = {"hits a second": [], "first hit": []}
    for name in names:
        found, counts = measured(read_folder(WORKLOADS / name), seconds / len(names), python)
        loop, under, first = (pooled(pool, name, counts) if pool else counts).values()
        gains["hits a second"].append(more := Ratio(under, loop))
        gains["first hit"].append(sooner := Ratio(first, loop))
        searches = f"{wait(first)} ({first.hits} of {first.runs} searches)"
        row = [f"`{name}`", loop, f"`{found}`" if found else "none", under, more]
        print(f"| {' | '.join(map(str, [*row, wait(loop), searches, sooner]))} |", flush=True)
    for title, ratios in gains.items():
        # A race that neither side hit shows no gain.
        values = [1 if ratio.value is None else ratio.value for ratio in ratios]
        print(f"\nMedian over {len(values)} races, {title}: {median(values):.1f} times the loop")


def main() -> None:
    parser = argparse.ArgumentParser(description="Rare races, beside a plain loop.")
    parser.add_argument("names", nargs="*", default=RARE, metavar="NAME", help="of a workload")
    parser.add_argument("--seconds", type=float, default=540, help="for all the races together")
    parser.add_argument("--tries", type=int, default=0, help=f"searches for {RAREST}")
    parser.add_argument("--pool", type=Path, help="a file in which counts add up over runs")
    asked = parser.parse_args()
    process = timed_run(WORKLOADS / RAREST, "--runs=1")
    python = process.seconds - process.result["seconds"]
    if asked.seconds:
        compare(list(asked.names), asked.seconds, asked.pool, python)
    if asked.tries:
        tries = [first_hit(read_folder(WORKLOADS / RAREST), python) for _ in range(asked.tries)]
        times = ", ".join(f"{one.seconds:.0f}{'' if one.hits else ' (none)'}" for one in tries)
        found = sum(one.hits for one in tries)
        print(f"\n`{RAREST}` was found in {found} of {len(tries)} tries. Seconds: {times}")


if __name__ == "__main__":
    main()
