"""The conditions that a search takes over from provoking: at one function, or at any."""

from collections.abc import Sequence

from tfrepro.judge.provoking import HITS_TO_CHOOSE, best_attempt, best_conditions
from tfrepro.lab.lab import Lab
from tfrepro.model.conditions import Attempt, Conditions
from tfrepro.model.request import Request
from tfrepro.model.result import Result


def at_one_function(attempts: Sequence[Attempt]) -> Conditions | None:
    """Those that hit most often, of all that name a function and have had enough hits."""
    narrow = (one for one in attempts if one.conditions.function and one.hits >= HITS_TO_CHOOSE)
    best = max(narrow, key=lambda attempt: attempt.hits / attempt.runs, default=None)
    return best.conditions if best else None


def at_any_function(conditions: Conditions, attempts: Sequence[Attempt]) -> Conditions:
    """For other releases, where another function may decide. Copies make up for the wider aim."""
    if not conditions.function:
        return conditions
    copies = (one.conditions.copies for one in attempts if one.hits and not one.lack)
    return conditions.replace(hold=True, copies=next(filter(None, copies), None))


def without_what_lacked(conditions: Conditions, result: Result) -> Conditions:
    """One step towards plain runs, for a release on which `conditions` could not be had."""
    if any(reason.code == "not-copied" for reason in result.reasons):
        return conditions.replace(copies=None)
    return conditions.replace(hold=bool(conditions.function))


def for_cuts(lab: Lab, first: Result, request: Request) -> Conditions:
    """For a repro that has hit once, and that is to be run in many forms on the same programs.

    Copies are the last resort: a cut could leave a race that only two copies have.
    """
    best = best_attempt(first.attempts)
    if not best or not (best.conditions.hold or best.conditions.copies):
        return best_conditions(first)
    narrowing = request.replace(conditions=Conditions(hold=True), narrowing=True, expect=None)
    attempts = lab.measure(first.repro, narrowing.replace(enough_hits=None)).attempts
    return at_one_function(attempts) or best.conditions
