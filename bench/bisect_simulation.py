"""Bisects made-up bugs, to measure how often the search is right and how many runs it takes.

Run it with `.venv/bin/python bench/bisect_simulation.py`.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from statistics import mean

from tfrepro.judge import provoking
from tfrepro.model.conditions import Attempt
from tfrepro.searches.confidence import HITS_FOR_A_RATE, Sample, clean_runs_needed, slip_chance
from tfrepro.searches.search import Direction, Search

RELEASES = 100
BISECTIONS = 1000
FIXED_RUNS = 20
RARE = (0.01, 0.03)
VERIFY_DOUBT = 0.01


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
        # Runs that only chose the conditions.
        self.spent = 0

    def chance_to_pass(self, runs: int) -> float:
        """That a build with the bug, at the rate of any release, gets through so many runs."""
        return mean((1 - rate) ** runs for rate in self._rates.values())

    def provoke(self, most_help: float) -> Sample:
        """Choose conditions as `run` does, and keep to them. Gives the runs that chose them.

        Each set makes the bug up to `most_help` times commoner, or rarer.
        """
        credits = provoking.CANDIDATES
        helps = {conditions: most_help ** self._rng.uniform(-1, 1) for conditions in credits}
        attempts = {conditions: Attempt(conditions=conditions) for conditions in credits}
        for _ in range(provoking.MAX_PROVOKED_RUNS):
            chosen = provoking.next_to_try(list(attempts.values()), credits)
            hit = self._rng.random() < self._rates[self.reported] * helps[chosen]
            hits, runs = attempts[chosen].hits + hit, attempts[chosen].runs + 1
            attempts[chosen] = Attempt(conditions=chosen, runs=runs, hits=hits, seconds=runs)
            if hits == provoking.HITS_TO_CHOOSE:
                break
        plain = self.run(self.reported, 29, 2 * HITS_FOR_A_RATE)
        first = Attempt(runs=plain.runs, hits=plain.hits, seconds=plain.runs)
        self.spent += sum(attempt.runs for attempt in attempts.values())
        if not (best := provoking.best_attempt([first, *attempts.values()])):
            return plain
        self._rates = {at: rate * helps[best.conditions] for at, rate in self._rates.items()}
        self.spent += self.seen.pop(self.reported).runs
        return Sample(best.hits, best.runs - best.hits)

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


def provoked(most_help: float) -> Callable[[Bug], Answer]:
    def strategy(bug: Bug) -> Answer:
        bug.provoke(most_help)
        return adaptive(bug)

    return strategy


def passes_for_fixed(bug: Bug, most_help: float, *, fresh: bool) -> tuple[float, float]:
    """The true and the stated chance that `verify` clears a build that still has the bug."""
    choosing = bug.provoke(most_help)
    if fresh and bug.reported not in bug.seen:
        bug.run(bug.reported, 100, 2 * HITS_FOR_A_RATE)
    measured = bug.seen.setdefault(bug.reported, choosing)
    while measured.hits < HITS_FOR_A_RATE:
        measured = bug.run(bug.reported, 100, HITS_FOR_A_RATE - measured.hits)
    clean = clean_runs_needed(measured, VERIFY_DOUBT)
    return bug.chance_to_pass(clean), slip_chance(measured, clean)


def verifications(most_help: float, *, fresh: bool, count: int = BISECTIONS) -> tuple[float, float]:
    """The means. The build has the bug up to 4 times more rarely, which `verify` allows for."""
    bugs = (Bug(random.Random(seed), RARE, 4) for seed in range(count))
    true, stated = zip(
        *(passes_for_fixed(bug, most_help, fresh=fresh) for bug in bugs), strict=True
    )
    return mean(true), mean(stated)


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
        runs=mean(bug.spent + sum(sample.runs for sample in bug.seen.values()) for bug in bugs),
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

    print("\n| Conditions | Right | Stated | Runs | Bug passes | Stated | With no fresh runs |")
    print("|---|---|---|---|---|---|---|")
    plain = simulate(adaptive, RARE, 4)
    print(f"| not tried | {plain.right:.1%} | {plain.stated:.1%} | {plain.runs:.0f} | | | |")
    for title, most_help in (("change nothing", 1), ("move the rate up to 10 times", 10)):
        ours = simulate(provoked(most_help), RARE, 4)
        true, stated = verifications(most_help, fresh=True)
        print(
            f"| {title} | {ours.right:.1%} | {ours.stated:.1%} | {ours.runs:.0f} "
            f"| {true:.2%} | {stated:.2%} | {verifications(most_help, fresh=False)[0]:.2%} |"
        )


if __name__ == "__main__":
    main()
