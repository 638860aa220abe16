"""What the counts say of the cause. Chance is still there when nothing runs at once."""

from collections.abc import Sequence

from tfrepro.judge.statistics import MIN_RUNS, chance_of_so_few
from tfrepro.model.conditions import Attempt
from tfrepro.model.findings import Cause

# For each of up to four comparisons.
_LUCK = 0.005
# Of each outcome, to be sure that both still occur.
BOTH_WAYS = 2


def is_rarer(serial: Attempt, usual: Attempt) -> bool:
    return chance_of_so_few(serial.hits, serial.runs, usual.hits, usual.runs) <= _LUCK


def is_settled(serial: Attempt, usual: Attempt) -> bool:
    """Whether doing one thing at a time ends the differences between runs, one way or the other."""
    if serial.hits == serial.runs:
        return is_rarer(usual, serial)
    return not serial.hits and is_rarer(serial, usual)


def cause_of(usual: Attempt, serial: Sequence[Attempt]) -> Cause:
    if usual.hits == usual.runs:
        return "steady" if usual.runs >= MIN_RUNS else "unknown"
    if not usual.hits:
        return "unknown"
    if any(is_settled(attempt, usual) or is_rarer(attempt, usual) for attempt in serial):
        return "concurrency"
    single = (attempt for attempt in serial if attempt.conditions.gomaxprocs == 1)
    differs = any(min(a.hits, a.runs - a.hits) >= BOTH_WAYS for a in single)
    return "chance" if differs else "unknown"
