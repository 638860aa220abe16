"""What a number of runs does and does not rule out."""

import math

CONFIDENCE = 0.95
# The minorities that the runs aim to rule out, which takes 29 and 299 of them.
STEADY_RATE = 0.1
INTERMITTENT_RATE = 0.01
MIN_RUNS = 3


def runs_to_rule_out(rate: float, confidence: float = CONFIDENCE) -> int:
    """How many runs without an outcome show that it is rarer than `rate`."""
    return 1 if rate >= 1 else math.ceil(math.log1p(-confidence) / math.log1p(-rate))


def ruled_out(runs: int) -> float:
    """The lowest rate that is ruled out for an outcome that `runs` runs never had."""
    return 1 - math.pow(1 - CONFIDENCE, 1 / runs) if runs else 1.0


def chance_of_so_few(hits: int, runs: int, other_hits: int, other_runs: int) -> float:
    """That so few of all the hits fall to the first runs, if both have one rate. Fisher's test."""
    total = hits + other_hits
    ways = sum(math.comb(runs, k) * math.comb(other_runs, total - k) for k in range(hits + 1))
    return ways / math.comb(runs + other_runs, total)


def _lower_bound(hits: int, runs: int) -> float:
    if not hits:
        return 0.0
    # Terms far beyond the observed count are too small to matter below the observed rate.
    counts = range(hits, min(runs, hits + 10 * math.isqrt(runs) + 20) + 1)
    ways = [math.lgamma(runs + 1) - math.lgamma(k + 1) - math.lgamma(runs - k + 1) for k in counts]
    low, high = 0.0, hits / runs
    for _ in range(30):
        rate = (low + high) / 2
        tail = sum(
            math.exp(way + k * math.log(rate) + (runs - k) * math.log1p(-rate))
            for k, way in zip(counts, ways, strict=True)
        )
        low, high = (rate, high) if tail < (1 - CONFIDENCE) / 2 else (low, rate)
    return low


def interval(hits: int, runs: int) -> tuple[float, float]:
    """The Clopper-Pearson interval, which never claims more confidence than it has."""
    return round(_lower_bound(hits, runs), 6), round(1 - _lower_bound(runs - hits, runs), 6)
