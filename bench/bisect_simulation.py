"""Bisects made-up bugs, to measure how often the search is right and how many runs it takes.

Run it with `.venv/bin/python bench/bisect_simulation.py`.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from statistics import mean

from tfrepro.searches.confidence import HITS_FOR_A_RATE, Sample
from tfrepro.searches.search import Direction, Search

RELEASES = 100
BISECTIONS = 1000
FIXED_RUNS = 20


class Bug:
    """Releases `first` to `last` have it. It counts the runs made and the releases fetched."""

    def __init__(self, rng: random.Random, rates: tuple[float, float], spread: float) -> None:
        self._rng = rng
        self.first, self.last = sorted(rng.choices(range(RELEASES), k=2))
        self.reported = rng.randint(self.first, self.last)
        rate = rng.uniform(*rates)
        self._rates = {
            release: rate if release == self.reported else rate / spread ** rng.random()
            for release in range(self.first, self.last + 1)
        }
        self.seen: dict[int, Sample] = {}

    def run(self, release: int, runs: int, enough_hits: int) -> Sample:
        """All that the release has shown, once these runs are added."""
        hits, misses = self.seen.get(release, Sample())
        enough = hits + enough_hits
        for _ in range(runs):
            hit = self._rng.random() < self._rates.get(release, 0)
            hits, misses = hits + hit, misses + (not hit)
            if hits == enough:
                break
        self.seen[release] = Sample(hits, misses)
        return self.seen[release]


@dataclass(frozen=True)
class Answer:
    first: int
    last: int
    confidence: float | None = None


def adaptive(bug: Bug) -> Answer:
    """What `tfrepro bisect` does, from a baseline that has shown the bug."""
    while not bug.run(bug.reported, 29, 2 * HITS_FOR_A_RATE).hits:
        pass
    search = Search(RELEASES, bug.reported, bug.seen)
    while order := search.next_order():
        search.record(order.position, bug.run(*order))
    older, newer = search.end(-1), search.end(1)
    return Answer(older.bad, newer.bad, 1 - older.doubt - newer.doubt)


def fixed(bug: Bug) -> Answer:
    """The same strides and halving, with the same number of runs on every release."""

    def shows(release: int) -> bool:
        return bug.run(release, FIXED_RUNS, FIXED_RUNS).hits > 0

    def end(direction: Direction, room: int) -> int:
        bad, good = 0, room + 1
        while good - bad > 1:
            at = min(2 * bad or 1, room) if good > room else (bad + good) // 2
            bad, good = (at, good) if shows(bug.reported + direction * at) else (bad, at)
        return bug.reported + direction * bad

    shows(bug.reported)
    return Answer(end(-1, bug.reported), end(1, RELEASES - 1 - bug.reported))


@dataclass(frozen=True)
class Score:
    right: float
    stated: float | None
    runs: float
    releases: float


def simulate(
    strategy: Callable[[Bug], Answer], rates: tuple[float, float] = (0.05, 1), spread: float = 1
) -> Score:
    """With a `spread`, each release hits up to that many times more rarely than the reported."""
    bugs = [Bug(random.Random(seed), rates, spread) for seed in range(BISECTIONS)]
    answers = [strategy(bug) for bug in bugs]
    stated = [answer.confidence for answer in answers if answer.confidence is not None]
    return Score(
        right=mean(
            (answer.first, answer.last) == (bug.first, bug.last)
            for bug, answer in zip(bugs, answers, strict=True)
        ),
        stated=mean(stated) if stated else None,
        runs=mean(sum(sample.runs for sample in bug.seen.values()) for bug in bugs),
        releases=mean(len(bug.seen) for bug in bugs),
    )


def main() -> None:
    print(f"| Hit rate | Right | Stated | Runs | Releases | {FIXED_RUNS} each: right | Runs |")
    print("|---|---|---|---|---|---|---|")
    for title, rates, spread in (
        ("5% to 100%", (0.05, 1.0), 1),
        ("always", (1.0, 1.0), 1),
        ("5% to 10%", (0.05, 0.1), 1),
        ("5% to 100%, up to 4 times rarer on other releases", (0.05, 1.0), 4),
    ):
        ours, theirs = simulate(adaptive, rates, spread), simulate(fixed, rates, spread)
        print(
            f"| {title} | {ours.right:.1%} | {ours.stated:.1%} | {ours.runs:.0f} "
            f"| {ours.releases:.0f} | {theirs.right:.1%} | {theirs.runs:.0f} |"
        )


if __name__ == "__main__":
    main()
